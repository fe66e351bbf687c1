//! Crossing the grid for a long reading. It moves on as soon as the page has asked, with one answer still to come.

use std::time::Duration;

use chrono::{Days, NaiveDate};

use super::{
    Grid,
    scroll::{LEAD, Survey},
};
use crate::{
    domain::{ListingId, Nights},
    pages::{error::Result, sources::Lull},
};

/// A grid that has lain still for this long is not going to ask.
pub(super) const ASKS_WITHIN: Duration = Duration::from_millis(1500);

/// How many of the last stop's columns are compared with its answer.
const LAST_SAMPLE: u64 = 7;

impl Grid<'_> {
    /// Sweeps the rows that the grid opens on. Waiting for their names first would cost a stop.
    pub(in crate::pages::calendar) async fn sweep_first_rows(&mut self, nights: Nights) -> Result<()> {
        let Some(survey) = self.survey().await?.filter(|_| !self.is_blind()) else { return Ok(()) };
        let band = Vec::from_iter(self.known.announced.iter().take(survey.drawn().1 as usize).cloned());
        if !band.is_empty() {
            self.cross(survey, 0, &Vec::from_iter(&band), nights).await?;
            self.end_sweep().await?;
        }
        Ok(())
    }

    /// Makes the page ask for these nights, as far as it readily does. Whatever is left must be fetched.
    pub(in crate::pages::calendar) async fn sweep(
        &mut self,
        listings: &[ListingId],
        nights: Nights,
    ) -> Result<()> {
        for listing in listings {
            self.load_rows(Some(listing)).await?;
        }
        let untold = listings.iter().filter(|id| self.first_untold(&[id], nights, nights.first()).is_some());
        let mut rows = Vec::from_iter(untold.filter_map(|id| Some((self.place(id)?, id))));
        if rows.is_empty() || self.is_blind() || self.known.listing_count.is_none() {
            return Ok(());
        }
        rows.sort();
        let mut rest = &rows[..];
        while let Some((top, _)) = rest.first()
            && let Some(survey) = self.survey().await?
        {
            let survey = self.jump(&survey, *top, nights.first()).await?.unwrap_or(survey);
            let in_view = rest.partition_point(|(place, _)| *place < top + survey.drawn().1.max(1));
            let band = Vec::from_iter(rest[..in_view].iter().map(|(_, listing)| *listing));
            if !self.cross(survey, *top, &band, nights).await? {
                break;
            }
            rest = &rest[in_view..];
        }
        self.end_sweep().await
    }

    async fn end_sweep(&mut self) -> Result<()> {
        let (mut watch, survey) = (self.visit.watch(), self.survey().await?);
        while watch.again().await? && self.is_asking() {}
        self.take_in_cells(survey.map(|survey| survey.end_of(LEAD + LAST_SAMPLE))).await?;
        self.take_in_responses()
    }

    /// False if the page has stopped following.
    async fn cross(
        &mut self,
        mut survey: Survey,
        top: i64,
        band: &[&ListingId],
        nights: Nights,
    ) -> Result<bool> {
        let (mut from, mut last_stop) = (nights.first(), None);
        // How many of the drawn columns the page leaves out when it asks.
        let mut unasked = 0;
        while let Some(date) = self.first_untold(band, nights, from) {
            let asked = self.times_asked();
            let moved = self.jump(&survey, top, date).await?;
            // Where it stood already, it may have asked already.
            let has_asked = moved.is_none() && self.is_asking();
            survey = moved.unwrap_or(survey);
            let (mut watch, mut lull) = (self.visit.watch(), Lull::default());
            if let Some(last) = last_stop.replace(date) {
                while watch.again().await? {
                    self.take_in_responses()?;
                    if !self.is_asking() || self.first_untold(band, nights, last) != Some(last) {
                        break;
                    }
                }
                let gap = self.first_untold(band, nights, last).filter(|untold| *untold > last);
                unasked += gap.map_or(0, |untold| (date - untold).num_days().max(0) as u64);
                // The first columns were the last stop's last, so its answer has some of its cells compared.
                self.take_in_cells(Some(survey.end_of(LEAD))).await?;
            }
            while !has_asked && self.times_asked() == asked {
                if !watch.again().await? || lull.outlasts(ASKS_WITHIN, self.visit, true) {
                    return Ok(false);
                }
            }
            let stride = survey.drawn().0.saturating_sub(LEAD);
            from = date + Days::new(stride.saturating_sub(unasked).max(stride / 2).max(1));
        }
        Ok(true)
    }

    fn first_untold(&self, band: &[&ListingId], nights: Nights, from: NaiveDate) -> Option<NaiveDate> {
        let is_untold = |date: &NaiveDate| band.iter().any(|id| !self.known.seen.has_response(id, *date));
        nights.dates().skip_while(|date| *date < from).find(is_untold)
    }

    fn times_asked(&self) -> usize {
        self.visit.tab.times_asked(&self.visit.pack.entry("operation.calendar").name)
    }

    pub(super) fn is_asking(&self) -> bool {
        self.visit.is_loading(self.visit.pack.entry("operation.calendar"))
    }
}
