//! The page's times, which are local, to the minute, and often relative to today.

use chrono::{DateTime, Datelike, Days, MappedLocalTime, NaiveDate, NaiveTime, TimeZone, Utc};
use chrono_tz::Tz;
use regex::Captures;

use crate::selectors::{Entry, Pack};

/// When and where a page was drawn.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub now: DateTime<Utc>,
    pub zone: Tz,
    /// Whether `3/4/2026` is in April. Without it such a date stays unknown.
    pub day_first: Option<bool>,
}

impl Clock {
    pub(super) fn today(self) -> NaiveDate {
        self.now.with_timezone(&self.zone).date_naive()
    }

    /// The moment that a stamp such as `Yesterday, 7:33 pm` names. A bare time falls on `day`.
    ///
    /// A time in the hour that repeats when summer time ends is known only if `earliest` or now rules one out.
    pub(super) fn moment(
        self,
        pack: &Pack,
        stamp: &str,
        day: Option<NaiveDate>,
        earliest: Option<DateTime<Utc>>,
    ) -> Option<DateTime<Utc>> {
        // One language's pattern can take another's "at" for a part of the day.
        let local = pack.entry("time.stamp").every_capture(stamp).find_map(|parts| {
            let day = parts.name("day").map_or(day, |named| self.day(pack, named.as_str()))?;
            Some(day.and_time(time_of_day(&parts)?))
        })?;
        match self.zone.from_local_datetime(&local).map(|at| at.to_utc()) {
            MappedLocalTime::Single(at) => Some(at),
            MappedLocalTime::Ambiguous(first, second) if second > self.now => Some(first),
            MappedLocalTime::Ambiguous(first, second) if Some(first) < earliest => Some(second),
            _ => None,
        }
    }

    /// The day that `text` names: the latest one that fits, since no message comes from the future.
    pub(super) fn day(self, pack: &Pack, text: &str) -> Option<NaiveDate> {
        let today = self.today();
        if let Some(relative) = pack.entry("time.relative_day").captures(text) {
            return if relative.name("today").is_some() { Some(today) } else { today.pred_opt() };
        }
        if let Some(weekday) = ordinal(pack.entry("time.weekday"), text) {
            let mut past_week = (1..=7).filter_map(|back| today.checked_sub_days(Days::new(back)));
            return past_week.find(|day| day.weekday().number_from_monday() == weekday);
        }
        if let Some(date) = pack.entry("time.date").captures(text) {
            let month = ordinal(pack.entry("time.month"), date.name("month")?.as_str())?;
            return self.date(number(&date, "year"), month, number(&date, "day")?);
        }
        let date = pack.entry("time.numeric_date").captures(text)?;
        let (first, second) = (number(&date, "first")?, number(&date, "second")?);
        let day_first =
            if first > 12 || second > 12 || first == second { first > 12 } else { self.day_first? };
        let (day, month) = if day_first { (first, second) } else { (second, first) };
        self.date(number(&date, "year"), month, day)
    }

    /// A day that may lie ahead. Without a year its weekday must settle it, as it does within five years.
    pub fn day_of_stay(self, pack: &Pack, text: &str) -> Option<NaiveDate> {
        let date = pack.entry("time.date").captures(text)?;
        let month = ordinal(pack.entry("time.month"), date.name("month")?.as_str())?;
        let day = number(&date, "day")?;
        if let Some(year) = number(&date, "year") {
            return self.date(Some(year), month, day);
        }
        let weekday = ordinal(pack.entry("time.weekday"), date.name("weekday")?.as_str())?;
        let mut near =
            (-2..=2).filter_map(|ahead| NaiveDate::from_ymd_opt(self.today().year() + ahead, month, day));
        near.find(|date| date.weekday().number_from_monday() == weekday)
    }

    fn date(self, year: Option<u32>, month: u32, day: u32) -> Option<NaiveDate> {
        let today = self.today();
        let in_year = |year| NaiveDate::from_ymd_opt(year, month, day);
        match year {
            Some(short @ ..100) => in_year(2000 + short as i32),
            Some(year) => in_year(year as i32),
            None => (0..=4).filter_map(|back| in_year(today.year() - back)).find(|date| *date <= today),
        }
    }
}

fn time_of_day(parts: &Captures) -> Option<NaiveTime> {
    let hour = match (number(parts, "hour")?, parts.name("am"), parts.name("pm")) {
        (hour, None, None) => hour,
        (hour @ ..=12, _, pm) => hour % 12 + if pm.is_some() { 12 } else { 0 },
        _ => return None,
    };
    NaiveTime::from_hms_opt(hour, number(parts, "minute")?, 0)
}

fn number(parts: &Captures, name: &str) -> Option<u32> {
    parts.name(name)?.as_str().parse().ok()
}

/// Which of the entry's groups matches `text`, counting from 1.
fn ordinal(entry: &Entry, text: &str) -> Option<u32> {
    let groups = entry.captures(text)?;
    (1..).zip(groups.iter().skip(1)).find_map(|(ordinal, group)| group.map(|_| ordinal))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tuesday, 29 September 2026.
    fn clock(zone: Tz) -> Clock {
        Clock { now: "2026-09-29T17:00:00Z".parse().unwrap(), zone, day_first: None }
    }

    fn read(pack: &Pack, clock: Clock, stamp: &str) -> Option<String> {
        clock.moment(pack, stamp, None, None).map(|at| at.format("%F %R").to_string())
    }

    #[test]
    fn every_known_format_is_read() {
        let pack = Pack::built_in();
        for (stamp, expected) in [
            ("Today, 4:45 pm", "2026-09-29 16:45"),
            ("Today, 12:05 AM. Edited", "2026-09-29 00:05"),
            ("Yesterday, 12:05 p.m.. Read by Maya", "2026-09-28 12:05"),
            ("Friday, 9:00 am", "2026-09-25 09:00"),
            ("Tuesday at 9:00 am", "2026-09-22 09:00"),
            ("Feb 22, 10:47 PM", "2026-02-22 22:47"),
            ("Dec 30, 1:00 PM", "2025-12-30 13:00"),
            ("Jan 2, 2026, 3:04 PM", "2026-01-02 15:04"),
            ("30 Apr, 17:45", "2026-04-30 17:45"),
            ("Friday 18 Sept, 17:45", "2026-09-18 17:45"),
            ("1 Sept 2026, 00:00", "2026-09-01 00:00"),
            ("8/29/2026, 1:00 PM", "2026-08-29 13:00"),
            ("Aujourd’hui, 16:45. Modifié", "2026-09-29 16:45"),
            ("hier à 9 h 05", "2026-09-28 09:05"),
            ("mardi, 09:00", "2026-09-22 09:00"),
            ("1er févr. 2026, 17:45", "2026-02-01 17:45"),
            ("Gestern um 16:45 Uhr", "2026-09-28 16:45"),
            ("30. Dez., 13:00. Gelesen von Ada", "2025-12-30 13:00"),
            ("28.7.2026, 08:00", "2026-07-28 08:00"),
        ] {
            assert_eq!(read(&pack, clock(Tz::UTC), stamp).as_deref(), Some(expected), "{stamp}");
        }
    }

    #[test]
    fn what_is_not_settled_is_unknown() {
        let pack = Pack::built_in();
        for stamp in
            ["2 hours ago", "4:45 pm", "Ieri, 16:45", "Today, 13:00 am", "Feb 30, 1:00", "3/4/2026, 9:00"]
        {
            assert_eq!(read(&pack, clock(Tz::UTC), stamp), None, "{stamp}");
        }
        let british = Clock { day_first: Some(true), ..clock(Tz::UTC) };
        assert_eq!(read(&pack, british, "3/4/2026, 9:00").unwrap(), "2026-04-03 09:00");
    }

    #[test]
    fn a_stays_day_needs_a_year_or_a_weekday() {
        let pack = Pack::built_in();
        for (text, expected) in [
            ("Sat, Oct 24", "2026-10-24"),
            ("Sun 24 Oct", "2027-10-24"),
            ("ven. 24 oct.", "2025-10-24"),
            ("5. März 2027", "2027-03-05"),
            ("Oct 24", ""),
        ] {
            assert_eq!(clock(Tz::UTC).day_of_stay(&pack, text), expected.parse().ok(), "{text}");
        }
    }

    #[test]
    fn today_is_the_zones_own_and_the_repeated_hour_needs_a_neighbour() {
        let pack = Pack::built_in();
        assert_eq!(read(&pack, clock(Tz::Asia__Tokyo), "Today, 1:30 am").unwrap(), "2026-09-29 16:30");

        let (london, stamp) = (clock(Tz::Europe__London), "26 Oct 2025, 01:30");
        assert_eq!(read(&pack, london, stamp), None);
        let settled = london.moment(&pack, stamp, None, "2025-10-26T00:50:00Z".parse().ok());
        assert_eq!(settled, "2025-10-26T01:30:00Z".parse().ok());
    }
}
