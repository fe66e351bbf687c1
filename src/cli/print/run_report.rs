//! A calendar run or its preview, for people: a line for each change.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;

use super::table;
use crate::{
    domain::{Change, Flag, ListingId, Night, NightResult, Nights, Skipped},
    wire::CalendarPreview,
};

pub type Names = BTreeMap<ListingId, String>;

pub fn name(listing: &ListingId, names: &Names) -> String {
    names.get(listing).map_or(listing.to_string(), String::clone)
}

/// Each change under its own number, which `numbered` heads.
pub fn changes<'a, N: ToString>(
    run: &CalendarPreview,
    numbered: &str,
    changes: impl Iterator<Item = (N, &'a Change)>,
    names: &Names,
) {
    let before =
        HashMap::from_iter(run.before.iter().map(|night| ((night.listing_id.clone(), night.date), night)));
    let results =
        HashMap::from_iter(run.results.iter().map(|night| ((night.listing_id.clone(), night.date), night)));
    let line = |(number, change): (N, &Change)| {
        let (was, becomes) = before_and_after(change, &within(&before, change));
        [
            number.to_string(),
            name(&change.listing_id, names),
            change.nights().map(|nights| nights.to_string()).unwrap_or_default(),
            was,
            becomes,
            outcome(change, &within(&results, change)),
        ]
    };
    table::print([numbered, "LISTING", "NIGHTS", "WAS", "SET TO", "RESULT"], changes.map(line));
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

fn within<T: Copy>(by_night: &HashMap<(ListingId, NaiveDate), T>, change: &Change) -> Vec<T> {
    let dates = change.nights().into_iter().flat_map(|nights| nights.dates());
    dates.filter_map(|date| by_night.get(&(change.listing_id.clone(), date)).copied()).collect()
}

/// Only what the change sets.
fn before_and_after(change: &Change, nights: &[&Night]) -> (String, String) {
    let (mut was, mut becomes) = (Vec::new(), Vec::new());
    if let Some(state) = change.state {
        let mut states: Vec<_> = nights.iter().map(|night| night.state.to_string()).collect();
        states.sort_unstable();
        states.dedup();
        was.push(states.join("/"));
        becomes.push(state.to_string());
    }
    if let Some(price) = change.price {
        was.extend(range(nights.iter().filter_map(|night| Some(night.price?.as_f64()))));
        let currency = nights.first().and_then(|night| night.currency.as_ref());
        becomes.push(format!("{price} {}", currency.map(ToString::to_string).unwrap_or_default()));
    }
    (was.join(", "), becomes.join(", "))
}

/// One word if it holds for every night, and otherwise how many nights each holds for.
fn outcome(change: &Change, nights: &[&NightResult]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for night in nights {
        // Another row may set the night's other field.
        let own = match (change.state, change.price) {
            (Some(_), None) => night.state_result,
            (None, Some(_)) => night.price_result,
            _ => None,
        };
        *counts.entry(own.unwrap_or(night.result).to_string().replace('_', " ")).or_default() += 1;
    }
    let skipped = change.nights().map_or(0, Nights::count).saturating_sub(nights.len());
    counts.extend((skipped > 0).then(|| ("skipped".to_owned(), skipped)));
    let is_one = counts.len() == 1;
    let parts = counts.into_iter().map(|(word, count)| if is_one { word } else { format!("{count} {word}") });
    parts.collect::<Vec<_>>().join(", ")
}

/// From the lowest to the highest.
pub fn range(numbers: impl Iterator<Item = f64> + Clone) -> Option<String> {
    let (low, high) = (numbers.clone().reduce(f64::min)?, numbers.reduce(f64::max)?);
    Some(if low == high { low.to_string() } else { format!("{low} to {high}") })
}
