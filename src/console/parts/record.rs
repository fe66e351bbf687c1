//! An operation's record, as a page and a report both show it.

use chrono_tz::Tz;
use maud::{Markup, html};

use super::{
    conversation,
    frame::warnings,
    nights::{self, Folding},
    sentences::explained,
    stopped::Stopped,
    words::{self, count, moment, typed},
};
use crate::domain::{Operation, Press, State, Step, StepKind, Work};

const STEPS_UNFOLDED: usize = 20;
const PRESSES_UNFOLDED: usize = 3;

pub fn title(operation: &Operation) -> String {
    match &operation.work {
        Work::Reply(reply) => format!("Reply to {}", words::guest(reply.guest.as_deref())),
        Work::Calendar(_) => typed(&operation.summary()),
    }
}

/// A reply's listing. A calendar change's title names its own, and a guest's name tells more than an id.
pub fn place(operation: &Operation) -> Markup {
    let listing = operation.reply().and_then(|reply| operation.listing_names.get(reply.listing_id.as_ref()?));
    html! { @if let Some(name) = listing { span { bdi { (typed(name)) } } } }
}

pub fn people(operation: &Operation) -> Markup {
    html! {
        span { "Proposed by " (operation.operator) }
        @if let Some(by) = &operation.approved_by { span { "Approved by " (by) } }
    }
}

/// What its state means for the host.
pub fn verdict(operation: &Operation, zone: Tz, folding: Folding) -> Markup {
    let (names, error) = (Some(&operation.listing_names), operation.error.as_ref());
    let skipped_all = words::skipped_all(operation);
    let plain = match operation.state {
        _ if skipped_all => "Nothing was changed: every night was skipped.",
        State::Confirmed if operation.calendar().is_some_and(|work| work.changes.is_empty()) => {
            "No night was left to change, so nothing was pressed."
        }
        State::Confirmed if operation.attempted_at().is_none() => {
            "The nights were already as asked, so nothing was pressed."
        }
        State::Confirmed if operation.reply().is_some() => "A fresh load of the thread showed this reply.",
        State::Confirmed => "A fresh load of the calendar showed this change.",
        State::Unconfirmed => "It was pressed once, and no fresh load has shown it.",
        State::Failed if !operation.presses.iter().any(Press::never_left) => {
            "It was pressed once, and the site refused it."
        }
        State::Partial => "Only part of it was done.",
        State::Expired if operation.voided_at.is_some() => {
            "What became of it after the backup is not on record."
        }
        State::Failed | State::Declined | State::Expired | State::Aborted => "Nothing was written.",
        State::Drafted | State::Approved | State::Attempted => "",
    };
    html! {
        @if let Some(stopped) = Stopped::of(operation) {
            (stopped.told(operation, folding))
        } @else if let Some(escalation) = operation.escalation() {
            div.notice.bad.stack {
                p { strong { (explained(&escalation.what_happened, names)) } }
                p { (escalation.do_not) }
                p { (escalation.next_action.told(&words::CONSOLE)) }
            }
        } @else if !plain.is_empty() {
            p.notice.warn[skipped_all].good[operation.state == State::Confirmed && !skipped_all] {
                (plain) @if let Some(error) = error { " " (explained(&error.detail, names)) }
            }
        }
        @for later in &operation.follow_ups { p.notice { (explained(&later.told(), names)) } }
        @if let Some(recheck) = operation.steps.iter().rfind(|step| step.step == StepKind::Rechecked) {
            p.notice.warn[operation.held_at_recheck == Some(false)] {
                strong { "Checked again on " (moment(recheck.at, zone)) ". " } (explained(&recheck.detail, names))
            }
        }
        @if let Some(resolution) = &operation.resolution {
            p.notice {
                @if words::is_dismissed(operation) { strong { (resolution.by) " dismissed it. " } }
                @else if !operation.went_through() && Stopped::of(operation).is_some_and(|run| run.is_certain) { strong { (resolution.by) " took it off “Needs you”. " } }
                @else { strong { (resolution.by) " looked: " (words::outcome(resolution.outcome).to_lowercase()) ". " } }
                span.said dir="auto" { (typed(&resolution.note)) }
            }
        }
    }
}

/// The reply in its thread, or the nights before and after.
pub fn content(operation: &Operation, zone: Tz, folding: Folding) -> Markup {
    let (names, ended) = (&operation.listing_names, operation.state.has_ended());
    match &operation.work {
        Work::Reply(reply) => {
            let label = if operation.state == State::Drafted { "Draft, not sent" } else { "The reply" };
            let altered = operation
                .presses
                .iter()
                .filter_map(Press::reply_sighting)
                .find_map(|seen| seen.altered_to.as_ref());
            html! {
                (conversation::with_reply(reply, label, zone))
                @if let Some(at) = reply.send_at {
                    p.notice {
                        strong { "For " (moment(at, zone)) ". " }
                        @match &reply.occasion {
                            Some(its) => { "It is the message of the schedule " bdi { (its.schedule) } " for the stay from " (words::stay(its.check_in, its.check_out)) "." },
                            None => "If someone writes in the thread before then, it is not sent, and comes back to you.",
                        }
                    }
                }
                @if let Some(stored) = altered {
                    p.notice.warn { "The site stored another text: " span.said dir="auto" { (typed(stored)) } }
                }
                (warnings(operation.warnings.iter().chain(&reply.since.warning()), names))
            }
        }
        Work::Calendar(work) => {
            let effect = work.effect(&operation.presses_as_known(), ended);
            // The nights that an undo leaves alone are listed with the others that are skipped.
            let own = effect.warnings.iter().filter(|warning| !warning.ends_with("is not undone"));
            html! {
                @if let Some(reason) = &work.asked.reason { p { span.quiet { "Reason: " } span.said dir="auto" { (typed(reason)) } } }
                @for warning in operation.warnings.iter().chain(own) { div.notice.warn { (nights::message(warning, names, folding)) } }
                (nights::by_listing(operation, work, &effect, folding))
            }
        }
    }
}

pub fn timeline(operation: &Operation, zone: Tz, folding: Folding) -> Markup {
    let list = |steps: &[&Step]| {
        html! {
            ol.timeline {
                @for step in steps {
                    li {
                        p {
                            strong { (words::capitalised(&step.step.to_string().replace('_', " "))) } " by " (step.actor)
                            time.quiet datetime=(step.at.to_rfc3339()) { (step.at.with_timezone(&zone).format("%-d %b, %H:%M:%S")) }
                        }
                        @if !step.detail.is_empty() { p.quiet { (explained(&step.detail, Some(&operation.listing_names))) } }
                    }
                }
            }
        }
    };
    let steps = Vec::from_iter(&operation.steps);
    // A run's first step lists every press.
    let is_long = steps.len() > STEPS_UNFOLDED || operation.presses.len() > PRESSES_UNFOLDED;
    html! {
        @if is_long && folding == Folding::WhenLong {
            details #steps { summary { "Show " (count(steps.len(), "step")) } (list(&steps)) }
        } @else { (list(&steps)) }
        p.quiet { "Drafted " (moment(operation.created_at, zone)) ". Times are in " (zone) ". Operation " code { (operation.id) } }
    }
}
