//! Moving about the grid, which draws only what is near the screen and animates between months.

use std::time::{Duration, Instant};

use chrono::{NaiveDate, Utc};
use serde_json::json;

use super::{Grid, read};
use crate::{
    browser::{Element, Script},
    domain::{Code, ListingId},
    pages::{
        PageError, Unreadable, Visit,
        error::Result,
        sources,
        visit::{Watch, missing, only},
    },
    selectors::Entry,
};

const SCROLL_WIDEST: Script = Script(include_str!("../scripts/scroll-widest.js"));
pub(super) const SCROLL_BY: Script = Script(include_str!("../scripts/scroll-by.js"));
const CHOOSE_OPTION: Script = Script(include_str!("../scripts/choose-option.js"));

/// Nearer than this, scrolling is surer than the month list.
const NEAR_DAYS: i64 = 45;
/// An animation that has not advanced for this long has ended or stalled.
const STILL: Duration = Duration::from_millis(400);

/// A column's width and a row's height in the site's own script, for a grid that cannot be measured.
const CELL_SIZE: (i64, i64) = (80, 48);

/// Where in the grid a night is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Middle,
    /// Near the top left, so that the most nights and listings after it are drawn too.
    Corner,
}

/// How the way to a night has gone so far.
#[derive(Default)]
pub(super) struct Journey {
    nearest: Option<i64>,
    last_seen: Option<(NaiveDate, (f64, f64))>,
    /// When the grid last moved, if it may be animating.
    animating: Option<Instant>,
}

impl Journey {
    pub fn lost(&self, visit: &Visit, listing: &ListingId, date: NaiveDate) -> PageError {
        let pack = &visit.pack;
        let lost = if self.last_seen.is_none() { pack.entry("grid.column") } else { pack.entry("grid.cell") };
        sources::explain(visit, missing(lost, &format!("going to {date} on listing {listing}")))
    }
}

impl Grid<'_> {
    pub async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        if self.is_blind() {
            self.grope(listing, date).await
        } else {
            self.bring(listing, date).await.map(drop)
        }
    }

    /// Brings a night's cell, loaded and at rest, to the middle. Returns it with its label.
    pub(super) async fn bring(&mut self, listing: &ListingId, date: NaiveDate) -> Result<(Element, String)> {
        let visit = self.visit;
        let (mut watch, mut journey, mut rested_at) = (visit.watch(), Journey::default(), None);
        while watch.again().await? {
            if let Some((cell, label)) =
                self.steer(&mut journey, &mut watch, listing, date, Aim::Middle).await?
            {
                let moved = self.centre(&cell).await?;
                let is_loaded = visit.pack.entry("grid.label_items").is_match(&label);
                if rested_at.replace(cell.centre) == Some(cell.centre) && !moved && is_loaded {
                    return Ok((cell, label));
                }
            }
        }
        Err(journey.lost(visit, listing, date))
    }

    /// One step towards a night. Returns its cell and its label once there is no need to go further.
    pub(super) async fn steer(
        &mut self,
        journey: &mut Journey,
        watch: &mut Watch<'_>,
        listing: &ListingId,
        date: NaiveDate,
        aim: Aim,
    ) -> Result<Option<(Element, String)>> {
        let Some(scroller) = self.scroller().await? else { return Ok(None) };
        let Some((middle, column)) = self.middle_column(&scroller).await? else { return Ok(None) };
        let days = (date - middle).num_days();
        if journey.nearest.is_none_or(|nearest| days.abs() < nearest) {
            journey.nearest = Some(days.abs());
            watch.progressed();
        }
        if journey.last_seen.replace((middle, column.centre)) != Some((middle, column.centre)) {
            journey.animating = journey.animating.map(|_| Instant::now());
        }
        journey.animating.take_if(|moved| moved.elapsed() >= STILL);
        if journey.animating.is_some() {
            return Ok(None);
        }
        if days.abs() > NEAR_DAYS {
            // Also when the animation has stalled on the way: choosing again revives it.
            self.choose_month(date).await?;
            journey.animating = Some(Instant::now());
            return Ok(None);
        }
        let in_view = |cell: &Element| {
            (cell.centre.0 - scroller.centre.0).abs() < scroller.size.0 / 2.0
                && (cell.centre.1 - scroller.centre.1).abs() < scroller.size.1 / 2.0
        };
        let arrived = self.cell(listing, date).await?.filter(|(cell, _)| aim == Aim::Middle || in_view(cell));
        if arrived.is_none() {
            let lead = if aim == Aim::Corner { 1.0 } else { 0.0 };
            let ahead = lead * (scroller.size.0 / 2.0 - 1.5 * column.size.0).max(0.0);
            self.scroll_to_row(self.place(listing).unwrap_or_default(), lead).await?;
            self.scroll_by(days as f64 * column.size.0 + ahead, 0.0).await?;
        }
        Ok(arrived)
    }

    /// Scrolls to where a night should be, on a grid whose markup is unknown.
    pub(super) async fn grope(&self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        self.grope_to(self.place(listing).unwrap_or_default(), date).await
    }

    pub(super) async fn grope_to(&self, row: i64, date: NaiveDate) -> Result<()> {
        // The grid opens at today. The margins allow for its time zone, and for rows out of order.
        let days = (date - Utc::now().date_naive()).num_days();
        let place = json!([(days - 2) * CELL_SIZE.0, (row - 6) * CELL_SIZE.1]);
        Ok(self.visit.tab.run(SCROLL_WIDEST, place).await?)
    }

    /// A night's cell and its label, if they are drawn.
    pub(super) async fn cell(
        &self,
        listing: &ListingId,
        date: NaiveDate,
    ) -> Result<Option<(Element, String)>> {
        let entry = self.visit.pack.entry("grid.cell");
        let values = [("listing", listing.as_str()), ("date", &date.to_string())];
        match only(entry, self.visit.all_with(entry, &values).await?)? {
            Some(cell) => Ok(Some((cell.clone(), self.label(&cell).await?))),
            None => Ok(None),
        }
    }

    async fn label(&self, cell: &Element) -> Result<String> {
        let labels = self.visit.within(&cell.handle, self.visit.pack.entry("grid.cell_label")).await?;
        Ok(labels.into_iter().next().map(|label| label.text).unwrap_or_default())
    }

    /// The drawn day header nearest the middle of the grid.
    async fn middle_column(&self, scroller: &Element) -> Result<Option<(NaiveDate, Element)>> {
        let pack = &self.visit.pack;
        let columns = self.visit.all(pack.entry("grid.column")).await?.into_iter();
        let dated = columns
            .filter_map(|column| Some((id_part(pack.entry("grid.column_id"), &column, "date")?, column)));
        Ok(dated.min_by_key(|(_, column)| (column.centre.0 - scroller.centre.0).abs() as i64))
    }

    async fn choose_month(&self, date: NaiveDate) -> Result<()> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let select = visit.one(pack.entry("grid.month_select"), "choosing a month").await?;
        let options = visit.within(&select.handle, pack.entry("grid.month_option")).await?;
        let texts: Vec<_> = options.iter().map(|option| option.text.as_str()).collect();
        match read::option_for(&texts, date) {
            Some(index) => Ok(visit.tab.run_on(&select.handle, CHOOSE_OPTION, json!(index)).await?),
            None if texts.len() > 12 => Err(PageError::new(
                Code::InvalidRequest,
                format!("the site's calendar does not reach {date}"),
            )),
            None => Err(Unreadable::new("grid.month_option", "the options are not a list of months").into()),
        }
    }

    /// Returns whether the grid had to move.
    async fn centre(&self, cell: &Element) -> Result<bool> {
        let Some(scroller) = self.scroller().await? else { return Ok(false) };
        let beyond = |offset: f64, slack: f64| if offset.abs() > slack { offset } else { 0.0 };
        let across = beyond(cell.centre.0 - scroller.centre.0, cell.size.0);
        let down = beyond(cell.centre.1 - scroller.centre.1, cell.size.1);
        self.scroll_by(across, down).await
    }

    pub(super) async fn scroll_by(&self, across: f64, down: f64) -> Result<bool> {
        match self.scroller().await? {
            Some(scroller) => {
                Ok(self.visit.tab.run_on(&scroller.handle, SCROLL_BY, json!([across, down])).await?)
            }
            None => Ok(false),
        }
    }

    pub(super) async fn scroller(&self) -> Result<Option<Element>> {
        self.visit.single(self.visit.pack.entry("grid.scroller")).await
    }
}

/// A named part of an element's test id.
pub(super) fn id_part<T: std::str::FromStr>(pattern: &Entry, element: &Element, part: &str) -> Option<T> {
    pattern.captures(element.attribute("data-testid"))?.name(part)?.as_str().parse().ok()
}
