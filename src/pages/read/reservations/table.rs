//! The reservations table.

use scraper::{ElementRef, Html};

use super::cells::{Cells, settle};
use crate::{
    domain::Reservation,
    pages::{
        Unreadable,
        read::html::{
            document,
            dom::{first, looks_like, pieces},
        },
    },
    selectors::Pack,
};

/// The rows that are drawn, in the site's order. The table shows no ids of listings or threads.
pub fn reservations_html(
    pack: &Pack,
    html: &str,
    day_first: Option<bool>,
) -> Result<Vec<Reservation>, Unreadable> {
    reservations_in(pack, &document(html)?, html, day_first)
}

/// `page` is what `html` was parsed into.
pub fn reservations_in(
    pack: &Pack,
    page: &Html,
    html: &str,
    day_first: Option<bool>,
) -> Result<Vec<Reservation>, Unreadable> {
    let entry = pack.entry("reservations.row");
    let in_table;
    let mut rows = entry.select(page.root_element());
    // The parser drops rows that were copied without their table.
    if rows.is_empty() && ["<tr", "<TR", "<td", "<TD"].iter().any(|tag| html.contains(tag)) {
        in_table = document(&format!("<table>{html}"))?;
        rows = entry.select(in_table.root_element());
    }
    if rows.is_empty() {
        let problem = format!("not found; this looks like {}", looks_like(pack, page.root_element()));
        return Err(Unreadable::new(&entry.name, problem));
    }
    let rows = (1..).zip(rows).map(|(number, row)| cells(pack, number, row));
    settle(pack, &rows.collect::<Result<Vec<_>, _>>()?, day_first)
}

fn cells(pack: &Pack, number: usize, row: ElementRef) -> Result<Cells, Unreadable> {
    let entry = pack.entry("reservations.cell");
    let texts: Vec<_> = entry.select(row).into_iter().map(|cell| pieces(cell, &[])).collect();
    let [status, guests, _contact, check_in, check_out, booked, listing, code, payout, ..] = &texts[..]
    else {
        return Err(Unreadable::new(&entry.name, format!("row {number} has {} cells, not ten", texts.len())));
    };
    let first_line = |cell: &[String]| cell.first().cloned().unwrap_or_default();
    let marker = first(pack.entry("reservations.status"), row);
    let party = guests.get(1..).unwrap_or_default().join(" ");
    let adults = pack.entry("reservation.adults").captures(&party).and_then(|groups| groups.name("count"));
    Ok(Cells {
        row: number,
        code: first_line(code),
        status_key: marker.and_then(|marker| marker.attr("data-status-key")).unwrap_or_default().to_owned(),
        status: status.join(" "),
        guest: first_line(guests),
        adults: adults.map(|count| count.as_str().to_owned()).unwrap_or_default(),
        check_in: check_in.join(" "),
        check_out: check_out.join(" "),
        booked: first_line(booked),
        listing: first_line(listing),
        payout: payout.join("\n"),
        ..Cells::default()
    })
}
