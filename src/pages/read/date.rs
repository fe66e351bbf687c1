//! Dates as the site and its exports write them, with the pack's names for the months.

use std::sync::LazyLock;

use chrono::{Datelike, Days, NaiveDate};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::selectors::Pack;

/// A time of day, which a spreadsheet may have added.
static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[ T][0-9]{1,2}:[0-9]{2}.*$").expect("a valid pattern"));
/// Japanese and Korean name a month by its number.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+[月월]?|\p{L}+").expect("a valid pattern"));

static SERIAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([0-9]{2})[ .,'’]?([0-9]{3})(?:[.,][0-9]+)?$").expect("a valid pattern"));

/// The day that `text` names. `3/4/2026` needs `day_first`; `Friday 20 Nov` takes the year that puts it
/// closest to `near`. What stays open is `None`.
pub fn written_date(
    pack: &Pack,
    text: &str,
    day_first: Option<bool>,
    near: Option<NaiveDate>,
) -> Option<NaiveDate> {
    let text: String = text.nfkc().collect();
    let text = TIME.replace(&text, "");
    let tokens: Vec<_> = TOKEN.find_iter(&text).map(|token| token.as_str()).collect();
    let number = |token: &&str| token.parse::<u32>().ok();
    // The last, for a weekday comes first and can look like a month: `mar.` is a Tuesday in French.
    let named = tokens.iter().rev().find_map(|token| Some((*token, month(pack, token)?)));
    let first = tokens.iter().position(|token| number(token).is_some())?;
    let is_foreign = |token: &&str| {
        token.len() > 2
            && token.starts_with(|c: char| c.is_lowercase() || c.is_uppercase())
            && named.is_none_or(|(name, _)| name != *token)
    };
    if tokens[first..].iter().any(is_foreign) {
        return None;
    }
    match (named.map(|(_, month)| month), &tokens.iter().filter_map(number).collect::<Vec<_>>()[..]) {
        (Some(month), &[day]) => {
            let near = near?;
            let around = (-1..=1).filter_map(|step| NaiveDate::from_ymd_opt(near.year() + step, month, day));
            around.min_by_key(|date| (*date - near).abs())
        }
        (Some(month), &[year @ (1000..), day] | &[day, year]) | (None, &[year @ (1000..), month, day]) => {
            date(year, month, day)
        }
        (None, &[one, other, year]) => match (date(year, other, one), date(year, one, other), day_first) {
            (by_day, _, Some(true)) => by_day,
            (_, by_month, Some(false)) => by_month,
            (Some(by_day), Some(by_month), None) if by_day != by_month => None,
            (by_day, by_month, None) => by_day.or(by_month),
        },
        _ => None,
    }
}

/// The day that a spreadsheet has saved as its serial number, with or without a fraction for the time.
pub fn serial_date(text: &str) -> Option<NaiveDate> {
    let text: String = text.trim().nfkc().collect();
    let (_, [thousands, rest]) = SERIAL.captures(&text)?.extract();
    let days: u64 = format!("{thousands}{rest}").parse().ok()?;
    let day = NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(days))?;
    (2000..2100).contains(&day.year()).then_some(day)
}

/// The month that `word` names, counting from 1.
pub fn month(pack: &Pack, word: &str) -> Option<u32> {
    let groups = pack.entry("time.month").captures(word)?;
    (1..).zip(groups.iter().skip(1)).find_map(|(month, group)| group.map(|_| month))
}

fn date(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    match year {
        ..100 => date(2000 + year, month, day),
        2000..2200 => NaiveDate::from_ymd_opt(year as i32, month, day),
        _ => None,
    }
}
