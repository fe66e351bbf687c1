//! Times as people write them, and what they mean in an account's zone.

use std::{fmt, str::FromStr, sync::LazyLock};

use chrono::{DateTime, NaiveDate, NaiveTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Invalid, When};

const FURTHEST: TimeDelta = TimeDelta::days(30);
/// Room for a caller's clock that is behind ours.
const SKEW: TimeDelta = TimeDelta::minutes(1);

/// A time at the end of a text, and what comes before it.
static ENDS_IN_A_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^(?:(.*?)(?:,?\s+at\s+|,?\s+|t))??([0-9]{1,2})(?:[:.h]([0-9]{2})(?::00)?)?\s*(?:([ap])\.?m\.?)?$";
    Regex::new(pattern).expect("a valid pattern")
});

/// `HH:MM`, on a clock of 24 hours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String)]
pub struct TimeOfDay(NaiveTime);

impl TimeOfDay {
    pub const MORNING: Self = Self(NaiveTime::from_hms_opt(9, 0, 0).expect("a time"));

    /// A time that the clocks skip is taken an hour later, and one that they repeat at its first coming.
    pub fn on(self, day: NaiveDate, zone: Tz) -> DateTime<Utc> {
        let local = (0..).map(|hours| day.and_time(self.0) + TimeDelta::hours(hours));
        let mut moments = local.filter_map(|local| local.and_local_timezone(zone).earliest());
        moments.next().expect("no zone skips all later times").to_utc()
    }
}

fn split(text: &str) -> Option<(String, TimeOfDay)> {
    let text = text.trim().to_lowercase();
    let parts = ENDS_IN_A_TIME.captures(&text)?;
    let part = |place| parts.get(place).map(|part| part.as_str());
    let hour = match (parts[2].parse::<u32>().ok()?, part(4)) {
        (hour @ 1..=12, Some(half)) => hour % 12 + if half == "p" { 12 } else { 0 },
        // A bare 9 could be either half of the day.
        (hour, None) if part(3).is_some() => hour,
        _ => return None,
    };
    let time = NaiveTime::from_hms_opt(hour, part(3).unwrap_or("0").parse().ok()?, 0)?;
    Some((part(1).unwrap_or_default().to_owned(), TimeOfDay(time)))
}

impl FromStr for TimeOfDay {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let time = split(text).filter(|(before, _)| before.is_empty()).map(|(_, time)| time);
        time.ok_or_else(|| Invalid::value(text, "is no time of day; write it as HH:MM, such as 15:00"))
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<TimeOfDay> for String {
    fn from(time: TimeOfDay) -> Self {
        time.to_string()
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format("%R").fmt(f)
    }
}

/// The moment that a request's `send_at` means: an RFC 3339 time, or a day and a time in `zone`.
pub fn send_at(text: &str, zone: Tz, now: DateTime<Utc>) -> Result<DateTime<Utc>, Invalid> {
    let at = match DateTime::parse_from_rfc3339(text.trim()) {
        Ok(at) => at.to_utc().trunc_subsecs(3),
        Err(_) => {
            let why = "is no day and time; write it as 2027-06-16T15:00:00+01:00, or as `tomorrow 15:00`";
            let (day, time) =
                split(text).filter(|(day, _)| !day.is_empty()).ok_or_else(|| Invalid::value(text, why))?;
            time.on(day.parse::<When>()?.given(now.with_timezone(&zone).date_naive()), zone)
        }
    };
    match at - now {
        ahead if ahead < -SKEW => Err(Invalid::value(text, "has passed; leave the time out to send at once")),
        ahead if ahead > FURTHEST => Err(Invalid::value(text, "is more than 30 days ahead")),
        _ => Ok(at),
    }
}

#[cfg(test)]
mod tests {
    use chrono_tz::Europe::Lisbon;

    use super::*;

    #[test]
    fn a_time_is_read_in_its_usual_spellings_and_a_bare_hour_is_refused() {
        for text in ["15:00", " 15.00 ", "15h00", "3pm", "3:00 P.M.", "15:00:00"] {
            assert_eq!(text.parse::<TimeOfDay>().unwrap().to_string(), "15:00", "{text}");
        }
        assert_eq!("12:30am".parse::<TimeOfDay>().unwrap().to_string(), "00:30");
        for text in ["9", "24:00", "15:60", "15pm", "", "today 15:00"] {
            assert!(text.parse::<TimeOfDay>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_moment_is_in_the_accounts_zone_unless_it_names_its_own() {
        let read = |text| send_at(text, Lisbon, "2027-06-15T12:00:00Z".parse().unwrap());
        for text in
            ["2027-06-16T16:00:00+02:00", "2027-06-16T15:00", "Tomorrow at 3 pm", "16 June 2027, 15:00"]
        {
            assert_eq!(read(text).unwrap().to_rfc3339(), "2027-06-16T14:00:00+00:00", "{text}");
        }
        for (text, why) in [
            ("today 12:30", "has passed"),
            ("today+31 15:00", "30 days"),
            ("2027-06-16", "no day and time"),
            ("15:00", "no day and time"),
            ("7/6/2027 15:00", "ambiguous"),
        ] {
            assert!(read(text).unwrap_err().0.contains(why), "{text}");
        }
    }

    #[test]
    fn a_time_that_the_clocks_skip_or_repeat_comes_once() {
        let on =
            |day: &str| "01:30".parse::<TimeOfDay>().unwrap().on(day.parse().unwrap(), Lisbon).to_rfc3339();
        assert_eq!(on("2027-03-28"), "2027-03-28T01:30:00+00:00");
        assert_eq!(on("2027-10-31"), "2027-10-31T00:30:00+00:00");
    }
}
