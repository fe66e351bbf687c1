//! A calendar run or its preview, for people: a line for each change.

use std::{
    collections::{BTreeMap, HashMap},
    io,
};

use serde_json::Value;

use super::{
    client::{items, text},
    operation, table,
};
use crate::{
    domain::{Change, Listing, ListingId},
    operations::import::change_sheet::Place,
};

/// Each of a spreadsheet's rows, and how the run stands.
pub fn print(run: &Value, rows: &[(Place, Change)], listings: &[Listing]) -> io::Result<()> {
    let name = |id: &ListingId| listings.iter().find(|listing| listing.listing_id == *id).map(Listing::label);
    changes(run, "ROW", rows.iter().map(|(place, change)| (place.row.to_string(), change)), name);
    operation::print_end(run)
}

/// Each change under its own number, which `numbered` heads.
pub fn changes<'a>(
    run: &Value,
    numbered: &str,
    changes: impl Iterator<Item = (String, &'a Change)>,
    name: impl Fn(&ListingId) -> Option<String>,
) {
    let [before, results] = ["before", "results"].map(|list| ByNight::of(&run[list]));
    let line = |(number, change): (String, &Change)| {
        let (was, becomes) = before_and_after(change, &before.within(change));
        [
            number,
            name(&change.listing_id).unwrap_or(change.listing_id.to_string()),
            change.nights().map(|nights| nights.to_string()).unwrap_or_default(),
            was,
            becomes,
            outcome(change, &results.within(change)),
        ]
    };
    table::print([numbered, "LISTING", "NIGHTS", "WAS", "SET TO", "RESULT"], changes.map(line));
}

/// A line for each stretch of flags that say the same.
pub fn flags(run: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for flags in items(&run["flags"]).chunk_by(|a, b| ["listing_id", "detail"].iter().all(|f| a[f] == b[f])) {
        let [listing, date, detail] = ["listing_id", "date", "detail"].map(|field| text(&flags[0][field]));
        let more = if flags.len() > 1 { format!(" and {} more", flags.len() - 1) } else { String::new() };
        let listing =
            run["listing_names"][listing].as_str().map_or(format!("listing {listing}"), str::to_owned);
        lines.push(format!("Check {listing}, {date}{more}: {detail}"));
    }
    lines
}

struct ByNight<'a>(HashMap<(&'a str, &'a str), &'a Value>);

impl<'a> ByNight<'a> {
    fn of(list: &'a Value) -> Self {
        Self(
            items(list).iter().map(|item| ((text(&item["listing_id"]), text(&item["date"])), item)).collect(),
        )
    }

    fn within(&self, change: &Change) -> Vec<&'a Value> {
        let dates = change.nights().into_iter().flat_map(|nights| nights.dates());
        dates
            .filter_map(|date| self.0.get(&(change.listing_id.as_str(), &date.to_string())).copied())
            .collect()
    }
}

/// Only what the change sets.
fn before_and_after(change: &Change, nights: &[&Value]) -> (String, String) {
    let (mut was, mut becomes) = (Vec::new(), Vec::new());
    if let Some(state) = change.state {
        let mut states: Vec<_> = nights.iter().map(|night| text(&night["state"])).collect();
        states.sort_unstable();
        states.dedup();
        was.push(states.join("/"));
        becomes.push(text(&serde_json::json!(state)).to_owned());
    }
    if let Some(price) = change.price {
        was.extend(range_of("price", nights.iter().copied()));
        let currency = nights.first().map_or("", |night| text(&night["currency"]));
        becomes.push(format!("{price} {currency}"));
    }
    (was.join(", "), becomes.join(", "))
}

/// One word if it holds for every night, and otherwise how many nights each holds for.
fn outcome(change: &Change, nights: &[&Value]) -> String {
    let fields = [change.state.map(|_| "state_result"), change.price.map(|_| "price_result")];
    // Another row may set the night's other field.
    let field = match fields {
        [Some(only), None] | [None, Some(only)] => only,
        _ => "result",
    };
    let mut counts = BTreeMap::<_, usize>::new();
    for night in nights {
        *counts.entry(text(&night[field]).replace('_', " ")).or_default() += 1;
    }
    let is_one = counts.len() == 1;
    let parts = counts.into_iter().map(|(word, count)| if is_one { word } else { format!("{count} {word}") });
    parts.collect::<Vec<_>>().join(", ")
}

/// From the lowest to the highest that these nights have in `field`.
pub fn range_of<'a>(field: &str, nights: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let mut numbers: Vec<_> = nights.into_iter().filter_map(|night| night[field].as_f64()).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    match numbers[..] {
        [low, .., high] => Some(format!("{low} to {high}")),
        _ => numbers.first().map(f64::to_string),
    }
}
