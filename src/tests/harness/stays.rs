//! The reservations of the site in memory, each with its thread.

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};

use super::Site;
use crate::{
    domain::{Account, Direction, Reservation, ReservationStatus, Thread, Trip},
    operations::{Stays, StaysRead},
    runtime::{Result, clock},
};

/// That of the stay in this thread.
pub fn code(thread: &str) -> String {
    format!("HMSAMPLE{thread}")
}

#[async_trait]
impl Stays for Site {
    async fn stored(&self, _: &Account, _: Option<DateTime<Utc>>) -> Result<Option<StaysRead>> {
        Ok(None)
    }

    async fn all(&self, _: &Account) -> Result<StaysRead> {
        Ok((clock::now(), self.load().await?.stays.into_values().collect()))
    }

    async fn one(&self, _: &Account, code: &str) -> Result<Option<Reservation>> {
        Ok(self.load().await?.stays.remove(code))
    }
}

impl Site {
    /// A guest books today, and writes.
    pub fn book(&self, thread: &str, listing: &str, check_in: NaiveDate, check_out: NaiveDate) {
        let stay = Reservation {
            guest: Some(format!("Guest{thread} Sample")),
            status: Some(ReservationStatus::Confirmed),
            booked_on: Some(clock::now().date_naive()),
            listing_id: listing.parse().ok(),
            thread_id: thread.parse().ok(),
            ..Reservation::new(code(thread), check_in, check_out)
        };
        let page = Thread {
            thread_id: stay.thread_id.clone(),
            guest: Some(format!("Guest{thread}")),
            listing_id: stay.listing_id.clone(),
            reservation_id: Some(code(thread)),
            ..Thread::default()
        };
        self.change(|record| {
            record.threads.insert(thread.into(), page);
            record.stays.insert(code(thread), stay);
        });
        self.someone_writes(thread, Direction::Inbound, "We have booked");
    }

    pub fn alter(&self, thread: &str, change: impl FnOnce(&mut Reservation)) {
        self.change(|record| change(record.stays.get_mut(&code(thread)).unwrap()));
    }

    /// The reservations lack it until it is shown again.
    pub fn hide(&self, thread: &str) -> Reservation {
        self.change(|record| record.stays.remove(&code(thread)).unwrap())
    }

    pub fn show(&self, stay: Reservation) {
        self.change(|record| record.stays.insert(stay.reservation_id.clone(), stay));
    }

    /// What the thread's own panel says, whatever the reservations do.
    pub fn set_panel(&self, thread: &str, trip: Trip) {
        self.change(|record| record.threads.get_mut(thread).unwrap().trip = trip);
    }
}
