//! What the fuzz targets call: the product's pure modules, compiled from their own files.
//!
//! `fuzz/selectors` is a link, because the pack is embedded from beside the crate's manifest.

#![allow(dead_code, unused_imports, reason = "the rest of the product is not here to use them")]

#[path = "../../src/operations/import/change_sheet/mod.rs"]
mod change_sheet;
#[path = "../../src/domain/mod.rs"]
mod domain;
#[path = "../../src/pages"]
mod pages {
    pub mod calendar {
        pub mod read;
    }
    pub mod read;
    mod unreadable;

    pub use unreadable::Unreadable;
}
#[path = "../../src/operations/import/parse.rs"]
mod parse;
#[path = "../../src/selectors/mod.rs"]
mod selectors;

use std::sync::LazyLock;

use chrono::{DateTime, Days, Utc};
use domain::Listing;
use pages::calendar::read::{DrawnCell, DrawnDay, grid_cells, is_selected, listing_day, option_for};
pub use parse::Kind;
use selectors::Pack;

static PACK: LazyLock<Pack> = LazyLock::new(Pack::built_in);

fn now() -> DateTime<Utc> {
    "2026-09-29T17:00:00Z".parse().unwrap()
}

/// `parse KIND`. The input's length chooses the order of day and month.
pub fn parse(kind: Kind, bytes: &[u8]) {
    let day_first = [None, Some(true), Some(false)][bytes.len() % 3];
    let clock = parse::Clock { now: now(), zone: chrono_tz::Europe::Paris, day_first };
    let _ = parse::text(bytes).and_then(|text| parse::read(&PACK, kind, &text, clock));
}

/// Both calendars as drawn. Each line is a cell: its label, then its other texts, with `|` between them.
pub fn calendar_cells(bytes: &[u8]) {
    let (text, today) = (String::from_utf8_lossy(bytes), now().date_naive());
    let (listing, mut drawn) = ("7".parse().unwrap(), Vec::new());
    for (index, line) in (0..).zip(text.lines()) {
        let (label, rest) = line.split_once('|').unwrap_or((line, ""));
        let (date, rest) = (today + Days::new(index), rest.replace('|', "\n"));
        listing_day(&PACK, &listing, DrawnDay { date, text: &rest, described_by: label });
        let test_id = format!("calendar-day-7-{date}");
        let bar = if index % 3 == 2 { rest.clone() } else { String::new() };
        drawn.push(DrawnCell {
            test_id,
            row: (0.0, 0.0),
            column: (0.0, 0.0),
            label: label.to_owned(),
            rest,
            covered: index % 2 == 1,
            bar,
        });
    }
    for (_, title) in grid_cells(&PACK, &drawn).titles {
        for cell in &drawn {
            is_selected(&PACK, &cell.label, &title);
        }
    }
    option_for(&Vec::from_iter(text.lines()), today);
}

/// The sheet of `apply`. The input's length chooses the locale. What is read must be fit to send.
pub fn apply_sheet(bytes: &[u8]) {
    let locale = ["", "en-US", "de"][bytes.len() % 3].parse().ok();
    let Ok(text) = parse::text(bytes) else { return };
    let Ok(sheet) = change_sheet::ChangeSheet::read(&PACK, &text, locale.as_ref()) else { return };
    let listings =
        [("1284467390215573841", "Sample Cottage"), ("41730211", "Sample Studio")].map(|(id, name)| {
            Listing { listing_id: id.parse().unwrap(), name: name.into(), nickname: None, currency: None }
        });
    for (_, change) in sheet.changes(&listings).rows {
        assert_eq!(serde_json::from_value::<domain::Change>(serde_json::json!(change)).unwrap(), change);
    }
}
