//! A listing's iCal feed, which needs no sign-in.

use axum::extract::{Path, State};
use axum::http::{StatusCode, header::CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use chrono::{NaiveDate, TimeDelta};

use super::Site;
use super::model::{Listing, StayStatus, World, today};

const DAYS: usize = 365;

pub async fn feed(State(site): State<Site>, Path(file): Path<String>) -> Response {
    let world = site.world();
    let Some(listing) = file.strip_suffix(".ics").and_then(|id| world.listing(id)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let events = if world.faults.feed_empty { String::new() } else { events(&world, listing) };
    let head = "BEGIN:VCALENDAR\r\nPRODID:-//Practice site//Hosting Calendar 1.0//EN\r\nVERSION:2.0\r\n";
    ([(CONTENT_TYPE, "text/calendar; charset=utf-8")], format!("{head}{events}END:VCALENDAR\r\n"))
        .into_response()
}

fn events(world: &World, listing: &Listing) -> String {
    let what = |date: NaiveDate| match world.stay_on(&listing.id, date) {
        Some(stay) if stay.status == StayStatus::Accepted => {
            // Folded in the middle of the code.
            let (start, end) = stay.code.split_at(4);
            let address = format!("https://www.airbnb.com/hosting/reservations/details/{start}\r\n {end}");
            Some(format!(
                "SUMMARY:Reserved\r\nDESCRIPTION:Reservation URL: {address}\\nPhone Number (Last 4 Digits): 0000"
            ))
        }
        stay => (stay.is_some() || listing.night(date).closed_by().is_some())
            .then(|| "SUMMARY:Airbnb (Not available)".to_owned()),
    };
    let nights: Vec<_> = today().iter_days().take(DAYS).map(|date| (date, what(date))).collect();
    let event = |run: &[(NaiveDate, Option<String>)]| {
        let (first, what) = (run[0].0, run[0].1.as_ref()?);
        let [from, to] = [first, first + TimeDelta::days(run.len() as i64)].map(|date| date.format("%Y%m%d"));
        let dates = format!("DTSTART;VALUE=DATE:{from}\r\nDTEND;VALUE=DATE:{to}");
        Some(format!(
            "BEGIN:VEVENT\r\n{dates}\r\nUID:{}-{from}@practice.invalid\r\n{what}\r\nEND:VEVENT\r\n",
            listing.id
        ))
    };
    nights.chunk_by(|a, b| a.1 == b.1).filter_map(event).collect()
}
