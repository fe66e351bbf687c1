//! A calendar change of exact nights and prices.

use chrono::{Months, NaiveDate};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::domain::{Amount, Currency, Day, Invalid, ListingId, Nights, Problem, Setting};

/// The site's month list ends 37 months ahead, and a change needs the night after it too.
pub const MONTHS_AHEAD: u32 = 36;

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

pub fn price<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Amount>, D::Error> {
    Option::deserialize(from)?.map(whole_price).transpose().map_err(D::Error::custom)
}

/// A number, or digits in a string. With a separator, `1.200` could be either of two prices.
pub fn whole_price(given: Value) -> Result<Amount, Invalid> {
    let number = match given {
        // `+15` means a rise, and must not become a price of 15.
        Value::String(text) if text.contains('+') => None,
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

pub fn faults<'a, T>(changes: &'a [T], mut check: impl FnMut(&'a T) -> Result<(), Problem>) -> Vec<Fault> {
    let checked = changes.iter().enumerate();
    checked.filter_map(|(index, change)| Some(Fault { index, problem: check(change).err()? })).collect()
}
