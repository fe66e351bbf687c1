//! The grid of listings by days. It is read from its own responses, which scrolling provokes.

use chrono::NaiveDate;
use serde_json::json;

use super::{
    panel::Panel,
    response::{self, Rights, Row},
    scroll::TAP_CELL,
};
use crate::{
    domain::{Change, Code, Edit, Listing, ListingId, NightMap, Nights, Problem, Stay},
    pages::{PageError, Visit, error::Result, gates, sources, visit::missing},
};

pub struct Grid<'a> {
    pub(super) visit: &'a Visit,
    /// In the order in which they were loaded, which is from the top.
    pub(super) rows: Vec<Row>,
    listing_count: Option<usize>,
    rights: Vec<Rights>,
    pub(super) nights: NightMap,
    stays: Vec<Stay>,
    responses_read: usize,
}

impl<'a> Grid<'a> {
    pub async fn open(visit: &'a Visit) -> Result<Self> {
        let pack = &visit.pack;
        visit.go(pack.entry("address.grid"), &[]).await?;
        let mut grid = Self {
            visit,
            rows: Vec::new(),
            listing_count: None,
            rights: Vec::new(),
            nights: NightMap::default(),
            stays: Vec::new(),
            responses_read: 0,
        };
        let mut watch = visit.watch();
        while watch.again().await? {
            if pack.entry("gate.no_grid_address").is_match(&visit.path().await?) {
                let why = "this account has no multicalendar; turn on Airbnb's professional hosting tools to get one";
                return Err(PageError::new(Code::GridUnavailable, why));
            }
            grid.absorb()?;
            if grid.listing_count.is_some() {
                return Ok(grid);
            }
        }
        Err(sources::explain(visit, missing(pack.entry("operation.calendar"), "opening the calendar")))
    }

    pub async fn listings(&mut self) -> Result<Vec<Listing>> {
        self.load_rows(None).await?;
        Ok(self.rows.iter().map(|row| row.listing.clone()).collect())
    }

    /// Every one of these nights, or an error.
    pub async fn nights(&mut self, listing: &ListingId, nights: Nights) -> Result<NightMap> {
        self.load_rows(Some(listing)).await?;
        for date in nights.dates() {
            if self.nights.get(listing, date).is_none() {
                self.bring(listing, date).await?;
            }
        }
        Ok(self.nights.within(listing, nights).cloned().collect())
    }

    /// Every night that `changes` name, provided that this account may change them.
    pub async fn named_nights(&mut self, changes: &[Change]) -> Result<NightMap> {
        let mut named = Vec::new();
        for change in changes {
            named.extend(Vec::from(
                self.nights(&change.listing_id, change.nights().map_err(Problem::from)?).await?,
            ));
            self.check_rights(change)?;
        }
        Ok(named.into())
    }

    /// The stays on the nights read so far.
    pub fn stays(&self) -> &[Stay] {
        &self.stays
    }

    /// Brings a night to the middle of the screen.
    pub async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        self.bring(listing, date).await.map(drop)
    }

    fn check_rights(&self, change: &Change) -> Result<()> {
        let listing = &change.listing_id;
        let field = match self.rights.iter().rfind(|rights| rights.listing_id == *listing) {
            Some(rights) if change.price.is_some() && !rights.price => "prices",
            Some(rights) if change.state.is_some() && !rights.availability => "availability",
            _ => return Ok(()),
        };
        Err(PageError::new(
            Code::NightNotEditable,
            format!("the site does not let this account edit the {field} of listing {listing}"),
        ))
    }

    /// Taps the first night and then the last, which for one night is the same cell.
    pub async fn select(mut self, edit: &'a Edit) -> Result<Panel<'a>> {
        gates::require_no_dialog(self.visit).await?;
        let (listing, first) = (&edit.listing_id, edit.nights.first());
        let unselected = self.tap(listing, first).await?;
        let mut watch = self.visit.watch();
        while self.cell(listing, first).await?.is_some_and(|(_, label)| label == unselected) {
            if !watch.again().await? {
                return Err(PageError::new(
                    Code::ReadBackDiffers,
                    "the grid did not take the first night's selection",
                ));
            }
        }
        self.tap(listing, edit.nights.last()).await?;
        Ok(Panel::new(self, edit))
    }

    /// Returns the cell's label from before the tap.
    async fn tap(&mut self, listing: &ListingId, date: NaiveDate) -> Result<String> {
        let mut watch = self.visit.watch();
        while watch.again().await? {
            let (cell, label) = self.bring(listing, date).await?;
            if self.visit.tab.run_on(&cell.handle, TAP_CELL, json!(null)).await? {
                return Ok(label);
            }
        }
        Err(PageError::new(
            Code::UnknownDialog,
            format!("something covers the cell of {date}; see the screenshot"),
        ))
    }

    /// Scrolls down until `wanted` is among the rows, or without one until all are.
    async fn load_rows(&mut self, wanted: Option<&ListingId>) -> Result<()> {
        let mut watch = self.visit.watch();
        loop {
            let known = self.rows.len();
            self.absorb()?;
            if wanted.is_some_and(|listing| self.row_index(listing).is_some()) {
                return Ok(());
            }
            if Some(self.rows.len()) >= self.listing_count {
                let unknown = |listing| {
                    PageError::new(Code::NotFound, format!("this account has no listing {listing}"))
                };
                return wanted.map(unknown).map_or(Ok(()), Err);
            }
            if self.rows.len() > known {
                watch.progressed();
            }
            if !watch.again().await? {
                let unreadable = missing(
                    self.visit.pack.entry("grid.row"),
                    &format!("loading the listings past the first {known}"),
                );
                return Err(sources::explain(self.visit, unreadable));
            }
            if !self.visit.tab.is_reading() {
                self.scroll_to_row(self.rows.len()).await?;
            }
        }
    }

    pub(super) fn row_index(&self, listing: &ListingId) -> Option<usize> {
        self.rows.iter().position(|row| row.listing.listing_id == *listing)
    }

    /// Takes in the responses that have arrived since the last call.
    pub(super) fn absorb(&mut self) -> Result<()> {
        let bodies = self.visit.responses(self.visit.pack.entry("operation.calendar"));
        for body in &bodies[self.responses_read..] {
            let response =
                response::read(body).map_err(|unreadable| sources::explain(self.visit, unreadable))?;
            for row in response.rows {
                if self.row_index(&row.listing.listing_id).is_none() {
                    self.rows.push(row);
                }
            }
            self.listing_count = response.listing_count.or(self.listing_count);
            self.rights.extend(response.rights);
            response.nights.into_iter().for_each(|night| self.nights.insert(night));
            for stay in response.stays {
                if !self.stays.contains(&stay) {
                    self.stays.push(stay);
                }
            }
        }
        self.responses_read = bodies.len();
        Ok(())
    }
}
