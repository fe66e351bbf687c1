//! What a write's body would change, whatever the request is called and however its fields are nested.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde_json::{Map, Value};

use crate::{
    domain::{Amount, Availability, Nights},
    pages::read::plain_id,
    selectors::{Entry, Pack},
};

#[derive(Debug, Default)]
pub struct Content {
    pub threads: BTreeSet<String>,
    pub texts: Vec<String>,
    pub listings: BTreeSet<String>,
    /// Each list of nights. A body may hold several, each with its own values.
    pub nights: Vec<BTreeSet<NaiveDate>>,
    pub states: BTreeSet<Availability>,
    pub prices: BTreeSet<Amount>,
    pub currencies: BTreeSet<String>,
    /// An empty one erases the night's note.
    pub notes: BTreeSet<String>,
    /// It says that a block is the host's own.
    pub has_block_kind: bool,
    /// Whether the price is to stand against Smart Pricing.
    pub pins_price: BTreeSet<bool>,
    /// The unknown flags that are off. On a calendar one may switch something off, such as check-in.
    pub off: Vec<String>,
    /// The fields that are set, and that we do not know or cannot read.
    pub others: Vec<String>,
}

impl Content {
    pub fn of(pack: &Pack, body: &Value) -> Self {
        let mut content = Self::default();
        if body["variables"].is_object() {
            content.take(pack, "", &body["variables"]);
            // A query's own text could set anything.
            content.others.extend(body["query"].is_string().then(|| "query".into()));
        } else {
            content.take(pack, "", body);
        }
        content
    }

    pub fn is_a_reply(&self) -> bool {
        !self.threads.is_empty() && !self.texts.is_empty()
    }

    pub fn changes_nights(&self) -> bool {
        let sets_a_value = !self.states.is_empty() || !self.prices.is_empty();
        sets_a_value && !self.nights.is_empty()
    }

    pub fn only_marks_a_thread(&self, pack: &Pack) -> bool {
        self.threads.len() == 1
            && self.texts.is_empty()
            && !self.touches_a_calendar()
            && self.others.iter().all(|field| pack.entry("body.read_mark").is_match(&field.replace('_', "")))
    }

    pub fn touches_a_calendar(&self) -> bool {
        !(self.nights.is_empty() && self.states.is_empty() && self.prices.is_empty() && self.notes.is_empty())
    }

    /// `field` is the name of the nearest field around `value`.
    fn take(&mut self, pack: &Pack, field: &str, value: &Value) {
        let name = field.replace('_', "");
        match value {
            Value::Null => {}
            _ if pack.entry("body.inert").is_match(&name) => {}
            Value::Object(fields) => {
                let range = self.take_range(pack, fields);
                for (field, value) in fields.iter().filter(|(field, _)| !range.contains(field)) {
                    self.take(pack, field, value);
                }
            }
            Value::Array(items) => {
                let dates: Option<BTreeSet<_>> = items.iter().map(date).collect();
                match dates.filter(|dates| !dates.is_empty() && pack.entry("body.nights").is_match(&name)) {
                    Some(dates) => self.nights.push(dates),
                    None => items.iter().for_each(|item| self.take(pack, field, item)),
                }
            }
            _ if self.take_value(pack, &name, value).is_some() => {}
            Value::Bool(false) if pack.entry("body.inert_when_off").is_match(&name) => {}
            Value::Bool(false) => self.off.push(field.to_owned()),
            _ => self.others.push(field.to_owned()),
        }
    }

    /// Returns the fields that made up a range of nights.
    fn take_range<'v>(&mut self, pack: &Pack, fields: &'v Map<String, Value>) -> Vec<&'v String> {
        let end = |entry: &Entry| {
            let (field, value) = fields.iter().find(|(field, _)| entry.is_match(&field.replace('_', "")))?;
            Some((field, date(value)?))
        };
        let Some((first, last)) = end(pack.entry("body.first_night")).zip(end(pack.entry("body.last_night")))
        else {
            return Vec::new();
        };
        let Ok(nights) = Nights::new(first.1, last.1) else { return Vec::new() };
        self.nights.push(nights.dates().collect());
        vec![first.0, last.0]
    }

    /// `None` if the field is unknown, or its value is.
    fn take_value(&mut self, pack: &Pack, name: &str, value: &Value) -> Option<()> {
        let is = |entry: &Entry| entry.is_match(name);
        if is(pack.entry("body.thread")) {
            self.threads.insert(id(value)?);
        } else if is(pack.entry("body.text")) {
            self.texts.push(value.as_str()?.to_owned());
        } else if is(pack.entry("body.listing")) {
            self.listings.insert(id(value)?);
        } else if is(pack.entry("body.nights")) {
            self.nights.push(BTreeSet::from([date(value)?]));
        } else if is(pack.entry("body.available")) {
            self.states.insert(state(pack, value, Availability::Open, Availability::Blocked)?);
        } else if is(pack.entry("body.blocked")) {
            self.states.insert(state(pack, value, Availability::Blocked, Availability::Open)?);
        } else if is(pack.entry("body.price")) {
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
            self.prices.insert(number.try_into().ok()?);
        } else if is(pack.entry("body.currency")) {
            self.currencies.insert(value.as_str()?.to_uppercase());
        } else if is(pack.entry("body.note")) {
            self.notes.insert(value.as_str()?.to_owned());
        } else if is(pack.entry("body.pins_price")) {
            self.pins_price.insert(value.as_bool()?);
        } else {
            pack.entry("body.block_kind").captures(&format!("{name}={}", value.as_str()?))?;
            self.has_block_kind = true;
        }
        Some(())
    }
}

fn state(pack: &Pack, value: &Value, on: Availability, off: Availability) -> Option<Availability> {
    match value {
        Value::Bool(flag) => Some(if *flag { on } else { off }),
        Value::String(word) if pack.entry("body.open_value").is_match(word) => Some(Availability::Open),
        Value::String(word) if pack.entry("body.blocked_value").is_match(word) => Some(Availability::Blocked),
        _ => None,
    }
}

pub(super) fn id(value: &Value) -> Option<String> {
    value.as_u64().map(|id| id.to_string()).or_else(|| plain_id(value.as_str()?))
}

fn date(value: &Value) -> Option<NaiveDate> {
    value.as_str()?.parse().ok()
}
