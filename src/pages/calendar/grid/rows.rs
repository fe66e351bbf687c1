//! The grid's rows, which load as it is scrolled down.

use super::Grid;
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
    pub(in crate::pages::calendar) async fn load_rows(&mut self, wanted: Option<&ListingId>) -> Result<()> {
        let visit = self.visit;
        let (mut watch, mut lull, mut most) = (visit.watch(), Lull::default(), 0);
        while wanted.is_none_or(|listing| self.place(listing).is_none()) {
            if !watch.again().await? {
                let doing = format!("loading the listings past the first {most}");
                return Err(sources::explain(visit, missing(visit.pack.entry("grid.row"), &doing)));
            }
            let needs_titles = self.is_blind() || self.known.listing_count.is_none();
            let is_reading = if needs_titles { self.look().await? } else { self.listen()? };
            if self.is_filling() {
                continue;
            }
            self.place_rows().await?;
            let known = if self.is_blind() { self.known.listings.len() } else { self.known.places.len() };
            if known > most {
                (most, lull) = (known, Lull::default());
                watch.progressed();
            }
            let is_whole = match self.known.listing_count {
                Some(count) => known >= count && self.known.listings.len() >= count,
                // Nothing counts the rows, so they end where the grid does.
                None => {
                    let at_end = self.survey().await?.is_some_and(|survey| survey.is_at_the_bottom);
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
                _ if self.is_blind() => self.scroll_to_row(known as i64 - 1).await?,
                _ => {
                    self.scroll_to_row(self.known.places.values().max().copied().unwrap_or_default()).await?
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

    /// Each newly drawn row gets its place from its distance to one whose place is known.
    async fn place_rows(&mut self) -> Result<()> {
        let pack = &self.visit.pack;
        let header = |row: Element| {
            let named = pack.entry("grid.row_id").captures(row.attribute("data-testid"))?;
            Some((named.name("listing")?.as_str().parse::<ListingId>().ok()?, (row.centre.1, row.size.1)))
        };
        let mut rows =
            Vec::from_iter(self.visit.all(pack.entry("grid.row")).await?.into_iter().filter_map(header));
        if rows.is_empty() {
            rows.extend(
                self.drawn_cells().await?.iter().filter_map(|cell| Some((cell.place(pack)?.0, cell.row))),
            );
        }
        let known = rows.iter().find_map(|(id, row)| Some((*self.known.places.get(id)?, *row)));
        let first = rows.first().filter(|_| self.known.places.is_empty()).map(|(_, row)| (0, *row));
        if let Some((place, (anchor, height))) = known.or(first) {
            let place_of = |middle: f64| place.saturating_add(((middle - anchor) / height).round() as i64);
            self.known.places.extend(rows.into_iter().map(|(id, (middle, _))| (id, place_of(middle))));
        }
        Ok(())
    }
}
