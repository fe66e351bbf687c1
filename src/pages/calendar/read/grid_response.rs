//! Reads the grid's own response.

use std::collections::HashSet;

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;

use super::{shape::holder_of, stay::WireStay};
use crate::{
    domain::{Amount, BlockReason, Currency, Listing, ListingId, Night, NightState, PriceType, Stay},
    pages::{Unreadable, read::site_errors},
};

const CALENDARS: &str = "hostCalendarsResponse";

#[derive(Debug, Clone, Default)]
pub struct CalendarResponse {
    pub listings: Vec<Listing>,
    /// How many listings the account has in all.
    pub listing_count: Option<usize>,
    /// All of them from the top, if it says.
    pub announced: Vec<ListingId>,
    pub rights: Vec<Rights>,
    pub nights: Vec<Night>,
    /// What a cell should show, where promotions change the price.
    pub promoted: Vec<(ListingId, NaiveDate, Amount)>,
    pub stays: Vec<Stay>,
}

/// What the signed-in person may edit on a listing.
#[derive(Debug, Clone)]
pub struct Rights {
    pub listing_id: ListingId,
    pub price: bool,
    pub availability: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Root {
    multi_calendar_listings_attributes: Option<Attributes>,
    host_calendars_response: Calendars,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attributes {
    multi_calendar_listings: Vec<WireListing>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireListing {
    #[serde(deserialize_with = "listing_id")]
    listing_id: ListingId,
    listing_name_or_placeholder_name: String,
    #[serde(default)]
    nickname: Value,
    listing_currency: Option<Currency>,
}

#[derive(Deserialize)]
struct Calendars {
    calendars: Vec<Calendar>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Calendar {
    #[serde(deserialize_with = "listing_id")]
    listing_id: ListingId,
    #[serde(default)]
    permission_meta: Value,
    days: Vec<WireDay>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireDay {
    day: NaiveDate,
    available: bool,
    bookable: Option<bool>,
    /// This and the notes prove nothing, so a form that we do not know costs only the field.
    #[serde(default)]
    availability_constraints: Value,
    #[serde(default)]
    notes: Value,
    price: Option<Price>,
    /// May be null but not absent: under a new name, every block would read as lifted.
    #[serde(deserialize_with = "Option::deserialize")]
    unavailability_reasons: Option<Reasons>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Price {
    native_price: Option<Amount>,
    native_adjusted_price: Option<Amount>,
    native_currency: Option<Currency>,
    r#type: Option<PriceType>,
    smart_pricing_overridden: Option<bool>,
}

impl Price {
    /// A price that overrides Smart Pricing is the host's own, whatever its type is called.
    fn kind(&self) -> Option<PriceType> {
        let is_overridden = self.smart_pricing_overridden == Some(true);
        self.r#type.map(|kind| {
            if is_overridden && kind == PriceType::DemandBasedPricing { PriceType::Custom } else { kind }
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reasons {
    #[serde(deserialize_with = "Option::deserialize")]
    host_busy: Option<bool>,
    rule: Option<Value>,
    imported_event: Option<Value>,
    reservation: Option<WireStay>,
}

/// The site's own JSON holds a long id exactly, even as a number.
fn listing_id<'de, D: serde::Deserializer<'de>>(from: D) -> Result<ListingId, D::Error> {
    let id = Value::deserialize(from)?;
    id.as_str().map_or_else(|| id.to_string(), str::to_owned).parse().map_err(serde::de::Error::custom)
}

/// Reads the object that holds the calendars, whatever operation answered with it.
pub fn grid_response(body: &Value) -> Result<CalendarResponse, Unreadable> {
    let root = holder_of(body, CALENDARS).ok_or_else(|| {
        let why = site_errors(body)
            .map_or("this is no calendar's response".into(), |said| format!("the site says {said:?}"));
        Unreadable::new(CALENDARS, format!("missing: {why}"))
    })?;
    let root: Root = serde_path_to_error::deserialize(root)
        .map_err(|error| Unreadable::new(&error.path().to_string(), error.inner()))?;

    let (mut response, mut known) = (CalendarResponse::default(), HashSet::new());
    if let Some(attributes) = root.multi_calendar_listings_attributes {
        let metadata = [&attributes.metadata, &root.metadata];
        let named = metadata.iter().find_map(|metadata| metadata["allListingIds"].as_array());
        let announced = named.and_then(|ids| ids.iter().map(|id| listing_id(id).ok()).collect());
        response.announced = announced.unwrap_or_default();
        let counted = metadata.iter().find_map(|metadata| metadata["recordCount"].as_u64());
        response.listing_count = counted.map(|count| count as usize).max(named.map(Vec::len));
        response.listings = attributes.multi_calendar_listings.into_iter().map(listing).collect();
    }
    for calendar in root.host_calendars_response.calendars {
        let config = &calendar.permission_meta["uiSpecializationConfig"];
        let may = |field: &str| config[field].as_str().is_none_or(|mode| mode == "INTERACTIVE");
        response.rights.push(Rights {
            listing_id: calendar.listing_id.clone(),
            price: may("editPanelPrice"),
            availability: may("editPanelAvailability"),
        });
        for day in calendar.days {
            let promoted = day.price.as_ref().and_then(|price| price.native_adjusted_price);
            response.promoted.extend(promoted.map(|price| (calendar.listing_id.clone(), day.day, price)));
            let (night, stay) = night(&calendar.listing_id, day);
            response.nights.push(night);
            response.stays.extend(stay.filter(|stay| known.insert(stay.clone())));
        }
    }
    Ok(response)
}

fn listing(wire: WireListing) -> Listing {
    Listing {
        listing_id: wire.listing_id,
        name: wire.listing_name_or_placeholder_name,
        nickname: text(&wire.nickname),
        currency: wire.listing_currency,
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The site writes some counts as strings.
fn count(value: &Value) -> Option<u32> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())?.try_into().ok()
}

fn night(listing: &ListingId, day: WireDay) -> (Night, Option<Stay>) {
    let reasons = day.unavailability_reasons.unwrap_or_default();
    let host_busy = reasons.host_busy == Some(true);
    let stay = reasons.reservation.and_then(|stay| stay.holding(listing, day.day, day.available));
    let other_reason = match (reasons.imported_event, reasons.rule) {
        _ if stay.is_some() => None,
        (Some(_), _) => Some(BlockReason::Imported),
        (_, Some(_)) => Some(BlockReason::Rule),
        _ => (!host_busy && !day.available).then_some(BlockReason::Unknown),
    };
    let (state, reason) = match other_reason {
        _ if stay.is_some() => (NightState::Booked, None),
        _ if host_busy => (NightState::Blocked, Some(BlockReason::Host)),
        Some(reason) => (NightState::Blocked, Some(reason)),
        None => (NightState::Open, None),
    };
    let (price, price_type, currency) =
        day.price.map_or((None, None, None), |p| (p.native_price, p.kind(), p.native_currency));
    let night = Night {
        listing_id: listing.clone(),
        date: day.day,
        state,
        reason,
        still_closed_by: other_reason,
        reservation_id: stay.as_ref().map(|stay| stay.reservation_id.clone()),
        price,
        price_type,
        currency,
        bookable: if state == NightState::Open { day.bookable } else { Some(false) },
        min_nights: count(&day.availability_constraints["minNightsRule"]["numNights"]),
        note: text(&day.notes),
        coarse: false,
    };
    (night, stay)
}

#[cfg(test)]
#[path = "grid_response_tests.rs"]
mod tests;
