//! Dates as people write them.

use std::{str::FromStr, sync::LazyLock};

use chrono::{Datelike, NaiveDate};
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
    fn a_date_with_two_readings_or_none_is_refused() {
        assert!("3/4/2027".parse::<Day>().unwrap_err().0.contains("2027-04-03 or 2027-03-04"));
        for text in ["2027-02-30", "2027-16-09", "16/9/27", "tomorrow", "2027-09-16T23:00:00Z", ""] {
            assert!(text.parse::<Day>().is_err(), "{text}");
        }
    }
}
