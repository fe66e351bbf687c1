//! Knows the answers that we read: by their request's name, by their shape, or inside a document.

use serde_json::Value;

use crate::{
    browser::Topic,
    pages::read::{self, plain_id},
    selectors::{Entry, Pack},
};

fn watched(pack: &Pack) -> [&Entry; 7] {
    [
        pack.entry("operation.inbox"),
        pack.entry("operation.thread"),
        pack.entry("operation.calendar"),
        pack.entry("operation.calendar_stays"),
        pack.entry("operation.listing_calendar"),
        pack.entry("operation.reservations"),
        pack.entry("operation.listings"),
    ]
}

pub fn named<'p>(pack: &'p Pack, name: &str) -> Option<&'p Entry> {
    watched(pack).into_iter().find(|entry| entry.names(name))
}

/// The entry with a candidate `.field` whose field this answer holds.
pub fn shaped<'p>(pack: &'p Pack, body: &Value) -> Option<&'p Entry> {
    // A badge or a menu can hold a list of the same name, with less in it.
    let is_whole = |entry: &Entry| match entry.name.as_str() {
        "operation.inbox" => read::inbox_response(body).is_ok(),
        "operation.reservations" => read::reservations_response(pack, body).is_ok(),
        _ => true,
    };
    watched(pack).into_iter().find(|entry| {
        let held = entry.texts().find(|text| text.strip_prefix('.').is_some_and(|field| holds(body, field)));
        held.is_some_and(|field| is_whole(entry) && entry.names(field))
    })
}

/// Lists are not looked into: each row of the inbox holds what a thread's answer does.
fn holds(value: &Value, field: &str) -> bool {
    value.as_object().is_some_and(|fields| {
        fields.get(field).is_some_and(|held| held.is_object() || held.is_array())
            || fields.values().any(|inner| holds(inner, field))
    })
}

/// Every id in a request's variables, whose names are unknown.
pub fn ids(variables: &str) -> Vec<String> {
    let words = variables.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    words.filter_map(plain_id).collect()
}

/// A page's first data comes as pairs of `Operation:{variables}` and its answer.
pub fn embedded(pack: &Pack, html: &str) -> Vec<(Topic, Value)> {
    let Ok(page) = read::document(html) else { return Vec::new() };
    let mut found = Vec::new();
    for script in pack.entry("operation.embedded").select(page.root_element()) {
        if let Ok(data) = serde_json::from_str(&script.text().collect::<String>()) {
            collect(pack, &data, &mut found);
        }
    }
    found
}

fn collect(pack: &Pack, value: &Value, found: &mut Vec<(Topic, Value)>) {
    let mut take = |key: &str, answer: &Value| {
        let (name, variables) = key.split_once(':').unwrap_or((key, ""));
        let entry = answer.get("data").and_then(|_| named(pack, name).or_else(|| shaped(pack, answer)));
        let topic =
            entry.map(|entry| Topic { name: entry.name.clone(), ids: ids(variables), is_shared: false });
        found.extend(topic.map(|topic| (topic, answer.clone())));
        entry.is_some()
    };
    let inner: Vec<_> = match value {
        Value::Array(items) => match &items[..] {
            [Value::String(key), answer] if take(key, answer) => Vec::new(),
            _ => items.iter().collect(),
        },
        Value::Object(fields) => {
            fields.iter().filter(|(key, held)| !take(key, held)).map(|(_, held)| held).collect()
        }
        _ => Vec::new(),
    };
    inner.into_iter().for_each(|inner| collect(pack, inner, found));
}
