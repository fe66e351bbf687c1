//! The grid of listings by days. Scrolling provokes its responses and draws its cells.

pub(super) mod panel;
mod picture;
mod renewal;
mod rows;
mod scroll;
mod select;
mod sweep;

use std::{collections::BTreeMap, time::Duration};

use chrono::NaiveDate;
use serde_json::json;

use self::{picture::Pictured, renewal::Ages, scroll::Journey};
use super::{
    View, controls,
    read::{self, DrawnCell, Seen},
    view,
};
use crate::{
    browser::{Script, VIEWPORT},
    domain::{Edit, Listing, ListingId, Nights, Stay},
    pages::{
        Visit,
        error::Result,
        read::site_errors,
        sources::{self, Lull},
        visit::{between_documents, missing},
    },
};

const READ_CELLS: Script = Script(include_str!("../../scripts/read-cells.js"));
const PAYOUT_LAG: Duration = Duration::from_millis(1200);

pub struct Grid<'a> {
    pub(super) visit: &'a Visit,
    pub(super) known: Known,
}

/// How many nights are compared with their cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cells {
    All,
    /// Those that happen to be seen on the way.
    Sampled,
}

/// What one load of the grid has shown.
#[derive(Default)]
pub(super) struct Known {
    pub(super) seen: Seen,
    /// As the responses name them, and how many there are in all.
    pub(super) listings: Vec<Listing>,
    pub(super) listing_count: Option<usize>,
    /// All the listings from the top, if the page's first data gives them. Most are not yet named then.
    announced: Vec<ListingId>,
    /// How many rows down each listing has been drawn.
    pub(super) places: BTreeMap<ListingId, i64>,
    /// What each listing's labels begin with. Empty while no cell can be read.
    titles: BTreeMap<ListingId, String>,
    responses_read: usize,
    /// A cell has stayed unreadable after its response, so none is waited for again.
    cells_lag: bool,
    ages: Ages,
    /// What has been entered on this load. Their cells follow the site's answers to the saves, which we do not read.
    pub(super) entered: Vec<Edit>,
    pictured: Option<Pictured>,
}

impl<'a> Grid<'a> {
    /// `None` if the account has no grid: the site settles on another page, or has none at that address.
    pub async fn open(visit: &'a Visit, view: View) -> Result<Option<Self>> {
        let pack = &visit.pack;
        let ((), asked) = tokio::try_join!(
            async { Ok(visit.tab.resize(view.size).await?) },
            visit.go(pack.entry("address.grid"), &[])
        )?;
        let mut grid = Self { visit, known: Known::default() };
        let (mut watch, mut lull, mut wanted) = (visit.watch(), Lull::default(), view.date);
        let mut elsewhere = Lull::default();
        loop {
            let path = visit.path().await?;
            let is_astray = !path.is_empty() && path != asked || visit.tab.anything_refused_with(404);
            if pack.entry("gate.no_grid_address").is_match(&path) || is_astray && elsewhere.has_settled(visit)
            {
                visit.tab.resize(VIEWPORT).await?;
                return Ok(None);
            }
            if !watch.again().await? {
                break;
            }
            // First of all, since the page asks for the wanted nights only once it has rested there.
            grid.leap(&mut wanted).await?;
            grid.look().await?;
            let (told, drawn) = (grid.known.listing_count.is_some(), !grid.is_blind());
            if told && drawn || lull.outlasts_grace(visit, told || drawn) {
                grid.leap(&mut wanted).await?;
                return Ok(Some(grid));
            }
        }
        let lacking =
            missing(pack.entry("operation.calendar"), "opening the calendar, nor was `grid.any_cell`");
        Err(sources::explain(visit, grid.known.seen.unreadable.unwrap_or(lacking)))
    }

    /// A large view is drawn anew for each answer, and looking at it meanwhile only holds that up.
    fn is_filling(&self) -> bool {
        self.is_large() && self.is_asking()
    }

    fn is_large(&self) -> bool {
        self.visit.tab.viewport() != VIEWPORT
    }

    /// Passes over these nights, so that each is seen by every source that there is.
    pub async fn cover(&mut self, listing: &ListingId, nights: Nights, cells: Cells) -> Result<()> {
        self.load_rows(Some(listing)).await?;
        for date in nights.dates() {
            let is_enough = cells == Cells::Sampled && self.known.seen.has_response(listing, date);
            if !is_enough && !self.has(listing, date, self.known.listing_count.is_some()) {
                self.fetch(listing, date).await?;
            }
        }
        Ok(())
    }

    async fn fetch(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        let visit = self.visit;
        let (mut watch, mut journey, mut lull) = (visit.watch(), Journey::default(), Lull::default());
        while watch.again().await? {
            let is_reading = self.look().await?;
            if self.has(listing, date, is_reading) {
                return Ok(());
            }
            if self.is_filling() {
                continue;
            }
            let in_view = self.steer(&mut journey, &mut watch, listing, date).await?.is_some();
            self.known.cells_lag |=
                lull.outlasts_grace(visit, in_view && self.known.seen.has_response(listing, date));
        }
        Err(journey.lost(visit, listing, date))
    }

    fn has(&self, listing: &ListingId, date: NaiveDate, may_be_told: bool) -> bool {
        match (self.known.seen.has_response(listing, date), self.known.seen.has_cell(listing, date)) {
            (true, drawn) => drawn || self.known.cells_lag || self.is_blind(),
            (false, drawn) => drawn && !may_be_told,
        }
    }

    /// The markup is unknown, and only the responses can be read.
    pub(super) fn is_blind(&self) -> bool {
        self.known.titles.is_empty()
    }

    pub fn stays(&self) -> Vec<Stay> {
        let bodies = self.visit.responses(self.visit.pack.entry("operation.calendar_stays"));
        let payouts: BTreeMap<_, _> = bodies.iter().flat_map(|body| read::payouts(body)).collect();
        let with_payout = |stay: &Stay| Stay {
            payout: payouts.get(stay.reservation_id.as_str()).map(ToString::to_string),
            ..stay.clone()
        };
        self.known.seen.stays.iter().map(with_payout).collect()
    }

    /// Payouts come in an answer of their own, which the page asks for only once its view has rested.
    pub async fn await_payouts(&mut self, nights: Nights) -> Result<()> {
        let (visit, mut tried) = (self.visit, Vec::new());
        let is_open =
            |stay: &Stay, tried: &[String]| stay.payout.is_none() && !tried.contains(&stay.reservation_id);
        while let Some(stay) = self.stays().into_iter().find(|stay| is_open(stay, &tried)) {
            tried.push(stay.reservation_id.clone());
            let (mut watch, mut journey, mut lull) = (visit.watch(), Journey::default(), Lull::default());
            let has_come = |grid: &Self| {
                grid.stays()
                    .iter()
                    .any(|now| now.reservation_id == stay.reservation_id && now.payout.is_some())
            };
            let date = stay.check_in.clamp(nights.first(), nights.last());
            while !has_come(self) && watch.again().await? {
                let in_view = self.steer(&mut journey, &mut watch, &stay.listing_id, date).await?.is_some();
                // The site does not tell this account of payouts, or not of this one.
                if lull.outlasts(PAYOUT_LAG, visit, in_view || self.is_blind()) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Takes in the drawn cells and the new responses, and tells whether more are on their way.
    /// In that order, so that no cell is taken for one without a response when that is only late.
    pub(super) async fn look(&mut self) -> Result<bool> {
        if !self.is_filling() {
            self.take_in_cells(None).await?;
        }
        self.listen()
    }

    /// The same without the cells.
    fn listen(&mut self) -> Result<bool> {
        let is_reading = self.visit.tab.is_reading();
        self.take_in_responses().map(|()| is_reading)
    }

    async fn take_in_cells(&mut self, left_of: Option<f64>) -> Result<()> {
        let cells = read::grid_cells(&self.visit.pack, &self.cells_left_of(left_of).await?);
        cells.cells.into_iter().for_each(|(cell, _)| self.known.seen.add_cell(cell));
        self.known.titles.extend(cells.titles);
        Ok(())
    }

    fn take_in_responses(&mut self) -> Result<()> {
        let visit = self.visit;
        let bodies = visit.responses(visit.pack.entry("operation.calendar"));
        for body in &bodies[self.known.responses_read..] {
            match read::grid_response(body) {
                Ok(mut response) => {
                    if self.known.announced.is_empty() {
                        self.known.announced = std::mem::take(&mut response.announced);
                    }
                    let is_new = |new: &&Listing| {
                        !self.known.listings.iter().any(|known| known.listing_id == new.listing_id)
                    };
                    let new: Vec<_> = response.listings.iter().filter(is_new).cloned().collect();
                    self.known.listings.extend(new);
                    self.known.listing_count = response.listing_count.or(self.known.listing_count);
                    self.known.ages.note(&response, visit.tab.timing(body));
                    self.known.seen.add_response(response);
                }
                Err(unreadable) if site_errors(body).is_some() => {
                    return Err(sources::explain(visit, unreadable));
                }
                Err(unreadable) => self.known.seen.unreadable = Some(unreadable),
            }
        }
        self.known.responses_read = bodies.len();
        if self.is_large() {
            // A year of many listings would hold hundreds of megabytes.
            visit.tab.forget_responses(&bodies);
            self.known.responses_read = 0;
        }
        Ok(())
    }

    pub(super) async fn drawn_cells(&self) -> Result<Vec<DrawnCell>> {
        self.cells_left_of(None).await
    }

    async fn cells_left_of(&self, left_of: Option<f64>) -> Result<Vec<DrawnCell>> {
        let pack = &self.visit.pack;
        let selectors = [
            pack.entry("grid.any_cell"),
            pack.entry("grid.cell_label"),
            pack.entry("grid.reservation_bar"),
            pack.entry("grid.reason_bar"),
            pack.entry("grid.cell_attribute"),
        ];
        let query = json!({ "selectors": selectors.map(|entry| entry.filled(&[])), "leftOf": left_of });
        between_documents(self.visit.tab.run(READ_CELLS, query).await)
    }
}
