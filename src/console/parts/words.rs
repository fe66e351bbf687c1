//! The gateway's terms, dates and ids in a host's words.

use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Utc};
use chrono_tz::Tz;
use maud::{Markup, html};

use crate::{
    domain::{Code, FollowUp, ListingId, Nights, Operation, Outcome, State, Wording, harmless_lines},
    wire::REST,
};

pub type Names = BTreeMap<ListingId, String>;

/// These pages have a button for each step, beside the message.
pub const CONSOLE: Wording =
    Wording { resolve: "", retry: "", retry_with_text: "Try again on its page", send_also: "", ..REST };

/// Someone else's text. What would be invisible, or would reorder its neighbours, is written out.
pub fn typed(text: &str) -> String {
    text.replace("\r\n", "\n").split('\t').map(harmless_lines).collect::<Vec<_>>().join("\t")
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn address(operation_id: &str) -> String {
    format!("/console/operations/{operation_id}")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn listing(id: &ListingId, names: &Names) -> String {
    names.get(id).map_or(format!("listing {id}"), |name| typed(name))
}

pub fn guest(name: Option<&str>) -> String {
    name.map_or("a guest".into(), typed)
}

/// With weekdays and the year: a wrong date is the costliest mistake.
pub fn nights(nights: Nights) -> String {
    let (first, last) = (nights.first(), nights.last());
    let end = last.format("%a %-d %b %Y");
    match first.year() == last.year() {
        true if first == last => end.to_string(),
        true => format!("{} to {end}", first.format("%a %-d %b")),
        false => format!("{} to {end}", first.format("%a %-d %b %Y")),
    }
}

/// From check-in to check-out.
pub fn stay(arrival: NaiveDate, departure: NaiveDate) -> String {
    Nights::new(arrival, departure).map(nights).unwrap_or_default()
}

pub fn moment(at: DateTime<Utc>, zone: Tz) -> Markup {
    html! { time datetime=(at.to_rfc3339()) { (at.with_timezone(&zone).format("%-d %b %Y, %H:%M")) } }
}

/// Rounded down, in its largest unit.
pub fn length(span: TimeDelta) -> String {
    match span.num_minutes().max(0) as usize {
        0 => "under a minute".into(),
        minutes @ ..120 => count(minutes, "minute"),
        minutes @ ..2880 => count(minutes / 60, "hour"),
        minutes => count(minutes / 1440, "day"),
    }
}

pub fn state_name(state: State) -> &'static str {
    match state {
        State::Drafted => "Waiting for approval",
        State::Approved => "Approved, in the queue",
        State::Attempted => "Being checked",
        State::Confirmed => "Confirmed",
        State::Unconfirmed => "Unconfirmed",
        State::Failed => "Failed",
        State::Partial => "Partly done",
        State::Declined => "Declined",
        State::Expired => "Expired",
        State::Aborted => "Aborted",
    }
}

pub fn badge(operation: &Operation) -> Markup {
    let name = match (operation.state, operation.error.as_ref().map(|error| error.code)) {
        (State::Aborted, Some(Code::Replaced)) => "Replaced",
        (State::Aborted, Some(Code::Canceled)) => "Canceled",
        (State::Aborted, Some(Code::Outdated | Code::StayCanceled)) => "Withdrawn",
        (State::Approved, _) if operation.send_at().is_some() => "Approved for its time",
        _ if skipped_all(operation) => "Nothing changed",
        (state, _) => state_name(state),
    };
    let mark = match operation.follow_ups.iter().rev().find_map(FollowUp::mark) {
        Some(mark) => Some(mark).filter(|_| !operation.was_stopped_by(Code::Replaced)),
        None if is_dismissed(operation) => Some("dismissed"),
        None => operation.resolution.as_ref().map(|_| "resolved"),
    };
    let tone = match operation.state {
        _ if operation.escalation().is_some() => "bad",
        _ if skipped_all(operation) => "warn",
        State::Confirmed if mark != Some("undone") => "good",
        State::Drafted | State::Approved | State::Attempted => "busy",
        _ => "",
    };
    html! {
        span class={ "badge " (tone) } {
            (name)
            @if let Some(mark) = mark { ", " (mark) }
        }
    }
}

/// A calendar change that ended at once, because none of its nights could be changed.
pub fn skipped_all(operation: &Operation) -> bool {
    operation.calendar().is_some_and(|work| work.changes.is_empty() && !work.asked.skipped.is_empty())
}

/// A person has let go of work that was never pressed.
pub fn is_dismissed(operation: &Operation) -> bool {
    operation.resolution.is_some() && operation.was_never_pressed() && !operation.went_through()
}

pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Happened => "It went through",
        Outcome::DidNotHappen => "It did not go through",
    }
}
