//! The reads of the two calendars.

use chrono::{NaiveDate, TimeDelta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, parse, plain_id};
use crate::practice::model::{
    BOOKING_WINDOW_DAYS, Listing, Night, PriceType, Stay, StayStatus, World, nights_from, today,
};
use crate::practice::sample::FAMILY_NAME;

const GRID_LISTINGS: usize = 6;
const GRID_DAYS: usize = 13;
const ONE_LISTING_DAYS: usize = 400;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dates {
    start_date: NaiveDate,
    end_date: NaiveDate,
}

/// `multicalListingsAndCalendars`.
pub fn grid(world: &World, variables: &Value) -> Data {
    let dates: Dates = parse(variables)?;
    let (offset, limit): (usize, usize) = (parse(&variables["offset"])?, parse(&variables["limit"])?);
    let listings = world.listings.iter().skip(offset).take(limit.min(GRID_LISTINGS));
    let attributes = listings.clone().map(|listing| {
        json!({
            "listingId": listing.id,
            "listingNameOrPlaceholderName": listing.name,
            "nickname": listing.nickname,
            "listingCurrency": listing.currency,
            "listingActive": true,
        })
    });
    let calendars = listings.map(|listing| {
        let days = nights_from(dates.start_date, dates.end_date).take(GRID_DAYS);
        json!({
            "listingId": listing.id,
            "startDate": dates.start_date,
            "endDate": dates.end_date,
            "listingAttributes": {"calendarRules": {"maxDaysNotice": BOOKING_WINDOW_DAYS}},
            "permissionMeta": {
                "uiSpecializationConfig": {
                    "editPanelPrice": "INTERACTIVE",
                    "editPanelAvailability": "INTERACTIVE",
                },
            },
            "days": days.map(|date| grid_day(world, listing, date)).collect::<Value>(),
        })
    });
    Ok(json!({"patek": {"getMultiCalendarListingsAndCalendars": {
        "multiCalendarListingsAttributes": {
            "multiCalendarListings": attributes.collect::<Value>(),
            "metadata": {"recordCount": world.listings.len()},
        },
        "hostCalendarsResponse": {"calendars": calendars.collect::<Value>()},
    }}}))
}

fn grid_day(world: &World, listing: &Listing, date: NaiveDate) -> Value {
    let (night, stay) = (listing.night(date), world.stay_on(&listing.id, date));
    let price = listing.price(&night);
    let available = stay.is_none() && night.closed_by().is_none();
    let promotion =
        (night.percent_off > 0).then(|| json!({"type": "CUSTOM", "percentOff": night.percent_off}));
    json!({
        "day": date,
        "listingId": listing.id,
        "available": available,
        "bookable": available && date >= today(),
        "notes": night.note,
        "ruleSetName": night.rule_set,
        "promotions": promotion.as_slice(),
        "price": {
            "nativePrice": price.set,
            "nativeAdjustedPrice": price.shown,
            "nativeCurrency": listing.currency,
            "type": price.kind,
            "smartPricingOptedIn": night.smart_price.is_some(),
            "smartPricingOverridden": night.smart_price.is_some() && price.kind == PriceType::Custom,
        },
        "unavailabilityReasons": reasons(world, &night, stay),
    })
}

fn reasons(world: &World, night: &Night, stay: Option<&Stay>) -> Option<Value> {
    let has_reason = stay.is_some() || (night.closed_by().is_some() && !night.unexplained);
    has_reason.then(|| {
        json!({
            "hostBusy": night.host_blocked,
            "busySubtype": night.host_blocked.then_some("HOST_BUSY"),
            "rule": night.rule,
            "importedEvent": night.imported_from.map(|name| json!({"name": name})),
            "expiredReservation": night.expired_request.then(|| json!({"status": 5})),
            "blackoutReason": null,
            "reservation": stay.map(|stay| reservation(world, stay)),
        })
    })
}

fn reservation(world: &World, stay: &Stay) -> Value {
    json!({
        "confirmationCode": stay.code,
        "startDate": stay.check_in,
        "endDate": stay.check_out,
        "nights": stay.nights(),
        "guestInfo": {"firstName": stay.guest.name, "lastName": FAMILY_NAME},
        "numberOfGuests": stay.adults,
        "hostCurrency": stay.currency,
        "statusString": world.faults.locale.status(Some(stay.stage())),
        "status": match stay.status {
            StayStatus::Accepted => 1,
            StayStatus::Requested => 3,
            StayStatus::Canceled => 8,
        },
    })
}

/// `getDLSHostCalendar`, which gives a few days more than it is asked for.
pub fn one_listing(world: &World, variables: &Value) -> Data {
    let dates: Dates = parse(variables)?;
    let id: String = parse(&variables["listingId"])?;
    let listing = world.listing(&plain_id(&id)).ok_or("We couldn’t find that listing.")?;
    let pad = |date: NaiveDate, days| date.checked_add_signed(TimeDelta::days(days)).unwrap_or(date);
    let days =
        nights_from(pad(dates.start_date, -3), pad(dates.end_date, 3)).take(ONE_LISTING_DAYS).map(|date| {
            let (night, stay) = (listing.night(date), world.stay_on(&listing.id, date));
            let price = listing.price(&night);
            json!({
                "day": date,
                "available": stay.is_none() && night.closed_by().is_none(),
                "reservationData": stay.map(|stay| reservation(world, stay)),
                "priceData": {
                    "nativePrice": price.set,
                    "price": price.shown,
                    "currency": listing.currency,
                    "promotionType": (night.percent_off > 0).then_some("CUSTOM"),
                    "listingSmartPricingEnabled": night.smart_price.is_some(),
                },
            })
        });
    Ok(json!({"presentation": {"hostCalendar": {"sections": {
        "headerSection": {"listingName": listing.name},
        "calendarGridViewSection": {"days": days.collect::<Value>()},
    }}}}))
}
