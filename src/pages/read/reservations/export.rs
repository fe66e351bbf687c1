//! The reservations export, a CSV file.

use super::cells::{Cells, settle};
use crate::{
    domain::{Invalid, Reservation, Row, Sheet, sort_by_check_in},
    pages::Unreadable,
    selectors::Pack,
};

/// The groups of `export.column`, in the order that the export has in every language.
const COLUMNS: [&str; 13] = [
    "code", "status", "guest", "contact", "adults", "children", "infants", "start", "end", "nights",
    "booked", "listing", "earnings",
];

const OTHER_EXPORT: &str = "; this looks like the earnings export";

/// The export's reservations, by check-in. `day_first` is used only if neither the rows nor the header's
/// language settle the order of day and month.
pub fn reservations_csv(
    pack: &Pack,
    text: &str,
    day_first: Option<bool>,
) -> Result<Vec<Reservation>, Unreadable> {
    let refuse = |invalid: Invalid| Unreadable::new("CSV", invalid);
    let heads = |heading: &str, column: &str| {
        pack.entry("export.column").captures(heading).is_some_and(|groups| groups.name(column).is_some())
    };
    let is_known = |headings: &[String]| {
        let has = |column| headings.iter().any(|heading| heads(heading, column));
        has("code") && (has("start") || has("status") && headings.len() != COLUMNS.len())
    };
    // In a language that the pack lacks, the columns are known by their place.
    let is_foreign = |headings: &[String]| {
        let is_words =
            |heading: &String| !heading.is_empty() && !heading.contains(|c: char| c.is_ascii_digit());
        headings.len() == COLUMNS.len() && headings.iter().all(is_words)
    };
    let sheet = Sheet::read(text, |headings| is_known(headings) || is_foreign(headings))
        .map_err(refuse)?
        .ok_or_else(|| no_header(text))?;

    let by_name = COLUMNS.iter().map(|column| sheet.column(|heading| heads(heading, column)));
    let mut columns = by_name.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
    let is_in_place =
        columns.iter().enumerate().all(|(place, found)| found.is_none_or(|found| found == place));
    if is_in_place && is_foreign(&sheet.headings) {
        if !is_known(&sheet.headings) && sheet.rows.iter().any(|row| has_a_later_code(&row.cells)) {
            return Err(no_header(text));
        }
        columns = (0..COLUMNS.len()).map(Some).collect();
    }
    let needed = |column: &&str| ["code", "status", "start", "end"].contains(column);
    if let Some((missing, _)) =
        COLUMNS.iter().zip(&columns).find(|(column, found)| needed(column) && found.is_none())
    {
        let hint = if *missing == "status" { OTHER_EXPORT } else { "" };
        return Err(Unreadable::new("export.column", format!("the header has no `{missing}` column{hint}")));
    }

    // A total or a remark under the table has neither a code nor a date.
    let is_stay = |row: &Cells| {
        pack.entry("reservation.code").is_match(&row.code)
            || !row.check_in.is_empty()
            || !row.check_out.is_empty()
    };
    let rows: Vec<_> = sheet.rows.iter().map(|row| cells(row, &columns)).filter(is_stay).collect();
    let by_header = sheet.headings.iter().any(|heading| pack.entry("export.day_first").is_match(heading));
    let mut reservations = settle(pack, &rows, by_header.then_some(true).or(day_first))?;
    sort_by_check_in(&mut reservations);
    reservations.dedup();
    Ok(reservations)
}

fn no_header(text: &str) -> Unreadable {
    let hint = if Sheet::read(text, has_a_later_code).is_ok_and(|sheet| sheet.is_some()) {
        OTHER_EXPORT
    } else {
        ""
    };
    Unreadable::new("export.column", format!("no row is the header of a reservations export{hint}"))
}

/// In every language the reservations begin with the code, and the earnings with a date.
fn has_a_later_code(cells: &[String]) -> bool {
    let is_code = |cell: &String| {
        cell.len() == 10
            && cell.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && cell[..2].eq_ignore_ascii_case("HM")
    };
    cells.iter().position(is_code).is_some_and(|place| place > 0)
}

fn cells(row: &Row, columns: &[Option<usize>]) -> Cells {
    let [
        code,
        status,
        guest,
        _contact,
        adults,
        children,
        infants,
        check_in,
        check_out,
        nights,
        booked,
        listing,
        payout,
    ] = std::array::from_fn(|column| row.cell(columns[column]).to_owned());
    let (row, status_key) = (row.number, String::new());
    Cells {
        row,
        code,
        status_key,
        status,
        guest,
        adults,
        children,
        infants,
        check_in,
        check_out,
        nights,
        booked,
        listing,
        payout,
    }
}
