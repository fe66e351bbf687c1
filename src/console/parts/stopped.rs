//! A calendar run that ended before all of it was done: why, and then how far it came.

use maud::{Markup, html};

use super::{
    album,
    nights::{self, Folding},
    words::count,
};
use crate::domain::{NightOutcome, Operation, PressState, State};

/// How many of its nights came to each end. Those that needed no press are not counted.
pub struct Stopped {
    done: usize,
    /// Pressed, and not seen as approved.
    doubtful: usize,
    /// Not pressed, refused, or set in only one of two fields.
    left: usize,
    /// Whether a fresh load has settled every press that was made. A refusal that left no trace is settled.
    pub is_certain: bool,
}

impl Stopped {
    /// `None` for a reply, for a change that is open, whole or never pressed, and for one that a backup left unknown.
    pub fn of(operation: &Operation) -> Option<Self> {
        let is_stopped = matches!(operation.state, State::Partial | State::Failed | State::Unconfirmed);
        let work = operation.calendar().filter(|_| is_stopped && operation.voided_at.is_none())?;
        let is_certain = operation.presses.iter().all(|press| press.state != PressState::Unconfirmed);
        let mut stopped = Self { done: 0, doubtful: 0, left: 0, is_certain };
        for night in work.results(&operation.presses, operation.state) {
            let fields = [night.state_result, night.price_result];
            *match night.result {
                NightOutcome::AlreadyRight => continue,
                NightOutcome::Confirmed => &mut stopped.done,
                NightOutcome::Unconfirmed if !fields.contains(&Some(NightOutcome::NotPressed)) => {
                    &mut stopped.doubtful
                }
                _ => &mut stopped.left,
            } += 1;
        }
        Some(stopped)
    }

    /// A person's word that the doubtful presses went through says nothing of those that were never made.
    pub fn has_a_rest(&self, operation: &Operation) -> bool {
        self.left > 0 || self.doubtful > 0 && !operation.went_through()
    }

    /// Whether the rest is the whole.
    pub fn did_nothing(&self) -> bool {
        self.done == 0 && (self.doubtful == 0 || self.left == 0)
    }

    pub fn told(&self, operation: &Operation, folding: Folding) -> Markup {
        let Self { done, doubtful, left, is_certain } = *self;
        let are = |number| if number == 1 { "is" } else { "are" };
        let at_fault = operation.presses.iter().filter_map(|press| match press.state {
            PressState::Failed => Some(("Failed: ", press)),
            PressState::Unconfirmed => Some(("Not confirmed: ", press)),
            _ => None,
        });
        html! {
            div.notice.stack.stopped.bad[operation.escalation().is_some()] {
                @if let Some(error) = &operation.error {
                    div { h2 { "Why it stopped" } (nights::message(&error.detail, &operation.listing_names, folding)) }
                }
                div {
                    h2 { "What was done" }
                    p {
                        (done) " of " (count(done + doubtful + left, "night")) " " (are(done)) " done."
                        @if doubtful > 0 { " Save was pressed for " (count(doubtful, "night")) " that " (are(doubtful)) " not confirmed." }
                        @if left > 0 { " " (count(left, "night")) " " (are(left)) " still to do." }
                    }
                }
                ul { @for (end, press) in at_fault { li { strong { (end) } bdi { (album::subject(operation, Some(press))) } } } }
                @if !is_certain && operation.is_unresolved() {
                    p { "What is not confirmed may have gone through. Look at those nights on Airbnb before you change them again." }
                }
            }
        }
    }
}
