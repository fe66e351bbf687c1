//! A calendar change as it is asked for.

use std::collections::HashSet;

use chrono::{Months, NaiveDate};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::domain::{Amount, Code, Currency, Day, Invalid, ListingId, Nights, Problem, Setting};

pub const MOST_NIGHTS: usize = 20_000;

/// The site's month list ends 37 months ahead, and a change needs the night after it too.
const MONTHS_AHEAD: u32 = 36;

/// The last night that can be read or changed.
pub fn horizon(today: NaiveDate) -> NaiveDate {
    today + Months::new(MONTHS_AHEAD)
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, strum::Display,
)]
#[serde(rename_all = "snake_case", try_from = "String")]
#[strum(serialize_all = "snake_case")]
pub enum Availability {
    Blocked,
    Open,
}

impl TryFrom<String> for Availability {
    type Error = Invalid;

    fn try_from(word: String) -> Result<Self, Invalid> {
        match word.trim().to_lowercase().as_str() {
            "blocked" | "block" => Ok(Self::Blocked),
            "open" => Ok(Self::Open),
            _ => Err(Invalid::value(&word, "is not a state that can be set: use `blocked` or `open`")),
        }
    }
}

/// Sets the state, the price or both of some nights. **Both named nights are included.**
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub listing_id: ListingId,
    pub first_night: Day,
    pub last_night: Day,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<Availability>,
    /// A whole number, in the listing's currency.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "price")]
    pub price: Option<Amount>,
    /// If given, it must be the listing's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
}

fn price<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Amount>, D::Error> {
    Option::deserialize(from)?.map(whole_price).transpose().map_err(D::Error::custom)
}

/// A number, or digits in a string. With a separator, `1.200` could be either of two prices.
pub fn whole_price(given: Value) -> Result<Amount, Invalid> {
    let number = match given {
        Value::String(text) => text.trim().parse::<u32>().ok().map(f64::from),
        other => other.as_f64(),
    };
    let why = "a price is a whole number above zero, without signs or separators";
    number.filter(|n| n.fract() == 0.0 && *n >= 1.0).ok_or_else(|| Invalid(why.into()))?.try_into()
}

impl Change {
    pub fn settings(&self) -> impl Iterator<Item = Setting> + use<> {
        [self.state.map(Setting::State), self.price.map(Setting::Price)].into_iter().flatten()
    }

    pub fn nights(&self) -> Result<Nights, Invalid> {
        Nights::new(self.first_night.0, self.last_night.0)
    }

    fn editable_nights(&self, today: NaiveDate) -> Result<Nights, Problem> {
        let nights = self.nights()?;
        let why = if nights.first() < today {
            format!("{} is in the past: today is {today} in the account's time zone", nights.first())
        } else if nights.last() > horizon(today) {
            format!("{} is more than {MONTHS_AHEAD} months ahead, past the calendar's end", nights.last())
        } else {
            return Ok(nights);
        };
        Err(Problem::new(Code::NightNotEditable, why))
    }
}

/// What changes that set the same things on the same nights share, however they are cut and ordered.
pub fn changes_key(changes: &[Change]) -> String {
    let parts = changes.iter().flat_map(|change| {
        change
            .settings()
            .map(|setting| (&change.listing_id, setting, change.first_night.0, change.last_night.0))
    });
    let mut parts: Vec<_> = parts.collect();
    parts.sort();
    parts.dedup_by(|next, kept| {
        let follows = (next.0, next.1, Some(next.2)) == (kept.0, kept.1, kept.3.succ_opt());
        if follows {
            kept.3 = next.3;
        }
        follows
    });
    hex::encode(Sha256::digest(json!(parts).to_string()))
}

/// Why one of a request's changes is refused.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fault {
    /// Its place in `changes`, from 0.
    pub index: usize,
    #[serde(flatten)]
    pub problem: Problem,
}

pub fn faults<'a>(
    changes: &'a [Change],
    mut check: impl FnMut(&'a Change) -> Result<(), Problem>,
) -> Vec<Fault> {
    let checked = changes.iter().enumerate();
    checked.filter_map(|(index, change)| Some(Fault { index, problem: check(change).err()? })).collect()
}

/// Refuses the first thing that is wrong with `changes` and can be told without the site.
pub fn check_changes(changes: &[Change], today: NaiveDate) -> Result<(), Problem> {
    let first = impossible(changes, today, |_| Ok(()))?.into_iter().next();
    first.map_or(Ok(()), |fault| Err(fault.problem))
}

/// Each change that is wrong whatever the site shows, or that `also` refuses.
pub fn impossible(
    changes: &[Change],
    today: NaiveDate,
    also: impl Fn(&Change) -> Result<(), Problem>,
) -> Result<Vec<Fault>, Invalid> {
    if changes.is_empty() {
        return Err(Invalid("`changes` is empty".into()));
    }
    let possible = changes.iter().filter_map(|change| change.editable_nights(today).ok());
    if possible.map(Nights::count).sum::<usize>() > MOST_NIGHTS {
        return Err(Invalid(format!("one request may name at most {MOST_NIGHTS} nights")));
    }
    let mut named = HashSet::new();
    Ok(faults(changes, |change| {
        let nights = change.editable_nights(today)?;
        let fields = [change.state.map(|_| "state"), change.price.map(|_| "price")];
        if fields == [None, None] {
            return Err(Invalid("the change sets neither `state` nor `price`".into()).into());
        }
        let each =
            fields.into_iter().flatten().flat_map(|field| nights.dates().map(move |date| (field, date)));
        let twice = each.filter(|(field, date)| !named.insert((&change.listing_id, *field, *date))).min();
        if let Some((field, date)) = twice {
            let listing = &change.listing_id;
            let why = format!("changes overlap: the {field} of {date} on listing {listing} is set twice");
            return Err(Invalid(why).into());
        }
        also(change)
    }))
}
