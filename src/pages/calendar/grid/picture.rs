//! Pictures of the grid. One serves every press whose nights it shows as they stand.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::{Grid, read};
use crate::{
    domain::{Cell, Edit, Focus, ListingId, Nights},
    pages::{error::Result, writing::Picture},
};

type Cells = BTreeMap<(ListingId, NaiveDate), (Cell, Focus)>;

/// The last picture, and the loaded cells that are in the clear in it.
pub(super) struct Pictured(Picture, Cells);

impl Grid<'_> {
    /// Shows the edit's nights, or from `date` on as many as fit.
    pub async fn picture(&mut self, edit: &Edit, date: NaiveDate) -> Result<Picture> {
        let seen = &self.known.seen;
        let shows_it = |cells: &Cells| {
            let stands = |(listing, date): (&ListingId, _)| {
                cells
                    .get(&(listing.clone(), date))
                    .is_some_and(|(cell, _)| seen.cell(listing, date) == Some(cell))
            };
            edit.places().chain([(&edit.listing_id, date)]).all(stands)
        };
        if let Some(Pictured(picture, cells)) = self.known.pictured.as_ref().filter(|last| shows_it(&last.1))
        {
            return Ok(Picture { focus: focus(cells, edit), ..picture.clone() });
        }
        let (mut cells, mut png) = self.shoot().await?;
        if !shows_it(&cells) {
            let from = Nights::new(date, edit.nights.last()).unwrap_or(Nights::one(date));
            self.show(&Vec::from_iter(edit.listings()), from).await?;
            (cells, png) = self.shoot().await?;
        }
        let picture = Picture { focus: focus(&cells, edit), ..Picture::now(png) };
        self.known.pictured = Some(Pictured(picture.clone(), cells));
        Ok(picture)
    }

    /// The cells are asked for first, so that none of them can have loaded after the picture.
    async fn shoot(&self) -> Result<(Cells, Vec<u8>)> {
        tokio::try_join!(biased; self.cells_in_the_clear(), async { Ok(self.visit.tab.screenshot().await?) })
    }

    async fn cells_in_the_clear(&self) -> Result<Cells> {
        let pack = &self.visit.pack;
        let (Some(survey), mut drawn) = tokio::try_join!(self.survey(), self.drawn_cells())? else {
            return Ok(Cells::new());
        };
        drawn.retain(|cell| survey.shows((cell.column.0, cell.row.0)));
        let boxes = BTreeMap::from_iter(drawn.iter().filter_map(|cell| {
            let side =
                |(middle, size): (f64, f64)| ((middle - size / 2.0).round() as u32, size.round() as u32);
            let ((x, width), (y, height)) = (side(cell.column), side(cell.row));
            Some((cell.place(pack)?, Focus { x, y, width, height }))
        }));
        let boxed = |(cell, _): (Cell, _)| {
            let place = (cell.listing_id.clone(), cell.date);
            let at = *boxes.get(&place)?;
            Some((place, (cell, at)))
        };
        Ok(read::grid_cells(pack, &drawn).cells.into_iter().filter_map(boxed).collect())
    }
}

/// Around those of the edit's cells that are shown.
fn focus(cells: &Cells, edit: &Edit) -> Option<Focus> {
    let own = edit.places().filter_map(|(listing, date)| Some(cells.get(&(listing.clone(), date))?.1));
    own.reduce(|one, other| {
        let (x, y) = (one.x.min(other.x), one.y.min(other.y));
        let right = (one.x + one.width).max(other.x + other.width);
        let bottom = (one.y + one.height).max(other.y + other.height);
        Focus { x, y, width: right - x, height: bottom - y }
    })
}
