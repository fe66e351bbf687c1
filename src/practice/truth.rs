//! What the site really holds, for tests to compare with what the gateway reports.

use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Site;
use super::model::{Content, Folder, Listing, Role, Stage, Stay, Thread, World, today};

const DAYS: usize = 400;

#[derive(Deserialize)]
pub struct Reach {
    days: Option<usize>,
}

pub async fn state(State(site): State<Site>, Query(reach): Query<Reach>) -> Json<Value> {
    let (world, days) = (site.world(), reach.days.map_or(DAYS, |days| days.min(DAYS)));
    let (hosting, other): (Vec<_>, Vec<_>) =
        world.threads.iter().partition(|thread| thread.folder == Folder::Hosting);
    Json(json!({
        "today": today(),
        "viewer": {"id": world.viewer.id, "name": world.viewer.name},
        "threads": hosting.into_iter().map(thread).collect::<Value>(),
        "other_threads": other.into_iter().map(thread).collect::<Value>(),
        "listings": world.listings.iter().map(|each| listing(&world, each, days)).collect::<Value>(),
        "reservations": world.stays.iter().map(reservation).collect::<Value>(),
        "writes": world.writes,
        "pages_asked": world.pages_asked,
        "sessions": world.sessions,
        "faults": world.faults,
    }))
}

/// Cheap enough to watch.
pub async fn write_count(State(site): State<Site>) -> Json<usize> {
    Json(site.world().writes.len())
}

fn thread(thread: &Thread) -> Value {
    let messages = thread.messages.iter().map(|message| {
        let kind = match message.content {
            Content::Text(_) => "text",
            Content::Photo => "media",
            Content::Unsent => "unsent",
            Content::Bulletin(_) | Content::ActionCard(_) => "card",
        };
        json!({
            "id": message.id,
            "from": message.from,
            "kind": kind,
            "text": message.content.text(),
            "at": message.at,
            "edited": message.edited,
            "translated_text": message.translation,
            "reply_to": message.parent_id,
        })
    });
    json!({
        "id": thread.id,
        "unread": thread.unread,
        "guest": thread.person(Role::Booker).map(|guest| &guest.name),
        "listing_id": thread.listing_id,
        "reservation_code": thread.stay_code,
        "archived": thread.folder == Folder::Archived,
        "note": thread.note,
        "messages": messages.collect::<Value>(),
    })
}

fn listing(world: &World, listing: &Listing, days: usize) -> Value {
    let nights = today().iter_days().take(days).map(|date| {
        let night = listing.night(date);
        let price = listing.price(&night);
        let (state, reason) = match (world.stay_on(&listing.id, date), night.closed_by()) {
            (Some(_), _) => ("booked", None),
            (None, Some(reason)) => ("blocked", Some(reason)),
            (None, None) => ("open", None),
        };
        let night = json!({
            "state": state,
            "reason": reason,
            "price": price.set,
            "price_type": price.kind,
            "shown_price": price.shown,
            "min_nights": night.min_nights().0,
            "note": night.note,
            "bookable": world.is_bookable(listing, date),
            "rule_set": night.rule_set.map(|set| set.name),
        });
        (date.to_string(), night)
    });
    json!({
        "id": listing.id,
        "name": listing.name,
        "nickname": listing.nickname,
        "currency": listing.currency,
        "nights": nights.collect::<Map<_, _>>(),
    })
}

fn reservation(stay: &Stay) -> Value {
    json!({
        "code": stay.code,
        "guest": stay.guest.name,
        "status": match stay.stage() {
            Stage::Requested => "requested",
            Stage::Upcoming => "confirmed",
            Stage::Current => "current",
            Stage::JustLeft | Stage::Past => "completed",
            Stage::Canceled => "canceled",
        },
        "listing_id": stay.listing_id,
        "thread_id": stay.thread_id,
        "check_in": stay.check_in,
        "check_out": stay.check_out,
        "payout": stay.payout_cents as f64 / 100.0,
        "currency": stay.currency,
    })
}
