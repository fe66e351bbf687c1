//! What the schedules know of a stay, and since when. This is a stored record.

use chrono::{DateTime, Days, NaiveDate, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::domain::{Anchor, Code, GRACE, Problem, Reservation, ReservationStatus};

/// The reading that first showed something.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Noticed {
    pub at: DateTime<Utc>,
    /// The reading before it. `None` if it may have been so for long.
    pub after: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FollowedStay {
    pub stay: Reservation,
    /// The day of each anchor. It has none until the stay is confirmed.
    booked: Option<(NaiveDate, Noticed)>,
    check_in: Option<(NaiveDate, Noticed)>,
    check_out: Option<(NaiveDate, Noticed)>,
    /// The last reading lacked it, which does not mean that it is canceled.
    pub is_missing: bool,
    /// When it was last looked up by its code. A reading that began earlier knows less.
    pub looked_up_at: Option<DateTime<Utc>>,
}

impl FollowedStay {
    /// `was_watched` says whether the reading before knew its listing.
    pub fn new(stay: &Reservation, noticed: Noticed, was_watched: bool, zone: Tz) -> Self {
        let day_of = |at: &DateTime<Utc>| at.with_timezone(&zone).date_naive();
        let is_news = |after: &DateTime<Utc>| match stay.booked_on {
            // One that was booked well before the last reading was only missing from it.
            Some(day) => day + Days::new(1) >= day_of(after),
            // The calendar does not say when, and a listing that is added brings its old stays with it.
            None => was_watched && stay.check_in >= day_of(&noticed.at),
        };
        let mut followed = Self {
            stay: stay.clone(),
            booked: None,
            check_in: None,
            check_out: None,
            is_missing: false,
            looked_up_at: None,
        };
        followed.see(stay, Noticed { after: noticed.after.filter(is_news), ..noticed }, zone);
        followed
    }

    /// What a source leaves out stays as it was known.
    pub fn see(&mut self, stay: &Reservation, noticed: Noticed, zone: Tz) {
        let old = &self.stay;
        let is_same_title = stay.listing_name.is_none() || stay.listing_name == old.listing_name;
        self.stay = Reservation {
            guest: stay.guest.clone().or(old.guest.clone()),
            booked_on: stay.booked_on.or(old.booked_on),
            thread_id: stay.thread_id.clone().or(old.thread_id.clone()),
            listing_id: stay.listing_id.clone().or(old.listing_id.clone().filter(|_| is_same_title)),
            listing_name: stay.listing_name.clone(),
            status: stay.status,
            ..Reservation::new(stay.reservation_id.clone(), stay.check_in, stay.check_out)
        };
        self.is_missing = false;
        if !stay.goes_ahead() {
            return;
        }
        if self.check_in.is_none() {
            let today = noticed.at.with_timezone(&zone).date_naive();
            // The site gives the day of the request, which may have been accepted later.
            let day = match noticed.after {
                _ if stay.booked_on.is_none() && stay.check_in < today => None,
                Some(after) if noticed.at - after <= GRACE => Some(today),
                Some(_) => Some(stay.booked_on.map_or(today, |day| day.min(today))),
                None => stay.booked_on,
            };
            self.booked = day.map(|day| (day, noticed));
        }
        for (known, day) in [(&mut self.check_in, stay.check_in), (&mut self.check_out, stay.check_out)] {
            if known.is_none_or(|(known, _)| known != day) {
                *known = Some((day, noticed));
            }
        }
    }

    pub fn anchor(&self, anchor: Anchor) -> Option<(NaiveDate, Noticed)> {
        match anchor {
            Anchor::Booked => self.booked,
            Anchor::CheckIn => self.check_in,
            Anchor::CheckOut => self.check_out,
        }
    }

    /// Only a stay that the site shows as confirmed is written to.
    pub fn check_goes_ahead(&self) -> Result<(), Problem> {
        use ReservationStatus::{Completed, Confirmed, Current};
        let (code, why) = match self.stay.status {
            _ if self.stay.is_called_off() => (Code::StayCanceled, "is canceled"),
            _ if self.is_missing => {
                (Code::StayUnsure, "is missing from the reservations, and may be canceled")
            }
            Some(Confirmed | Current | Completed) => return Ok(()),
            _ => (Code::StayUnsure, "is not shown as confirmed"),
        };
        Err(Problem::new(code, format!("the stay {} {why}", self.stay.reservation_id)))
    }
}
