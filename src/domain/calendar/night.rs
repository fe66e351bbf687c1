//! Listings and their nights, as the site shows them.

use std::fmt;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Amount, Currency, Invalid, ListingId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Listing {
    pub listing_id: ListingId,
    /// The title, which guests see.
    pub name: String,
    /// The host's own name for it, which guests do not see. Only the grid tells of it.
    pub nickname: Option<String>,
    /// Null only when the markup alone can be read and shows a sign that several currencies share.
    pub currency: Option<Currency>,
}

impl Listing {
    pub fn label(&self) -> String {
        listing_label(&self.name, self.nickname.as_deref())
    }
}

/// A listing as its host is shown it. It is never for a guest, who must not see the nickname.
pub fn listing_label(title: &str, nickname: Option<&str>) -> String {
    match nickname {
        Some(nickname) if nickname != title => format!("{title} ({nickname})"),
        _ => title.to_owned(),
    }
}

/// Consecutive nights. Both ends are included, as they are on the site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nights {
    first: NaiveDate,
    last: NaiveDate,
}

impl Nights {
    pub fn new(first: NaiveDate, last: NaiveDate) -> Result<Self, Invalid> {
        if last < first {
            return Err(Invalid(format!(
                "the range is reversed: the last night, {last}, is before the first, {first}"
            )));
        }
        Ok(Self { first, last })
    }

    pub fn one(night: NaiveDate) -> Self {
        Self { first: night, last: night }
    }

    /// From the earliest of `dates` to the latest. `None` if there are none.
    pub fn spanning(dates: impl IntoIterator<Item = NaiveDate>) -> Option<Self> {
        let each = dates.into_iter().map(Self::one);
        each.reduce(|a, b| Self { first: a.first.min(b.first), last: a.last.max(b.last) })
    }

    pub fn first(self) -> NaiveDate {
        self.first
    }

    pub fn last(self) -> NaiveDate {
        self.last
    }

    pub fn count(self) -> usize {
        (self.last - self.first).num_days() as usize + 1
    }

    pub fn contains(self, night: NaiveDate) -> bool {
        (self.first..=self.last).contains(&night)
    }

    pub fn dates(self) -> impl Iterator<Item = NaiveDate> {
        self.first.iter_days().take(self.count())
    }

    /// When the first of these days begins in `zone`, and when the last ends.
    pub fn moments(self, zone: Tz) -> (DateTime<Utc>, DateTime<Utc>) {
        let start = |day: NaiveDate| {
            let midnight = day.and_time(NaiveTime::MIN);
            // Where the clocks go forward at midnight, the day begins at one.
            let local = |hours| (midnight + TimeDelta::hours(hours)).and_local_timezone(zone).earliest();
            local(0).or(local(1)).map_or(midnight.and_utc(), |start| start.to_utc())
        };
        (start(self.first), start(self.last + chrono::Days::new(1)))
    }

    /// Takes in `night` if it follows the last one.
    pub fn extend_to(&mut self, night: NaiveDate) -> bool {
        let follows = self.last.succ_opt() == Some(night);
        if follows {
            self.last = night;
        }
        follows
    }

    /// These nights and the one on either side, leaving out the past.
    pub fn with_neighbours(self, today: NaiveDate) -> Self {
        Self {
            first: self.first.pred_opt().filter(|day| *day >= today).unwrap_or(self.first),
            last: self.last.succ_opt().unwrap_or(self.last),
        }
    }
}

impl fmt::Display for Nights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{} to {}", self.first, self.last)
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NightState {
    Open,
    Blocked,
    Booked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BlockReason {
    Host,
    Rule,
    Imported,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PriceType {
    Custom,
    Default,
    Weekend,
    /// Smart Pricing.
    DemandBasedPricing,
    #[serde(other)]
    Unknown,
}

/// A reservation, as far as the calendar shows it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stay {
    pub reservation_id: String,
    pub listing_id: ListingId,
    pub check_in: NaiveDate,
    pub check_out: NaiveDate,
    pub guest: Option<String>,
    /// Not yet accepted, or waiting for checks or payment.
    pub requested: bool,
    /// As the site writes it.
    pub payout: Option<String>,
    pub currency: Option<Currency>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Night {
    pub listing_id: ListingId,
    pub date: NaiveDate,
    pub state: NightState,
    /// Why a blocked night is blocked. `host` wins when there are several reasons.
    pub reason: Option<BlockReason>,
    /// What keeps the night closed whatever the host's own block says.
    pub still_closed_by: Option<BlockReason>,
    pub reservation_id: Option<String>,
    /// What the host set, before promotions.
    pub price: Option<Amount>,
    pub price_type: Option<PriceType>,
    pub currency: Option<Currency>,
    /// Whether a guest can book it. An `open` night in a gap shorter than the minimum stay cannot be booked.
    /// Null if the source does not say.
    pub bookable: Option<bool>,
    /// The shortest stay that may start on this night. Null if the source does not say.
    pub min_nights: Option<u32>,
    /// The host's private note. Only a read of the calendar gives it: it is null in operations and previews.
    pub note: Option<String>,
    /// Present and true if the source does not say who closed a night, or what kind its price is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub coarse: bool,
}

impl Night {
    /// Where the source does not say who closed the night, we take it to be the host.
    pub fn host_blocked(&self) -> bool {
        self.reason == Some(self.reason_of_a_block())
    }

    /// The reason that the host's own block has in this night's source.
    pub fn reason_of_a_block(&self) -> BlockReason {
        if self.coarse { BlockReason::Unknown } else { BlockReason::Host }
    }

    /// Open, but among too few open nights to make up the minimum stay.
    pub fn is_in_a_gap(&self) -> bool {
        self.state == NightState::Open && self.bookable == Some(false)
    }

    /// A price that nothing changes by itself.
    pub fn custom_price(&self) -> Option<Amount> {
        self.price.filter(|_| {
            self.price_type == Some(PriceType::Custom) || self.coarse && self.price_type.is_none()
        })
    }

    pub fn smart_priced(&self) -> bool {
        self.price_type == Some(PriceType::DemandBasedPricing)
    }
}

/// Consecutive nights of one listing in the same state. `to` is exclusive.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Span {
    pub listing_id: ListingId,
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub state: NightState,
    pub reason: Option<BlockReason>,
    pub reservation_id: Option<String>,
    /// Present and false if the nights are open, but too few for the minimum stay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bookable: Option<bool>,
    /// Of each of its nights. Present only if prices were asked for, and the nights are not booked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_type: Option<PriceType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
}

/// Joins nights, given by listing and then by date, into spans.
pub fn spans(nights: &[Night]) -> Vec<Span> {
    spans_with(nights, false)
}

/// The same, cut also where the price or its type changes.
pub fn priced_spans(nights: &[Night]) -> Vec<Span> {
    spans_with(nights, true)
}

fn spans_with(nights: &[Night], prices: bool) -> Vec<Span> {
    let is_priced = |night: &Night| prices && night.state != NightState::Booked;
    nights
        .chunk_by(|a, b| {
            a.date.succ_opt() == Some(b.date)
                && (&a.listing_id, a.state, a.reason, &a.reservation_id)
                    == (&b.listing_id, b.state, b.reason, &b.reservation_id)
                && a.is_in_a_gap() == b.is_in_a_gap()
                && (!is_priced(a) || (a.price, a.price_type) == (b.price, b.price_type))
        })
        .map(|run| Span {
            listing_id: run[0].listing_id.clone(),
            from: run[0].date,
            to: run[0].date + chrono::Days::new(run.len() as u64),
            state: run[0].state,
            reason: run[0].reason,
            reservation_id: run[0].reservation_id.clone(),
            bookable: run[0].is_in_a_gap().then_some(false),
            price: run[0].price.filter(|_| is_priced(&run[0])),
            price_type: run[0].price_type.filter(|_| is_priced(&run[0])),
            currency: run[0].currency.clone().filter(|_| is_priced(&run[0])),
        })
        .collect()
}

#[cfg(test)]
pub mod samples {
    use super::*;

    pub fn date(text: &str) -> NaiveDate {
        text.parse().unwrap()
    }

    /// An open night of listing 7 at 100 EUR.
    pub fn night(day: &str) -> Night {
        Night {
            listing_id: "7".parse().unwrap(),
            date: date(day),
            state: NightState::Open,
            reason: None,
            still_closed_by: None,
            reservation_id: None,
            price: Some(100.0.try_into().unwrap()),
            price_type: Some(PriceType::Default),
            currency: Some("EUR".parse().unwrap()),
            bookable: Some(true),
            min_nights: Some(1),
            note: None,
            coarse: false,
        }
    }

    pub fn blocked(day: &str, reason: BlockReason) -> Night {
        Night {
            state: NightState::Blocked,
            reason: Some(reason),
            still_closed_by: Some(reason).filter(|reason| *reason != BlockReason::Host),
            bookable: Some(false),
            ..night(day)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{samples::*, *};

    #[test]
    fn a_span_ends_on_the_day_after_its_last_night_and_splits_on_the_reason() {
        let found = spans(&[
            Night { bookable: Some(false), ..night("2030-01-29") },
            night("2030-01-30"),
            night("2030-01-31"),
            blocked("2030-02-01", BlockReason::Host),
            blocked("2030-02-02", BlockReason::Rule),
        ]);
        let ends: Vec<_> = found.iter().map(|span| span.to.to_string()).collect();
        assert_eq!(ends, ["2030-01-30", "2030-02-01", "2030-02-02", "2030-02-03"]);
        assert_eq!((found[0].bookable, found[2].bookable), (Some(false), None));
    }

    #[test]
    fn a_priced_span_also_ends_where_the_price_or_its_type_changes_unless_it_is_booked() {
        let (dear, booked) = (120.0.try_into().ok(), NightState::Booked);
        let nights = [
            night("2030-02-01"),
            night("2030-02-02"),
            Night { price_type: Some(PriceType::DemandBasedPricing), ..night("2030-02-03") },
            Night { price: dear, ..night("2030-02-04") },
            Night { price: dear, state: booked, ..night("2030-02-05") },
            Night { state: booked, ..night("2030-02-06") },
        ];
        let told = |span: &Span| serde_json::json!([span.price, span.price_type]).to_string();
        let expected =
            [r#"[100,"default"]"#, r#"[100,"demand_based_pricing"]"#, r#"[120,"default"]"#, "[null,null]"];
        assert_eq!(Vec::from_iter(priced_spans(&nights).iter().map(told)), expected);
        assert_eq!(Vec::from_iter(spans(&nights).iter().map(told)), ["[null,null]"; 2]);
    }
}
