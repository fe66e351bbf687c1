//! Things in a calendar that deserve a look. A flag never changes anything.

use chrono::{Datelike, NaiveDate, Weekday};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{ListingId, Night, NightState, Stay};

/// The most open nights between two stays that are hard to sell.
const LONGEST_GAP: usize = 2;
/// How many days either side of a night its price is compared over.
const WINDOW_DAYS: i64 = 14;
const FEWEST_COMPARED: usize = 3;
/// A price stands out beyond this multiple, or this fraction, of the usual one.
const ANOMALY: f64 = 2.0;
/// This many nights in a row within `SIMILAR` of a price are a holiday or a season, up to `BEYOND_ANY_SEASON`.
const SHORTEST_SEASON: usize = 4;
const SIMILAR: f64 = 1.5;
const BEYOND_ANY_SEASON: f64 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    DoubleBooking,
    AnomalousPrice,
    BackToBack,
    OpenGap,
    /// Only in the preview of a change.
    LargePriceMove,
    /// Only in the preview of a change: a percentage stopped at a floor or a ceiling.
    HeldAtBound,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Flag {
    #[serde(rename = "type")]
    pub kind: FlagKind,
    pub listing_id: ListingId,
    pub date: NaiveDate,
    pub detail: String,
}

impl Flag {
    fn on(night: &Night, kind: FlagKind, detail: String) -> Self {
        Self { kind, listing_id: night.listing_id.clone(), date: night.date, detail }
    }
}

/// The flags that fall on `nights`, which are given, like the result, by listing and then by date.
pub fn flags(nights: &[Night], stays: &[Stay]) -> Vec<Flag> {
    let of_listing = |nights: &[Night]| {
        let mut found = between_stays(nights, stays);
        found.extend(open_gaps(nights));
        found.extend((0..nights.len()).filter_map(|index| anomalous_price(nights, index)));
        found.sort_by_key(|flag| (flag.date, flag.kind));
        found
    };
    nights.chunk_by(|a, b| a.listing_id == b.listing_id).flat_map(of_listing).collect()
}

fn between_stays(nights: &[Night], stays: &[Stay]) -> Vec<Flag> {
    let mut stays: Vec<_> = stays.iter().filter(|stay| stay.listing_id == nights[0].listing_id).collect();
    stays.sort_by_key(|stay| (stay.check_in, &stay.reservation_id));
    stays.dedup_by_key(|stay| &stay.reservation_id);
    let pairs = stays.iter().enumerate().flat_map(|(i, a)| stays[i + 1..].iter().map(move |b| (a, b)));
    pairs.filter_map(|(earlier, later)| meeting(nights, earlier, later)).collect()
}

fn meeting(nights: &[Night], earlier: &Stay, later: &Stay) -> Option<Flag> {
    let (first, second) = (&earlier.reservation_id, &later.reservation_id);
    if later.check_in > earlier.check_out || first == second {
        return None;
    }
    if later.check_in == earlier.check_out {
        let night = nights.iter().find(|night| night.date == later.check_in)?;
        let detail = format!("{first} checks out and {second} checks in on the same day");
        return Some(Flag::on(night, FlagKind::BackToBack, detail));
    }
    let shared = later.check_in..earlier.check_out.min(later.check_out);
    let night = nights.iter().find(|night| shared.contains(&night.date))?;
    let detail = format!("{first} and {second} overlap from {} until {}", shared.start, shared.end);
    Some(Flag::on(night, FlagKind::DoubleBooking, detail))
}

fn open_gaps(nights: &[Night]) -> Vec<Flag> {
    let mut found = Vec::new();
    for unbroken in nights.chunk_by(|a, b| a.date.succ_opt() == Some(b.date)) {
        let runs: Vec<_> = unbroken.chunk_by(|a, b| a.state == b.state).collect();
        for three in runs.windows(3) {
            let gap = three[1];
            let states = [three[0][0].state, gap[0].state, three[2][0].state];
            if states == [NightState::Booked, NightState::Open, NightState::Booked]
                && gap.len() <= LONGEST_GAP
            {
                let noun = if gap.len() == 1 { "night" } else { "nights" };
                let unsold = if gap[0].is_in_a_gap() { ", too few for the minimum stay" } else { "" };
                let detail = format!("{} open {noun} between two stays{unsold}", gap.len());
                found.push(Flag::on(&gap[0], FlagKind::OpenGap, detail));
            }
        }
    }
    found
}

fn anomalous_price(nights: &[Night], index: usize) -> Option<Flag> {
    let night = &nights[index];
    let amount = night.price.filter(|_| night.state == NightState::Open)?;
    let price = amount.as_f64();
    let (before, after) = (&nights[..index], &nights[index + 1..]);

    let sides = [comparable(night, before.iter().rev()), comparable(night, after.iter())];
    if sides.iter().map(Vec::len).sum::<usize>() < FEWEST_COMPARED {
        return None;
    }
    // Where a season begins or ends, a price differs from one side only.
    let medians: Vec<f64> = sides.iter().filter_map(|side| side.get(side.len() / 2).copied()).collect();
    let usual = medians.iter().copied().min_by(|a, b| ratio(price, *a).total_cmp(&ratio(price, *b)))?;
    let between_seasons = medians.iter().any(|median| (*median < price) != (usual < price));

    let similar = |other: &&Night| other.price.is_some_and(|other| ratio(price, other.as_f64()) <= SIMILAR);
    let run = 1 + before.iter().rev().take_while(similar).count() + after.iter().take_while(similar).count();
    // At the edge of the range, the side that would show a season is missing.
    let limit = if run >= SHORTEST_SEASON || medians.len() == 1 { BEYOND_ANY_SEASON } else { ANOMALY };

    (!between_seasons && ratio(price, usual) > limit).then(|| {
        let detail = format!("priced at {amount}, where similar nights nearby cost about {usual:.0}");
        Flag::on(night, FlagKind::AnomalousPrice, detail)
    })
}

/// The prices, lowest first, of the nearby nights in the same part of the week.
fn comparable<'a>(night: &Night, nearest_first: impl Iterator<Item = &'a Night>) -> Vec<f64> {
    let weekend = |night: &Night| matches!(night.date.weekday(), Weekday::Fri | Weekday::Sat);
    let mut prices: Vec<_> = nearest_first
        .take_while(|other| (other.date - night.date).num_days().abs() <= WINDOW_DAYS)
        .filter(|other| weekend(other) == weekend(night))
        .filter_map(|other| other.price)
        .collect();
    prices.sort();
    prices.into_iter().map(|price| price.as_f64()).collect()
}

/// How many times the larger is the smaller.
fn ratio(a: f64, b: f64) -> f64 {
    a.max(b) / a.min(b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::samples::{date, night};

    /// Eight weeks from Monday 7 January 2030, priced by their index.
    fn priced(price: impl Fn(usize) -> f64) -> Vec<Night> {
        let days = date("2030-01-07").iter_days().take(56).enumerate();
        days.map(|(i, day)| Night { price: price(i).try_into().ok(), ..night(&day.to_string()) }).collect()
    }

    fn stay(code: &str, listing: &str, check_in: &str, check_out: &str) -> Stay {
        Stay {
            reservation_id: code.into(),
            listing_id: listing.parse().unwrap(),
            check_in: date(check_in),
            check_out: date(check_out),
            guest: None,
            requested: false,
            payout: None,
            currency: None,
        }
    }

    fn found(nights: &[Night], stays: &[Stay]) -> Vec<String> {
        flags(nights, stays).iter().map(|flag| format!("{:?} {}", flag.kind, flag.date)).collect()
    }

    #[test]
    fn stays_of_one_listing_that_overlap_or_meet_are_flagged_once_and_within_the_range() {
        let stays = [
            stay("A", "7", "2030-01-01", "2030-01-10"),
            stay("B", "7", "2030-01-05", "2030-01-09"),
            stay("C", "7", "2030-01-10", "2030-01-12"),
            stay("C", "7", "2030-01-10", "2030-01-12"),
            stay("D", "8", "2030-01-11", "2030-01-14"),
        ];
        assert_eq!(found(&priced(|_| 100.0), &stays), ["DoubleBooking 2030-01-07", "BackToBack 2030-01-10"]);
    }

    #[test]
    fn only_one_or_two_open_nights_between_stays_are_a_gap() {
        let mut nights = priced(|_| 100.0);
        for index in [1, 4, 8] {
            nights[index].state = NightState::Booked;
        }
        nights[10].state = NightState::Blocked;
        assert_eq!(found(&nights, &[]), ["OpenGap 2030-01-09"]);
    }

    #[test]
    fn weekends_seasons_and_holiday_weeks_are_not_anomalies() {
        let weekend = |i: usize| if matches!(i % 7, 4 | 5) { 2.5 } else { 1.0 };
        for start in 7..49 {
            let season = priced(|i| weekend(i) * if i < start { 100.0 } else { 300.0 });
            assert_eq!(found(&season, &[]), [""; 0], "season from {start}");
            let holiday = priced(|i| if (start..start + 7).contains(&i) { 300.0 } else { 100.0 });
            assert_eq!(found(&holiday, &[]), [""; 0], "holiday from {start}");
        }
    }

    #[test]
    fn a_dropped_or_an_extra_digit_is_an_anomaly_even_for_several_nights() {
        let nights = priced(|i| match i {
            0 => 12.0,
            18 => 1200.0,
            _ => 120.0,
        });
        assert_eq!(found(&nights, &[]), ["AnomalousPrice 2030-01-07", "AnomalousPrice 2030-01-25"]);
        assert_eq!(found(&priced(|i| if (21..25).contains(&i) { 12.0 } else { 120.0 }), &[]).len(), 4);
    }
}
