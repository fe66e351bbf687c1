//! Moving about the grid, which draws only what is in view. Every step is measured, and then checked.

use std::time::{Duration, Instant};

use chrono::{Days, NaiveDate, Utc};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Grid, read, view};
use crate::{
    browser::{Element, Script},
    domain::{Code, Edit, ListingId, Nights},
    pages::{
        PageError, Unreadable, Visit,
        error::Result,
        sources::{self, Lull},
        visit::{Watch, between_documents, missing, only},
    },
    selectors::Entry,
};

const SURVEY: Script = Script(include_str!("../../scripts/survey-grid.js"));
const CHOOSE_OPTION: Script = Script(include_str!("../../scripts/choose-option.js"));

/// An animation that has not advanced for this long has ended or stalled.
const STILL: Duration = Duration::from_millis(400);
/// How many columns are left before a wanted night. The night before it is read too, and nearer to
/// the edge a selection makes the grid scroll.
pub(super) const LEAD: u64 = 2;

/// The grid as it stands, in the viewport's pixels.
#[derive(Debug, Deserialize)]
pub(super) struct Survey {
    /// The part that no sidebar, header or banner covers.
    clear: Frame,
    cell: (f64, f64),
    /// The size of all the cells that are drawn.
    drawn: (f64, f64),
    /// The test id and the left edge of each. A row that is still loading does not name its cells.
    first_cell: Option<(String, f64)>,
    first_column: Option<(String, f64)>,
    /// Where the grid's left edge was when it opened, at about today.
    opened_at: f64,
    /// A drawn date and its left edge, unless the markup is unknown.
    #[serde(skip)]
    landmark: Option<(NaiveDate, f64)>,
    first_row_at: f64,
    pub is_at_the_bottom: bool,
    has_moved: bool,
}

#[derive(Debug, Deserialize)]
struct Frame {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Survey {
    /// How far the grid must move to put a date in its place.
    fn across_to(&self, date: NaiveDate) -> f64 {
        let (known, at) = self.landmark.unwrap_or_else(|| (Utc::now().date_naive(), self.opened_at));
        at + ((date - known).num_days() as f64 - LEAD as f64) * self.cell.0 - self.clear.left
    }

    /// The same for a row whose top is at `top`. It comes first, so that the most rows after it are drawn too.
    fn down_to(&self, top: f64) -> f64 {
        top - self.clear.top
    }

    fn row_at(&self, place: i64) -> f64 {
        self.first_row_at + place as f64 * self.cell.1
    }

    /// Whether a cell with this centre is in the clear. The last row may never come out from under a scrollbar.
    pub fn shows(&self, (x, y): (f64, f64)) -> bool {
        let Frame { left, top, right, bottom } = self.clear;
        let (across, down) = (self.cell.0 / 3.0, self.cell.1 / 3.0);
        (left + across..=right - across).contains(&x) && (top + down..=bottom - down / 2.0).contains(&y)
    }

    /// How many columns and rows are drawn, in the clear or not. At either edge one may be only begun.
    pub fn drawn(&self) -> (u64, i64) {
        ((self.drawn.0 / self.cell.0).round() as u64, (self.drawn.1 / self.cell.1).round() as i64)
    }

    /// Where so many of the first columns end.
    pub fn end_of(&self, columns: u64) -> f64 {
        self.clear.left + columns as f64 * self.cell.0
    }
}

/// How the way to a night has gone so far.
#[derive(Default)]
pub(super) struct Journey {
    /// In columns.
    nearest: Option<i64>,
    /// After a month was chosen: how far off the night was when that last changed, and when.
    gliding: Option<(i64, Instant)>,
    /// Scrolling has brought the night no nearer, so the month list is next.
    is_stuck: bool,
}

impl Journey {
    pub fn lost(&self, visit: &Visit, listing: &ListingId, date: NaiveDate) -> PageError {
        let pack = &visit.pack;
        let lost = if self.nearest.is_none() { pack.entry("grid.scroller") } else { pack.entry("grid.cell") };
        sources::explain(visit, missing(lost, &format!("going to {date} on listing {listing}")))
    }
}

impl Grid<'_> {
    /// Shows these nights of listings that follow each other, or as many as fit. If they are in view and loaded,
    /// nothing moves.
    pub async fn show(&mut self, listings: &[&ListingId], nights: Nights) -> Result<()> {
        let (Some(top), Some(bottom)) = (listings.first(), listings.last()) else { return Ok(()) };
        self.fit(listings.len()).await?;
        if !self.line_up(top, bottom, nights).await? && !self.is_blind() {
            // A grid may not follow at once, and a night that it has not been told of must load.
            self.bring(top, nights.first()).await?;
            self.line_up(top, bottom, nights).await?;
        }
        Ok(())
    }

    /// True if both corners are loaded and in view. Otherwise it moves the first to its place.
    async fn line_up(&self, top: &ListingId, bottom: &ListingId, nights: Nights) -> Result<bool> {
        let (first, last) = (self.cell(top, nights.first()), self.cell(bottom, nights.last()));
        let (Some(survey), first, last) = tokio::try_join!(self.survey(), first, last)? else {
            return Ok(false);
        };
        let is_shown = |cell: &Option<(Element, String)>| {
            cell.as_ref().is_some_and(|(cell, label)| survey.shows(cell.centre) && self.is_loaded(label))
        };
        if is_shown(&first) && is_shown(&last) {
            return Ok(true);
        }
        let down = survey.down_to(self.top_of(&survey, top, first.as_ref().map(|(cell, _)| cell)));
        self.move_by(&survey, survey.across_to(nights.first()), down).await.map(|_| false)
    }

    /// Gives the view the height of so many rows. One that has it keeps its width, since a grid that is
    /// resized draws everything anew.
    async fn fit(&self, rows: usize) -> Result<()> {
        let (tab, size) = (&self.visit.tab, view::size(rows, 1));
        if tab.viewport().1 == size.1 { Ok(()) } else { Ok(tab.resize(size).await?) }
    }

    fn is_loaded(&self, label: &str) -> bool {
        self.visit.pack.entry("grid.label_items").is_match(label)
    }

    /// Brings a night's cell into view, loaded. Returns it with its label.
    pub(super) async fn bring(&mut self, listing: &ListingId, date: NaiveDate) -> Result<(Element, String)> {
        self.travel(Journey::default(), listing, date).await
    }

    /// For `doctor`, since nothing else may come to need the list.
    pub(in crate::pages::calendar) async fn go_by_month_list(
        &mut self,
        listing: &ListingId,
        date: NaiveDate,
    ) -> Result<()> {
        self.travel(Journey { is_stuck: true, ..Journey::default() }, listing, date).await.map(drop)
    }

    async fn travel(
        &mut self,
        mut journey: Journey,
        listing: &ListingId,
        date: NaiveDate,
    ) -> Result<(Element, String)> {
        let visit = self.visit;
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        while watch.again().await? && !lull.outlasts_grace(visit, self.is_blind()) {
            if self.is_blind() {
                self.look().await?;
            }
            if let Some((cell, label)) = self.steer(&mut journey, &mut watch, listing, date).await?
                && self.is_loaded(&label)
            {
                return Ok((cell, label));
            }
        }
        Err(journey.lost(visit, listing, date))
    }

    /// Scrolls straight to the `wanted` date and takes it, unless the grid is not drawn yet.
    pub(super) async fn leap(&self, wanted: &mut Option<NaiveDate>) -> Result<()> {
        if let Some(date) = *wanted
            && let Some(survey) = self.survey_after(json!(date - Days::new(LEAD))).await?
            && survey.landmark.is_some()
        {
            *wanted = None;
            // The page's own leap knew nothing of what lies over the grid.
            self.move_by(&survey, survey.across_to(date), 0.0).await?;
        }
        Ok(())
    }

    /// One step towards a night. Returns its cell and its label once they are as far in view as they can be.
    pub(super) async fn steer(
        &mut self,
        journey: &mut Journey,
        watch: &mut Watch<'_>,
        listing: &ListingId,
        date: NaiveDate,
    ) -> Result<Option<(Element, String)>> {
        let (Some(survey), cell) = tokio::try_join!(self.survey(), self.cell(listing, date))? else {
            return Ok(None);
        };
        let across = survey.across_to(date);
        let columns = (across / survey.cell.0).abs() as i64;
        if journey.nearest.is_none_or(|nearest| columns < nearest) {
            journey.nearest = Some(columns);
            watch.progressed();
        }
        if let Some((was, since)) = &mut journey.gliding {
            if std::mem::replace(was, across as i64) != across as i64 {
                *since = Instant::now();
            }
            journey.gliding.take_if(|(_, since)| since.elapsed() >= STILL);
            return Ok(None);
        }
        if cell.as_ref().is_some_and(|(cell, _)| survey.shows(cell.centre)) {
            return Ok(cell);
        }
        if std::mem::take(&mut journey.is_stuck) {
            // Its animation can stall on the way. Choosing again revives it.
            self.choose_month(date).await?;
            journey.gliding = Some((across as i64, Instant::now()));
            return Ok(None);
        }
        let top = self.top_of(&survey, listing, cell.as_ref().map(|(cell, _)| cell));
        let moved = self.move_by(&survey, across, survey.down_to(top)).await?;
        let is_far = across.abs() > survey.clear.right - survey.clear.left;
        journey.is_stuck =
            is_far && moved.as_ref().is_some_and(|now| (now.across_to(date) - across).abs() < 1.0);
        Ok(cell.filter(|_| moved.is_none_or(|now| !now.has_moved)))
    }

    /// Puts a row at the top, so that those after it load.
    pub(super) async fn scroll_to_row(&self, place: i64) -> Result<()> {
        let Some(survey) = self.survey().await? else { return Ok(()) };
        self.move_by(&survey, 0.0, survey.down_to(survey.row_at(place))).await.map(drop)
    }

    /// Puts a row at the top and a date in its place, without a look at any cell. `None` if nothing moved.
    pub(super) async fn jump(&self, survey: &Survey, place: i64, date: NaiveDate) -> Result<Option<Survey>> {
        let moved =
            self.move_by(survey, survey.across_to(date), survey.down_to(survey.row_at(place))).await?;
        Ok(moved.filter(|now| now.has_moved))
    }

    /// Moves on by one column, or back. An edit in the lower half becomes the second row, so that the next rows
    /// load. The row above it stays in view, to show that the selection does not reach further.
    pub(super) async fn step(&self, edit: &Edit, is_onwards: bool) -> Result<()> {
        let cell = self.cell(&edit.listing_id, edit.nights.first());
        let (Some(survey), cell) = tokio::try_join!(self.survey(), cell)? else { return Ok(()) };
        let below_top = cell.map_or(0.0, |(cell, _)| survey.down_to(cell.centre.1 - cell.size.1 / 2.0));
        let is_low = below_top > (survey.clear.bottom - survey.clear.top) / 2.0;
        let across = if is_onwards { survey.cell.0 } else { -survey.cell.0 };
        self.move_by(&survey, across, if is_low { below_top - survey.cell.1 } else { 0.0 }).await.map(drop)
    }

    /// A night's cell and its label, if they are drawn.
    pub(super) async fn cell(
        &self,
        listing: &ListingId,
        date: NaiveDate,
    ) -> Result<Option<(Element, String)>> {
        let entry = self.visit.pack.entry("grid.cell");
        let values = [("listing", listing.as_str()), ("date", &date.to_string())];
        let Some(cell) = only(entry, self.visit.all_with(entry, &values).await?)? else { return Ok(None) };
        let labels = self.visit.within(&cell.handle, self.visit.pack.entry("grid.cell_label")).await?;
        Ok(Some((cell, labels.into_iter().next().map(|label| label.text).unwrap_or_default())))
    }

    pub(super) async fn survey(&self) -> Result<Option<Survey>> {
        self.survey_after(Value::Null).await
    }

    /// Where a listing's row begins: measured if its cell is drawn, and otherwise reckoned.
    fn top_of(&self, survey: &Survey, listing: &ListingId, cell: Option<&Element>) -> f64 {
        let reckoned = || survey.row_at(self.place(listing).unwrap_or_default());
        cell.map_or_else(reckoned, |cell| cell.centre.1 - cell.size.1 / 2.0)
    }

    /// The grid asks for its nights only once it has been still, so it is not moved by less than half a cell.
    async fn move_by(&self, survey: &Survey, across: f64, down: f64) -> Result<Option<Survey>> {
        let step = |distance: f64, size: f64| if distance.abs() > size / 2.0 { distance } else { 0.0 };
        match (step(across, survey.cell.0), step(down, survey.cell.1)) {
            (0.0, 0.0) => Ok(None),
            steps => self.survey_after(json!(steps)).await,
        }
    }

    async fn survey_after(&self, movement: Value) -> Result<Option<Survey>> {
        let pack = &self.visit.pack;
        let query = json!({
            "cells": pack.entry("grid.any_cell").filled(&[]),
            "attributes": pack.entry("grid.cell_attribute").filled(&[]),
            "columns": pack.entry("grid.column").filled(&[]),
            "scrollers": pack.entry("grid.scroller").filled(&[]),
            "move": movement,
        });
        let survey: Option<Survey> = between_documents(self.visit.tab.run(SURVEY, query).await)?;
        let dated = |pattern: &Entry, drawn: &Option<(String, f64)>| {
            let (test_id, left) = drawn.as_ref()?;
            Some((pattern.captures(test_id)?.name("date")?.as_str().parse().ok()?, *left))
        };
        Ok(survey.map(|survey| {
            // The headers follow a scroll only a frame later, so a cell is the better mark.
            let by_header = dated(pack.entry("grid.column_id"), &survey.first_column);
            Survey { landmark: dated(pack.entry("grid.cell_id"), &survey.first_cell).or(by_header), ..survey }
        }))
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
}
