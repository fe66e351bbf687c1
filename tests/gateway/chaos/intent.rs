//! What a client means to write, in the test's own terms, and what a request at the site says.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::NaiveDate;
use serde_json::{Value, json};

use crate::harness::*;

/// One press of Save. `setting` is `"blocked"`, `"open"` or a price.
#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub listing: String,
    pub nights: BTreeSet<NaiveDate>,
    pub setting: Value,
}

/// No two of a run share a text or a night, so each request at the site has one possible owner.
#[derive(Debug, Clone, PartialEq)]
pub enum Intent {
    Reply { thread: String, text: String },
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

    /// The edit that a request makes, unless it makes anything else too.
    fn requested(variables: &Value) -> Option<Self> {
        let date = |value: &Value| value.as_str()?.parse::<NaiveDate>().ok();
        let state = |open: bool| json!(if open { "open" } else { "blocked" });
        if let Some(request) = variables.get("request") {
            let ([listing], [days]) = (items(&request["listingIds"]), items(&request["dailyAttributesList"]))
            else {
                return None;
            };
            let setting = days.get("availableFlag").map(|flag| state(flag == "AVAILABLE"));
            let setting = setting.or(days.get("customDailyPrice").cloned())?;
            let nights = items(&days["dates"]).iter().map(date).collect::<Option<_>>()?;
            let pins_its_price = setting.is_number() && days["smartPricingOverridden"] == true;
            return (days.as_object()?.len() == 2 + usize::from(pins_its_price)).then(|| Self {
                listing: plain(listing),
                nights,
                setting,
            });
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
        Some(Self { listing: plain(&input["listingId"]), nights, setting })
    }
}

impl Intent {
    /// The route and the body that ask for it, without an approval.
    pub fn request(&self) -> (String, Value) {
        match self {
            Self::Reply { thread, text } => {
                (format!("{MESSAGES}/send"), json!({ "thread_id": thread, "text": text }))
            }
            Self::Calendar(edits) => {
                (CHANGES.into(), json!({ "changes": Vec::from_iter(edits.iter().map(Edit::change)) }))
            }
        }
    }

    pub fn is_behind(&self, operation: &Value) -> bool {
        match self {
            Self::Reply { text, .. } => operation["text"] == *text,
            Self::Calendar(edits) => operation["changes"].as_array().into_iter().flatten().any(|change| {
                ["listing_id", "first_night"].iter().all(|field| change[field] == edits[0].change()[field])
            }),
        }
    }

    /// Which of its presses a write at the site is, if it is one of them. A change that is approved again
    /// after a partial save presses only the nights that are left.
    pub fn press_of(&self, write: &Value) -> Option<usize> {
        let variables = &write["variables"];
        match self {
            Self::Reply { thread, text } => {
                let [message] = &variables["messages"].as_array()?[..] else { return None };
                let is_ours = message["content"]["textContent"]["body"] == *text
                    && plain(&variables["messageThreadId"]) == *thread;
                is_ours.then_some(0)
            }
            Self::Calendar(edits) => {
                let requested = Edit::requested(variables)?;
                edits.iter().position(|edit| {
                    (&edit.listing, &edit.setting) == (&requested.listing, &requested.setting)
                        && !requested.nights.is_empty()
                        && requested.nights.is_subset(&edit.nights)
                })
            }
        }
    }

    /// For each press, whether the site now holds it.
    pub fn held(&self, state: &Value) -> Vec<bool> {
        let by_id = |list: &str, id: &str| items(&state[list]).iter().find(|item| item["id"] == id).unwrap();
        match self {
            Self::Reply { thread, text } => {
                vec![
                    items(&by_id("threads", thread)["messages"])
                        .iter()
                        .any(|message| message["text"] == *text),
                ]
            }
            Self::Calendar(edits) => Vec::from_iter(edits.iter().map(|edit| {
                let nights = &by_id("listings", &edit.listing)["nights"];
                edit.nights.iter().all(|night| nights[night.to_string()][edit.field()] == edit.setting)
            })),
        }
    }
}

/// An id's digits, which the site may wrap in base64.
fn plain(id: &Value) -> String {
    let wrapped = BASE64_STANDARD.decode(text(id)).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    wrapped.as_deref().and_then(|id| id.split_once(':')).map_or(text(id), |(_, digits)| digits).to_owned()
}
