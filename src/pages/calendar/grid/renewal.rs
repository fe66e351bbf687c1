//! Keeping a grid's reading fresh without a load. It asks for the nights in view whenever it has been moved.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant, SystemTime},
};

use super::{Cells, Grid, read::CalendarResponse, sweep::ASKS_WITHIN};
use crate::{
    browser::Timing,
    domain::{Edit, ListingId, Nights},
    pages::{error::Result, sources::Lull, writing::FRESH_FOR},
};

/// Often enough that the next press finds its nights fresh, and seldom enough that the grid rests and asks.
const NUDGE_EVERY: Duration = Duration::from_millis(900);

/// When the nights were told.
#[derive(Default)]
pub(super) struct Ages {
    /// In the order in which they were taken in.
    answers: Vec<(BTreeSet<ListingId>, Nights, Timing)>,
    /// When the grid was last moved for an answer, and whether that was onwards.
    nudged: Option<(Instant, bool)>,
}

impl Ages {
    pub fn note(&mut self, response: &CalendarResponse, timing: Option<Timing>) {
        let nights = Nights::spanning(response.nights.iter().map(|night| night.date));
        let listings = BTreeSet::from_iter(response.nights.iter().map(|night| &night.listing_id));
        let answer = |(nights, timing)| (listings.into_iter().cloned().collect(), nights, timing);
        self.answers.extend(nights.zip(timing).map(answer));
    }

    /// Of the oldest answer on which the edit's nights rest. `None` if no answer has told of one.
    fn of(&self, edit: &Edit) -> Option<Timing> {
        let latest = |(listing, date)| {
            let mut answers = self.answers.iter().rev();
            answers
                .find(|(listings, nights, _)| listings.contains(listing) && nights.contains(date))
                .map(|told| told.2)
        };
        edit.places().map(latest).min_by_key(|timing| timing.map(|timing| timing.arrived))?
    }
}

impl Grid<'_> {
    /// Has the page ask for the edit's nights again, unless it was only just told of them. False if it will not.
    pub async fn renew(&mut self, edit: &Edit, nights: Nights) -> Result<bool> {
        let listings = Vec::from_iter(edit.listings());
        self.take_in_responses()?;
        if self.known.ages.of(edit).is_none() && listings.iter().all(|listing| self.place(listing).is_some())
        {
            // With all its nights in view, one answer tells of them.
            self.show(&listings, edit.nights).await?;
        }
        for listing in edit.listings() {
            self.cover(listing, nights, Cells::Sampled).await?;
        }
        let visit = self.visit;
        let (mut watch, mut lull, mut has_moved) = (visit.watch(), Lull::default(), false);
        loop {
            self.take_in_responses()?;
            let Some(timing) = self.known.ages.of(edit) else { return Ok(false) };
            if timing.arrived + FRESH_FOR > SystemTime::now() {
                visit.was_read_again(timing.asked.into());
                return Ok(true);
            }
            if !std::mem::replace(&mut has_moved, true) {
                self.show(&listings, edit.nights).await?;
                self.nudge(edit).await?;
            } else if !watch.again().await? || lull.outlasts(ASKS_WITHIN, visit, true) {
                return Ok(false);
            }
        }
    }

    /// Moves the grid by a column, back and forth in turn, unless it has only just been.
    pub(super) async fn nudge(&mut self, edit: &Edit) -> Result<()> {
        let last = self.known.ages.nudged;
        if last.is_some_and(|(at, _)| at.elapsed() < NUDGE_EVERY) {
            return Ok(());
        }
        let is_onwards = last.is_some_and(|(_, was_onwards)| !was_onwards);
        self.known.ages.nudged = Some((Instant::now(), is_onwards));
        self.step(edit, is_onwards).await
    }
}
