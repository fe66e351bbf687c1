//! Reading the files that users bring. Pure.

pub mod change_sheet;
pub mod parse;
pub mod workbook;
