//! What an approval is bound to, how long a refusal stands, and what a backup does to both.

use chrono::{DateTime, TimeDelta, Utc};

use crate::domain::{Code, List, Operation, Outcome, Press, PressState, Problem, State, StepKind};

/// How long a declined proposal is refused.
pub const DECLINE_WINDOW: TimeDelta = TimeDelta::days(14);

impl Operation {
    /// Fixes the content as it is now, unless that was done before.
    pub fn seal(&mut self) {
        if self.sealed_sha256.is_none() {
            self.sealed_sha256 = Some(self.content_sha256());
        }
    }

    pub fn check_seal(&self) -> Result<(), Problem> {
        self.sealed_sha256.as_deref().map_or(Ok(()), |sealed| self.check_content(sealed))
    }

    pub fn check_content(&self, sha256: &str) -> Result<(), Problem> {
        if sha256.trim().eq_ignore_ascii_case(&self.content_sha256()) {
            return Ok(());
        }
        let why = format!("operation {} does not hold the content that was shown for approval", self.id);
        Err(Problem::new(Code::ContentDiffers, why))
    }

    /// For the copy in a backup, which cannot know what is done after it. Nothing more is pressed;
    /// a press that is under way is still verified.
    pub fn void(&mut self, now: DateTime<Utc>) {
        self.voided_at = Some(now);
        if let Err(problem) = self.check_not_void()
            && self.stop(problem).is_ok()
            && self.state == State::Aborted
        {
            self.state = State::Expired;
        }
    }

    /// It was open in a restored backup, so any of it may have been approved and pressed since.
    pub fn is_unknown_since_backup(&self) -> bool {
        self.was_stopped_by(Code::Restored) && self.resolution.is_none()
    }

    /// No press was made, not even after a backup that this store was restored from.
    pub fn was_never_pressed(&self) -> bool {
        self.attempted_at().is_none() && self.voided_at.is_none()
    }

    /// For whoever reads of it. Only a press that this ledger holds also closes a thread.
    pub fn may_have_been_written(&self) -> bool {
        self.is_unresolved() || self.is_unknown_since_backup()
    }

    /// For whoever reads of it: a press that was still to come in a restored backup may have been made.
    pub fn presses_as_known(&self) -> List<Press> {
        let is_denied = self.resolution.as_ref().is_some_and(|word| word.outcome == Outcome::DidNotHappen);
        let mut presses = self.presses.clone();
        if self.voided_at.is_some() && !is_denied {
            for press in presses.iter_mut().filter(|press| press.state == PressState::Planned) {
                press.state = PressState::Unconfirmed;
            }
        }
        presses
    }

    pub fn check_not_void(&self) -> Result<(), Problem> {
        let Some(at) = self.voided_at else { return Ok(()) };
        let why = format!(
            "it was open when the backup of {} was made, and the ledger was restored from that backup",
            at.format("%F %R UTC")
        );
        Err(Problem::new(Code::Restored, why))
    }
}

/// Refuses a proposal if the last word on it was a recent no.
pub fn check_not_declined(equal: &[Operation], now: DateTime<Utc>) -> Result<(), Problem> {
    let last_word = |operation: &Operation| {
        operation.steps.iter().rev().find_map(|step| match step.step {
            StepKind::Became(State::Approved) => Some((step.at, false)),
            StepKind::Became(State::Declined) => Some((step.at, true)),
            _ => None,
        })
    };
    match equal.iter().filter_map(last_word).max() {
        Some((at, true)) if now - at < DECLINE_WINDOW => {
            let why = format!(
                "the same proposal was declined on {}; until {} only an approver can make it",
                at.format("%F"),
                (at + DECLINE_WINDOW).format("%F %R UTC")
            );
            Err(Problem::new(Code::Declined, why))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
#[path = "approval_tests.rs"]
mod tests;
