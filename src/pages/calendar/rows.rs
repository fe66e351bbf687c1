//! The grid's rows, which load as it is scrolled down.

use chrono::Utc;

use super::{
    Grid,
    scroll::{Aim, id_part},
};
use crate::{
    browser::Element,
    domain::{Code, Listing, ListingId},
    pages::{
        PageError,
        error::Result,
        sources::{self, Lull},
        visit::missing,
    },
};

impl Grid<'_> {
    /// From the top.
    pub async fn listings(&mut self) -> Result<Vec<Listing>> {
        self.load_rows(None).await?;
        let drawn = |(id, title): (&ListingId, &String)| Listing {
            listing_id: id.clone(),
            name: title.clone(),
            nickname: None,
            currency: None,
        };
        let mut listings = match self.known.listing_count {
            Some(_) => self.known.listings.clone(),
            None => self.known.titles.iter().map(drawn).collect(),
        };
        listings.sort_by_key(|listing| self.known.places.get(&listing.listing_id).copied());
        Ok(listings)
    }

    /// Scrolls down until `wanted` is among the rows, or without one until all are.
    pub(super) async fn load_rows(&mut self, wanted: Option<&ListingId>) -> Result<()> {
        let visit = self.visit;
        let (mut watch, mut lull, mut overflows, mut most) = (visit.watch(), Lull::default(), false, 0);
        while wanted.is_none_or(|listing| self.place(listing).is_none()) {
            if !watch.again().await? {
                let doing = format!("loading the listings past the first {most}");
                return Err(sources::explain(visit, missing(visit.pack.entry("grid.row"), &doing)));
            }
            let is_reading = self.look().await?;
            if self.is_filling() {
                continue;
            }
            let drawn = self.drawn_rows().await?;
            let known = if self.is_blind() { self.known.listings.len() } else { self.known.places.len() };
            if known > most {
                (most, lull) = (known, Lull::default());
                watch.progressed();
            }
            let is_whole = match self.known.listing_count {
                Some(count) => known >= count && self.known.listings.len() >= count,
                // Nothing counts the rows, so they end where the grid does.
                None => {
                    let at_end = !overflows || self.reaches_the_bottom(&drawn).await?;
                    lull.outlasts_grace(visit, known > 0 && known == self.known.titles.len() && at_end)
                }
            };
            match wanted {
                Some(listing) if self.place(listing).is_some() => {}
                Some(listing) if is_whole => {
                    return Err(PageError::new(
                        Code::NotFound,
                        format!("this account has no listing {listing}"),
                    ));
                }
                None if is_whole => break,
                _ if is_reading => {}
                _ if self.is_blind() => self.grope_to(known as i64, Utc::now().date_naive()).await?,
                _ => {
                    let last = self.known.places.values().max().copied().unwrap_or_default();
                    overflows |= self.scroll_to_row(last, Aim::Top).await?;
                }
            }
        }
        Ok(())
    }

    /// How many rows down a listing is. Responses can overtake each other, so theirs is only a guess.
    pub(super) fn place(&self, listing: &ListingId) -> Option<i64> {
        let told = || {
            self.known
                .listings
                .iter()
                .position(|known| known.listing_id == *listing)
                .map(|index| index as i64)
        };
        if self.is_blind() { told() } else { self.known.places.get(listing).copied() }
    }

    /// Tells whether anything moved.
    pub(super) async fn scroll_to_row(&mut self, place: i64, aim: Aim) -> Result<bool> {
        let lead = if aim == Aim::Top { 1.0 } else { 0.0 };
        let drawn = self.drawn_rows().await?;
        let Some(scroller) = self.scroller().await? else { return Ok(false) };
        let down = match drawn.iter().find_map(|(id, row)| Some((self.known.places.get(id)?, row))) {
            Some((known, row)) => {
                let from_middle = row.centre.1 + (place - known) as f64 * row.size.1 - scroller.centre.1;
                from_middle + lead * (scroller.size.1 / 2.0 - 1.5 * row.size.1).max(0.0)
            }
            // Only rows that are still loading are drawn; those above them are known.
            None => -scroller.size.1 / 2.0,
        };
        self.scroll_by(0.0, down).await
    }

    /// The drawn rows. Each new one gets its place from its distance to one whose place is known.
    pub(super) async fn drawn_rows(&mut self) -> Result<Vec<(ListingId, Element)>> {
        let pack = &self.visit.pack;
        let rows = self.visit.all(pack.entry("grid.row")).await?.into_iter();
        let rows: Vec<(ListingId, _)> = rows
            .filter_map(|row| Some((id_part(pack.entry("grid.row_id"), &row, "listing")?, row)))
            .collect();
        let known = rows.iter().find_map(|(id, row)| Some((*self.known.places.get(id)?, row)));
        let first = rows.first().filter(|_| self.known.places.is_empty()).map(|(_, row)| (0, row));
        if let Some((place, anchor)) = known.or(first) {
            let distance = |row: &Element| ((row.centre.1 - anchor.centre.1) / anchor.size.1).round() as i64;
            self.known
                .places
                .extend(rows.iter().map(|(id, row)| (id.clone(), place.saturating_add(distance(row)))));
        }
        Ok(rows)
    }

    async fn reaches_the_bottom(&self, drawn: &[(ListingId, Element)]) -> Result<bool> {
        let Some(scroller) = self.scroller().await? else { return Ok(false) };
        let bottom = scroller.centre.1 + scroller.size.1 / 2.0;
        Ok(drawn.iter().any(|(_, row)| row.centre.1 + 2.0 * row.size.1 >= bottom))
    }
}
