//! Dates as people write them.

use std::{fmt, str::FromStr, sync::LazyLock};

use chrono::{Datelike, NaiveDate, TimeDelta};
use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Invalid;

const SPELLINGS: [&str; 5] = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y"];

static WORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\d+)(?:st|nd|rd|th)?|(sep)t\b|(\p{L}+)").expect("a valid pattern"));

/// A day, written out as ISO and read in any spelling that can mean only one day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Day(pub NaiveDate);

/// Every day that `text` can mean: two for `3/4/2027`.
pub fn readings(text: &str) -> Vec<NaiveDate> {
    let text = text.to_lowercase();
    let words: Vec<_> = WORDS.captures_iter(&text).map(|word| word.extract::<1>().1[0]).collect();
    let mut days: Vec<_> = SPELLINGS
        .iter()
        .filter_map(|spelling| NaiveDate::parse_from_str(&words.join(" "), spelling).ok())
        .filter(|day| (2000..2200).contains(&day.year()))
        .collect();
    days.dedup();
    days
}

impl FromStr for Day {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match readings(text)[..] {
            [day] => Ok(Self(day)),
            [one, other] => Err(Invalid::value(text, &format!("is ambiguous: write {one} or {other}"))),
            _ => Err(Invalid::value(text, "is not a day of the calendar; write it as YYYY-MM-DD")),
        }
    }
}

impl TryFrom<String> for Day {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

/// A day to read, which may be counted from the account's own today: `tomorrow`, or `today+7`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum When {
    On(NaiveDate),
    FromToday(i16),
}

impl When {
    pub fn given(self, today: NaiveDate) -> NaiveDate {
        match self {
            Self::On(day) => day,
            Self::FromToday(days) => today + TimeDelta::days(days.into()),
        }
    }

    pub fn day_after(self) -> Self {
        match self {
            Self::On(day) => Self::On(day + TimeDelta::days(1)),
            Self::FromToday(days) => Self::FromToday(days.saturating_add(1)),
        }
    }
}

impl FromStr for When {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // In an address, a plus arrives as a space.
        let word = text.to_lowercase().replace(' ', "");
        match word.as_str() {
            "today" | "tonight" => Ok(Self::FromToday(0)),
            "tomorrow" => Ok(Self::FromToday(1)),
            "yesterday" => Ok(Self::FromToday(-1)),
            _ => match word.strip_prefix("today").and_then(|days| days.parse().ok()) {
                Some(days) => Ok(Self::FromToday(days)),
                None => text.parse().map(|Day(day)| Self::On(day)),
            },
        }
    }
}

impl TryFrom<String> for When {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::On(day) => day.fmt(f),
            Self::FromToday(days) => write!(f, "today{days:+}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_day_gives_that_day() {
        for text in
            ["2027-09-16", " 2027/9/16 ", "16.9.2027", "9/16/2027", "16 Sept 2027", "SEPTEMBER 16th, 2027"]
        {
            assert_eq!(text.parse::<Day>().unwrap().0.to_string(), "2027-09-16", "{text}");
        }
    }

    #[test]
    fn a_day_to_read_may_be_counted_from_today() {
        let today = "2027-09-15".parse().unwrap();
        for text in
            [" Tomorrow", "today+1", "today 1", "16 Sept 2027", &When::FromToday(0).day_after().to_string()]
        {
            assert_eq!(text.parse::<When>().unwrap().given(today).to_string(), "2027-09-16", "{text}");
        }
    }

    #[test]
    fn a_date_with_two_readings_or_none_is_refused() {
        assert!("3/4/2027".parse::<Day>().unwrap_err().0.contains("2027-04-03 or 2027-03-04"));
        for text in ["2027-02-30", "2027-16-09", "16/9/27", "tomorrow", "2027-09-16T23:00:00Z", ""] {
            assert!(text.parse::<Day>().is_err(), "{text}");
        }
    }
}
