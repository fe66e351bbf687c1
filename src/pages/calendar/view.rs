//! How much of the grid is shown. It asks only for what is in view, so a larger view needs fewer stops.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use crate::{
    browser::VIEWPORT,
    domain::{Change, Edit, Nights},
};

/// The larger size of a cell in the site's own script. It only chooses a window: cells are measured.
const CELL_SIZE: (u32, u32) = (80, 48);
/// A wider one is no faster: the page draws all of it anew for each answer.
const LARGEST: (u32, u32) = (2880, 2160);
/// What the page's frame and side panel leave no room for, with the nights on either side of those wanted.
const MARGINS: (u32, u32) = (960, 320);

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

    pub fn of_changes(changes: &[Change]) -> Self {
        let listings = BTreeSet::from_iter(changes.iter().map(|change| &change.listing_id));
        Nights::spanning(changes.iter().flat_map(|change| [change.first_night.0, change.last_night.0]))
            .map_or(Self::AS_IT_OPENS, |nights| Self::of_nights(listings.len(), nights))
    }

    /// Some presses of a run of `changes`. With all its rows in view, theirs need not be searched for. If the
    /// `next` press's nights fit in too, the same answer tells of them.
    pub fn of_presses(changes: &[Change], edits: &[&Edit], next: Option<&Edit>) -> Self {
        let span = |next: Option<&Edit>| {
            let edits = edits.iter().copied().chain(next);
            Nights::spanning(edits.flat_map(|edit| [edit.nights.first(), edit.nights.last()]))
        };
        let nights = span(next).filter(|nights| size(1, nights.count()).0 < LARGEST.0).or(span(None));
        let own = nights.map_or(Self::AS_IT_OPENS, |nights| Self::of_nights(1, nights));
        Self { size: (own.size.0, Self::of_changes(changes).size.1), ..own }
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

#[cfg(test)]
mod tests {
    use chrono::Days;

    use super::*;
    use crate::domain::{Availability, Setting};

    #[test]
    fn a_proofs_view_takes_in_the_next_press_only_if_it_still_shows_its_own_nights() {
        let day = |later| NaiveDate::from_ymd_opt(2030, 2, 1).unwrap() + Days::new(later);
        let setting = Setting::State(Availability::Blocked);
        let edit = |later| Edit {
            listing_id: "7".parse().unwrap(),
            nights: Nights::one(day(later)),
            setting,
            also: Vec::new(),
        };
        let view = |next| View::of_presses(&[], &[&edit(40)], Some(&edit(next)));
        assert_eq!((view(25).date, view(25).size.0), (Some(day(25)), size(1, 16).0));
        assert_eq!((view(0).date, view(0).size), (Some(day(40)), VIEWPORT));
    }
}
