//! How large a workbook is once it is unpacked and laid out. A few bytes can claim gigabytes, so that is measured first.

use std::io::{Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{Format, damaged};
use crate::domain::Invalid;

const MOST_UNPACKED_MIB: u64 = 32;
const MOST_CELLS: u64 = 2_000_000;
const MOST_TEXT_MIB: u64 = 16;

/// What all of a workbook's sheets have taken so far.
#[derive(Default)]
pub struct Budget {
    cells: u64,
    bytes: u64,
}

impl Budget {
    pub fn spend(&mut self, cells: u64, bytes: u64) -> Result<(), Invalid> {
        (self.cells, self.bytes) = (self.cells.saturating_add(cells), self.bytes.saturating_add(bytes));
        let limit = if self.cells > MOST_CELLS {
            format!("spans more than the limit of {MOST_CELLS} cells")
        } else if self.bytes > MOST_TEXT_MIB << 20 {
            format!("holds more than the limit of {MOST_TEXT_MIB} MiB of text")
        } else {
            return Ok(());
        };
        Err(Invalid(format!("the workbook {limit}; copy the changes to a new one, or save them as CSV")))
    }
}

pub fn check_archive(bytes: &[u8]) -> Result<Format, Invalid> {
    let too_large =
        || Invalid(format!("the workbook unpacks to more than the limit of {MOST_UNPACKED_MIB} MiB"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut room, mut format) = (MOST_UNPACKED_MIB << 20, Format::Xlsx);
    if archive.decompressed_size() > Some(room.into()) {
        return Err(too_large());
    }
    // The sizes that it declares may be false.
    for index in 0..archive.len() {
        let (mut part, mut unpacked) = (archive.by_index(index).map_err(damaged)?, Vec::new());
        let size = part.by_ref().take(room + 1).read_to_end(&mut unpacked).map_err(damaged)?;
        room = room.checked_sub(size as u64).ok_or_else(too_large)?;
        if part.name_raw().to_ascii_lowercase().ends_with(b"content.xml") {
            check_ods(&unpacked)?;
            format = Format::Ods;
        }
    }
    Ok(format)
}

/// Its rows, cells and spaces can each say how often they repeat, and the reader lays them all out.
fn check_ods(content: &[u8]) -> Result<(), Invalid> {
    let (mut xml, mut budget) = (quick_xml::Reader::from_reader(content), Budget::default());
    xml.config_mut().expand_empty_elements = true;
    let (mut rows, mut columns, mut row_repeats) = (0_u64, 0_u64, 1);
    // The table's filled rows and columns so far, and how many copies there are of the cell that is open.
    let (mut height, mut width, mut copies, mut is_in_a_cell) = (0_u64, 0_u64, 0_u64, false);
    let mut empty_before = 0;
    loop {
        match xml.read_event().map_err(damaged)? {
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table" | "table:table-row" | "table:table-cell" | "table:covered-table-cell"
                    if is_in_a_cell =>
                {
                    return Err(damaged("a cell holds a table"));
                }
                "table:table-row" => {
                    row_repeats = count(&tag, "table:number-rows-repeated")?;
                    (rows, columns, empty_before) = (rows.saturating_add(row_repeats), 0, 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let repeats = count(&tag, "table:number-columns-repeated")?;
                    let is_filled =
                        ["value", "formula"].iter().any(|word| tag.attributes_raw().contains(word));
                    // Empty cells are laid out only if another follows.
                    budget.spend(
                        std::mem::replace(&mut empty_before, if is_filled { 0 } else { repeats }),
                        0,
                    )?;
                    (columns, is_in_a_cell) = (columns.saturating_add(repeats), true);
                    copies = if is_filled { repeats.saturating_mul(row_repeats) } else { 0 };
                    if is_filled {
                        let earlier = height.saturating_mul(width);
                        (height, width) = (rows, width.max(columns));
                        // A tag's usual attributes are no text.
                        let text = tag.attributes_raw().len().saturating_sub(256) as u64;
                        budget.spend(height.saturating_mul(width) - earlier, copies.saturating_mul(text))?;
                    }
                }
                "text:s" => budget.spend(0, copies.saturating_mul(count(&tag, "text:c")?))?,
                _ => budget.spend(0, copies)?,
            },
            Event::Text(text) => budget.spend(0, copies.saturating_mul(text.len() as u64))?,
            Event::GeneralRef(_) => budget.spend(0, copies)?,
            Event::End(tag) => match tag.name().as_ref() {
                "table:table-cell" | "table:covered-table-cell" => (copies, is_in_a_cell) = (0, false),
                "table:table" => (rows, height, width) = (0, 0, 0),
                _ => {}
            },
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn count(tag: &BytesStart, attribute: &str) -> Result<u64, Invalid> {
    let found = tag.try_get_attribute(attribute).map_err(damaged)?;
    found.map_or(Ok(1), |found| found.value.parse().map(|count: u64| count.max(1)).map_err(damaged))
}
