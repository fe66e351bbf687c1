use chrono::{Days, NaiveDate};
use serde_json::{Value, json};

use super::*;

const HEADER: &str = "listing;first_night;last_night;state;price;currency";
const COTTAGE: &str = "1195420000000000123";

fn read(text: &str, locale: &str) -> Result<(Value, Vec<String>), Invalid> {
    thread_local!(static PACK: Pack = Pack::built_in());
    let listings = [(COTTAGE, "Ada’s Café"), ("41730211", "Twin"), ("41730212", "twin")].map(|(id, name)| {
        Listing { listing_id: id.parse().unwrap(), name: name.into(), nickname: None, currency: None }
    });
    let sheet = PACK.with(|pack| ChangeSheet::read(pack, text, locale.parse().ok().as_ref()))?;
    let SheetChanges { rows: changes, bad, .. } = sheet.changes(&listings);
    Ok((
        changes.iter().map(|(_, change)| json!(change)).collect(),
        bad.iter().map(|bad| format!("{}: {}", bad.place, bad.detail)).collect(),
    ))
}

/// A good row, with `cell` in one column.
fn with(column: &str, cell: &str, locale: &str) -> Result<Value, String> {
    let mut cells = ["41730211", "2001-01-01", "2199-01-01", "", "120", ""];
    cells[COLUMNS.iter().position(|name| *name == column).unwrap()] = cell;
    let (changes, mut bad) = read(&format!("{HEADER}\n{}", cells.join(";")), locale).unwrap();
    bad.pop().map_or(Ok(changes[0][column.replace("listing", "listing_id")].clone()), Err)
}

#[test]
fn every_way_of_saving_a_sheet_gives_the_same_changes() {
    let expected = json!([{ "listing_id": COTTAGE, "first_night": "2027-03-04", "last_night": "2027-03-14",
        "state": "open", "price": 1250, "currency": "EUR" }]);
    for text in [
        "listing,first_night,last_night,state,price,currency\n1195420000000000123,2027-03-04,2027-03-14,open,1250,EUR",
        "\u{feff}Prices, spring;;\r\n\r\nPRICE; Last Night ;Note;State;First night;Listing\r\n;;;;;\r\n\
         1.250,00 €;14.03.2027;fair;Open;4. März 2027; ADA'S  cafe\u{301} \r\n;;only a note;;;\r\n",
        "listing_id\tFirstNight\tlast-night\tstate\tprice\tcurrency\n\
         '1195420000000000123\tThursday, March 4th, 2027\t14-Mar-27\tOPEN\t1,250\teur\n",
    ] {
        assert_eq!(read(text, ""), Ok((expected.clone(), vec![])), "{text}");
    }
}

#[test]
fn a_cell_is_read_where_it_can_mean_one_thing() {
    for (column, cell, locale, expected) in [
        ("first_night", "3/4/2027", "en-GB", json!("2027-04-03")),
        ("first_night", "3/4/27", "en-US", json!("2027-03-04")),
        ("first_night", "2027-03-04 00:00:00", "", json!("2027-03-04")),
        ("first_night", "2027-03-04T00:00:00Z", "", json!("2027-03-04")),
        ("price", "120,00", "", json!(120)),
        ("price", "120,- €", "", json!(120)),
        ("price", "120 eur", "", json!(120)),
        ("price", "₩120,000", "", json!(120_000)),
        ("price", "120.000", "de", json!(120_000)),
        ("price", "120.000", "en-US", json!(120)),
        ("price", "JOD 45.000", "en-GB", json!(45)),
        ("price", "$45.000", "en-US", json!(45)),
        ("price", "€1.250", "", json!(1250)),
        ("currency", "€", "", json!("EUR")),
        ("listing", "41,730,211.00", "", json!("41730211")),
        ("listing", "=\"41730211\"", "", json!("41730211")),
    ] {
        assert_eq!(with(column, cell, locale), Ok(expected), "{cell}");
    }
}

#[test]
fn any_other_cell_is_refused_by_row_and_cause() {
    for (column, cell, locale, cause) in [
        ("first_night", "3/4/2027", "", "2027-04-03 or 2027-03-04; give --locale"),
        ("first_night", "3/4/2027", "en-CA", "is ambiguous"),
        ("first_night", "3/4/2027", "US", "is ambiguous"),
        ("first_night", "3/4/2027", "en-USA", "is ambiguous"),
        ("first_night", "27-03-28", "", "two digits"),
        ("first_night", "27-03-28", "sv", "two digits"),
        ("first_night", "27-03-28", "fr-CA", "two digits"),
        ("price", "45.000 €", "", "is ambiguous"),
        ("price", "9.000 KWD", "", "is ambiguous"),
        ("first_night", "3/14/2027", "fr", "order of --locale"),
        ("first_night", "March 4-28", "en-US", "not a date with a year"),
        ("first_night", "4 March", "", "not a date with a year"),
        ("first_night", "2027-02-30", "", "not a date"),
        ("first_night", "46450", "", "number for a day"),
        ("first_night", "2027-03-03T23:00:00.000Z", "", "time zone"),
        ("last_night", "2000-01-01", "", "reversed"),
        ("last_night", "", "", "last_night is empty"),
        ("price", "120,50", "", "whole number"),
        ("price", "1.250", "en-GB", "whole number"),
        ("price", "120.000", "", "is ambiguous"),
        ("price", "-120", "", "above zero"),
        ("price", "1.25E+03", "", "scientific notation"),
        ("price", "+10", "", "not an amount"),
        ("listing", "Ada's Café #41730211", "", "another's id"),
        ("price", "+10%", "", "not an amount"),
        ("price", "", "", "neither a state nor a price"),
        ("state", "booked", "", "`blocked` or `open`"),
        ("currency", "$", "", "three-letter"),
        ("listing", "1.19542E+18", "", "rounded"),
        ("listing", "1,19542E+18", "", "rounded"),
        ("listing", "1195420000000000000", "", "rounded"),
        ("listing", "TWIN", "", "41730211 and 41730212"),
        ("listing", "Ada", "", "neither the id nor the name"),
    ] {
        let refusal = with(column, cell, locale).expect_err(cell);
        assert!(refusal.starts_with("row 2: ") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn every_cause_of_every_row_is_given_with_its_line() {
    let rows = "41730211;2027-03-04;2027-03-04;open;;;\"two\nlines\"\n\nNowhere;2027-03-04;soon;;£5;EUR";
    let (changes, bad) = read(&format!("{HEADER};note\n{rows}"), "").unwrap();
    assert_eq!((changes.as_array().unwrap().len(), bad.len()), (1, 1));
    for part in ["row 4 (line 5): listing \"Nowhere\"", "last_night \"soon\"", "is in GBP"] {
        assert!(bad[0].contains(part), "{}", bad[0]);
    }
}

#[test]
fn a_header_that_could_lose_a_value_is_refused() {
    for (text, cause) in [
        ("listing,first_night,end,state\n7,2027-03-04,2027-03-09,open", "no `last_night` column"),
        ("listing,first_night,last_night,state,Price (EUR)\n", "may be the `price` column"),
        ("listing,first_night,last_night,state,Price (€)\n", "may be the `price` column"),
        ("listing,first_night,last_night,state,Price/night\n", "may be the `price` column"),
        ("listing,first_night,last_night,state,Prices\n", "may be the `price` column"),
        ("listing,first_night,last_night,price,Price\n", "two columns"),
        ("listing,first_night,last_night,price,Weekdays\n", "no column of a sheet"),
        ("7,2027-03-04,2027-03-09,open", "no row is a header"),
        (HEADER, "no changes"),
    ] {
        assert!(read(text, "").unwrap_err().0.contains(cause), "{text}");
    }
}

#[test]
fn no_date_or_price_is_read_as_another_under_a_missing_locale() {
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..300 {
        let date = NaiveDate::from_ymd_opt(2026, 1, 1).unwrap() + Days::new(random.u64(..2000));
        let forms =
            [("%d/%m/%Y", "en-GB"), ("%-m/%-d/%y", "en-US"), ("%d.%m.%y", "de"), ("%Y/%-m/%-d", "ja")];
        let (form, locale) = random.choice(forms).unwrap();
        let text = date.format(form).to_string();
        assert_eq!(with("first_night", &text, locale), Ok(json!(date)), "{text}");
        assert!(with("first_night", &text, "").ok().is_none_or(|read| read == json!(date)), "{text}");

        let (whole, rest) = (random.u32(10..1000), random.u32(..1000));
        let (group, point, locale) = random.choice([(',', '.', "en-US"), ('.', ',', "de")]).unwrap();
        for (text, price) in
            [(format!("{whole}{group}{rest:03}"), whole * 1000 + rest), (format!("{whole}{point}000"), whole)]
        {
            assert_eq!(with("price", &text, locale), Ok(json!(price)), "{text}");
            assert!(with("price", &text, "").is_err(), "{text}");
        }
    }
}
