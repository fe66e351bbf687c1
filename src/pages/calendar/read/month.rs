//! Finds a month among the grid's options without knowing the language.

use chrono::{Datelike, NaiveDate};

/// The options are consecutive months that name their year, so the first change of year is a January.
pub fn option_for(options: &[&str], day: NaiveDate) -> Option<usize> {
    let year = |option: &str| {
        option.split(|c: char| !c.is_ascii_digit()).find(|run| run.len() == 4)?.parse::<i32>().ok()
    };
    let january = (1..options.len())
        .find(|at| year(options[at - 1]).is_some_and(|earlier| Some(earlier + 1) == year(options[*at])))?;
    let months = (day.year() - year(options[january])?) * 12 + day.month0() as i32;
    let index = january.checked_add_signed(months as isize)?;
    (year(options.get(index)?) == Some(day.year())).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_is_found_in_any_language_or_not_at_all() {
        let options = ["novembre 2029", "décembre 2029", "janvier 2030", "février 2030"];
        let find = |day: &str| option_for(&options, day.parse().unwrap());
        assert_eq!([find("2029-11-30"), find("2030-02-01")], [Some(0), Some(3)]);
        assert_eq!([find("2029-10-31"), find("2030-03-01")], [None, None]);
    }
}
