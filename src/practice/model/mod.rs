//! What the site knows. Nothing here knows about HTTP or the shape of a response.

mod listing;
mod stay;
mod thread;

use std::collections::BTreeMap;

use chrono::{NaiveDate, Utc};
use serde::Serialize;
use serde_json::Value;

pub use listing::{BOOKING_WINDOW_DAYS, Edit, Listing, Night, PriceType, nights_from};
pub use stay::{Stage, Stay, StayStatus};
pub use thread::{Content, Folder, Message, Person, Role, Side, Thread};

use super::faults::Faults;

pub struct World {
    pub host: Person,
    /// Who every signed-in browser is: the host, unless a control says otherwise.
    pub viewer: Person,
    pub listings: Vec<Listing>,
    pub stays: Vec<Stay>,
    pub threads: Vec<Thread>,
    pub everyone_signed_in: bool,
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

    /// Whether a listing's night takes this edit, and if not, what the host is told.
    pub fn check_edit(&self, listing_id: &str, night: NaiveDate, edit: &Edit) -> Result<(), &'static str> {
        if self.listing(listing_id).is_none() {
            Err("We couldn’t find that listing.")
        } else if night < today() {
            Err("Past nights can’t be changed.")
        } else if edit.open.is_some() && self.stay_on(listing_id, night).is_some() {
            Err("Nights with a reservation can’t be blocked or opened.")
        } else if edit.price.is_some_and(|price| !(10..=100_000).contains(&price)) {
            Err("Enter a price between 10 and 100,000.")
        } else {
            Ok(())
        }
    }

    pub fn apply_edit(&mut self, listing_id: &str, night: NaiveDate, edit: &Edit) {
        if let Some(listing) = self.listings.iter_mut().find(|listing| listing.id == listing_id) {
            listing.night_mut(night).apply(edit);
        }
    }
}
