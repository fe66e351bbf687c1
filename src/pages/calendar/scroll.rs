//! Moving about the grid, which draws only what is near the screen and animates between months.

use std::time::{Duration, Instant};

use chrono::NaiveDate;
use serde_json::json;

use super::{Grid, month};
use crate::{
    browser::{Element, Script},
    domain::{Code, ListingId},
    pages::{
        PageError, Unreadable,
        error::Result,
        sources,
        visit::{missing, only},
    },
    selectors::Entry,
};

pub(super) const TAP_CELL: Script = Script(include_str!("../scripts/tap-cell.js"));
const SCROLL_BY: Script = Script(include_str!("../scripts/scroll-by.js"));
const CHOOSE_OPTION: Script = Script(include_str!("../scripts/choose-option.js"));

/// Nearer than this, scrolling is surer than the month list.
const NEAR_DAYS: i64 = 45;
/// An animation that has not advanced for this long has ended or stalled.
const STILL: Duration = Duration::from_millis(400);

impl Grid<'_> {
    /// Brings a night's cell, loaded and at rest, to the middle. Returns it with its label.
    pub(super) async fn bring(&mut self, listing: &ListingId, date: NaiveDate) -> Result<(Element, String)> {
        let visit = self.visit;
        let mut watch = visit.watch();
        let (mut nearest, mut last_seen, mut rested_at) = (i64::MAX, None, None);
        // When the grid last moved, if it may be animating.
        let mut animating: Option<Instant> = None;
        while watch.again().await? {
            self.absorb()?;
            let Some((middle, column)) = self.middle_column().await? else { continue };
            let days = (date - middle).num_days();
            if days.abs() < nearest {
                nearest = days.abs();
                watch.progressed();
            }
            if last_seen.replace((middle, column.centre)) != Some((middle, column.centre)) {
                animating = animating.map(|_| Instant::now());
            }
            animating.take_if(|moved| moved.elapsed() >= STILL);
            if animating.is_some() {
                continue;
            }
            if days.abs() > NEAR_DAYS {
                // Also when the animation has stalled on the way: choosing again revives it.
                self.choose_month(date).await?;
                animating = Some(Instant::now());
            } else if let Some((cell, label)) = self.cell(listing, date).await? {
                let loaded = self.nights.get(listing, date).is_some()
                    && !visit.pack.entry("grid.loading").is_match(&label);
                let moved = self.centre(&cell).await?;
                if rested_at.replace(cell.centre) == Some(cell.centre)
                    && !moved
                    && loaded
                    && !label.is_empty()
                {
                    return Ok((cell, label));
                }
            } else {
                self.scroll_by(days as f64 * column.size.0, 0.0).await?;
                self.scroll_to_row(self.row_index(listing).unwrap_or_default()).await?;
            }
        }
        let lost =
            if last_seen.is_none() { visit.pack.entry("grid.column") } else { visit.pack.entry("grid.cell") };
        Err(sources::explain(visit, missing(lost, &format!("going to {date} on listing {listing}"))))
    }

    /// A night's cell and its label, if they are drawn.
    pub(super) async fn cell(
        &self,
        listing: &ListingId,
        date: NaiveDate,
    ) -> Result<Option<(Element, String)>> {
        let entry = self.visit.pack.entry("grid.cell");
        let candidates = entry.filled(&[("listing", listing.as_str()), ("date", &date.to_string())]);
        match only(entry, self.visit.matching(&candidates).await?)? {
            Some(cell) => Ok(Some((cell.clone(), self.label(&cell).await?))),
            None => Ok(None),
        }
    }

    pub(super) async fn label(&self, cell: &Element) -> Result<String> {
        let labels = self.visit.within(&cell.handle, self.visit.pack.entry("grid.cell_label")).await?;
        Ok(labels.into_iter().next().map(|label| label.text).unwrap_or_default())
    }

    /// Scrolls towards the row at `index`, judging by a drawn row whose place we know.
    pub(super) async fn scroll_to_row(&self, index: usize) -> Result<()> {
        let pack = &self.visit.pack;
        let drawn = self.visit.all(pack.entry("grid.row")).await?;
        let placed = drawn.iter().find_map(|row| {
            Some((self.row_index(&id_part(pack.entry("grid.row_id"), row, "listing")?)?, row))
        });
        if let (Some((place, row)), Some(scroller)) = (placed, self.scroller().await?) {
            let down = row.centre.1 + (index as f64 - place as f64) * row.size.1 - scroller.centre.1;
            self.scroll_by(0.0, down).await?;
        } else if let Some(scroller) = self.scroller().await? {
            // Only rows that are still loading are drawn; those above them are known.
            self.scroll_by(0.0, -scroller.size.1 / 2.0).await?;
        }
        Ok(())
    }

    /// The drawn day header nearest the middle of the grid.
    async fn middle_column(&self) -> Result<Option<(NaiveDate, Element)>> {
        let pack = &self.visit.pack;
        let Some(scroller) = self.scroller().await? else { return Ok(None) };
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
        match month::option_for(&texts, date) {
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

    async fn scroll_by(&self, across: f64, down: f64) -> Result<bool> {
        match self.scroller().await? {
            Some(scroller) => {
                Ok(self.visit.tab.run_on(&scroller.handle, SCROLL_BY, json!([across, down])).await?)
            }
            None => Ok(false),
        }
    }

    async fn scroller(&self) -> Result<Option<Element>> {
        self.visit.single(self.visit.pack.entry("grid.scroller")).await
    }
}

/// A named part of an element's test id.
pub(super) fn id_part<T: std::str::FromStr>(pattern: &Entry, element: &Element, part: &str) -> Option<T> {
    pattern.captures(element.attribute("data-testid"))?.name(part)?.as_str().parse().ok()
}
