//! The nights that a panel says it covers, in digits or in words.

use std::sync::LazyLock;

use chrono::Datelike;
use regex::Regex;

use crate::{
    domain::{Nights, readings},
    pages::read::month_named,
    selectors::Pack,
};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+|\p{L}+").expect("a valid pattern"));

/// Whether the first dates in these texts are exactly the first and last of `nights`. `None` if they hold none.
pub fn names_nights<'t>(
    pack: &Pack,
    texts: impl Iterator<Item = &'t str> + Clone,
    nights: Nights,
) -> Option<bool> {
    let words = texts.clone().flat_map(|text| text.split(|c: char| c.is_whitespace() || "–—→".contains(c)));
    let dates =
        words.filter_map(|word| pack.entry("panel.date").captures(word)).map(|date| readings(&date[0]));
    // 3/4/2027 reads either way here; the cells' ids and the request guard settle the order.
    match &Vec::from_iter(dates.take(2))[..] {
        [] => in_words(pack, texts, nights),
        shown => Some(shown[0].contains(&nights.first()) && shown[shown.len() - 1].contains(&nights.last())),
    }
}

/// As in `Jun 29 – 30`, `29–30 June 2027`, or a line for each end.
fn in_words<'t>(pack: &Pack, texts: impl Iterator<Item = &'t str>, nights: Nights) -> Option<bool> {
    let (mut days, mut months, mut years) = (Vec::new(), Vec::new(), Vec::new());
    for text in texts {
        let tokens = Vec::from_iter(TOKEN.find_iter(text).map(|token| token.as_str()));
        let named = Vec::from_iter(tokens.iter().filter_map(|token| month_named(pack, token)));
        let is_a_count =
            |at: usize| tokens.get(at + 1).is_some_and(|next| pack.entry("calendar.counted").is_match(next));
        let numbers = tokens.iter().enumerate().filter(|(at, _)| !is_a_count(*at));
        let (small, large): (Vec<u32>, Vec<u32>) =
            numbers.filter_map(|(_, token)| token.parse::<u32>().ok()).partition(|number| *number <= 31);
        if !named.is_empty() && !small.is_empty() {
            days.extend(small);
            months.extend(named);
            years.extend(large);
        } else if !days.is_empty() && tokens.len() > 2 {
            break;
        }
        if days.len() >= 2 {
            break;
        }
    }
    let ends = [nights.first(), nights.last()];
    Some(
        *days.first()? == ends[0].day()
            && days[..].last() == Some(&ends[1].day())
            && (days.len() == 2 || days.len() == 1 && ends[0] == ends[1])
            && ends.iter().all(|end| months.contains(&end.month()))
            && years.iter().all(|year| ends.iter().any(|end| end.year_ce().1 == *year)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nights_are_read_however_they_are_written() {
        let pack = Pack::built_in();
        let read = |text: &str, first: &str, last: &str| {
            let nights = Nights::new(first.parse().unwrap(), last.parse().unwrap()).unwrap();
            names_nights(&pack, text.lines(), nights)
        };
        for text in [
            "6/29/2027\n6/30/2027\n88",
            "Selected dates\n29.06.2027→30.06.2027",
            "2027-06-29 – 2027-06-30",
            "Jun 29 – 30 · 2 nights\n1 listing\nMay 1 special",
            "Check-in\nTue, June 29, 2027\nCheckout\nWed, June 30, 2027",
            "mar. 29–mer. 30 juin 2027",
        ] {
            assert_eq!(read(text, "2027-06-29", "2027-06-30"), Some(true), "{text}");
            for (first, last) in
                [("2027-06-29", "2027-06-29"), ("2027-06-28", "2027-06-30"), ("2027-07-29", "2027-07-30")]
            {
                assert_eq!(read(text, first, last), Some(false), "{text}: {first} to {last}");
            }
        }
        assert_eq!(read("June 29, 2027\n1 listing", "2027-06-29", "2027-06-29"), Some(true));
        assert_eq!(read("June 29, 2028", "2027-06-29", "2027-06-29"), Some(false));
        assert_eq!(read("Selected dates\n2 nights\n1 listing", "2027-06-29", "2027-06-30"), None);
    }
}
