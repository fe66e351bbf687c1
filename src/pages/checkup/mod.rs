//! `doctor`'s tour: each page is opened by the service's own page objects, and each control is
//! found. Nothing is typed, and nothing that commits is pressed.

mod messaging;
mod structure;

use chrono::NaiveDate;
use serde::Serialize;

pub use structure::Structure;

use super::{
    ReservationsPage, Visit, calendar::checkup as calendar, error::Result, mend::Mending, sources::Lull,
};
use crate::{
    domain::{ListingId, PersonId, ThreadId, ThreadSummary, WritePage},
    selectors::{Entry, Pack},
};

/// In the order of the tour: each may need what an earlier one found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stop {
    Inbox,
    Thread,
    Reservations,
    Listings,
    Calendar,
    ListingCalendar,
    PriceForm,
}

/// Why a page could not be checked, though nothing is wrong with it.
pub type Skipped = Option<&'static str>;

pub struct Tour {
    pub viewer: Option<PersonId>,
    /// The entries that should have been on the pages so far.
    pub sought: Vec<String>,
    /// The pages on which a write found exactly one of each control, on the right nights.
    pub rehearsed: Vec<WritePage>,
    pub(super) today: NaiveDate,
    /// Whether all of the inbox can be read, or only its first page. `None` if nothing of it can.
    pub reads_inbox: Option<bool>,
    pub reads_nights: bool,
    /// A few to open, the best first.
    pub(super) threads: Vec<ThreadId>,
    /// An open night, to select.
    pub(super) night: Option<(ListingId, NaiveDate)>,
    pub(super) has_grid: bool,
    /// The calendar's responses, which alone prove a price, were understood.
    pub(super) reads_prices: bool,
}

impl Tour {
    pub fn new(today: NaiveDate) -> Self {
        Self {
            viewer: None,
            sought: Vec::new(),
            rehearsed: Vec::new(),
            today,
            reads_inbox: None,
            reads_nights: false,
            threads: Vec::new(),
            night: None,
            has_grid: true,
            reads_prices: false,
        }
    }

    pub async fn check(&mut self, stop: Stop, visit: &Visit) -> Result<Skipped> {
        let before = self.sought.len();
        let outcome = match stop {
            Stop::Inbox => messaging::inbox(visit, self).await,
            Stop::Thread => messaging::thread(visit, self).await,
            Stop::Reservations => self.reservations(visit).await,
            Stop::Listings => calendar::listings(visit, self).await,
            Stop::Calendar => calendar::calendar(visit, self).await,
            Stop::ListingCalendar => calendar::listing(visit, self).await,
            Stop::PriceForm => calendar::price_form(visit, self).await,
        };
        // A page that is not there, or is behind a gate, says nothing about its markup.
        if outcome.as_ref().map_or_else(|error| !error.is_about_markup(), Option::is_some) {
            self.sought.truncate(before);
        }
        outcome
    }

    /// Tries what a page's entries find, and looks for those that are missing or wrong.
    pub async fn mend(&mut self, stop: Stop, visit: &mut Visit, mending: &mut Mending) -> Result<()> {
        match stop {
            Stop::Inbox => super::messaging::mend::inbox(visit, self, mending).await,
            Stop::Thread => super::messaging::mend::thread(visit, self, mending).await,
            Stop::Reservations => super::mend::reservations(visit, mending).await,
            Stop::Listings => Ok(()),
            Stop::Calendar => super::calendar::mend::grid(visit, self, mending).await,
            Stop::PriceForm => super::calendar::mend::price_form(visit, self, mending).await,
            Stop::ListingCalendar => super::calendar::mend::listing(visit, self, mending).await,
        }
    }

    /// Those that are read already go first, in case the request that marks one has a new name.
    pub(super) fn choose_threads(&mut self, threads: &[ThreadSummary]) {
        let mut threads = Vec::from_iter(threads);
        threads.sort_by_key(|thread| thread.unread);
        self.threads = threads.iter().take(3).map(|thread| thread.thread_id.clone()).collect();
    }

    /// The entries that a write on this page needs and that were not found.
    pub fn lacking<'p>(&self, pack: &'p Pack, page: WritePage) -> Vec<&'p str> {
        let days = [pack.entry("listing.day"), pack.entry("listing.selected_day")];
        let mut needed = vec![pack.entry("operation.inbox")];
        match page {
            WritePage::Thread => needed.extend([
                pack.entry("operation.thread"),
                pack.entry("thread.message"),
                pack.entry("composer.box"),
                pack.entry("composer.send"),
            ]),
            // Its controls may have been found by their names, or on the other calendar.
            WritePage::Availability | WritePage::PriceForm if self.rehearsed.contains(&page) => {}
            WritePage::Availability if self.has_grid => {
                needed.extend(calendar::grid_entries(pack).into_iter().chain(calendar::panel_entries(pack)));
            }
            WritePage::Availability => needed.extend(days.into_iter().chain([pack.entry("listing.block")])),
            WritePage::PriceForm => needed.extend(days.into_iter().chain([
                match self.has_grid {
                    true => pack.entry("operation.calendar"),
                    false => pack.entry("operation.listing_calendar"),
                },
                pack.entry("price_form.input"),
                pack.entry("price_form.submit"),
            ])),
        }
        needed
            .into_iter()
            .filter(|entry| entry.matched().is_none())
            .map(|entry| entry.name.as_str())
            .collect()
    }

    pub(super) fn seek(&mut self, entries: &[&Entry]) {
        self.sought.extend(entries.iter().map(|entry| entry.name.clone()));
    }

    /// Seeks these elements on a page that has loaded, and tells whether all are there.
    pub(super) async fn find(&mut self, visit: &Visit, entries: &[&Entry]) -> Result<bool> {
        self.seek(entries);
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        while watch.again().await? {
            let mut found = 0;
            for entry in entries {
                found += usize::from(!visit.all(entry).await?.is_empty());
            }
            if found == entries.len() || lull.outlasts_grace(visit, true) {
                return Ok(found == entries.len());
            }
        }
        Ok(false)
    }

    async fn reservations(&mut self, visit: &Visit) -> Result<Skipped> {
        let pack = &visit.pack;
        self.seek(&[pack.entry("operation.reservations"), pack.entry("reservations.row")]);
        let Some(page) = ReservationsPage::open(visit).await? else {
            return Ok(Some("the site has retired it for this account, so the calendar serves"));
        };
        if page.is_empty() {
            return Ok(Some("it lists no reservations"));
        }
        if page.next().await?.is_none() && page.has_more() {
            self.seek(&[pack.entry("reservations.next")]);
        }
        page.unreadable().map_or(Ok(None), |unreadable| Err(unreadable.into()))
    }
}
