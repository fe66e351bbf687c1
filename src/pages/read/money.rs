//! Amounts as the site writes them, in any locale.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::text::plain;
use crate::domain::{Amount, Currency};

/// Each currency, and the signs that mean it alone. The site writes yuan as `¥ CNY` or `CN¥`.
const SIGNS: &str = "EUR € | GBP £ | JPY ¥ 円 JP¥ | CNY CN¥ | KRW ₩ 원 | VND ₫ | INR ₹ | BRL R$ | ZAR R | USD US$ $US \
    | CAD CA$ C$ $CA | AUD A$ AU$ $AU | NZD NZ$ $NZ | MXN MX$ $MX | HKD HK$ | SGD S$ | TWD NT$ | ARS AR$ | UYU $U \
    | DOP RD$ | ILS ₪ | THB ฿ | PHP ₱ | TRY ₺ TL | UAH ₴ | RUB ₽ | CRC ₡ | NGN ₦ | KZT ₸ | GEL ₾ | PLN zł | CZK Kč \
    | HUF Ft | RON lei | BGN лв | HRK kn | MYR RM | IDR Rp | PEN S/ | KES KSh | EGP E£ | CHF Fr | AED د.إ | SAR SR";
/// Each sign that several currencies share, and those currencies.
const SHARED_SIGNS: [(&str, &str); 3] = [
    ("$", "USD CAD AUD NZD MXN ARS CLP COP UYU DOP BRL HKD SGD TWD JMD BBD BSD BZD FJD TTD XCD NAD"),
    ("kr", "DKK ISK NOK SEK"),
    ("Rs", "INR LKR MUR NPR PKR SCR"),
];
/// How a narrow cell shortens a large amount.
const MULTIPLES: [(char, f64); 6] =
    [('K', 1e3), ('k', 1e3), ('M', 1e6), ('천', 1e3), ('만', 1e4), ('万', 1e4)];

static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([^0-9]*)([0-9](?:[0-9 .,'’]*[0-9])?)([^0-9]*)$").expect("a valid pattern")
});

/// The one amount in `text`, and its currency if the text names one: a bare `$` or `kr` does not.
///
/// Of several lines, such as a cell's day and its price, only one may have a currency's sign.
pub fn money(text: &str) -> Option<(Amount, Option<Currency>)> {
    let lines: Vec<_> = text
        .lines()
        .map(|line| plain(&line.nfkc().collect::<String>()))
        .filter(|line| !line.is_empty())
        .collect();
    let mut amounts = lines.iter().filter_map(|line| on_line(line, lines.len() > 1));
    amounts.next().filter(|_| amounts.next().is_none())
}

/// As [`money`], but a shortened amount is none: rounding must not pass for a disagreement.
pub fn exact_money(text: &str) -> Option<(Amount, Option<Currency>)> {
    let is_shortened =
        |pair: &[char]| pair[0].is_numeric() && MULTIPLES.iter().any(|(mark, _)| *mark == pair[1]);
    money(text).filter(|_| !Vec::from_iter(text.chars()).windows(2).any(is_shortened))
}

/// The currencies that a bare `$`, `kr` or `Rs` in `text` can mean.
pub fn currencies_of_sign(text: &str) -> Vec<&'static str> {
    let text: String = text.nfkc().collect();
    let shown = SHARED_SIGNS.iter().filter(|(sign, _)| text.contains(sign));
    shown.flat_map(|(_, codes)| codes.split(' ')).collect()
}

fn on_line(line: &str, needs_sign: bool) -> Option<(Amount, Option<Currency>)> {
    let (_, [before, digits, after]) = PARTS.captures(line)?.extract();
    let shortened = MULTIPLES.iter().find_map(|(mark, multiple)| {
        let rest = after.strip_prefix(*mark)?;
        (!rest.starts_with(|c: char| c.is_alphabetic() && !"円원".contains(c))).then_some((rest, *multiple))
    });
    let (after, multiple) = shortened.unwrap_or((after, 1.0));
    let around = format!("{before} {after}");
    let is_negative = before.contains(['-', '−', '–']) || before.contains('(') && after.contains(')');
    let signs: Vec<_> = around
        .split([' ', '-', '−', '–', '(', ')'])
        .filter(|sign| !sign.is_empty())
        .map(|sign| sign.trim_end_matches('.'))
        .collect();
    if needs_sign && signs.is_empty() {
        return None;
    }
    let amount = number(digits)? * multiple * if is_negative { -1.0 } else { 1.0 };
    Some((amount.try_into().ok()?, currency(&signs)?))
}

/// The outer `None` is for a word that is no currency. A code outranks a sign.
fn currency(signs: &[&str]) -> Option<Option<Currency>> {
    let mut named = None;
    for sign in signs.iter().filter(|sign| SHARED_SIGNS.iter().all(|(shared, _)| shared != *sign)) {
        if sign.len() == 3 && sign.bytes().all(|byte| byte.is_ascii_uppercase()) {
            named = Some(*sign);
        } else {
            let entry =
                SIGNS.split('|').find(|entry| entry.split_whitespace().any(|known| known == *sign))?;
            named = named.or(entry.split_whitespace().next());
        }
    }
    Some(named.and_then(|code| code.parse().ok()))
}

/// Needs no locale: the site shows at most two decimals, so a mark before three digits groups them.
fn number(text: &str) -> Option<f64> {
    let grouped = |text: &str| {
        let Some(mark) = text.chars().find(|c| !c.is_ascii_digit()) else { return Some(text.to_owned()) };
        let groups: Vec<_> = text.split(mark).collect();
        let [first, middle @ .., last] = &groups[..] else { return None };
        // India groups by two above the thousands.
        let is_even = [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size));
        let is_regular =
            (1..=3).contains(&first.len()) && !first.starts_with('0') && is_even && last.len() == 3;
        Some(groups.concat()).filter(|digits| is_regular && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let with_decimals = || {
        let point = text.rfind(['.', ','])?;
        let (whole, mark, decimals) = (&text[..point], &text[point..=point], &text[point + 1..]);
        Some(format!("{}.{decimals}", grouped(whole)?)).filter(|_| !whole.contains(mark))
    };
    grouped(text).or_else(with_decimals)?.parse().ok()
}
