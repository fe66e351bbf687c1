//! A reply that waits for its time.

use chrono::{DateTime, TimeDelta, Utc};

use crate::domain::{Code, Occasion, Operation, Problem, State, VALIDITY};

/// How late a timed reply may still go.
pub const GRACE: TimeDelta = TimeDelta::hours(1);

pub fn too_late() -> Problem {
    Problem::new(Code::Late, "its time passed more than an hour ago")
}

impl Operation {
    pub fn send_at(&self) -> Option<DateTime<Utc>> {
        self.reply()?.send_at
    }

    /// Of a reply that a schedule made.
    pub fn occasion(&self) -> Option<&Occasion> {
        self.reply()?.occasion.as_ref()
    }

    pub fn waits_for_its_time(&self, now: DateTime<Utc>) -> bool {
        self.state == State::Approved && self.send_at().is_some_and(|at| now < at)
    }

    /// When a draft that is made `now` expires.
    pub fn end_of_offer(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        match self.send_at().filter(|at| *at > now) {
            Some(at) if self.occasion().is_some() => at + GRACE,
            Some(at) => (at + GRACE).min(now + VALIDITY),
            None => now + VALIDITY,
        }
    }

    /// When an approval that is given `now` expires. A person who approves after the time means now.
    pub fn end_of_approval(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        match self.send_at() {
            Some(at) if self.occasion().is_some_and(|occasion| occasion.standing_approval.is_some()) => {
                at + GRACE
            }
            Some(at) => at.max(now) + GRACE,
            None => now + VALIDITY,
        }
    }

    /// For approved work: since its approval, or its time if that is later.
    pub fn in_line_since(&self) -> DateTime<Utc> {
        self.expires_at - if self.send_at().is_some() { GRACE } else { VALIDITY }
    }

    pub fn check_not_early(&self, now: DateTime<Utc>) -> Result<(), Problem> {
        match self.waits_for_its_time(now) {
            true => {
                Err(Problem::new(Code::Conflict, "its time has not come; the clock may have been set back"))
            }
            false => Ok(()),
        }
    }
}
