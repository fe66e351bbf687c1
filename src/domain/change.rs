//! A calendar change as it is asked for.

use std::collections::HashSet;

use chrono::{Months, NaiveDate};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Amount, Code, Currency, Day, Invalid, ListingId, Nights, Problem, Setting};

const MOST_NIGHTS: usize = 20_000;

/// The site's month list ends 37 months ahead, and a change needs the night after it too.
const MONTHS_AHEAD: u32 = 36;

/// The last night that can be read or changed.
pub fn horizon(today: NaiveDate) -> NaiveDate {
    today + Months::new(MONTHS_AHEAD)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", try_from = "String")]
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

/// A number, or digits in a string. With a separator, `1.200` could be either of two prices.
fn price<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Amount>, D::Error> {
    let number = match Value::deserialize(from)? {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().parse::<u32>().ok().map(f64::from),
        other => other.as_f64(),
    };
    let whole = number.filter(|n| n.fract() == 0.0 && *n >= 1.0);
    let whole = whole.ok_or_else(|| {
        D::Error::custom("a price is a whole number above zero, without signs or separators")
    })?;
    Amount::try_from(whole).map(Some).map_err(D::Error::custom)
}

impl Change {
    pub fn settings(&self) -> impl Iterator<Item = Setting> + use<> {
        [self.state.map(Setting::State), self.price.map(Setting::Price)].into_iter().flatten()
    }

    pub fn nights(&self) -> Result<Nights, Invalid> {
        Nights::new(self.first_night.0, self.last_night.0)
    }
}

/// Refuses whatever is wrong with `changes` that can be told without the site.
pub fn check_changes(changes: &[Change], today: NaiveDate) -> Result<(), Problem> {
    let invalid = |why: String| Err(Problem::new(Code::InvalidRequest, why));
    if changes.is_empty() {
        return invalid("`changes` is empty".into());
    }
    let (mut named, mut count) = (HashSet::new(), 0);
    for (index, change) in changes.iter().enumerate() {
        let nights = change.nights().map_err(|why| Invalid(format!("changes[{index}]: {why}")))?;
        let fields = [change.state.map(|_| "state"), change.price.map(|_| "price")];
        if fields == [None, None] {
            return invalid(format!("changes[{index}] sets neither `state` nor `price`"));
        }
        if nights.first() < today {
            let why =
                format!("{} is in the past: today is {today} in the account's time zone", nights.first());
            return Err(Problem::new(Code::NightNotEditable, why));
        }
        if nights.last() > horizon(today) {
            let why = format!(
                "{} is more than {MONTHS_AHEAD} months ahead, past the calendar's end",
                nights.last()
            );
            return Err(Problem::new(Code::NightNotEditable, why));
        }
        count += nights.count();
        if count > MOST_NIGHTS {
            return invalid(format!("one request may name at most {MOST_NIGHTS} nights"));
        }
        for (field, date) in
            fields.into_iter().flatten().flat_map(|field| nights.dates().map(move |date| (field, date)))
        {
            if !named.insert((&change.listing_id, field, date)) {
                return invalid(format!(
                    "changes overlap: the {field} of {date} on listing {} is set twice",
                    change.listing_id
                ));
            }
        }
    }
    Ok(())
}
