//! A calendar run or its preview, for people: every night's old value beside its new one.

use std::collections::BTreeMap;

use super::table;
use crate::{
    domain::{Change, Comparison, Flag, ListingId, NightMap, Nights, Skipped, Stretch},
    wire::CalendarPreview,
};

pub type Names = BTreeMap<ListingId, String>;

pub fn name(listing: &ListingId, names: &Names) -> String {
    names.get(listing).map_or(listing.to_string(), String::clone)
}

/// Each change under its own number, which `numbered` heads. It takes a line for each stretch of its nights that
/// had the same value and met the same end.
pub fn changes<'a, N: ToString>(
    run: &CalendarPreview,
    numbered: &str,
    changes: impl Iterator<Item = (N, &'a Change)>,
    names: &Names,
) {
    let [before, after] = [&run.before, &run.after].map(|nights| NightMap::from(nights.clone()));
    let comparison = Comparison::new(&before, &after, &run.results);
    let lines = changes.flat_map(|(number, change)| {
        comparison.stretches([change]).into_iter().map(move |Stretch { listing_id, nights, shift }| {
            let smart = if shift.was.is_smart_price { " (Smart Pricing)" } else { "" };
            let currency = shift.currency.filter(|_| shift.asked.price.is_some());
            let seen = shift.seen.map(|seen| format!(" (seen: {seen})"));
            [
                number.to_string(),
                name(&listing_id, names),
                nights.to_string(),
                format!("{}{smart}", shift.was),
                format!("{}{}", shift.asked, currency.map(|code| format!(" {code}")).unwrap_or_default()),
                shift.outcome.to_string().replace('_', " ") + &seen.unwrap_or_default(),
            ]
        })
    });
    table::print([numbered, "LISTING", "NIGHTS", "WAS", "SET TO", "RESULT"], lines);
}

/// A line for each stretch of flags that say the same.
pub fn flags(flags: &[Flag], names: &Names) -> Vec<String> {
    let line = |alike: &[Flag]| {
        let Flag { listing_id, date, detail, .. } = &alike[0];
        let more = if alike.len() > 1 { format!(" and {} more", alike.len() - 1) } else { String::new() };
        let listing = names.get(listing_id).map_or(format!("listing {listing_id}"), String::clone);
        format!("Check {listing}, {date}{more}: {detail}")
    };
    flags.chunk_by(|a, b| (&a.listing_id, &a.detail) == (&b.listing_id, &b.detail)).map(line).collect()
}

/// A line for each stretch of nights that are skipped for one reason.
pub fn skipped(skipped: &[Skipped], names: &Names) -> Vec<String> {
    let follows = |a: &Skipped, b: &Skipped| {
        (&a.listing_id, a.why, a.date.succ_opt()) == (&b.listing_id, b.why, Some(b.date))
    };
    let line = |alike: &[Skipped]| {
        let nights = Nights::new(alike[0].date, alike.last()?.date).ok()?;
        Some(format!("Skipped {}, {nights}: {}", name(&alike[0].listing_id, names), alike[0].why.told()))
    };
    skipped.chunk_by(follows).filter_map(line).collect()
}

/// From the lowest to the highest.
pub fn range(numbers: impl Iterator<Item = f64> + Clone) -> Option<String> {
    let (low, high) = (numbers.clone().reduce(f64::min)?, numbers.reduce(f64::max)?);
    Some(if low == high { low.to_string() } else { format!("{low} to {high}") })
}
