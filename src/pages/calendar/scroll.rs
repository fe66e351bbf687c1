//! Moving about the grid, which draws only what is near the screen and animates between months.

use std::time::{Duration, Instant};

use chrono::{NaiveDate, Utc};
use serde_json::json;

use super::{Grid, read, view};
use crate::{
    browser::{Element, Script, VIEWPORT},
    domain::{Code, ListingId},
    pages::{
        PageError, Unreadable, Visit,
        error::Result,
        sources,
        visit::{Watch, between_documents, missing, only},
    },
    selectors::Entry,
};

const SCROLL_WIDEST: Script = Script(include_str!("../scripts/scroll-widest.js"));
pub(super) const SCROLL_BY: Script = Script(include_str!("../scripts/scroll-by.js"));
const LEAP: Script = Script(concat!(
    "(query) => (",
    include_str!("../scripts/leap.js"),
    ")(query, ",
    include_str!("../scripts/scroll-by.js"),
    ")"
));
const CHOOSE_OPTION: Script = Script(include_str!("../scripts/choose-option.js"));

/// The month list serves for a night that is still further off after a leap.
const NEAR_DAYS: i64 = 45;
/// An animation that has not advanced for this long has ended or stalled.
const STILL: Duration = Duration::from_millis(400);

/// A column's width and a row's height in the site's own script, for a grid that cannot be measured.
pub(super) const CELL_SIZE: (i64, i64) = (80, 48);
/// A cell whose centre is nearer than this to the edge, or to a scroll bar, is not in view.
const EDGE: f64 = 20.0;
/// How many columns from the left a wanted night is put: the night before it is read too.
const LEAD: f64 = 1.5;

/// Where a listing's row is put, if it is out of view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Middle,
    /// So that the most listings after it are drawn too.
    Top,
}

/// How the way to a night has gone so far.
#[derive(Default)]
pub(super) struct Journey {
    nearest: Option<i64>,
    last_seen: Option<(NaiveDate, (f64, f64))>,
    /// When the grid last moved, if it may be animating.
    animating: Option<Instant>,
    /// Scrolling straight there has been tried.
    has_leapt: bool,
}

impl Journey {
    pub fn lost(&self, visit: &Visit, listing: &ListingId, date: NaiveDate) -> PageError {
        let pack = &visit.pack;
        let lost = if self.last_seen.is_none() { pack.entry("grid.column") } else { pack.entry("grid.cell") };
        sources::explain(visit, missing(lost, &format!("going to {date} on listing {listing}")))
    }
}

impl Grid<'_> {
    /// Shows a night, and the rows below it up to `rows`, always in the same place: pictures are compared.
    pub async fn show(&mut self, listing: &ListingId, date: NaiveDate, rows: usize) -> Result<()> {
        let size = view::size(rows, 1);
        self.visit.tab.resize(size).await?;
        self.known.is_large = size != VIEWPORT;
        if self.is_blind() {
            return self.grope(listing, date).await;
        }
        let (cell, _) = self.bring(listing, date, Journey::default()).await?;
        let Some(scroller) = self.scroller().await? else { return Ok(()) };
        let down = cell.centre.1 + (rows - 1) as f64 / 2.0 * cell.size.1 - scroller.centre.1;
        self.scroll_by(past_the_lead(&cell, &scroller), down).await.map(drop)
    }

    /// For `doctor`, since nothing else may come to need the list.
    pub(super) async fn go_by_month_list(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        self.bring(listing, date, Journey { has_leapt: true, ..Journey::default() }).await.map(drop)
    }

    /// Brings a night's cell into view, loaded. Returns it with its label.
    pub(super) async fn bring(
        &mut self,
        listing: &ListingId,
        date: NaiveDate,
        mut journey: Journey,
    ) -> Result<(Element, String)> {
        let visit = self.visit;
        let mut watch = visit.watch();
        while watch.again().await? {
            if let Some((cell, label)) =
                self.steer(&mut journey, &mut watch, listing, date, Aim::Middle).await?
                && visit.pack.entry("grid.label_items").is_match(&label)
            {
                return Ok((cell, label));
            }
        }
        Err(journey.lost(visit, listing, date))
    }

    /// Scrolls straight to a date. False if the grid is not drawn yet.
    pub(super) async fn leap(&self, date: NaiveDate) -> Result<bool> {
        let pack = &self.visit.pack;
        let query = json!({
            "scrollers": pack.entry("grid.scroller").filled(&[]),
            "columns": pack.entry("grid.column").filled(&[]),
            "date": date,
            "lead": LEAD,
            "patience": STILL.as_millis(),
        });
        between_documents(self.visit.tab.run(LEAP, query).await)
    }

    /// One step towards a night. Returns its cell and its label once they are in view.
    pub(super) async fn steer(
        &mut self,
        journey: &mut Journey,
        watch: &mut Watch<'_>,
        listing: &ListingId,
        date: NaiveDate,
        aim: Aim,
    ) -> Result<Option<(Element, String)>> {
        let (Some((scroller, middle, column)), cell) =
            tokio::try_join!(self.middle_column(), self.cell(listing, date))?
        else {
            return Ok(None);
        };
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
        if days.abs() > NEAR_DAYS && std::mem::replace(&mut journey.has_leapt, true) {
            // Also when the animation has stalled on the way: choosing again revives it.
            self.choose_month(date).await?;
            journey.animating = Some(Instant::now());
            return Ok(None);
        }
        let is_within = |offset: f64, room: f64| offset.abs() < room / 2.0 - EDGE;
        let is_across =
            is_within(column.centre.0 + days as f64 * column.size.0 - scroller.centre.0, scroller.size.0);
        let is_down = |row: &Element| is_within(row.centre.1 - scroller.centre.1, scroller.size.1);
        if let Some(arrived) = cell.filter(|(cell, _)| is_across && is_down(cell)) {
            return Ok(Some(arrived));
        }
        if aim == Aim::Top || !self.drawn_rows().await?.iter().any(|(id, row)| id == listing && is_down(row))
        {
            self.scroll_to_row(self.place(listing).unwrap_or_default(), aim).await?;
        }
        if !is_across {
            self.leap(date).await?;
        }
        Ok(None)
    }

    /// Scrolls to where a night should be, on a grid whose markup is unknown.
    pub(super) async fn grope(&self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        self.grope_to(self.place(listing).unwrap_or_default(), date).await
    }

    pub(super) async fn grope_to(&self, row: i64, date: NaiveDate) -> Result<()> {
        // The grid opens at today. The margins allow for its time zone, and for rows out of order.
        let days = (date - self.known.leapt_to.unwrap_or(Utc::now().date_naive())).num_days();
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

    /// The scroller, and the drawn day header nearest its middle.
    async fn middle_column(&self) -> Result<Option<(Element, NaiveDate, Element)>> {
        let pack = &self.visit.pack;
        let (scroller, columns) =
            tokio::try_join!(self.scroller(), self.visit.all(pack.entry("grid.column")))?;
        let Some(scroller) = scroller else { return Ok(None) };
        let dated = columns
            .into_iter()
            .filter_map(|column| Some((id_part(pack.entry("grid.column_id"), &column, "date")?, column)));
        let nearest = dated.min_by_key(|(_, column)| (column.centre.0 - scroller.centre.0).abs() as i64);
        Ok(nearest.map(|(date, column)| (scroller, date, column)))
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

/// How far a cell or a header lies to the right of where a wanted night is put.
fn past_the_lead(cell: &Element, scroller: &Element) -> f64 {
    cell.centre.0 - (scroller.centre.0 - scroller.size.0 / 2.0 + LEAD * cell.size.0)
}

/// A named part of an element's test id.
pub(super) fn id_part<T: std::str::FromStr>(pattern: &Entry, element: &Element, part: &str) -> Option<T> {
    pattern.captures(element.attribute("data-testid"))?.name(part)?.as_str().parse().ok()
}
