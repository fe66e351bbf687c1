//! The reads about reservations, and the list of listings.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, global_id, parse, plain_id};
use crate::practice::model::{Stage, Stay, World};
use crate::practice::sample::FAMILY_NAME;

const PAGE: usize = 40;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Page {
    #[serde(rename = "_offset")]
    offset: usize,
    collection: String,
}

/// `/api/v2/reservations`.
pub fn page(world: &World, page: &Page) -> Value {
    let collection = |stay: &Stay| match stay.stage() {
        Stage::Requested | Stage::Upcoming | Stage::Current => "upcoming",
        Stage::JustLeft | Stage::Past => "completed",
        Stage::Canceled => "canceled",
    };
    let is_wanted = |stay: &&Stay| ["", "all", collection(stay)].contains(&page.collection.as_str());
    let mut stays: Vec<_> = world.stays.iter().filter(is_wanted).collect();
    stays.retain(|_| !world.faults.reservations_empty);
    stays.sort_by_key(|stay| stay.check_in);
    if page.collection != "upcoming" {
        stays.reverse();
    }
    let rows = stays.iter().skip(page.offset).take(PAGE).map(|stay| row(world, stay));
    json!({
        "reservations": rows.collect::<Value>(),
        "metadata": {
            "total_count": stays.len(),
            "page_count": stays.len().div_ceil(PAGE),
            "page_index": page.offset / PAGE,
        },
    })
}

fn row(world: &World, stay: &Stay) -> Value {
    let locale = world.faults.locale;
    json!({
        "confirmation_code": stay.code,
        "start_date": stay.check_in,
        "end_date": stay.check_out,
        "booked_date": stay.booked_on,
        "nights": stay.nights(),
        "listing_id_str": stay.listing_id,
        "listing_name": world.listing(&stay.listing_id).map(|listing| &listing.name),
        "guest_user": {
            "id": stay.guest.id,
            "first_name": stay.guest.name,
            "full_name": format!("{} {FAMILY_NAME}", stay.guest.name),
            "phone": "+1 202-555-0100",
        },
        "guest_details": {"number_of_adults": stay.adults, "number_of_children": 0, "number_of_infants": 0},
        "earnings": locale.money(stay.payout_cents, stay.currency),
        "user_facing_status_key": match stay.stage() {
            Stage::Requested => "request",
            Stage::Upcoming => "accepted",
            Stage::Current => "current",
            Stage::JustLeft | Stage::Past => "complete",
            Stage::Canceled => "canceled_by_guest",
        },
        "user_facing_status_localized": locale.status(Some(stay.stage())),
        "bessie_thread_id": stay.thread_id,
    })
}

/// `HostReservationDetailsQuery`, by thread or by code. An inquiry has a listing but no reservation.
pub fn details(world: &World, variables: &Value) -> Data {
    let thread = variables["threadId"].as_str().and_then(|id| world.thread(&plain_id(id)));
    let stay = match thread {
        Some(thread) => world.stay_of(thread),
        None => {
            let by_code = variables["confirmationCode"].as_str().and_then(|code| world.stay(code));
            Some(by_code.ok_or("We couldn’t find that reservation.")?)
        }
    };
    let listing = thread.and_then(|thread| world.listing(thread.listing_id.as_deref()?));
    Ok(json!({"hostReservationDetails": {
        "reservation": stay.map(|stay| row(world, stay)),
        "listingName": listing.map(|listing| &listing.name),
        "note": thread.map(|thread| &thread.note),
    }}))
}

/// `multicalAdditionalReservationData`.
pub fn payouts(world: &World, variables: &Value) -> Data {
    let codes: Vec<String> = parse(&variables["confirmationCodes"])?;
    let locale = world.faults.locale;
    let resources = codes.iter().filter_map(|code| world.stay(code)).map(|stay| {
        json!({
            "confirmationCode": stay.code,
            "hostPayoutFormatted": locale.money(stay.payout_cents, stay.currency),
            "hostFacingStatus": locale.status(Some(stay.stage())),
        })
    });
    Ok(json!({
        "patek": {"getAdditionalReservationData": {"reservationResources": resources.collect::<Value>()}},
    }))
}

/// `UnifiedListOfListingsQuery`.
pub fn listings(world: &World) -> Value {
    let edges = world.listings.iter().map(|listing| {
        json!({"node": {
            "id": global_id("StaySupplyListing", &listing.id),
            "nameOrPlaceholderName": listing.name,
            "nickname": listing.nickname,
            "location": {"city": listing.town},
            "statuses": {"listingDisplayStatus": "LISTED"},
        }})
    });
    json!({"listingsOfAllTypes": {"edges": edges.collect::<Value>()}})
}
