//! Recheck, resolve, retry, undo and cancel. Retry and undo make drafts, which are approved like any other.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use crate::{
    console::{
        parts::words,
        request::{ErrorPage, Posted, Result, Viewer, shown, submitted},
    },
    domain::{Code, FollowUp, Operation, Outcome, State, word},
    operations::Consent,
    runtime::Failure,
};

pub fn forms(viewer: &Viewer, operation: &Operation) -> Markup {
    let form = |action: &str, class, inside| {
        viewer.form(&format!("/operations/{}/{action}", operation.id), class, inside)
    };
    let (ended, was_pressed) = (operation.state.has_ended(), operation.attempted_at().is_some());
    let has_written =
        operation.calendar().is_some_and(|work| !work.effect(&operation.presses, true).inverse.is_empty());
    let is_undone = operation.undo().is_some_and(FollowUp::is_in_force);
    let is_followed =
        is_undone || !operation.awaits_a_successor() || operation.was_stopped_by(Code::Replaced);
    let may_retry = viewer.may_approve()
        && ended
        && !operation.went_through()
        && !is_followed
        && !operation.is_unresolved();
    let may_resolve = viewer.may_approve() && ended && operation.escalation().is_some();
    let may_have_written = !operation.was_never_pressed();
    let mistaken = operation.resolution.as_ref().map(|resolution| resolution.outcome).filter(|outcome| {
        viewer.may_approve()
            && operation.state != State::Confirmed
            && (may_have_written || *outcome == Outcome::Happened)
    });
    html! {
        @if may_resolve && may_have_written { (form("resolve", "card stack narrow", resolution())) }
        div.actions {
            @if ended && was_pressed { (form("recheck", "", html! { button { "Check the site again" } })) }
            @if ended && has_written && !is_undone && viewer.may_propose() { (form("undo", "", html! { button { "Review an undo" } })) }
            @if may_retry { (form("retry", "", html! { button { "Try again" } })) }
            @if may_resolve && !may_have_written {
                (form("resolve", "", html! { button name="outcome" value=(Outcome::DidNotHappen) { "Dismiss" } }))
            }
            @if let Some(said) = mistaken {
                @let other = if said == Outcome::Happened { Outcome::DidNotHappen } else { Outcome::Happened };
                (form("resolve", "", html! {
                    button name="outcome" value=(other) { "Correct this: " (words::outcome(other).to_lowercase()) }
                }))
            }
            @if !ended && operation.state != State::Drafted && viewer.may_propose() {
                (form("cancel", "", html! { button { "Cancel what is not yet pressed" } }))
            }
        }
    }
}

fn resolution() -> Markup {
    html! {
        fieldset {
            legend { "What do you see on Airbnb?" }
            @for outcome in [Outcome::Happened, Outcome::DidNotHappen] {
                label.tick { input type="radio" name="outcome" value=(outcome) required; (words::outcome(outcome)) }
            }
        }
        label { "A note for the record, if you like" input name="note" maxlength="2000" autocomplete="off"; }
        button.primary { "Resolve" }
    }
}

pub async fn act(
    Path((id, action)): Path<(String, String)>,
    Posted(visitor, form): Posted,
) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let names = gateway.ledger.operation(caller, &id).await?.listing_names;
    let done = async {
        Ok(match action.as_str() {
            "recheck" => shown(&gateway.rechecks.recheck(caller, &id).await?),
            "cancel" => shown(&gateway.writes.cancel(caller, &id).await?),
            "undo" => submitted(gateway.writes.undo(caller, &id, Consent::default()).await?),
            "retry" => submitted(gateway.writes.retry(caller, &id, None, false, Consent::default()).await?),
            "resolve" => {
                let (outcome, note) = (word("outcome", form.text("outcome"))?, form.text("note").trim());
                shown(&gateway.writes.resolve(caller, &id, outcome, note.to_owned()).await?)
            }
            _ => return Err(Failure::new(Code::NotFound, "there is no such action")),
        })
    };
    done.await.map_err(|failure| ErrorPage::from(failure).keeping(&form).naming(names))
}
