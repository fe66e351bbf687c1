//! Reads the grid's cells as they are drawn.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Deserialize;

use super::label;
use crate::{
    domain::{BlockReason, Cell, ListingId, NightState},
    pages::read::{exact_money, money},
    selectors::Pack,
};

#[derive(Debug, Clone, Deserialize)]
pub struct DrawnCell {
    /// Or whichever attribute names its listing and its date.
    pub test_id: String,
    /// How far down the screen its middle lies, and its height.
    pub row: (f64, f64),
    /// The same across the screen.
    #[serde(default)]
    pub column: (f64, f64),
    pub label: String,
    /// All its text but the label.
    pub rest: String,
    /// A reservation's bar lies over it.
    pub covered: bool,
    /// The words of any other bar that does.
    pub bar: String,
}

#[derive(Debug, Default)]
pub struct GridCells {
    /// Those that have loaded, each with its label.
    pub cells: Vec<(Cell, String)>,
    pub titles: Vec<(ListingId, String)>,
}

pub fn grid_cells(pack: &Pack, drawn: &[DrawnCell]) -> GridCells {
    let mut rows = BTreeMap::<ListingId, Vec<(NaiveDate, &DrawnCell)>>::new();
    for cell in drawn.iter().filter(|cell| label::items(pack, &cell.label, "").is_some()) {
        if let Some((listing, date)) = cell.place(pack) {
            rows.entry(listing).or_default().push((date, cell));
        }
    }
    let mut read = GridCells::default();
    for (listing, row) in rows {
        let labels: Vec<_> = row.iter().map(|(_, cell)| cell.label.as_str()).collect();
        let Some(title) = label::title(&labels) else { continue };
        for (date, cell) in &row {
            let (state, reason) = state(cell, label::is_unavailable(pack, &cell.label, title));
            let shown = exact_money(&cell.rest).filter(|_| state == NightState::Open);
            let mut night = Cell::new(listing.clone(), *date, state, reason, shown);
            if night.is_only_bare() && pack.entry("grid.gap").is_match(&cell.bar) {
                night = Cell { state: NightState::Open, reason: None, is_a_gap: true, ..night };
            }
            read.cells.push((night, cell.label.clone()));
        }
        read.titles.push((listing, title.to_owned()));
    }
    read
}

impl DrawnCell {
    pub fn place(&self, pack: &Pack) -> Option<(ListingId, NaiveDate)> {
        let found = pack.entry("grid.cell_id").captures(&self.test_id)?;
        found.name("listing")?.as_str().parse().ok().zip(found.name("date")?.as_str().parse().ok())
    }
}

/// Only an open night shows a price, and a booked one does not say "Unavailable".
fn state(cell: &DrawnCell, unavailable: Option<bool>) -> (NightState, Option<BlockReason>) {
    let has_figure = cell.rest.contains(|c: char| c.is_ascii_digit());
    match unavailable {
        _ if has_figure && (unavailable != Some(true) || money(&cell.rest).is_some()) => {
            (NightState::Open, None)
        }
        _ if cell.covered => (NightState::Booked, None),
        Some(true) => (NightState::Blocked, Some(BlockReason::Unknown)),
        Some(false) => (NightState::Blocked, Some(BlockReason::Rule)),
        None => (NightState::Blocked, None),
    }
}

#[cfg(test)]
mod tests {
    use super::{BlockReason::*, NightState::*, *};

    #[test]
    fn each_look_gives_its_state_under_a_title_that_imitates_a_blocked_night() {
        let title = "Unavailable Views, June 16, 2027";
        let looks = [
            ("", "$1450 MXN", false, (Open, None)),
            ("Unavailable, ", "", false, (Blocked, Some(Unknown))),
            ("", "", true, (Booked, None)),
            ("", "", false, (Blocked, Some(Rule))),
            ("Unavailable, ", "2 nights", false, (Blocked, Some(Unknown))),
            // The host's note can be the very word.
            ("Unavailable, ", "$90", false, (Open, None)),
            ("", "₩4.7만", false, (Open, None)),
            ("", "", false, (Open, None)),
        ];
        let cell = |day: usize, label: String, rest: &str, covered| DrawnCell {
            test_id: format!("calendar-day-7-2027-06-{day}"),
            row: (0.0, 0.0),
            column: (0.0, 0.0),
            label,
            rest: rest.into(),
            covered,
            bar: if day == 23 { "3-night minimum".into() } else { String::new() },
        };
        let mut drawn = vec![cell(15, "Loading".into(), "", false)];
        for (day, (mark, rest, covered, _)) in (16..).zip(looks) {
            drawn.push(cell(
                day,
                format!("{title}, June {day}, 2027, {mark}Select as start date."),
                rest,
                covered,
            ));
        }
        let read = grid_cells(&Pack::built_in(), &drawn);
        let states: Vec<_> = read.cells.iter().map(|(cell, _)| (cell.state, cell.reason)).collect();
        assert_eq!(states, looks.map(|look| look.3));
        assert_eq!((read.titles[0].1.as_str(), read.cells[0].0.shown_price), (title, 1450.0.try_into().ok()));
        assert_eq!(read.cells[6].0.shown_price, None, "a rounded price is compared with nothing");
    }
}
