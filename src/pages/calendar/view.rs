//! How much of the grid is shown. It asks only for what is in view, so a larger view needs fewer stops.

use chrono::NaiveDate;

use crate::{
    browser::VIEWPORT,
    domain::{Change, Edit, Nights},
};

/// The larger size of a cell in the site's own script. It only chooses a window: cells are measured.
const CELL_SIZE: (u32, u32) = (80, 48);
/// A wider one is no faster: the page draws all of it anew for each answer.
const LARGEST: (u32, u32) = (2880, 2160);
/// What the page's frame and side panel leave no room for.
const MARGINS: (u32, u32) = (720, 320);

#[derive(Debug, Clone, Copy)]
pub struct View {
    /// The night that is wanted first.
    pub(super) date: Option<NaiveDate>,
    pub(super) size: (u32, u32),
}

impl View {
    pub(super) const AS_IT_OPENS: Self = Self { date: None, size: VIEWPORT };

    pub fn of_nights(listings: usize, nights: Nights) -> Self {
        Self { date: Some(nights.first()), size: size(listings, nights.count()) }
    }

    /// As in its pictures.
    pub fn of_edit(edit: &Edit) -> Self {
        Self::of_nights(edit.listings().count(), Nights::one(edit.nights.first()))
    }

    pub fn of_changes(changes: &[Change]) -> Self {
        let listings = std::collections::BTreeSet::from_iter(changes.iter().map(|change| &change.listing_id));
        let date = changes.iter().map(|change| change.first_night.0).min();
        Self { date, size: size(listings.len(), 1) }
    }
}

pub(super) fn size(rows: usize, columns: usize) -> (u32, u32) {
    let side = |cells: usize, each: u32, margin: u32, least: u32, most: u32| {
        (cells.min(1000) as u32 * each + margin).clamp(least, most)
    };
    (
        side(columns, CELL_SIZE.0, MARGINS.0, VIEWPORT.0, LARGEST.0),
        side(rows, CELL_SIZE.1, MARGINS.1, VIEWPORT.1, LARGEST.1),
    )
}
