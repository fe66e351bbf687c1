//! Reads the days of one listing's calendar as they are drawn.

use std::collections::BTreeSet;

use chrono::{DateTime, NaiveDate, Utc};

use crate::{
    domain::{BlockReason, Cell, ListingId, NightState},
    pages::read::{Clock, exact_money, plain},
    selectors::Pack,
};

#[derive(Debug, Clone, Copy)]
pub struct DrawnDay<'a> {
    pub date: NaiveDate,
    /// An item a line.
    pub text: &'a str,
    pub described_by: &'a str,
}

/// A day's date: the one that its attributes hold, or else the one that a line spells with its weekday or year.
pub fn day_of<'a>(
    pack: &Pack,
    attributes: impl Iterator<Item = &'a String>,
    mut lines: impl Iterator<Item = &'a str>,
    now: DateTime<Utc>,
) -> Option<NaiveDate> {
    let held = BTreeSet::<NaiveDate>::from_iter(attributes.filter_map(|value| value.parse().ok()));
    let clock = Clock { now, zone: chrono_tz::UTC, day_first: None };
    match held.len() {
        1 => held.first().copied(),
        _ => lines.find_map(|line| clock.day_of_stay(pack, &plain(line))),
    }
}

/// `None` for a day that has not loaded. A blocked night shows a price too, so call this only on a
/// page in a language that the pack has words for.
pub fn listing_day(pack: &Pack, listing: &ListingId, day: DrawnDay) -> Option<Cell> {
    let lines = || day.text.lines().map(str::trim);
    // Line by line: the day's number stands straight before the amount.
    let price = lines().find(|line| pack.entry("listing.price").is_match(line));
    let (state, reason) = if lines().any(|line| pack.entry("calendar.unavailable").is_match(line)) {
        (NightState::Blocked, Some(BlockReason::Unknown))
    } else if price.is_some() {
        (NightState::Open, None)
    } else if pack.entry("listing.booked").is_match(day.described_by) {
        (NightState::Booked, None)
    } else {
        return None;
    };
    Some(Cell::new(listing.clone(), day.date, state, reason, price.and_then(exact_money)))
}

#[cfg(test)]
mod tests {
    use super::{NightState::*, *};

    #[test]
    fn a_day_is_dated_by_an_attribute_or_by_its_weekday_and_never_by_a_guess() {
        let (pack, now) = (Pack::built_in(), "2026-12-31T12:00:00Z".parse().unwrap());
        let date = |attributes: &[&str], text: &str| {
            let attributes = Vec::from_iter(attributes.iter().map(ToString::to_string));
            day_of(&pack, attributes.iter(), text.lines(), now).map(|date| date.to_string())
        };
        assert_eq!(date(&["button", "2027-06-10"], "10").unwrap(), "2027-06-10");
        assert_eq!(date(&[], "Thursday, JUN 10\n10\n$90").unwrap(), "2027-06-10");
        assert_eq!(date(&[], "Saturday 10 Jun\n10").unwrap(), "2028-06-10");
        assert_eq!([date(&[], "10 Jun\n10"), date(&["2027-06-10", "2027-06-11"], "10")], [None, None]);
    }

    #[test]
    fn a_days_number_is_never_part_of_its_price() {
        let pack = Pack::built_in();
        let read = |text, described_by| {
            let day = DrawnDay { date: "2027-06-10".parse().unwrap(), text, described_by };
            let cell = listing_day(&pack, &"7".parse().unwrap(), day)?;
            Some((cell.state, cell.shown_price.map(|price| price.as_f64())))
        };
        assert_eq!(read("10\n160\u{a0}€", ""), Some((Open, Some(160.0))));
        assert_eq!(read("jeudi 10 juin\n10\nPrix par nuit\n120,50 €\n-20 %", ""), Some((Open, Some(120.5))));
        assert_eq!(
            read("Thursday 10 Jun\n10\nUnavailable\nNightly price\nR 1,085", ""),
            Some((Blocked, Some(1085.0)))
        );
        assert_eq!(read("Thursday, JUN 10\n10", "RESERVATION_HMSAMPLE01"), Some((Booked, None)));
        assert_eq!(read("Thursday 10 Jun\n10", ""), None);
    }
}
