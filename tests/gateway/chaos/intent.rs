//! What a client means to write, in the test's own terms, and what a request at the site says.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::{DateTime, NaiveDate, Utc};
use serde_json::{Value, json};

use crate::harness::*;

/// One setting for some nights of one listing. `setting` is `"blocked"`, `"open"` or a price.
#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub listing: String,
    pub nights: BTreeSet<NaiveDate>,
    pub setting: Value,
}

/// No two of a run share a text or a night, so each request at the site has one possible owner.
#[derive(Debug, Clone, PartialEq)]
pub enum Intent {
    /// With the time before which it must not go, if it has one.
    Reply {
        thread: String,
        text: String,
        at: Option<DateTime<Utc>>,
    },
    Calendar(Vec<Edit>),
}

impl Edit {
    pub fn new(listing: &str, days: std::ops::Range<u64>, setting: impl Into<Value>) -> Self {
        Self { listing: listing.into(), nights: days.map(day).collect(), setting: setting.into() }
    }

    pub fn change(&self) -> Value {
        let (first, last) = (self.nights.first(), self.nights.last());
        json!({ "listing_id": self.listing, "first_night": first, "last_night": last, self.field(): self.setting })
    }

    pub fn field(&self) -> &'static str {
        if self.setting.is_number() { "price" } else { "state" }
    }

    /// Whether a night in an operation's `results` is one of these.
    pub fn covers(&self, night: &Value) -> bool {
        night["listing_id"] == *self.listing && self.nights.contains(&text(&night["date"]).parse().unwrap())
    }

    pub fn is_held_on(&self, date: &str, state: &Value) -> bool {
        by_id(&state["listings"], &self.listing)["nights"][date][self.field()] == self.setting
    }

    /// The edit that a request makes on each listing, unless it makes anything else too.
    fn requested(variables: &Value) -> Option<Vec<Self>> {
        let date = |value: &Value| value.as_str()?.parse::<NaiveDate>().ok();
        let state = |open: bool| json!(if open { "open" } else { "blocked" });
        if let Some(request) = variables.get("request") {
            let [days] = items(&request["dailyAttributesList"]) else { return None };
            let setting = days.get("availableFlag").map(|flag| state(flag == "AVAILABLE"));
            let setting = setting.or(days.get("customDailyPrice").cloned())?;
            let nights: BTreeSet<_> = items(&days["dates"]).iter().map(date).collect::<Option<_>>()?;
            let pins_its_price = setting.is_number() && days["smartPricingOverridden"] == true;
            let on = |id| Self { listing: plain(id), nights: nights.clone(), setting: setting.clone() };
            return (days.as_object()?.len() == 2 + usize::from(pins_its_price))
                .then(|| items(&request["listingIds"]).iter().map(on).collect());
        }
        let input = variables.get("input")?;
        let [range] = &input["selectedDateRanges"].as_array()?[..] else { return None };
        let (first, last) = (date(&range["startDate"])?, date(&range["endDate"])?);
        let setting = match (input.get("nightlyPriceAmount"), input["available"].as_bool()) {
            (Some(price), None) => price.clone(),
            (None, Some(open)) => state(open),
            _ => return None,
        };
        let nights = first.iter_days().take_while(|night| *night <= last).collect();
        Some(vec![Self { listing: plain(&input["listingId"]), nights, setting }])
    }
}

impl Intent {
    pub fn reply(thread: &str, text: String) -> Self {
        Self::Reply { thread: thread.into(), text, at: None }
    }

    /// The same reply, for no sooner than `time`.
    pub fn at(&self, time: DateTime<Utc>) -> Self {
        let Self::Reply { thread, text, .. } = self.clone() else { panic!("only a reply has a time") };
        Self::Reply { thread, text, at: Some(time) }
    }

    pub fn thread(&self) -> Option<&str> {
        match self {
            Self::Reply { thread, .. } => Some(thread),
            Self::Calendar(_) => None,
        }
    }

    pub fn edits(&self) -> &[Edit] {
        match self {
            Self::Reply { .. } => &[],
            Self::Calendar(edits) => edits,
        }
    }

    /// The route and the body that ask for it, without an approval.
    pub fn request(&self) -> (String, Value) {
        match self {
            Self::Reply { thread, text, at } => {
                let mut body = json!({ "thread_id": thread, "text": text });
                if let Some(at) = at {
                    body["send_at"] = json!(at);
                }
                (format!("{MESSAGES}/send"), body)
            }
            Self::Calendar(edits) => {
                (CHANGES.into(), json!({ "changes": Vec::from_iter(edits.iter().map(Edit::change)) }))
            }
        }
    }

    pub fn is_behind(&self, operation: &Value) -> bool {
        match self {
            Self::Reply { text, .. } => operation["text"] == *text,
            Self::Calendar(edits) => {
                operation["results"].as_array().into_iter().flatten().any(|night| edits[0].covers(night))
            }
        }
    }

    /// Which of its parts a write at the site carries out, unless it does anything else or comes too early. A
    /// reply is one part, and so is each edit. A change that is approved again after a partial save presses only
    /// the nights that are left.
    pub fn parts_in(&self, write: &Value) -> Option<Vec<usize>> {
        let variables = &write["variables"];
        match self {
            Self::Reply { thread, text: words, at } => {
                let [message] = &variables["messages"].as_array()?[..] else { return None };
                let is_ours = message["content"]["textContent"]["body"] == *words
                    && plain(&variables["messageThreadId"]) == *thread
                    && at.is_none_or(|at| text(&write["at"]).parse::<DateTime<Utc>>().unwrap() >= at);
                is_ours.then(|| vec![0])
            }
            Self::Calendar(edits) => {
                let part = |requested: &Edit| {
                    edits.iter().position(|edit| {
                        (&edit.listing, &edit.setting) == (&requested.listing, &requested.setting)
                            && !requested.nights.is_empty()
                            && requested.nights.is_subset(&edit.nights)
                    })
                };
                Edit::requested(variables).filter(|all| !all.is_empty())?.iter().map(part).collect()
            }
        }
    }

    /// For each part, whether the site now holds it.
    pub fn held(&self, state: &Value) -> Vec<bool> {
        match self {
            Self::Reply { thread, text, .. } => {
                let messages = items(&by_id(&state["threads"], thread)["messages"]);
                vec![messages.iter().any(|message| message["text"] == *text)]
            }
            Self::Calendar(edits) => Vec::from_iter(
                edits
                    .iter()
                    .map(|edit| edit.nights.iter().all(|night| edit.is_held_on(&night.to_string(), state))),
            ),
        }
    }
}

fn by_id<'a>(list: &'a Value, id: &str) -> &'a Value {
    items(list).iter().find(|item| item["id"] == id).unwrap()
}

/// An id's digits, which the site may wrap in base64.
fn plain(id: &Value) -> String {
    let wrapped = BASE64_STANDARD.decode(text(id)).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    wrapped.as_deref().and_then(|id| id.split_once(':')).map_or(text(id), |(_, digits)| digits).to_owned()
}
