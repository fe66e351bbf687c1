use std::io::Write;

use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;
use crate::domain::Listing;

const HEADER: [&str; 4] = ["Listing", "First night", "Last night", "Price"];
const COTTAGE: &str = "1195420000000000123";

fn archive(parts: &[(String, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each sheet is its state, and its rows.
fn xlsx_of(sheets: &[(&str, &str)]) -> Vec<u8> {
    let (mut listed, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    let link = |id: usize, kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="r{id}" Type="{kind}" Target="{target}"/>"#)
    };
    for (at, (state, rows)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="Sheet {at}" state="{state}" r:id="r{at}"/>"#);
        links += &link(at, "worksheet", &format!("worksheets/{at}.xml"));
        parts.push((
            format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let more = [
        (
            "_rels/.rels",
            format!("<Relationships>{}</Relationships>", link(0, "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/workbook.xml", format!("<workbook><sheets>{listed}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into(),
        ),
    ];
    parts.extend(more.map(|(name, text)| (name.to_owned(), text)));
    archive(&parts)
}

fn words(text: &str) -> String {
    format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
}

/// A header in row 3, and in row 4 the nights of 4 and 5 March 2027.
fn xlsx_rows(listing: &str, price: &str) -> String {
    let dates = r#"<c s="1"><v>46450</v></c><c s="1"><v>46451</v></c>"#;
    format!(r#"<row r="3">{}</row><row r="4">{listing}{dates}{price}</row>"#, HEADER.map(words).concat())
}

fn ods_of(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:spreadsheet><table:table table:name="Prices">{rows}</table:table></office:spreadsheet>"#
    );
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    archive(&parts.map(|(name, text)| (name.to_owned(), text.to_owned())))
}

fn ods_cell(text: &str) -> String {
    format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
}

fn ods_row(repeats: u64, cells: &str) -> String {
    format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#)
}

fn read(bytes: &[u8]) -> Result<Value, String> {
    thread_local!(static PACK: Pack = Pack::built_in());
    let listing = Listing {
        listing_id: COTTAGE.parse().unwrap(),
        name: "Cottage".into(),
        nickname: None,
        currency: None,
    };
    let sheet =
        PACK.with(|pack| change_sheet(pack, bytes, "de".parse().ok().as_ref())).map_err(|error| error.0)?;
    let found = sheet.changes(&[listing]);
    match found.bad.first() {
        Some(bad) => Err(format!("{}: {}", bad.place, bad.detail)),
        None => Ok(found.rows.iter().map(|(place, change)| json!([place.row, change])).collect()),
    }
}

#[test]
fn a_workbook_gives_the_changes_and_the_row_numbers_of_its_one_visible_table() {
    let change = json!({ "listing_id": COTTAGE, "first_night": "2027-03-04", "last_night": "2027-03-05", "price": 1250 });
    let rows = xlsx_rows(&words(COTTAGE), "<c><f>1087*1.15</f><v>1249.9999999</v></c>");
    let notes = format!("<row>{}</row>", words("Notes"));
    assert_eq!(
        read(&xlsx_of(&[("visible", &notes), ("hidden", &rows), ("visible", &rows)])),
        Ok(json!([[4, change]]))
    );
    assert!(
        read(&xlsx_of(&[("visible", &rows), ("visible", &rows)])).unwrap_err().contains("both hold changes")
    );

    let empty = r#"<table:table-cell table:number-columns-repeated="16380"/>"#;
    let date = |day| {
        format!(r#"<table:table-cell office:value-type="date" office:date-value="2027-03-0{day}T00:00:00"/>"#)
    };
    let price = r#"<table:table-cell office:value-type="currency" office:value="1250"/>"#;
    let row = [&ods_cell("cottage"), &date(4), &date(5), price, empty].concat();
    let rows = [
        ods_row(2, empty),
        ods_row(1, &HEADER.map(ods_cell).concat()),
        ods_row(1, &row),
        ods_row(1_048_572, empty),
    ];
    assert_eq!(read(&ods_of(&rows.concat())), Ok(json!([[4, change]])));
}

#[test]
fn a_number_that_a_workbook_has_rounded_or_never_worked_out_is_named() {
    for (listing, price, cause) in [
        (format!("<c><v>{COTTAGE}</v></c>"), "<c><v>120</v></c>", "rounded"),
        (words(COTTAGE), "<c><v>1.25</v></c>", "whole number"),
        (words(COTTAGE), "<c><v>1.234</v></c>", "whole number"),
        (words(COTTAGE), "<c><f>1+1</f><v/></c>", "without its result"),
        (words(COTTAGE), r#"<c t="e"><v>#REF!</v></c>"#, "#REF!"),
        (words(COTTAGE), r#"<c s="1"><v>120</v></c>"#, "not an amount"),
    ] {
        let refusal = read(&xlsx_of(&[("visible", &xlsx_rows(&listing, price))])).unwrap_err();
        assert!(refusal.starts_with("row 4: ") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_small_file_that_claims_to_be_huge_is_refused_by_its_limit() {
    let wide = r#"<table:table-cell table:number-columns-repeated="16000"/><table:table-cell/>"#;
    let whole = xlsx_of(&[("visible", &xlsx_rows(&words(COTTAGE), ""))]);
    for (bytes, cause) in [
        (xlsx_of(&[("visible", r#"<row><c r="XFD1048576"><v>1</v></c></row>"#)]), "2000000 cells"),
        (xlsx_of(&[("visible", &" ".repeat(33 << 20))]), "32 MiB"),
        (xlsx_of(&[("visible", ""); 51]), "50 sheets"),
        (ods_of(&ods_row(1_000_000, &ods_cell("x").repeat(90))), "2000000 cells"),
        (ods_of(&ods_row(1, wide).repeat(200)), "2000000 cells"),
        (ods_of(&ods_row(100_000, &ods_cell(r#"<text:s text:c="30000"/>"#))), "16 MiB of text"),
        (whole[..whole.len() / 2].to_vec(), "not a whole"),
        (b"\xd0\xcf\x11\xe0".to_vec(), "password"),
    ] {
        let refusal = read(&bytes).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
