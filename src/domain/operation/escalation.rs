//! What a person is told when an operation needs them.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{Code, Operation, Press, PressState, State};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Escalation {
    pub what_happened: String,
    /// What was to be written, so that nothing is lost.
    pub draft: String,
    pub do_not: String,
    pub human_action: String,
}

impl Operation {
    /// Whether a person may yet have to decide by its pictures.
    pub fn needs_its_pictures(&self) -> bool {
        !self.state.has_ended() || self.is_unresolved() || self.escalation().is_some()
    }

    pub fn escalation(&self) -> Option<Escalation> {
        if self.resolution.is_some() {
            return None;
        }
        let cause = self.error.as_ref().map_or("", |problem| &problem.detail);
        let copies =
            self.presses.first().and_then(Press::reply_sighting).map_or(0, |sighting| sighting.copies);
        let place = self.place();
        let (what_happened, do_not, human_action) = match self.state {
            _ if self.held_by().is_some() => (
                format!("{}It is approved, and waits: {cause}.", self.progress()),
                "Do not make this write again, or by another route: it goes on by itself.",
                "Put the account right before the approval expires, or cancel the operation.".to_owned(),
            ),
            State::Confirmed if copies > 1 => (
                format!("Send was pressed once, but the thread shows {copies} copies of the reply."),
                "Do not send it again.",
                "Open the thread on Airbnb and unsend the extra copies.".to_owned(),
            ),
            State::Unconfirmed | State::Failed | State::Partial if self.is_unresolved() => (
                format!("{}The press was made once: {cause}.", self.progress()),
                "Do not make this write again, in these or other words, by any route: it may have gone through.",
                format!(
                    "Look at the {place} on Airbnb, then record what you saw with POST /operations/{}/resolve.",
                    self.id
                ),
            ),
            State::Expired | State::Partial if self.is_unknown_since_backup() => (
                format!("{}It may have been carried out since: {cause}.", self.progress()),
                "Do not make this write again without looking.",
                format!(
                    "Look at the {place} on Airbnb, then record what you saw with POST /operations/{}/resolve.",
                    self.id
                ),
            ),
            _ if self.is_taken_over() => return None,
            State::Failed | State::Partial => (
                format!("{}Nothing more was written: {cause}.", self.progress()),
                "Do not repeat the request unchanged, and do not click through it by another route.",
                format!(
                    "Look at the {place} and the screenshots, then decide whether to make a new request."
                ),
            ),
            State::Aborted if self.was_stopped_by(Code::Duplicate) => (
                format!("It was approved, but not sent: {cause}."),
                "Do not try again: the guest would get it twice.",
                format!("Look at the thread, then dismiss this with POST /operations/{}/resolve.", self.id),
            ),
            State::Aborted | State::Expired
                if self.approved_by.is_some() && (self.canceled_by.is_none() || self.is_overruled) =>
            {
                (
                    match self.state {
                        State::Expired => {
                            "It was approved, but the approval expired before anything was written.".into()
                        }
                        _ => format!("It was approved, but nothing was written: {cause}."),
                    },
                    "Do not click through it by another route.",
                    format!(
                        "If it is still wanted, put the cause right and try again with POST /operations/{0}/retry. \
                     Otherwise dismiss it with POST /operations/{0}/resolve.",
                        self.id
                    ),
                )
            }
            _ => return None,
        };
        Some(Escalation { what_happened, draft: self.draft_text(), do_not: do_not.into(), human_action })
    }

    fn progress(&self) -> String {
        if self.presses.len() < 2 {
            return String::new();
        }
        let unpressed = match self.voided_at {
            Some(_) => "Not pressed when the backup was made, but perhaps since",
            None => "Not pressed",
        };
        let part =
            |title, state| match Press::listed(self.presses.iter().filter(|press| press.state == state)) {
                list if list.is_empty() => list,
                list => format!("{title}: {list}. "),
            };
        [
            part("Done", PressState::Confirmed),
            part("Pressed and not confirmed", PressState::Unconfirmed),
            part("Failed", PressState::Failed),
            part(unpressed, PressState::Planned),
        ]
        .concat()
    }
}
