//! A calendar change as a host means it, before the calendar has said which nights and prices that comes to.

pub mod asked;
pub mod request;
pub mod resolve;
pub mod terms;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::{
    ToSchema,
    openapi::schema::{ArrayBuilder, ObjectBuilder, OneOfBuilder, Type},
};

use super::run::change::price;
use crate::domain::{
    Amount, Availability, Change, Currency, Day, Invalid, ListingId, Listings, Nights, Only, Percent,
    Weekdays,
};

const USUAL_GAP: u8 = 2;
const LONGEST_GAP: u8 = 30;

/// Sets the state, the price or both of some nights. **Both named nights are included.**
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = RequestedChange)]
pub struct Wish {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listing_id: Option<ListingId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(schema_with = listings_schema)]
    pub listing_ids: Option<Listings>,
    pub first_night: Day,
    pub last_night: Day,
    /// Only the nights that begin on these days, such as `["fri", "sat"]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    pub weekdays: Option<Weekdays>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only: Option<Only>,
    /// With `only: gaps`: from 1 to 30 nights, and 2 unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_gap: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<Availability>,
    /// A whole number, in the listing's currency.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "price")]
    pub price: Option<Amount>,
    /// In place of `price`: moves each night's own, such as `15` or `-10`. For 24 hours the same request
    /// returns its first operation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    pub price_percent: Option<Percent>,
    /// If given, it must be the listing's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
}

fn listings_schema() -> OneOfBuilder {
    let text = || ObjectBuilder::new().schema_type(Type::String);
    OneOfBuilder::new()
        .item(ArrayBuilder::new().items(text()))
        .item(text().enum_values(Some(["all"])))
        .description(Some("In place of `listing_id`: several ids, or `all`."))
}

impl From<Change> for Wish {
    fn from(Change { listing_id, first_night, last_night, state, price, currency }: Change) -> Self {
        Self {
            listing_id: Some(listing_id),
            listing_ids: None,
            first_night,
            last_night,
            weekdays: None,
            only: None,
            max_gap: None,
            state,
            price,
            price_percent: None,
            currency,
        }
    }
}

impl Wish {
    /// The change that it is, if it names its one listing, its nights and its price outright.
    pub fn exact(&self) -> Option<Change> {
        Some(self.on(self.listing_id.as_ref().filter(|_| !self.selects())?, self.nights().ok()?))
    }

    /// Whether it describes its nights or prices, and does not name them.
    pub fn selects(&self) -> bool {
        self.listing_ids.is_some()
            || self.weekdays.is_some()
            || self.only.is_some()
            || self.price_percent.is_some()
    }

    /// Whoever prices "all weekends" does not mean those that are sold. Whoever blocks them must hear of those.
    pub fn passes_over_the_unsellable(&self) -> bool {
        self.selects() && self.state.is_none()
    }

    pub fn sets_a_price(&self) -> bool {
        self.price.is_some() || self.price_percent.is_some()
    }

    pub fn nights(&self) -> Result<Nights, Invalid> {
        Nights::new(self.first_night.0, self.last_night.0)
    }

    /// The nights of its range that have one of its weekdays.
    pub fn dates(&self) -> impl Iterator<Item = NaiveDate> {
        self.nights().into_iter().flat_map(Nights::dates).filter(|date| self.has_date(*date))
    }

    fn has_date(&self, date: NaiveDate) -> bool {
        (self.first_night.0..=self.last_night.0).contains(&date)
            && self.weekdays.as_ref().is_none_or(|days| days.contains(date))
    }

    /// `all` are the account's.
    pub fn listings<'a>(&'a self, all: &'a [ListingId]) -> Vec<&'a ListingId> {
        match &self.listing_ids {
            None => self.listing_id.iter().collect(),
            Some(Listings::These(ids)) => ids.iter().collect(),
            Some(Listings::All) => all.iter().collect(),
        }
    }

    /// Whether it can mean this night, whatever the night's state.
    pub fn covers(&self, listing: &ListingId, date: NaiveDate) -> bool {
        self.has_date(date)
            && match &self.listing_ids {
                None => self.listing_id.as_ref() == Some(listing),
                Some(Listings::These(ids)) => ids.contains(listing),
                Some(Listings::All) => true,
            }
    }

    /// The longest gap that it means, if it means gaps.
    pub fn gap(&self) -> Option<u8> {
        (self.only == Some(Only::Gaps)).then(|| self.max_gap.unwrap_or(USUAL_GAP))
    }

    /// A percentage is left out.
    fn on(&self, listing: &ListingId, nights: Nights) -> Change {
        Change {
            listing_id: listing.clone(),
            first_night: Day(nights.first()),
            last_night: Day(nights.last()),
            state: self.state,
            price: self.price,
            currency: self.currency.clone(),
        }
    }

    fn check_terms(&self) -> Result<(), Invalid> {
        let why = if self.listing_id.is_some() == self.listing_ids.is_some() {
            "give either `listing_id` or `listing_ids`".into()
        } else if self.price.is_some() && self.price_percent.is_some() {
            "give either `price` or `price_percent`".into()
        } else if self.state.is_none() && !self.sets_a_price() {
            "the change sets neither `state` nor `price`".into()
        } else if self.max_gap.is_some() && self.gap().is_none() {
            "`max_gap` belongs with `only: gaps`".into()
        } else if self.gap().is_some_and(|gap| !(1..=LONGEST_GAP).contains(&gap)) {
            format!("`max_gap` is from 1 to {LONGEST_GAP} nights")
        } else if self.dates().next().is_none() {
            format!("none of the `weekdays` falls on {}", self.nights()?)
        } else {
            return Ok(());
        };
        Err(Invalid(why))
    }
}
