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

impl Grid<'_> {
    /// Makes the page ask for these nights, as far as it readily does. Whatever is left must be fetched.
    pub(in crate::pages::calendar) async fn sweep(
        &mut self,
        listings: &[ListingId],
        nights: Nights,
    ) -> Result<()> {
        for listing in listings {
            self.load_rows(Some(listing)).await?;
        }
        if self.is_blind() || self.known.listing_count.is_none() {
            return Ok(());
        }
        let mut rows = Vec::from_iter(listings.iter().filter_map(|id| Some((self.place(id)?, id))));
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
        let mut watch = self.visit.watch();
        while watch.again().await? && self.is_asking() {}
        self.look().await.map(drop)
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
                // The first columns were the last stop's last, so its answer has some of its cells compared.
                self.take_in_cells(Some(survey.end_of_lead())).await?;
            }
            while !has_asked && self.times_asked() == asked {
                if !watch.again().await? || lull.outlasts(ASKS_WITHIN, self.visit, true) {
                    return Ok(false);
                }
            }
            from = date + Days::new(survey.drawn().0.saturating_sub(LEAD + 1).max(1));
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
