//! A sheet's dates and prices. They will be written to the site, so this is stricter than the site's readers.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use crate::{
    domain::{Amount, Currency, Invalid, Locale},
    pages::read::{money, written_date},
    selectors::Pack,
};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A year in four digits, or in two as in a spreadsheet's `5-Oct-27`. `March 4-28` has none.
static CLEAR_YEAR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\d{4}|^\d{1,2}[-./ ]+\p{L}+[-./ ]+\d{2}(?: |$)"));
/// Which of these is the year depends on the locale.
static SHORT_NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d{1,2}[-./]\d{1,2}[-./]\d{2}(?: |$)"));
static ZONED_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[ T](?<time>\d{1,2}:\d{2})[\d:.]* ?(?:Z|UTC|GMT|[-+]\d)"));
/// As in `120,- €`.
static NO_CENTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9])[.,][-–]+( |$)"));
/// One mark before three digits, which groups thousands or starts decimals.
static ONE_MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[^0-9]*([1-9][0-9]{0,2})([.,])([0-9]{3})[^0-9]*$"));
/// Prices in these run to thousands and have no decimals, so such a mark groups.
const WITHOUT_DECIMALS: [&str; 9] = ["KRW", "JPY", "VND", "IDR", "CLP", "COP", "HUF", "ISK", "CRC"];
/// These are written with three decimals.
const IN_THOUSANDTHS: [&str; 7] = ["JOD", "KWD", "BHD", "OMR", "TND", "LYD", "IQD"];

pub fn night(pack: &Pack, text: &str, locale: Option<&Locale>) -> Result<NaiveDate, Invalid> {
    const ADVICE: &str = "give --locale, such as en-GB or en-US, or write it as YYYY-MM-DD";
    let refuse = |why: &str| Err(Invalid::value(text, why));
    let (day_first, is_short) = (locale.and_then(Locale::day_first), SHORT_NUMBERS.is_match(text));
    let read = |day_first| written_date(pack, text, day_first, None);
    if text.len() == 5 && text.parse::<u32>().is_ok() {
        return refuse("is a spreadsheet's number for a day; format the column as dates");
    } else if is_short && locale.is_some_and(Locale::may_lead_with_the_year) {
        return refuse("is ambiguous, with its year in two digits; write it as YYYY-MM-DD");
    } else if is_short && day_first.is_none() {
        return refuse(&format!("is ambiguous, with its year in two digits; {ADVICE}"));
    } else if ZONED_TIME.captures(text).is_some_and(|found| &found["time"] != "00:00") {
        return refuse("is a moment, whose date depends on the time zone; write the date alone");
    }
    match (read(day_first), read(Some(true)), read(Some(false))) {
        (Some(date), ..) if is_short || CLEAR_YEAR.is_match(text) => Ok(date),
        (None, Some(one), Some(other)) => refuse(&format!("is ambiguous: {one} or {other}; {ADVICE}")),
        (None, Some(_), _) | (None, _, Some(_)) => {
            refuse("does not have its day and month in the order of --locale")
        }
        _ => refuse("is not a date with a year; write it as YYYY-MM-DD"),
    }
}

/// A code, or a sign that only one currency has.
pub fn currency(text: &str) -> Result<Currency, Invalid> {
    text.parse().or_else(|invalid| money(&format!("1 {text}")).and_then(|(_, signed)| signed).ok_or(invalid))
}

/// The price, and the currency that its sign or the row's own column names.
pub fn price(
    text: &str,
    stated: Option<&Currency>,
    locale: Option<&Locale>,
) -> Result<(Amount, Option<Currency>), Invalid> {
    const NOT_WHOLE: &str = "is not a whole number above zero";
    let refuse = |why: &str| Err(Invalid::value(text, why));
    if text.to_lowercase().contains("e+") {
        return refuse("is in scientific notation, which may have lost digits; format the column as numbers");
    } else if text.contains('+') {
        return refuse("is not an amount but a rise; write the price itself");
    }
    let number = NO_CENTS.replace(text, "$1$2");
    let Some((mut amount, signed)) = money(&number).or_else(|| money(&number.to_uppercase())) else {
        return refuse("is not an amount; write it in plain digits, such as 1250");
    };
    let is_in =
        |codes: &[&str]| signed.as_ref().or(stated).is_some_and(|code| codes.contains(&&*code.to_string()));
    if let Some((_, [whole, mark, rest])) = ONE_MARK.captures(text).map(|found| found.extract()) {
        match locale.and_then(Locale::decimal_mark) {
            _ if is_in(&WITHOUT_DECIMALS) => {}
            Some(decimal) if mark.starts_with(decimal) && rest != "000" => return refuse(NOT_WHOLE),
            Some(decimal) if mark.starts_with(decimal) => amount = (amount.as_f64() / 1000.0).try_into()?,
            // No other night costs under ten and has three decimals.
            None if whole.len() > 1 || is_in(&IN_THOUSANDTHS) => {
                return refuse(&format!(
                    "is ambiguous: {whole}{rest}, or {whole} with decimals; write it without the mark, or give --locale"
                ));
            }
            _ => {}
        }
    }
    match (signed, stated) {
        _ if !amount.is_whole() || amount.as_f64() < 1.0 => refuse(NOT_WHOLE),
        (Some(signed), Some(stated)) if signed != *stated => {
            refuse(&format!("is in {signed}, but the row's currency is {stated}"))
        }
        (signed, stated) => Ok((amount, signed.or(stated.cloned()))),
    }
}
