//! Selecting nights on the grid: by two taps, or by the keyboard where a bar would take a tap.

use std::time::Duration;

use chrono::{Days, NaiveDate};
use serde::Deserialize;
use serde_json::Value;

use super::{Grid, controls, panel::Panel};
use crate::{
    browser::{Element, Script, Wait},
    domain::{Availability, Code, Edit, ListingId},
    pages::{PageError, error::Result, gates, sources::Lull, visit::between_documents},
};

const TAP_CELL: Script = Script(include_str!("../../scripts/tap-cell.js"));
const FOCUS_AROUND: Script = Script(include_str!("../../scripts/focus-around.js"));

/// How long a cell may stay covered, or fail to answer a tap.
const MOMENT: Duration = Duration::from_millis(700);
/// Cells appear before they respond. An odd number leaves a selection begun on a grid that does not show it.
const TAPS: usize = 5;
/// How many nights away a cell may be from which the keyboard sets out.
const REACH: u64 = 10;

/// A listing's row among the edit's, and a night.
type Corner = (usize, NaiveDate);

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tap {
    Tapped,
    #[default]
    Covered,
    UnderABar,
}

impl<'a> Grid<'a> {
    /// Selects from the first night of the first listing to the last of the last, which may be the same cell.
    pub async fn select(mut self, edit: &'a Edit) -> Result<Panel<'a>> {
        edit.check_rows(&self.known.places)?;
        let has_saved = !self.known.entered.is_empty();
        let last_panel = async { if has_saved { self.outwait_last_panel().await } else { Ok(()) } };
        tokio::try_join!(gates::require_no_dialog(self.visit), last_panel)?;
        let (first, last) = ((0, edit.nights.first()), (edit.also.len(), edit.nights.last()));
        if !self.begin_at(edit, first).await? {
            let free = self.begin_beside(edit).await?;
            self.enter_at(edit, free, free).await?;
            self.enter_at(edit, free, first).await?;
            self.enter_at(edit, first, last).await?;
        } else if self.tap(listing(edit, last), last.1).await?.is_none() {
            self.enter_at(edit, first, last).await?;
        }
        if has_saved {
            // While the panel fills, so that the next press's nights come at no cost.
            self.nudge(edit).await?;
        }
        Ok(Panel::of(self, edit))
    }

    /// A panel that closes after its Save takes any new selection with it. It may also stay.
    async fn outwait_last_panel(&self) -> Result<()> {
        let mut wait = Wait::at_most(MOMENT);
        while wait.again_in(&self.visit.tab).await
            && controls::radio(self.visit, Availability::Blocked).await?.is_some()
        {}
        Ok(())
    }

    /// False if the cell cannot be tapped.
    async fn begin_at(&mut self, edit: &Edit, corner: Corner) -> Result<bool> {
        let (visit, listing) = (self.visit, listing(edit, corner));
        for _ in 0..TAPS {
            let Some(before) = self.tap(listing, corner.1).await? else { return Ok(false) };
            let (mut watch, mut lull) = (visit.watch(), Lull::default());
            while watch.again().await? && !lull.outlasts(MOMENT, visit, true) {
                if self.cell(listing, corner.1).await?.is_none_or(|now| look(now) != before) {
                    return Ok(true);
                }
            }
        }
        Ok(true)
    }

    /// Begins a selection on a night near the edit's first, only to put the keyboard's cursor there.
    async fn begin_beside(&mut self, edit: &Edit) -> Result<Corner> {
        let first = edit.nights.first();
        for date in (1..=REACH).flat_map(|days| [first + Days::new(days), first - Days::new(days)]) {
            if self.begin_at(edit, (0, date)).await? {
                return Ok((0, date));
            }
        }
        Err(PageError::new(
            Code::ReadBackDiffers,
            format!("something covers the grid's cells around {first}"),
        ))
    }

    /// Returns how the cell looked before the tap. `None` if it could not be tapped.
    async fn tap(&mut self, listing: &ListingId, date: NaiveDate) -> Result<Option<String>> {
        let visit = self.visit;
        let (mut watch, mut lull, mut place) = (visit.watch(), Lull::default(), None);
        while watch.again().await? {
            let cell = self.bring(listing, date).await?;
            let is_still = place.replace(cell.0.centre) == Some(cell.0.centre);
            match between_documents(visit.tab.run_on(&cell.0.handle, TAP_CELL, Value::Null).await)? {
                Tap::Tapped => return Ok(Some(look(cell))),
                // The cells ignore the pointer until a moment after they have moved.
                Tap::Covered if !lull.outlasts(MOMENT, visit, is_still) => {}
                Tap::Covered | Tap::UnderABar => break,
            }
        }
        Ok(None)
    }

    /// Moves the keyboard's cursor, and presses Enter, which begins a selection or ends it.
    async fn enter_at(&mut self, edit: &Edit, from: Corner, to: Corner) -> Result<()> {
        let tab = &self.visit.tab;
        let (cell, _) = self.bring(listing(edit, from), from.1).await?;
        if !between_documents::<bool>(tab.run_on(&cell.handle, FOCUS_AROUND, Value::Null).await)? {
            let why = format!("{} can be selected neither by a tap nor by the keyboard", to.1);
            return Err(PageError::new(Code::ReadBackDiffers, why));
        }
        let days = (to.1 - from.1).num_days();
        let across = std::iter::repeat_n(
            if days < 0 { "ArrowLeft" } else { "ArrowRight" },
            days.unsigned_abs() as usize,
        );
        for key in across.chain(std::iter::repeat_n("ArrowDown", to.0 - from.0)).chain(["Enter"]) {
            tab.press_key(key).await?;
        }
        Ok(())
    }
}

fn listing(edit: &Edit, (row, _): Corner) -> &ListingId {
    edit.listings().nth(row).unwrap_or(&edit.listing_id)
}

fn look((cell, label): (Element, String)) -> String {
    label + cell.attribute("aria-selected")
}
