//! What a person is told when an operation needs them.

use crate::domain::{Code, NextAction, Operation, Press, PressState, Problem, State};

#[derive(Debug, Clone, PartialEq)]
pub struct Escalation {
    pub what_happened: String,
    /// What was to be written, so that nothing is lost.
    pub draft: String,
    pub do_not: &'static str,
    pub next_action: NextAction,
}

impl Escalation {
    /// The refusal of a `request` that would write to `subject`, if nobody may.
    pub fn of_restricted(subject: &str, request: String) -> Option<(Problem, Self)> {
        let why = "listing edits, booking decisions, refunds and payouts are refused, whoever asks";
        let escalation = Self {
            what_happened: format!("Nothing was written: {why}."),
            draft: request,
            do_not: "Do not try it by another route.",
            next_action: NextAction::DoByHand,
        };
        let is_restricted = ["listings", "reservations", "refunds", "payouts"].contains(&subject);
        is_restricted.then(|| (Problem::new(Code::Restricted, why), escalation))
    }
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
        let (operation_id, place) = (self.id.clone(), self.place().to_owned());
        let (what_happened, do_not, next_action) = match self.state {
            _ if self.held_by().is_some() => (
                format!("It is approved, and waits: {cause}.{}", self.progress()),
                "Do not make this write again, or by another route: it goes on by itself.",
                NextAction::MendAccount,
            ),
            State::Confirmed if copies > 1 => (
                format!("Send was pressed once, but the thread shows {copies} copies of the reply."),
                "Do not send it again.",
                NextAction::UnsendCopies,
            ),
            State::Unconfirmed | State::Failed | State::Partial if self.is_unresolved() => (
                format!("The press was made once: {cause}.{}", self.progress()),
                "Do not make this write again, in these or other words, by any route: it may have gone through.",
                NextAction::LookAndResolve { operation_id, place },
            ),
            State::Expired | State::Partial if self.is_unknown_since_backup() => (
                format!("It may have been carried out since: {cause}.{}", self.progress()),
                "Do not make this write again without looking.",
                NextAction::LookAndResolve { operation_id, place },
            ),
            _ if self.is_taken_over() || self.was_withdrawn() => return None,
            // Its replacement tells of a scheduled message, and is noted a moment after any other's end.
            _ if self.was_stopped_by(Code::Replaced)
                && (self.occasion().is_some() || self.successor().is_none()) =>
            {
                return None;
            }
            State::Failed | State::Partial => (
                format!("Nothing more was written: {cause}.{}", self.progress()),
                "Do not repeat the request unchanged, and do not click through it by another route.",
                NextAction::LookAndDecide { place },
            ),
            State::Aborted if self.was_stopped_by(Code::Duplicate) => (
                format!("It was approved, but not sent: {cause}."),
                "Do not try again: the guest would get it twice.",
                NextAction::Dismiss { operation_id },
            ),
            State::Aborted | State::Expired
                if self.approved_by.is_some() && (self.canceled_by.is_none() || self.is_overruled) =>
            {
                (
                    match self.state {
                        State::Expired if self.send_at().is_none() => {
                            "It was approved, but the approval expired before anything was written.".into()
                        }
                        _ => format!("It was approved, but nothing was written: {cause}."),
                    },
                    "Do not click through it by another route.",
                    NextAction::RetryOrDismiss { operation_id },
                )
            }
            State::Aborted | State::Expired
                if self.occasion().is_some()
                    && (!self.was_stopped_by(Code::Canceled) || self.is_overruled) =>
            {
                (
                    format!("This scheduled message was never approved, and was not sent: {cause}."),
                    "The guest does not get it unless you act.",
                    NextAction::RetryOrDismiss { operation_id },
                )
            }
            _ => return None,
        };
        Some(Escalation { what_happened, draft: self.draft_text(), do_not, next_action })
    }

    /// It follows the cause, which a long run would otherwise bury.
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
                list => format!(" {title}: {list}."),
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
