//! Recheck, resolve, retry, undo and cancel. Retry and undo make drafts, which are approved like any other.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use crate::{
    console::{
        parts::{stopped::Stopped, words},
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
    let stopped = Stopped::of(operation);
    let is_wanting = match &stopped {
        Some(stopped) => stopped.has_a_rest(operation),
        None => !operation.went_through() && !operation.is_unresolved(),
    };
    let may_retry = viewer.may_approve() && ended && is_wanting && !is_followed;
    let may_resolve = viewer.may_approve() && ended && operation.escalation().is_some();
    let may_have_written = !operation.was_never_pressed();
    let is_doubtful = may_have_written && stopped.as_ref().is_none_or(|stopped| !stopped.is_certain);
    let must_look = may_resolve && is_doubtful;
    let rest = stopped.as_ref().filter(|stopped| may_retry && !stopped.did_nothing()).map(|_| {
        html! {
            button.primary formaction={ "/console/operations/" (operation.id) "/retry" } { "Do the rest" }
            p.quiet { "This reads the nights again, and shows you what is left to approve." }
        }
    });
    // A press that the site refused waits for a person's word too, and going on gives it.
    let refused =
        html! { @if !is_doubtful { input type="hidden" name="outcome" value=(Outcome::DidNotHappen); } };
    let mistaken = operation.resolution.as_ref().map(|resolution| resolution.outcome).filter(|outcome| {
        viewer.may_approve()
            && operation.state != State::Confirmed
            && (is_doubtful || *outcome == Outcome::Happened)
    });
    html! {
        @if must_look { (form("resolve", "card stack narrow", resolution(stopped.is_some(), rest.as_ref()))) }
        @else if let Some(rest) = &rest { (form("retry", "stack", html! { (refused) (rest) })) }
        div.actions {
            @if ended && was_pressed { (form("recheck", "", html! { button { "Check the site again" } })) }
            @if ended && has_written && !is_undone && viewer.may_propose() { (form("undo", "", html! { button { "Review an undo" } })) }
            @if may_retry && !must_look && rest.is_none() { (form("retry", "", html! { (refused) button { "Try again" } })) }
            @if may_resolve && !must_look {
                (form("resolve", "", html! { button name="outcome" value=(Outcome::DidNotHappen) { @if rest.is_some() { "Leave the rest" } @else { "Dismiss" } } }))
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

fn resolution(is_a_run: bool, rest: Option<&Markup>) -> Markup {
    html! {
        fieldset {
            legend { "What do you see on Airbnb" @if is_a_run { ", in the nights that are not confirmed" } "?" }
            @for outcome in [Outcome::Happened, Outcome::DidNotHappen] {
                label.tick { input type="radio" name="outcome" value=(outcome) required; (words::outcome(outcome)) }
            }
        }
        label { "A note for the record, if you like" input name="note" maxlength="2000" autocomplete="off"; }
        @match rest {
            Some(rest) => { (rest) button { "Resolve, and leave the rest" } }
            None => button.primary { "Resolve" },
        }
    }
}

pub async fn act(
    Path((id, action)): Path<(String, String)>,
    Posted(visitor, form): Posted,
) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let operation = gateway.ledger.operation(caller, &id).await?;
    let resolve = async || {
        let (outcome, note) = (word("outcome", form.text("outcome"))?, form.text("note").trim());
        gateway.writes.resolve(caller, &id, outcome, note.to_owned()).await
    };
    let done = async {
        Ok(match action.as_str() {
            "recheck" => shown(&gateway.rechecks.recheck(caller, &id).await?),
            "cancel" => shown(&gateway.writes.cancel(caller, &id).await?),
            "undo" => submitted(gateway.writes.undo(caller, &id, Consent::default()).await?),
            "retry" => {
                let draft = gateway.writes.retry(caller, &id, None, false, Consent::default()).await?;
                if form.has("outcome") && operation.is_unresolved() {
                    resolve().await?;
                }
                submitted(draft)
            }
            "resolve" => shown(&resolve().await?),
            _ => return Err(Failure::new(Code::NotFound, "there is no such action")),
        })
    };
    done.await.map_err(|failure| ErrorPage::from(failure).keeping(&form).naming(operation.listing_names))
}
