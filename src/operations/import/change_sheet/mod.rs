//! Reading and writing a spreadsheet of calendar changes. Pure.

mod cells;
pub mod listing;
#[cfg(test)]
mod tests;
mod write;

use std::fmt;

use serde::Serialize;

pub use self::write::write;
use crate::{
    domain::{
        Amount, Availability, Change, ChangeRequest, Currency, Day, Fault, Invalid, Listing, Locale, Nights,
        Row, Sheet,
    },
    selectors::Pack,
};

const COLUMNS: [&str; 6] = ["listing", "first_night", "last_night", "state", "price", "currency"];
/// Where a written sheet says why a row sets less. A row that has it may set nothing.
const INFO: &str = "info";
/// A request's fields that a sheet does not have. To ignore one would change more nights than were meant.
const NOT_COLUMNS: [&str; 4] = ["weekdays", "only", "max_gap", "price_percent"];

/// Where a row stands: as a spreadsheet numbers it, and as an editor does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub row: usize,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = if self.line == self.row { String::new() } else { format!(" (line {})", self.line) };
        write!(f, "row {}{line}", self.row)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BadRow {
    #[serde(flatten)]
    pub place: Place,
    pub detail: String,
}

#[derive(Debug)]
pub struct ChangeSheet {
    rows: Vec<SheetRow>,
    /// The headings of the columns that were not read.
    pub ignored: Vec<String>,
}

/// A sheet's rows, as changes to an account's listings.
#[derive(Debug)]
pub struct SheetChanges {
    pub rows: Vec<(Place, Change)>,
    /// The other rows, with their causes. While there is one, nothing may be run.
    pub bad: Vec<BadRow>,
    /// The headings of the columns that were not read.
    pub ignored: Vec<String>,
}

impl SheetChanges {
    pub fn request(&self, skip_uneditable: bool, reason: Option<String>) -> ChangeRequest {
        let changes = self.rows.iter().map(|(_, change)| change.clone().into()).collect();
        ChangeRequest { changes, reason, skip_uneditable }
    }

    /// Moves the rows for which their request was refused to `bad`. False if there are none.
    pub fn set_aside(&mut self, faults: &[Fault]) -> bool {
        let Self { rows, bad, .. } = self;
        let refused = faults.iter().filter_map(|Fault { index, problem }| {
            Some(BadRow { place: rows.get(*index)?.0, detail: problem.detail.clone() })
        });
        let count = rows.len();
        bad.extend(refused);
        bad.sort_by_key(|row| row.place);
        rows.retain(|(place, _)| bad.binary_search_by_key(place, |row| row.place).is_err());
        rows.len() < count
    }
}

#[derive(Debug)]
struct SheetRow {
    place: Place,
    listing: Result<String, Invalid>,
    wish: Result<Wish, Vec<Invalid>>,
}

/// A change, less its listing.
#[derive(Debug)]
struct Wish {
    nights: Nights,
    state: Option<Availability>,
    price: Option<Amount>,
    currency: Option<Currency>,
}

impl ChangeSheet {
    /// Fails for what is wrong with the whole file. What is wrong with a row is kept with it.
    pub fn read(pack: &Pack, text: &str, locale: Option<&Locale>) -> Result<Self, Invalid> {
        let sheet = Sheet::read(text, is_header)?.ok_or_else(|| {
            Invalid(format!("no row is a header; a sheet has the columns {}", COLUMNS.join(", ")))
        })?;
        let (columns, info) = (columns(&sheet)?, sheet.headings.iter().position(|heading| heading == INFO));
        let read = |row: &Row| {
            let cells = columns.map(|column| row.cell(column));
            let [_, _, _, state, price, _] = cells;
            let only_tells = state.is_empty() && price.is_empty() && !row.cell(info).is_empty();
            (!only_tells && cells.iter().any(|cell| !cell.is_empty())).then(|| SheetRow {
                place: Place { row: row.number, line: row.line },
                listing: listing::written(cells[0]),
                wish: wish(pack, cells, locale),
            })
        };
        let rows: Vec<_> = sheet.rows.iter().filter_map(read).collect();
        if rows.is_empty() {
            return Err(Invalid("there are no changes under the header".into()));
        }
        let unread = sheet.headings.into_iter().enumerate().filter(|(at, _)| !columns.contains(&Some(*at)));
        let ignored = unread
            .map(|(_, heading)| heading)
            .filter(|heading| !heading.is_empty() && heading != INFO)
            .collect();
        Ok(Self { rows, ignored })
    }

    pub fn has_a_header(text: &str) -> bool {
        Sheet::read(text, is_header) != Ok(None)
    }

    /// What is wrong whatever the account's listings are.
    pub fn bad_rows(&self) -> Vec<BadRow> {
        self.rows.iter().filter_map(|row| row.refusal(row.listing.as_ref().err())).collect()
    }

    pub fn changes(&self, listings: &[Listing]) -> SheetChanges {
        let (mut changes, mut bad, names) = (Vec::new(), Vec::new(), listing::Names::of(listings));
        for row in &self.rows {
            match (row.listing.clone().and_then(|written| names.find(&written)), &row.wish) {
                (Ok(listing_id), Ok(Wish { nights, state, price, currency })) => {
                    let (first_night, last_night) = (Day(nights.first()), Day(nights.last()));
                    let (state, price, currency) = (*state, *price, currency.clone());
                    let change = Change { listing_id, first_night, last_night, state, price, currency };
                    changes.push((row.place, change));
                }
                (listing, _) => bad.extend(row.refusal(listing.as_ref().err())),
            }
        }
        SheetChanges { rows: changes, bad, ignored: self.ignored.clone() }
    }
}

impl SheetRow {
    fn refusal(&self, of_listing: Option<&Invalid>) -> Option<BadRow> {
        let causes = of_listing.into_iter().chain(self.wish.as_ref().err().into_iter().flatten());
        let causes: Vec<_> = causes.map(|cause| cause.0.as_str()).collect();
        (!causes.is_empty()).then(|| BadRow { place: self.place, detail: causes.join(". ") })
    }
}

fn is_header(headings: &[String]) -> bool {
    COLUMNS.iter().filter(|column| headings.iter().any(|heading| heads(heading, column))).count() > 1
}

fn heads(heading: &str, column: &str) -> bool {
    // A currency's sign stays, so that `Price (€)` is not taken for a price in any currency.
    let letters = |text: &str| text.replace([' ', '_', '-', '.', ':', '*', '#', '(', ')', '?'], "");
    letters(heading) == letters(column) || column == "listing" && letters(heading) == "listingid"
}

/// The place of each of [`COLUMNS`].
fn columns(sheet: &Sheet) -> Result<[Option<usize>; 6], Invalid> {
    if let Some(field) =
        sheet.headings.iter().find(|heading| NOT_COLUMNS.iter().any(|field| heads(heading, field)))
    {
        return Err(Invalid::value(
            field,
            "is no column of a sheet, whose rows name exact nights and prices; remove or rename it",
        ));
    }
    let mut found = [None; 6];
    for (index, column) in COLUMNS.into_iter().enumerate() {
        found[index] = sheet.column(|heading| heads(heading, column))?;
        // Ignoring `Price (EUR)` would open nights at their old price.
        let alike = sheet
            .headings
            .iter()
            .find(|heading| heading.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(column)));
        match (found[index], alike) {
            (None, Some(alike)) if column != "currency" => {
                return Err(Invalid::value(alike, &format!("may be the `{column}` column; rename it")));
            }
            (None, _) if index < 3 => return Err(Invalid(format!("the header has no `{column}` column"))),
            _ => {}
        }
    }
    Ok(found)
}

fn wish(pack: &Pack, cells: [&str; 6], locale: Option<&Locale>) -> Result<Wish, Vec<Invalid>> {
    let [_, first, last, state, price, currency] = cells;
    let mut causes = Vec::new();
    for (column, _) in [("first_night", first), ("last_night", last)].iter().filter(|cell| cell.1.is_empty())
    {
        causes.push(Invalid(format!("{column} is empty; for one night, give its date in both columns")));
    }
    if state.is_empty() && price.is_empty() {
        causes.push(Invalid("it sets neither a state nor a price".into()));
    }
    let first = cell("first_night", first, &mut causes, |text| cells::night(pack, text, locale));
    let last = cell("last_night", last, &mut causes, |text| cells::night(pack, text, locale));
    let state = cell("state", state, &mut causes, |text| text.to_owned().try_into());
    let currency = cell("currency", currency, &mut causes, cells::currency);
    let priced = cell("price", price, &mut causes, |text| cells::price(text, currency.as_ref(), locale));
    let (price, currency) = priced.map_or((None, currency), |(price, currency)| (Some(price), currency));
    match first.zip(last).map(|(first, last)| Nights::new(first, last)) {
        Some(Ok(nights)) if causes.is_empty() => return Ok(Wish { nights, state, price, currency }),
        Some(Err(reversed)) => causes.push(reversed),
        _ => {}
    }
    Err(causes)
}

/// `None` if the cell is empty, or if it is bad, which `causes` then says.
fn cell<T>(
    column: &str,
    text: &str,
    causes: &mut Vec<Invalid>,
    read: impl FnOnce(&str) -> Result<T, Invalid>,
) -> Option<T> {
    let read = (!text.is_empty()).then(|| read(text))?;
    read.map_err(|cause| causes.push(Invalid(format!("{column} {cause}")))).ok()
}
