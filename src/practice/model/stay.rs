//! A reservation.

use chrono::NaiveDate;

use super::{Person, today};

pub struct Stay {
    pub code: String,
    pub listing_id: String,
    pub thread_id: Option<String>,
    pub guest: Person,
    pub adults: u32,
    pub booked_on: NaiveDate,
    pub check_in: NaiveDate,
    pub check_out: NaiveDate,
    pub status: StayStatus,
    pub payout_cents: u64,
    pub currency: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StayStatus {
    Requested,
    Accepted,
    Canceled,
}

/// A stay's status as of today.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Requested,
    Upcoming,
    Current,
    /// Over, and still open to a review.
    JustLeft,
    Past,
    Canceled,
}

impl Stay {
    pub fn nights(&self) -> i64 {
        (self.check_out - self.check_in).num_days()
    }

    pub fn holds(&self, night: NaiveDate) -> bool {
        self.status != StayStatus::Canceled && (self.check_in..self.check_out).contains(&night)
    }

    pub fn stage(&self) -> Stage {
        match self.status {
            StayStatus::Requested => Stage::Requested,
            StayStatus::Canceled => Stage::Canceled,
            StayStatus::Accepted if today() < self.check_in => Stage::Upcoming,
            StayStatus::Accepted => match (today() - self.check_out).num_days() {
                ..0 => Stage::Current,
                0..14 => Stage::JustLeft,
                _ => Stage::Past,
            },
        }
    }
}
