//! The words of a wish: which listings, which nights, and by how much.

use std::{collections::BTreeSet, fmt, str::FromStr};

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use utoipa::ToSchema;

use crate::domain::{Amount, Invalid, ListingId};

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A list's items, also if it came as one text such as `fri, sat`.
fn items(given: Value) -> Vec<Value> {
    match given {
        Value::Array(items) => items,
        Value::String(text) => {
            let items = text.split(|c: char| c.is_whitespace() || ",;[]\"".contains(c));
            items.filter(|item| !item.is_empty()).map(Value::from).collect()
        }
        other => vec![other],
    }
}

macro_rules! read_from_text {
    ($($name:ident),*) => {$(
        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                Value::from(text).try_into()
            }
        }
    )*};
}

read_from_text!(Listings, Weekdays, Only, Percent);

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub enum Listings {
    All,
    These(BTreeSet<ListingId>),
}

impl TryFrom<Value> for Listings {
    type Error = Invalid;

    fn try_from(given: Value) -> Result<Self, Invalid> {
        let id = |id: &Value| ListingId::deserialize(id).map_err(|error| Invalid(error.to_string()));
        match &items(given)[..] {
            [] => Err(Invalid("give at least one listing's id, or \"all\"".into())),
            [Value::String(only)] if only.trim().eq_ignore_ascii_case("all") => Ok(Self::All),
            ids => ids.iter().map(id).collect::<Result<_, _>>().map(Self::These),
        }
    }
}

impl Serialize for Listings {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All => to.serialize_str("all"),
            Self::These(ids) => ids.serialize(to),
        }
    }
}

/// A night has the weekday on which it begins. Monday is 0.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Weekdays(BTreeSet<usize>);

impl Weekdays {
    pub fn contains(&self, night: NaiveDate) -> bool {
        self.0.contains(&(night.weekday().num_days_from_monday() as usize))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|day| DAYS[*day])
    }
}

impl TryFrom<Value> for Weekdays {
    type Error = Invalid;

    fn try_from(given: Value) -> Result<Self, Invalid> {
        let day = |item: Value| {
            let text = item.as_str().map_or_else(|| item.to_string(), str::to_lowercase);
            let start = text.trim().trim_end_matches(['.', 's']);
            let found = DAYS.iter().position(|day| start.len() > 1 && day.to_lowercase().starts_with(start));
            found.ok_or_else(|| {
                Invalid::value(&text, "is no weekday: use mon, tue, wed, thu, fri, sat or sun")
            })
        };
        let days = items(given).into_iter().map(day).collect::<Result<BTreeSet<_>, _>>()?;
        if days.is_empty() {
            Err(Invalid("give at least one weekday, such as fri".into()))
        } else {
            Ok(Self(days))
        }
    }
}

impl Serialize for Weekdays {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.names().map(|name| name[..3].to_lowercase()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", try_from = "Value")]
pub enum Only {
    Open,
    /// Open nights, at most `max_gap` in a row, with a booked or blocked night on both sides.
    Gaps,
}

impl TryFrom<Value> for Only {
    type Error = Invalid;

    fn try_from(given: Value) -> Result<Self, Invalid> {
        let text = given.as_str().map_or_else(|| given.to_string(), str::to_lowercase);
        match text.trim() {
            "open" => Ok(Self::Open),
            "gaps" | "gap" => Ok(Self::Gaps),
            other => Err(Invalid::value(other, "is neither `open` nor `gaps`")),
        }
    }
}

/// A relative change of price, exact to hundredths of a percent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Value")]
pub struct Percent(i32);

impl Percent {
    pub fn raises(self) -> bool {
        self.0 > 0
    }

    /// To the nearest whole price, a half upwards. It is worked out in integers, since 50 × 1.15 is under 57.5.
    pub fn of(self, price: Amount) -> f64 {
        let millionths = (price.as_f64() * 100.0).round() as i128 * i128::from(10_000 + self.0);
        ((millionths + 500_000) / 1_000_000).max(1) as f64
    }

    fn number(self) -> f64 {
        f64::from(self.0) / 100.0
    }
}

impl TryFrom<Value> for Percent {
    type Error = Invalid;

    fn try_from(given: Value) -> Result<Self, Invalid> {
        let text = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        let plain = text.replace([' ', '\u{a0}', '%'], "").replace(['−', '–'], "-").replace(',', ".");
        let why = match plain.parse::<f64>() {
            Ok(number) if number.abs() < 1.0 => "is less than one percent; for 15% give 15",
            Ok(_) if plain.split_once('.').is_some_and(|(_, decimals)| decimals.len() > 2) => {
                "has more than two decimals"
            }
            Ok(number) if (-99.0..=1000.0).contains(&number) => {
                return Ok(Self((number * 100.0).round() as i32));
            }
            _ => "is not a percentage from -99 to 1000, such as 15 or -10",
        };
        Err(Invalid::value(&text, why))
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(self.number())
    }
}

/// Without its sign.
impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.number().abs())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_of_a_term_gives_the_same() {
        for days in [json!(["sat", "FRI", "Friday"]), json!("Fridays, Sat."), json!("[\"fr\",\"sa\"]")] {
            assert_eq!(json!(Weekdays::try_from(days).unwrap()), json!(["fri", "sat"]));
        }
        for percent in [json!(-12.5), json!("-12.50%"), json!(" −12,5 % ")] {
            assert_eq!(json!(Percent::try_from(percent).unwrap()), json!(-12.5));
        }
        assert_eq!(json!(Listings::try_from(json!([8, "7", " 8"])).unwrap()), json!(["7", "8"]));
        assert_eq!(" ALL ".parse(), Ok(Listings::All));
    }

    #[test]
    fn a_term_that_could_mean_something_else_is_refused() {
        for days in [json!("weekend"), json!([5]), json!(["t"]), json!([]), json!("mon-fri")] {
            assert!(Weekdays::try_from(days.clone()).is_err(), "{days}");
        }
        for percent in ["0", "0.15", "-100", "1001", "1,000", "NaN", "inf", "more"] {
            assert!(percent.parse::<Percent>().is_err(), "{percent}");
        }
        assert!(["", "all,7", "1.19542E+18"].iter().all(|ids| ids.parse::<Listings>().is_err()));
    }

    #[test]
    fn a_percentage_gives_the_nearest_whole_price() {
        let of =
            |percent: &str, price: f64| percent.parse::<Percent>().unwrap().of(price.try_into().unwrap());
        assert_eq!(
            [of("15", 50.0), of("-10", 95.0), of("15", 99.5), of("-99", 10.0)],
            [58.0, 86.0, 114.0, 1.0]
        );
    }
}
