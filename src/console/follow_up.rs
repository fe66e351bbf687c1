//! Recheck, resolve, retry, undo and cancel. Retry and undo make drafts, which are approved like any other.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use super::{
    frame::Viewer,
    operation::{shown, submitted},
    trouble::{Result, Trouble},
    visitor::Posted,
    words,
};
use crate::{
    domain::{Code, Operation, Outcome, State, word},
    operations::{Consent, Failure},
};

pub fn forms(viewer: &Viewer, operation: &Operation) -> Markup {
    let form = |action: &str, class, inside| {
        viewer.form(&format!("/operations/{}/{action}", operation.id), class, inside)
    };
    let (ended, was_pressed) = (operation.state.has_ended(), operation.attempted_at().is_some());
    let has_written =
        operation.calendar().is_some_and(|work| !work.effect(&operation.presses, true).inverse.is_empty());
    let went_through = operation.state == State::Confirmed
        || operation.resolution.as_ref().is_some_and(|resolution| resolution.outcome == Outcome::Happened);
    let was_replaced = operation.error.as_ref().is_some_and(|error| error.code == Code::Replaced);
    let may_retry =
        viewer.may_approve() && ended && !went_through && !was_replaced && !operation.is_unresolved();
    html! {
        @if viewer.may_approve() && operation.escalation().is_some() {
            (form("resolve", "card stack narrow", resolution(was_pressed || operation.voided_at.is_some())))
        }
        div.actions {
            @if ended && was_pressed { (form("recheck", "", html! { button { "Check the site again" } })) }
            @if ended && has_written && viewer.may_propose() { (form("undo", "", html! { button { "Review an undo" } })) }
            @if may_retry { (form("retry", "", html! { button { "Try again" } })) }
            @if !ended && operation.state != State::Drafted && viewer.may_propose() {
                (form("cancel", "", html! { button { "Cancel what is not yet pressed" } }))
            }
        }
    }
}

fn resolution(may_have_written: bool) -> Markup {
    html! {
        @if may_have_written {
            fieldset {
                legend { "What do you see on Airbnb?" }
                @for outcome in [Outcome::Happened, Outcome::DidNotHappen] {
                    label.tick { input type="radio" name="outcome" value=(outcome) required; (words::outcome(outcome)) }
                }
            }
        } @else {
            input type="hidden" name="outcome" value=(Outcome::DidNotHappen);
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
    let names = gateway.operation(caller, &id).await?.listing_names;
    let done = async {
        Ok(match action.as_str() {
            "recheck" => shown(&gateway.recheck(caller, &id).await?),
            "cancel" => shown(&gateway.cancel(caller, &id).await?),
            "undo" => submitted(gateway.undo(caller, &id, Consent::default()).await?),
            "retry" => submitted(gateway.retry(caller, &id, None, false, Consent::default()).await?),
            "resolve" => {
                let (outcome, note) = (word("outcome", form.text("outcome"))?, form.text("note").trim());
                shown(&gateway.resolve(caller, &id, outcome, note.to_owned()).await?)
            }
            _ => return Err(Failure::new(Code::NotFound, "there is no such action")),
        })
    };
    done.await.map_err(|failure| Trouble::from(failure).keeping(&form).naming(names))
}
