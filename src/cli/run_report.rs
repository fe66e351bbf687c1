//! A calendar run or its preview, for people: a line for each change.

use std::{
    collections::{BTreeMap, HashMap},
    io,
};

use serde_json::Value;

use super::{
    client::{items, text},
    table, terminal,
};
use crate::{
    domain::{Change, Listing},
    operations::change_sheet::Place,
};

/// Says on standard error how far a run has come, whenever that changes.
pub fn progress() -> impl FnMut(&Value) {
    let mut shown = Value::Null;
    move |run| {
        if shown != run["progress"] {
            shown = run["progress"].clone();
            let (id, done, all) = (text(&run["id"]), &shown["nights_done"], &shown["nights"]);
            terminal::note(format!("{id}: {done} of {all} nights done"));
        }
    }
}

pub fn print(run: &Value, rows: &[(Place, Change)], listings: &[Listing]) -> io::Result<()> {
    let [before, results] = ["before", "results"].map(|list| ByNight::of(&run[list]));
    let line = |(place, change): &(Place, Change)| {
        let listing = listings.iter().find(|listing| listing.listing_id == change.listing_id);
        let (was, becomes) = before_and_after(change, &before.within(change));
        let fields = [change.state.map(|_| "state_result"), change.price.map(|_| "price_result")];
        [
            place.row.to_string(),
            listing.map_or(change.listing_id.to_string(), |listing| listing.name.clone()),
            change.nights().map(|nights| nights.to_string()).unwrap_or_default(),
            was,
            becomes,
            outcome(&results.within(change), fields),
        ]
    };
    table::print(["ROW", "LISTING", "NIGHTS", "WAS", "SET TO", "RESULT"], rows.iter().map(line));

    let mut lines = vec![String::new()];
    for flags in items(&run["flags"]).chunk_by(|a, b| ["listing_id", "detail"].iter().all(|f| a[f] == b[f])) {
        let [listing, date, detail] = ["listing_id", "date", "detail"].map(|field| text(&flags[0][field]));
        let more = if flags.len() > 1 { format!(" and {} more", flags.len() - 1) } else { String::new() };
        lines.push(format!("Check listing {listing}, {date}{more}: {detail}"));
    }
    lines.extend(items(&run["warnings"]).iter().map(|warning| format!("Warning: {}", text(warning))));
    lines.push(match run["id"].as_str() {
        Some(id) => format!("Operation {id}: {}", text(&run["state"])),
        None => "This is a preview. Nothing was stored or changed.".into(),
    });
    let causes = ["/error/detail", "/escalation/what_happened", "/escalation/human_action"];
    lines.extend(causes.iter().filter_map(|cause| run.pointer(cause)?.as_str().map(str::to_owned)));
    terminal::print(lines.join("\n"))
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
        let mut prices: Vec<_> = nights.iter().filter_map(|night| night["price"].as_f64()).collect();
        prices.sort_by(f64::total_cmp);
        prices.dedup();
        was.extend(match prices[..] {
            [low, .., high] => Some(format!("{low} to {high}")),
            _ => prices.first().map(f64::to_string),
        });
        let currency = nights.first().map_or("", |night| text(&night["currency"]));
        becomes.push(format!("{price} {currency}"));
    }
    (was.join(", "), becomes.join(", "))
}

/// One word if it holds for every night, and otherwise how many nights each holds for.
fn outcome(nights: &[&Value], fields: [Option<&str>; 2]) -> String {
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
