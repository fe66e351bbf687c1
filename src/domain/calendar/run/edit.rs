//! One press of Save: what it sets, when it may go ahead, and how it is proven.

use std::fmt;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Amount, Availability, Code, ListingId, Night, NightMap, NightState, Nights, PriceType, Problem,
};

/// What one press sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    State(Availability),
    Price(Amount),
}

impl Setting {
    /// Blocks go first and openings last, so that no night is ever on offer at a price that is about to change.
    pub(super) fn turn(self) -> u8 {
        match self {
            Self::State(Availability::Blocked) => 0,
            Self::Price(_) => 1,
            Self::State(Availability::Open) => 2,
        }
    }

    /// Blocked means the host's own block and open means its absence, whatever else closes the night.
    /// A price that Smart Pricing happens to show will drift, so it does not hold.
    pub fn holds_for(self, night: &Night) -> bool {
        self.value_in(night) == Some(self) && !(matches!(self, Self::Price(_)) && night.smart_priced())
    }

    /// Whether it certainly holds. One listing's calendar does not say which prices are Smart Pricing's.
    pub fn needs_no_press(self, night: &Night) -> bool {
        let may_drift = night.coarse && night.price_type == Some(PriceType::Unknown);
        self.holds_for(night) && !(matches!(self, Self::Price(_)) && may_drift)
    }

    /// The same field, as `night` has it.
    pub fn value_in(self, night: &Night) -> Option<Self> {
        match self {
            Self::State(_) if night.host_blocked() => Some(Self::State(Availability::Blocked)),
            Self::State(_) => Some(Self::State(Availability::Open)),
            Self::Price(_) => night.price.map(Self::Price),
        }
    }

    /// Whether the field differs between two readings. Smart Pricing's drift is no difference.
    pub fn differs(self, earlier: &Night, later: &Night) -> bool {
        let drift = matches!(self, Self::Price(_)) && earlier.smart_priced() && later.smart_priced();
        !drift && self.value_in(earlier) != self.value_in(later)
    }

    pub fn apply(self, night: &mut Night) {
        match self {
            Self::Price(price) => (night.price, night.price_type) = (Some(price), Some(PriceType::Custom)),
            Self::State(state) => {
                night.reason = if state == Availability::Blocked {
                    Some(night.reason_of_a_block())
                } else {
                    night.still_closed_by
                };
                night.state = if night.reason.is_some() { NightState::Blocked } else { NightState::Open };
                // Whether an opened night can be booked depends on its neighbours and the minimum stay.
                night.bookable = night.reason.map(|_| false);
            }
        }
    }
}

/// One press of Save.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub listing_id: ListingId,
    pub nights: Nights,
    pub setting: Setting,
    /// The listings in the grid's next rows, which get the same by the same press.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<ListingId>,
}

/// `{:#}` only counts several listings.
impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (nights, ids) = (self.nights, Vec::from_iter(self.listings().map(ListingId::as_str)).join(", "));
        let on = match self.also.len() {
            0 => format!("on listing {ids}"),
            others if f.alternate() => format!("on {} listings", others + 1),
            _ => format!("on listings {ids}"),
        };
        match self.setting {
            Setting::State(Availability::Blocked) => write!(f, "block {nights} {on}"),
            Setting::State(Availability::Open) => write!(f, "open {nights} {on}"),
            Setting::Price(price) => write!(f, "price {nights} at {price} {on}"),
        }
    }
}

impl Edit {
    pub fn new(listing_id: ListingId, nights: Nights, setting: Setting) -> Self {
        Self { listing_id, nights, setting, also: Vec::new() }
    }

    /// From the top.
    pub fn listings(&self) -> impl Iterator<Item = &ListingId> {
        std::iter::once(&self.listing_id).chain(&self.also)
    }

    /// Each night that it changes.
    pub fn places(&self) -> impl Iterator<Item = (&ListingId, NaiveDate)> {
        self.listings().flat_map(|listing| self.nights.dates().map(move |date| (listing, date)))
    }

    pub fn names(&self, listing: &ListingId, date: NaiveDate) -> bool {
        self.nights.contains(date) && self.listings().any(|own| own == listing)
    }

    /// Whether they have a listing in common, on which no more than `days` part their nights.
    pub fn is_within(&self, days: i64, other: &Self) -> bool {
        let (one, two) = (self.nights, other.nights);
        (one.first().max(two.first()) - one.last().min(two.last())).num_days() <= days
            && self.listings().any(|own| other.listings().any(|theirs| own == theirs))
    }

    /// Its nights, as `all` has them.
    pub fn among<'a>(&'a self, all: &'a NightMap) -> impl Iterator<Item = &'a Night> {
        self.places().filter_map(|(listing, date)| all.get(listing, date))
    }

    /// Whether one of its nights stands as approved.
    pub fn shows_in(&self, night: &Night) -> bool {
        self.setting.holds_for(night) && night.state != NightState::Booked
    }

    /// Checks that the nights are still as they were in the draft.
    pub fn check_basis(&self, drafted: &NightMap, live: &NightMap) -> Result<(), Problem> {
        for (listing, date) in self.places() {
            let what = match (drafted.get(listing, date), live.get(listing, date)) {
                (_, Some(now)) if now.state == NightState::Booked => "has been booked",
                (Some(then), Some(now)) if then.currency != now.currency => "has changed its currency",
                (Some(then), Some(now)) if !self.setting.differs(then, now) => continue,
                _ => "has been changed",
            };
            let why = format!("{date} on listing {listing} {what} since the draft was made");
            return Err(Problem::new(Code::BasisChanged, why));
        }
        Ok(())
    }

    /// Compares a fresh reading with the one before the press, which included the neighbours.
    /// `None` if the fresh one lacks a night, or cannot tell our block from what closed it before.
    pub fn compare(&self, before: &NightMap, fresh: &NightMap) -> Option<NightsSighting> {
        let mut sighting = NightsSighting { nights: NightMap::default(), wrong: Vec::new(), untouched: true };
        for then in before.iter() {
            let now = fresh.get(&then.listing_id, then.date)?;
            if now.coarse && !then.coarse && then.still_closed_by.is_some() {
                return None;
            }
            sighting.untouched &= is_unchanged(then, now);
            sighting.wrong.extend((!self.is_right(then, now)).then_some(now.date));
            sighting.nights.insert(now.clone());
        }
        sighting.wrong.sort();
        sighting.wrong.dedup();
        Some(sighting)
    }

    fn is_right(&self, then: &Night, now: &Night) -> bool {
        if !self.nights.contains(now.date) {
            return is_unchanged(then, now);
        }
        // Only the grid's responses tell both fields.
        let is_told = |night: &Night| !night.coarse && night.price.is_some();
        let keeps_the_other = match self.setting {
            Setting::State(_) => then.custom_price() == now.custom_price(),
            Setting::Price(_) => then.host_blocked() == now.host_blocked(),
        };
        self.shows_in(now) && (keeps_the_other || !is_told(then) || !is_told(now))
    }

    /// Each night of `seen` that is not as approved, in words.
    pub fn faults<'a>(
        &'a self,
        before: &'a NightMap,
        seen: &'a NightMap,
    ) -> impl Iterator<Item = (NaiveDate, String)> {
        let is_wrong = |now: &&Night| {
            before.get(&now.listing_id, now.date).is_some_and(|then| !self.is_right(then, now))
        };
        seen.iter().filter(is_wrong).map(|Night { date, listing_id, .. }| {
            (
                *date,
                if self.also.is_empty() {
                    date.to_string()
                } else {
                    format!("{date} on listing {listing_id}")
                },
            )
        })
    }
}

fn is_unchanged(then: &Night, now: &Night) -> bool {
    then.host_blocked() == now.host_blocked() && then.custom_price() == now.custom_price()
}

/// What a fresh load showed of an edit's nights and their neighbours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NightsSighting {
    pub nights: NightMap,
    /// The nights that are not as approved, and the neighbours that changed.
    pub wrong: Vec<NaiveDate>,
    pub untouched: bool,
}
