//! A file's tables as CSV, be it a CSV file itself, or an `.xlsx` or `.ods` workbook.

mod size;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, fmt::Display, io::Cursor};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xlsx};

use self::size::Budget;
use super::{change_sheet::ChangeSheet, parse};
use crate::{
    domain::{Invalid, Locale},
    selectors::Pack,
};

const MOST_SHEETS: usize = 50;
/// A spreadsheet keeps 15 digits of a number.
const SMALLEST_ROUNDED: f64 = 1e15;

/// The changes in a file. Of a workbook, they are those of its one visible sheet that has their header.
pub fn change_sheet(pack: &Pack, bytes: &[u8], locale: Option<&Locale>) -> Result<ChangeSheet, Invalid> {
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Invalid(
            "this is an .xls workbook, or one with a password; save it as a plain .xlsx".into(),
        ));
    } else if !bytes.starts_with(b"PK\x03\x04") {
        let text = parse::text(bytes).map_err(|error| Invalid(error.to_string()))?;
        return ChangeSheet::read(pack, &text, locale);
    }
    let mut tables = if size::check_archive(bytes)? == Format::Ods { ods(bytes) } else { xlsx(bytes) }?;
    tables.retain(|(_, text)| ChangeSheet::has_a_header(text));
    if let [(one, _), (other, _), ..] = &tables[..] {
        return Err(Invalid(format!(
            "the sheets \"{one:.60}\" and \"{other:.60}\" both hold changes; hide or delete all but one"
        )));
    }
    ChangeSheet::read(pack, tables.first().map_or("", |(_, text)| text), locale)
}

#[derive(PartialEq, Eq)]
enum Format {
    Xlsx,
    Ods,
}

fn damaged(error: impl Display) -> Invalid {
    Invalid(format!("this is not a whole .xlsx or .ods workbook ({:.200}); save it again", error.to_string()))
}

fn visible(sheets: &[calamine::Sheet]) -> Result<Vec<String>, Invalid> {
    if sheets.len() > MOST_SHEETS {
        return Err(Invalid(format!("the workbook has more than the limit of {MOST_SHEETS} sheets")));
    }
    let shown = sheets
        .iter()
        .filter(|sheet| (sheet.typ, sheet.visible) == (SheetType::WorkSheet, SheetVisible::Visible));
    Ok(shown.map(|sheet| sheet.name.clone()).collect())
}

/// Cell by cell: a whole range would be laid out to its furthest corner.
fn xlsx(bytes: &[u8]) -> Result<Vec<(String, String)>, Invalid> {
    let (mut book, mut budget) = (Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, Budget::default());
    let names = visible(book.sheets_metadata())?;
    let read = |name: String| {
        let (mut cells, mut table) = (book.worksheet_cells_reader(&name).map_err(damaged)?, Table::default());
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let value = match Data::from(cell.value) {
                Data::Empty if cell.formula.is_some() => "(a formula without its result)".into(),
                value => value,
            };
            table.add(cell.pos, &value, &mut budget)?;
        }
        Ok((name, table.csv(&mut budget)?))
    };
    names.into_iter().map(read).collect()
}

fn ods(bytes: &[u8]) -> Result<Vec<(String, String)>, Invalid> {
    let (mut book, mut budget) = (Ods::new(Cursor::new(bytes)).map_err(damaged)?, Budget::default());
    let names = visible(book.sheets_metadata())?;
    let read = |name: String| {
        let (range, mut table) = (book.worksheet_range(&name).map_err(damaged)?, Table::default());
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            table.add((top + row as u32, left + column as u32), value, &mut budget)?;
        }
        Ok((name, table.csv(&mut budget)?))
    };
    names.into_iter().map(read).collect()
}

/// The cells that hold something, by row and column.
#[derive(Default)]
struct Table(BTreeMap<(u32, u32), String>);

impl Table {
    fn add(&mut self, place: (u32, u32), value: &Data, budget: &mut Budget) -> Result<(), Invalid> {
        let text = text(value);
        budget.spend(0, text.len() as u64)?;
        self.0.extend((!text.is_empty()).then_some((place, text)));
        Ok(())
    }

    /// Every row keeps its number.
    fn csv(&self, budget: &mut Budget) -> Result<String, Invalid> {
        let rows = self.0.keys().map(|(row, _)| u64::from(*row) + 1).max().unwrap_or(0);
        let columns = self.0.keys().map(|(_, column)| u64::from(*column) + 1).max().unwrap_or(0);
        budget.spend(rows.saturating_mul(columns), 0)?;
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in 0..rows as u32 {
            let cell = |column| self.0.get(&(row, column)).map_or("", String::as_str);
            writer.write_record((0..columns as u32).map(cell)).map_err(damaged)?;
        }
        String::from_utf8(writer.into_inner().map_err(damaged)?).map_err(damaged)
    }
}

/// In a form that no locale can read as something else.
fn text(value: &Data) -> String {
    match value {
        Data::Float(number) if number.abs() >= SMALLEST_ROUNDED => format!("{number:E}"),
        // Never three decimals, which could pass for thousands. A formula's 206.99999 is 207.
        Data::Float(number) => format!("{number:.2}").trim_end_matches(".00").to_owned(),
        Data::DateTime(moment) if (0.0..200_000.0).contains(&moment.as_f64()) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        Data::DateTimeIso(moment) => moment.split('T').next().unwrap_or_default().to_owned(),
        other => other.to_string().replace(['\n', '\r'], " "),
    }
}
