//! An account's calendar: the grid where it has one, and otherwise each listing's own.

use std::time::Duration;

use chrono::NaiveDate;

use super::{
    Grid, View, availability,
    grid::{self, Cells},
    listing::{self, ListingCalendar},
    price_form,
    read::{self, NightsReading, Seen},
    selection::Selection,
};
use crate::{
    browser::{VIEWPORT, Wait},
    domain::{
        Availability, Cell, Change, Code, Edit, Listing, ListingId, Night, NightMap, NightState, Nights,
        Problem, Reservation, Rows, Setting, Stay,
    },
    pages::{
        PageError, Ready, Unreadable, Visit, error::Result, guard::Write, visit::missing, writing::Picture,
    },
};

/// A reading of more nights than this compares only a sample of them with their cells.
const LONG: usize = 31;
/// How long a cell may take to follow a new answer.
const REDRAW: Duration = Duration::from_millis(700);

pub struct Calendar<'a> {
    pub(in crate::pages) visit: &'a Visit,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Grid(Box<Grid<'a>>),
    Listing(Box<ListingCalendar<'a>>),
}

/// Which calendar a change is entered on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The grid, where there is one: its request is the best known, and it can stay for the next press.
    Usual,
    /// One listing's own.
    Other,
}

/// What a calendar has shown, for whoever goes on with its tab.
pub(in crate::pages) struct Shown(Known);

enum Known {
    Grid(Box<grid::Known>),
    Listing(Box<listing::Known>),
}

impl<'a> Calendar<'a> {
    pub async fn open(visit: &'a Visit) -> Result<Self> {
        Self::open_at(visit, View::AS_IT_OPENS).await
    }

    pub async fn open_at(visit: &'a Visit, view: View) -> Result<Self> {
        visit.start_afresh();
        let kind = match Grid::open(visit, view).await? {
            Some(grid) => Kind::Grid(grid.into()),
            None => {
                // The page that it was sent to has told nothing of any night.
                visit.start_afresh();
                Kind::Listing(ListingCalendar::new(visit).into())
            }
        };
        Ok(Self { visit, kind })
    }

    /// Leaves what it has shown with its tab, for [`Self::resume`].
    pub fn keep(self) {
        *self.visit.kept_calendar() = Some(Shown(match self.kind {
            Kind::Grid(grid) => Known::Grid(grid.known.into()),
            Kind::Listing(calendar) => Known::Listing(calendar.known.into()),
        }));
    }

    pub fn resume(visit: &'a Visit) -> Option<Self> {
        let kind = match visit.kept_calendar().take()?.0 {
            Known::Grid(known) => Kind::Grid(Grid { visit, known: *known }.into()),
            Known::Listing(known) => Kind::Listing(ListingCalendar { visit, known: *known }.into()),
        };
        Some(Self { visit, kind })
    }

    /// Empty unless there is a grid on which nights can be selected.
    pub fn rows(&self) -> Rows {
        match &self.kind {
            Kind::Grid(grid) if !grid.is_blind() => grid.known.places.clone(),
            _ => Rows::new(),
        }
    }

    pub(super) async fn go_by_month_list(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        match &mut self.kind {
            Kind::Grid(grid) => grid.go_by_month_list(listing, date).await,
            Kind::Listing(_) => Ok(()),
        }
    }

    pub fn has_grid(&self) -> bool {
        matches!(self.kind, Kind::Grid(_))
    }

    /// Selects the nights on the grid and finds the panel's controls, without touching one. Tells whether a
    /// price is among them.
    pub(super) async fn find_panel(self, edit: &'a Edit) -> Result<bool> {
        match self.kind {
            Kind::Grid(grid) => grid.select(edit).await?.find_controls().await,
            Kind::Listing(_) => Ok(false),
        }
    }

    /// Without the grid they have no currency yet: see [`Self::listings_with_currency`].
    pub async fn listings(&mut self) -> Result<Vec<Listing>> {
        match &mut self.kind {
            Kind::Grid(grid) => grid.listings().await,
            Kind::Listing(calendar) => calendar.listings().await,
        }
    }

    /// Those that the pages loaded so far happen to name.
    pub fn listings_seen(&self) -> &[Listing] {
        match &self.kind {
            Kind::Grid(grid) => &grid.known.listings,
            Kind::Listing(_) => &[],
        }
    }

    /// Without the grid this costs a page load for each listing.
    pub async fn listings_with_currency(&mut self, today: NaiveDate) -> Result<Vec<Listing>> {
        let mut listings = self.listings().await?;
        for listing in listings.iter_mut().filter(|listing| listing.currency.is_none()) {
            self.cover(&listing.listing_id, Nights::one(today), Cells::All).await?;
            listing.currency = self.seen().currency(&listing.listing_id);
        }
        Ok(listings)
    }

    /// As [`Self::listings`], for one who reads these `nights` of them all next.
    pub async fn listings_to_read(&mut self, nights: Nights) -> Result<Vec<Listing>> {
        if let Kind::Grid(grid) = &mut self.kind
            && nights.count() > LONG
        {
            grid.sweep_first_rows(nights).await?;
        }
        self.listings().await
    }

    /// Every one of these nights, from either source, or an error.
    pub async fn read(&mut self, listings: &[ListingId], nights: Nights) -> Result<NightsReading> {
        let cells = match &mut self.kind {
            Kind::Grid(grid) if nights.count() > LONG => {
                grid.sweep(listings, nights).await.map(|()| Cells::Sampled)?
            }
            _ => Cells::All,
        };
        for listing in listings {
            self.cover(listing, nights, cells).await?;
        }
        Ok(self.seen().reading(listings, nights)?)
    }

    /// The stays on the nights read so far. Only the responses tell of them.
    pub fn stays(&self) -> Vec<Stay> {
        match &self.kind {
            Kind::Grid(grid) => grid.stays(),
            Kind::Listing(calendar) => calendar.known.seen.stays.clone(),
        }
    }

    /// Every stay that holds one of these nights, as a reservation. A canceled one holds none.
    pub async fn reservations(&mut self, nights: Nights, today: NaiveDate) -> Result<Vec<Reservation>> {
        let listings = self.listings_to_read(nights).await?;
        let ids = Vec::from_iter(listings.iter().map(|listing| listing.listing_id.clone()));
        let read = self.proof(&ids, nights, &[]).await?.nights;
        if let Kind::Grid(grid) = &mut self.kind {
            grid.await_payouts(nights).await?;
        }
        self.visit.tab.resize(VIEWPORT).await?;
        let is_nameless =
            |night: &&Night| night.state == NightState::Booked && night.reservation_id.is_none();
        if let Some(Night { date, listing_id, .. }) = read.iter().find(is_nameless) {
            let why = format!(
                "{date} on listing {listing_id} is booked, but its stay has a form that we do not know"
            );
            return Err(Unreadable::new("reservationData", why).into());
        }
        let reservation = |stay: Stay| {
            let listing = listings.iter().find(|listing| listing.listing_id == stay.listing_id);
            read::reservation(stay, listing.map(|listing| listing.name.clone()), today)
        };
        Ok(self.stays().into_iter().map(reservation).collect())
    }

    /// The nights, from a source that can prove `settings`: a cell proves a block and nothing else.
    pub async fn proof(
        &mut self,
        listings: &[ListingId],
        nights: Nights,
        settings: &[Setting],
    ) -> Result<NightsReading> {
        let reading = self.read(listings, nights).await?;
        let pack = &self.visit.pack;
        let is_proof =
            reading.nights.iter().all(|night| self.seen().has_response(&night.listing_id, night.date))
                || settings == [Setting::State(Availability::Blocked)]
                    && self.visit.speaks(pack.entry("language.calendar")).await;
        let operation = match self.kind {
            _ if is_proof => return Ok(reading),
            Kind::Grid(_) => pack.entry("operation.calendar"),
            Kind::Listing(_) => pack.entry("operation.listing_calendar"),
        };
        let lacking = missing(operation, "reading nights of which the cells say too little");
        Err(self.seen().unreadable.clone().unwrap_or(lacking).into())
    }

    /// As [`Self::proof`], before a write, when a cell that contradicts its response stops it.
    pub async fn basis(
        &mut self,
        listings: &[ListingId],
        nights: Nights,
        settings: &[Setting],
    ) -> Result<NightMap> {
        if let Kind::Grid(grid) = &mut self.kind
            && nights.count() > LONG
        {
            // Before a write, the sample is all that the last view shows.
            grid.sweep(listings, nights).await?;
            grid.look().await?;
        }
        let mut wait = Wait::at_most(REDRAW);
        loop {
            let reading = self.proof(listings, nights, settings).await?;
            let Some(cell) = reading.disagreeing.iter().find(|cell| !self.was_entered(cell)) else {
                return Ok(reading.nights.into());
            };
            match &mut self.kind {
                Kind::Grid(grid) if wait.again_in(&self.visit.tab).await => drop(grid.look().await?),
                _ => {
                    let Cell { date, listing_id, .. } = cell;
                    let why =
                        format!("the page and its responses disagree on {date} on listing {listing_id}");
                    return Err(Unreadable::new("grid.cell", why).into());
                }
            }
        }
    }

    fn was_entered(&self, cell: &Cell) -> bool {
        matches!(&self.kind, Kind::Grid(grid) if grid.known.entered.iter().any(|edit| edit.names(&cell.listing_id, cell.date)))
    }

    /// Makes sure, without a load, that the edit's nights were only just told. False if this page cannot.
    pub async fn renew(&mut self, edit: &Edit, nights: Nights) -> Result<bool> {
        match &mut self.kind {
            Kind::Grid(grid) => grid.renew(edit, nights).await,
            Kind::Listing(_) => Ok(false),
        }
    }

    /// Every night that `changes` name, provided that this account may change them.
    pub async fn named_nights(&mut self, changes: &[Change]) -> Result<NightMap> {
        // Going back costs a journey on the grid, and a load between listings' own calendars.
        let (mut changes, has_grid) = (Vec::from_iter(changes), self.has_grid());
        changes.sort_by_key(|change| {
            (has_grid.then_some(change.first_night), &change.listing_id, change.first_night)
        });
        let mut named = Vec::new();
        for change in changes {
            let (nights, settings) =
                (change.nights().map_err(Problem::from)?, Vec::from_iter(change.settings()));
            named.extend(Vec::from(
                self.basis(std::slice::from_ref(&change.listing_id), nights, &settings).await?,
            ));
            self.check_rights(change)?;
        }
        Ok(named.into())
    }

    /// Brings a night into a view of the usual size.
    pub async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        match &mut self.kind {
            Kind::Grid(grid) => {
                self.visit.tab.resize(VIEWPORT).await?;
                grid.show(&[listing], Nights::one(date)).await
            }
            Kind::Listing(calendar) => calendar.show(listing, date).await,
        }
    }

    /// Shows the edit's nights, or at least `date`.
    pub async fn picture(&mut self, edit: &Edit, date: NaiveDate) -> Result<Picture> {
        if let Kind::Grid(grid) = &mut self.kind {
            return grid.picture(edit, date).await;
        }
        self.show(&edit.listing_id, date).await?;
        Ok(Picture::now(self.visit.tab.screenshot().await?))
    }

    /// Enters the edit and reads it back. `standing` are the nights as they have just been read.
    /// A grid is kept, for the next press.
    pub async fn prepare(self, edit: &'a Edit, standing: &NightMap, way: Way) -> Result<Ready> {
        let (visit, write) = (self.visit, Write::Nights(edit.clone(), standing.clone()));
        if let (Kind::Grid(mut grid), Way::Usual) = (self.kind, way) {
            grid.show(&Vec::from_iter(edit.listings()), edit.nights).await?;
            let panel = grid.select(edit).await?;
            let (ready, mut grid) = (panel.enter(write).await?, panel.into_grid());
            grid.known.entered.push(edit.clone());
            Self { visit, kind: Kind::Grid(grid.into()) }.keep();
            return Ok(ready);
        }
        edit.check_rows(&Rows::new())?;
        match edit.setting {
            Setting::State(state) => {
                let selection =
                    Selection::open(visit, visit.pack.entry("address.listing_nights"), edit).await?;
                availability::find_control(&selection, state, write).await
            }
            Setting::Price(price) => price_form::enter(visit, edit, price, write).await,
        }
    }

    async fn cover(&mut self, listing: &ListingId, nights: Nights, cells: Cells) -> Result<()> {
        match &mut self.kind {
            Kind::Grid(grid) => grid.cover(listing, nights, cells).await,
            Kind::Listing(calendar) => calendar.cover(listing, nights).await,
        }
    }

    fn seen(&self) -> &Seen {
        match &self.kind {
            Kind::Grid(grid) => &grid.known.seen,
            Kind::Listing(calendar) => &calendar.known.seen,
        }
    }

    fn check_rights(&self, change: &Change) -> Result<()> {
        let listing = &change.listing_id;
        let field = match self.seen().rights.iter().rfind(|rights| rights.listing_id == *listing) {
            Some(rights) if change.price.is_some() && !rights.price => "prices",
            Some(rights) if change.state.is_some() && !rights.availability => "availability",
            _ => return Ok(()),
        };
        Err(PageError::new(
            Code::NightNotEditable,
            format!("the site does not let this account edit the {field} of listing {listing}"),
        ))
    }
}
