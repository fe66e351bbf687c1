//! The reads of the two calendars.

use std::ops::Range;

use chrono::{Datelike, Months, NaiveDate, TimeDelta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, parse, plain_id};
use crate::practice::model::{
    BOOKING_WINDOW_DAYS, Listing, Night, PriceType, RULE_SETS, Stay, StayStatus, World, nights_from,
};
use crate::practice::sample::FAMILY_NAME;

const MOST_DAYS: usize = 400;
const BOOTSTRAP_LISTINGS: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dates {
    start_date: NaiveDate,
    end_date: NaiveDate,
}

/// `multicalBootstrap`, which is only ever embedded in the grid's HTML.
pub fn bootstrap(world: &World) -> Value {
    let today = world.calendar_today();
    let month = today - TimeDelta::days(today.day0().into());
    let dates = Dates { start_date: today - TimeDelta::days(3), end_date: today + TimeDelta::days(28) };
    let mut first = listings_and_calendars(world, 0..BOOTSTRAP_LISTINGS, &dates);
    first["multiCalendarListingsAttributes"]["metadata"]["allListingIds"] =
        world.listings.iter().map(|listing| listing.id.as_str()).collect();
    let rule_sets =
        RULE_SETS.iter().map(|set| json!({"id": set.id, "title": set.name, "summary": set.summary}));
    json!({"patek": {"getMultiCalendarBootstrap": {
        "calendarStart": month - Months::new(13),
        "calendarEnd": month + Months::new(38) - TimeDelta::days(1),
        "ruleGroups": rule_sets.collect::<Value>(),
        "teamPermissions": null,
        "multiCalendarListingsAndCalendarsResponse": first,
    }}})
}

/// `multicalListingsAndCalendars`.
pub fn grid(world: &World, variables: &Value) -> Data {
    let (offset, limit): (usize, usize) = (parse(&variables["offset"])?, parse(&variables["limit"])?);
    let answer = listings_and_calendars(world, offset..offset.saturating_add(limit), &parse(variables)?);
    Ok(json!({"patek": {"getMultiCalendarListingsAndCalendars": answer}}))
}

fn listings_and_calendars(world: &World, rows: Range<usize>, dates: &Dates) -> Value {
    let listings = world.listings.iter().take(rows.end).skip(rows.start);
    let attributes = listings.clone().map(|listing| {
        json!({
            "listingId": listing.id,
            "listingNameOrPlaceholderName": listing.name,
            "nickname": listing.nickname,
            "listingCurrency": listing.currency,
            "listingActive": true,
        })
    });
    let access = if world.faults.grid_read_only { "HIDE" } else { "INTERACTIVE" };
    let calendars = listings.map(|listing| {
        let mut calendar = json!({
            "listingId": listing.id,
            "startDate": dates.start_date,
            "endDate": dates.end_date,
            "listingAttributes": {"calendarRules": {"maxDaysNotice": BOOKING_WINDOW_DAYS}},
            "permissionMeta": {
                "uiSpecializationConfig": {
                    "editPanel": access,
                    "editPanelPrice": access,
                    "editPanelAvailability": access,
                    "editPanelRuleSet": access,
                    "calendarNotes": access,
                },
            },
        });
        let days = nights_from(dates.start_date, dates.end_date).take(MOST_DAYS);
        calendar["days"] = days.map(|date| grid_day(world, listing, date, &listing.night(date))).collect();
        calendar
    });
    // Assigned, because `json!` would copy every day again.
    let mut answer = json!({"multiCalendarListingsAttributes": {
        "multiCalendarListings": attributes.collect::<Value>(),
        "metadata": {"recordCount": world.listings.len()},
    }});
    answer["hostCalendarsResponse"]["calendars"] = calendars.collect();
    answer
}

/// `night` need not be the stored one: the answer to a lost save shows what was asked for.
pub fn grid_day(world: &World, listing: &Listing, date: NaiveDate, night: &Night) -> Value {
    let stay = world.stay_on(&listing.id, date);
    let price = listing.price(night);
    let available = stay.is_none() && night.closed_by().is_none();
    let gap = world.gap_around(listing, date).filter(|_| available);
    let (min_nights, rule_type) = night.min_nights();
    let promotion =
        (night.percent_off > 0).then(|| json!({"type": "CUSTOM", "percentOff": night.percent_off}));
    json!({
        "day": date,
        "listingId": listing.id,
        "available": available,
        "bookable": available && gap.is_none() && date >= world.calendar_today(),
        "unbookableReasons": gap.map(|length| json!([{"suggestedMinNights": length.to_string()}])),
        "availabilityConstraints": {"minNightsRule": {"numNights": min_nights, "ruleType": rule_type}},
        "isAvailabilityLocked": false,
        "notes": night.note,
        "ruleGroupId": night.rule_set.map(|set| set.id),
        "promotions": promotion.as_slice(),
        "price": {
            "nativePrice": price.set,
            "nativeAdjustedPrice": price.shown,
            "nativeCurrency": listing.currency,
            "type": price.kind,
            "smartPricingOptedIn": night.smart_price.is_some() || world.faults.smart_switch,
            "smartPricingOverridden": night.smart_price.is_some() && price.kind == PriceType::Custom,
        },
        "unavailabilityReasons": reasons(world, night, stay),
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
            "nestedEvent": null,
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
    let days = nights_from(pad(dates.start_date, -3), pad(dates.end_date, 3)).take(MOST_DAYS).map(|date| {
        let (night, stay) = (listing.night(date), world.stay_on(&listing.id, date));
        let price = listing.price(&night);
        json!({
            "day": date,
            "available": stay.is_none() && night.closed_by().is_none(),
            "reservationData": stay.map(|stay| reservation(world, stay)),
            "customSettings": night.seasonal_min_nights.map(|nights| json!({"minNights": nights})),
            "priceData": {
                "nativePrice": price.set,
                "price": price.shown,
                "currency": listing.currency,
                "promotionType": (night.percent_off > 0).then_some("CUSTOM"),
                "listingSmartPricingEnabled": night.smart_price.is_some() || world.faults.smart_switch,
            },
        })
    });
    Ok(json!({"presentation": {"hostCalendar": {"sections": {
        "headerSection": {"listingName": listing.name},
        "calendarGridViewSection": {"days": days.collect::<Value>()},
    }}}}))
}
