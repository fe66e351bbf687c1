//! One listing's own calendar, months stacked, which serves an account that has no grid.

use std::sync::Arc;

use chrono::{NaiveDate, Utc};
use serde_json::{Value, json};

use super::read::{self, DrawnDay, Seen};
use crate::{
    browser::{Element, Script, VIEWPORT},
    domain::{Listing, ListingId, Nights},
    pages::{
        Visit,
        error::Result,
        read::site_errors,
        sources::{self, Lull},
        visit::{between_documents, missing},
    },
    selectors::Entry,
};

const SCROLL_NEAR: Script = Script(include_str!("../scripts/scroll-near.js"));

pub struct ListingCalendar<'a> {
    pub(super) visit: &'a Visit,
    pub(super) known: Known,
}

/// What the tab's loads have shown.
#[derive(Default)]
pub(super) struct Known {
    pub(super) seen: Seen,
    /// The listing that the tab shows, and how many of its responses have been taken in.
    showing: Option<(ListingId, usize)>,
    /// A day has stayed unreadable after its response, so none is waited for again.
    days_lag: bool,
}

impl<'a> ListingCalendar<'a> {
    pub fn new(visit: &'a Visit) -> Self {
        Self { visit, known: Known::default() }
    }

    pub async fn listings(&mut self) -> Result<Vec<Listing>> {
        let visit = self.visit;
        self.known.showing = None;
        visit.go(visit.pack.entry("address.listings"), &[]).await?;
        let mut watch = visit.watch();
        loop {
            let goes_on = watch.again().await?;
            // Rows alone may be a first page, which only the answer behind them would tell.
            let may_be_told = goes_on && visit.tab.is_reading();
            let listings = match read::told_listings(&visit.responses(visit.pack.entry("operation.listings")))
            {
                Some(told) => told,
                None if may_be_told => continue,
                None => read::listings(&visit.pack, &between_documents(visit.tab.html().await)?),
            };
            match listings {
                Ok(listings) => return Ok(listings),
                Err(unreadable) if !goes_on => return Err(sources::explain(visit, unreadable)),
                Err(_) => {}
            }
            if let Some(last) = visit.all(visit.pack.entry("listings.row")).await?.pop() {
                let to_the_end = visit.tab.run_on(&last.handle, SCROLL_NEAR, json!([0, VIEWPORT.1]));
                between_documents::<bool>(to_the_end.await)?;
            }
        }
    }

    /// Passes over these nights, so that each is seen by every source that there is.
    pub async fn cover(&mut self, listing: &ListingId, nights: Nights) -> Result<()> {
        for date in nights.dates() {
            if !self.has(listing, date, true) {
                self.fetch(listing, date, nights.last()).await?;
            }
        }
        Ok(())
    }

    pub async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        self.open(listing).await?;
        let (mut watch, mut lull) = (self.visit.watch(), Lull::default());
        while watch.again().await? {
            let (days, is_reading) = self.look(listing).await?;
            let arrived =
                !scroll_towards(self.visit, &days, date).await? && days.iter().any(|(day, _)| *day == date);
            if arrived && !is_reading || lull.outlasts_grace(self.visit, days.is_empty()) {
                break;
            }
        }
        Ok(())
    }

    async fn open(&mut self, listing: &ListingId) -> Result<()> {
        if self.known.showing.as_ref().is_none_or(|(shown, _)| shown != listing) {
            let earlier = responses(self.visit, listing).len();
            self.visit.go(self.visit.pack.entry("address.listing"), &[("listing", listing.as_str())]).await?;
            self.known.showing = Some((listing.clone(), earlier));
        }
        Ok(())
    }

    async fn fetch(&mut self, listing: &ListingId, date: NaiveDate, last: NaiveDate) -> Result<()> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        self.open(listing).await?;
        let (mut watch, mut lull, mut went_by_address) = (visit.watch(), Lull::default(), false);
        while watch.again().await? {
            let (days, is_reading) = self.look(listing).await?;
            if self.has(listing, date, is_reading) {
                return Ok(());
            }
            let is_told = self.known.seen.has_response(listing, date);
            let any_response = self.known.showing.as_ref().is_some_and(|(_, read)| *read > 0);
            if lull.outlasts_grace(visit, is_told || days.is_empty() && any_response)
                || self.known.days_lag && days.is_empty() && any_response && !is_reading
            {
                self.known.days_lag = true;
                if !is_told && !std::mem::replace(&mut went_by_address, true) {
                    // The markup is unknown, but an address that selects a night goes to its month.
                    let day = date.to_string();
                    let values = [("listing", listing.as_str()), ("first", &day), ("last", &day)];
                    visit.go(pack.entry("address.listing_nights"), &values).await?;
                }
            } else if days.iter().all(|(day, _)| *day != date) {
                // A month is drawn on either side of the one in view.
                scroll_towards(self.visit, &days, last.min(date + chrono::Days::new(27))).await?;
            }
        }
        let lacking = missing(
            pack.entry("operation.listing_calendar"),
            &format!("going to {date} on listing {listing}, nor was `listing.day`"),
        );
        Err(sources::explain(
            visit,
            lacking.in_language(pack.entry("language.calendar"), visit.language().await.as_deref()),
        ))
    }

    fn has(&self, listing: &ListingId, date: NaiveDate, may_be_told: bool) -> bool {
        match (self.known.seen.has_response(listing, date), self.known.seen.has_cell(listing, date)) {
            (true, drawn) => drawn || self.known.days_lag,
            (false, drawn) => drawn && !may_be_told,
        }
    }

    /// Takes in the drawn days and the new responses. Returns the days, and whether more is on its way.
    async fn look(&mut self, listing: &ListingId) -> Result<(Vec<(NaiveDate, Element)>, bool)> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let is_here = visit.path().await?.split('/').any(|part| part == listing.as_str());
        let days = if is_here { drawn_days(visit, pack.entry("listing.day")).await? } else { Vec::new() };
        if visit.speaks(pack.entry("language.calendar")).await {
            for (date, day) in &days {
                let drawn = DrawnDay {
                    date: *date,
                    text: &day.text,
                    described_by: day.attribute("aria-describedby"),
                };
                read::listing_day(pack, listing, drawn)
                    .into_iter()
                    .for_each(|cell| self.known.seen.add_cell(cell));
            }
        } else {
            self.known.days_lag |= !days.is_empty();
        }

        let is_reading = visit.tab.is_reading();
        let bodies = responses(visit, listing);
        let read_so_far =
            self.known.showing.replace((listing.clone(), bodies.len())).map_or(0, |(_, read)| read);
        for body in &bodies[read_so_far..] {
            match (read::listing_response(body, listing), site_errors(body)) {
                (Ok(response), _) => self.known.seen.add_response(response),
                (Err(_), Some(said)) => {
                    return Err(sources::refusal(visit, &format!("listing {listing}"), &said));
                }
                // The days may still be read.
                (Err(unreadable), None) => self.known.seen.unreadable = Some(unreadable),
            }
        }
        Ok((days, is_reading))
    }
}

/// They do not name their listing, and one for the page before can arrive late, so the ids in their requests tell.
pub(super) fn responses(visit: &Visit, listing: &ListingId) -> Vec<Arc<Value>> {
    let operation = visit.pack.entry("operation.listing_calendar");
    visit
        .tab
        .responses(|topic| topic.name == operation.name && topic.ids.iter().any(|id| id == listing.as_str()))
}

pub(super) async fn drawn_days(visit: &Visit, days: &Entry) -> Result<Vec<(NaiveDate, Element)>> {
    let days = visit.all(days).await?.into_iter();
    let date = |day: &Element| {
        read::day_of(
            &visit.pack,
            day.attributes.values(),
            day.name.lines().chain(day.text.lines()),
            Utc::now(),
        )
    };
    Ok(days.filter_map(|day| Some((date(&day)?, day))).collect())
}

/// Scrolls a date towards the middle, judging by the nearest day drawn. Tells whether anything moved.
pub(super) async fn scroll_towards(
    visit: &Visit,
    days: &[(NaiveDate, Element)],
    date: NaiveDate,
) -> Result<bool> {
    let Some((day, drawn)) = days.iter().min_by_key(|(day, _)| (date - *day).abs()) else { return Ok(false) };
    let frame =
        visit.all(visit.pack.entry("listing.scroller")).await?.into_iter().find(|frame| frame.size.1 > 0.0);
    let middle = frame.map_or(f64::from(VIEWPORT.1) / 2.0, |frame| frame.centre.1);
    let down = drawn.centre.1 + (date - *day).num_days() as f64 / 7.0 * drawn.size.1 - middle;
    if down.abs() < drawn.size.1 {
        return Ok(false);
    }
    between_documents(visit.tab.run_on(&drawn.handle, SCROLL_NEAR, json!([0.0, down])).await)
}
