//! What the site knows. Nothing here knows about HTTP or the shape of a response.

mod listing;
mod stay;
mod thread;

use std::collections::BTreeMap;
use std::iter::successors;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::Serialize;
use serde_json::Value;

pub use listing::{BOOKING_WINDOW_DAYS, Edit, Listing, Night, PriceType, RULE_SETS, nights_from};
pub use stay::{Stage, Stay, StayStatus};
pub use thread::{Content, Folder, Message, Person, Role, Side, Thread};

use super::faults::Faults;

const LONGEST_MINIMUM: u32 = 365;

pub struct World {
    pub host: Person,
    /// Who every signed-in browser is: the host, unless a control says otherwise.
    pub viewer: Person,
    pub listings: Vec<Listing>,
    pub stays: Vec<Stay>,
    pub threads: Vec<Thread>,
    pub everyone_signed_in: bool,
    pub is_bundled: bool,
    pub sessions: Vec<Session>,
    /// Drafts left by a control, by thread. What is typed in a page stays in that browser.
    pub drafts: BTreeMap<String, Draft>,
    pub faults: Faults,
    pub writes: Vec<Write>,
    /// How many times a page has opened a thread, to leave some first answers empty.
    pub threads_opened: u64,
    pub pages_asked: u64,
}

#[derive(Serialize)]
pub struct Session {
    pub id: String,
    pub address: String,
    pub country: String,
}

#[derive(Serialize)]
pub struct Draft {
    /// Lets a browser take each draft once, so that a cleared composer stays clear.
    pub id: String,
    pub text: String,
}

#[derive(Serialize)]
pub struct Write {
    pub operation: String,
    pub variables: Value,
    pub stored: bool,
    pub at: DateTime<Utc>,
}

/// Why an edit is not taken: what the host is told, and the field of the form that it is about.
pub struct Objection {
    pub message: String,
    pub field: &'static str,
}

impl Objection {
    pub fn new(field: &'static str, message: impl Into<String>) -> Self {
        Self { message: message.into(), field }
    }
}

pub fn today() -> NaiveDate {
    Utc::now().date_naive()
}

impl World {
    pub fn listing(&self, id: &str) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.id == id)
    }

    pub fn thread(&self, id: &str) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.id == id)
    }

    pub fn thread_mut(&mut self, id: &str) -> Option<&mut Thread> {
        self.threads.iter_mut().find(|thread| thread.id == id)
    }

    pub fn stay(&self, code: &str) -> Option<&Stay> {
        self.stays.iter().find(|stay| stay.code == code)
    }

    pub fn stay_of(&self, thread: &Thread) -> Option<&Stay> {
        self.stay(thread.stay_code.as_deref()?)
    }

    pub fn stay_on(&self, listing_id: &str, night: NaiveDate) -> Option<&Stay> {
        self.stays.iter().find(|stay| stay.holds(night) && stay.listing_id == listing_id)
    }

    /// The first night that the calendars do not treat as past.
    pub fn calendar_today(&self) -> NaiveDate {
        today() + TimeDelta::days(self.faults.today_is_past.into())
    }

    pub fn is_open(&self, listing: &Listing, date: NaiveDate) -> bool {
        listing.night(date).closed_by().is_none() && self.stay_on(&listing.id, date).is_none()
    }

    /// The length of the run of open nights around this one, if that is less than its minimum stay.
    pub fn gap_around(&self, listing: &Listing, date: NaiveDate) -> Option<usize> {
        let least = listing.night(date).min_nights().0 as usize;
        if least < 2 || !self.is_open(listing, date) {
            return None;
        }
        let is_open = |night: &NaiveDate| self.is_open(listing, *night);
        let onwards = date.iter_days().take(least).take_while(is_open).count();
        let before = successors(date.pred_opt(), NaiveDate::pred_opt).take(least).take_while(is_open).count();
        Some(before + onwards).filter(|length| *length < least)
    }

    pub fn is_bookable(&self, listing: &Listing, date: NaiveDate) -> bool {
        date >= self.calendar_today()
            && self.is_open(listing, date)
            && self.gap_around(listing, date).is_none()
    }

    pub fn check_edit(&self, listing_id: &str, night: NaiveDate, edit: &Edit) -> Result<(), Objection> {
        let highest = self.faults.price_limit.unwrap_or(100_000);
        let (field, message) = if self.listing(listing_id).is_none() {
            ("DATES", "We couldn’t find that listing.".to_owned())
        } else if night < self.calendar_today() {
            ("DATES", "Past nights can’t be changed.".to_owned())
        } else if edit.open.is_some() && self.stay_on(listing_id, night).is_some() {
            ("DAILY_AVAILABILITY", "Nights with a reservation can’t be blocked or opened.".to_owned())
        } else if edit.price.is_some_and(|price| !(10..=highest).contains(&price)) {
            ("CUSTOM_DAILY_PRICE", format!("Enter a price between 10 and {highest}."))
        } else if edit.min_nights.is_some_and(|nights| !(1..=LONGEST_MINIMUM).contains(&nights)) {
            ("MIN_NIGHTS", format!("Enter a minimum stay between 1 and {LONGEST_MINIMUM} nights."))
        } else {
            return Ok(());
        };
        Err(Objection::new(field, message))
    }

    pub fn apply_edit(&mut self, listing_id: &str, night: NaiveDate, edit: &Edit) {
        if let Some(listing) = self.listings.iter_mut().find(|listing| listing.id == listing_id) {
            listing.night_mut(night).apply(edit);
        }
    }
}
