//! The routes under `/__practice`, by which a test plays everyone but the gateway.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use chrono::{NaiveDate, TimeDelta};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::model::{Content, Draft, Edit, Folder, Role, Side, StayStatus, World, nights_from};
use super::{Site, sample};

type Refusal = (StatusCode, Json<Value>);
type Outcome = Result<Json<Value>, Refusal>;

const LONGEST_RANGE_DAYS: i64 = 1500;

fn refuse(status: StatusCode, why: impl ToString) -> Refusal {
    (status, Json(json!({"error": why.to_string()})))
}

fn unknown(what: &str, id: &str) -> Refusal {
    refuse(StatusCode::NOT_FOUND, format!("there is no {what} {id}"))
}

/// Unlike axum's extractor, this needs no content type and answers 400 to every bad body.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(|error| refuse(StatusCode::BAD_REQUEST, error))
}

fn nights(first: NaiveDate, last: NaiveDate) -> Result<Vec<NaiveDate>, Refusal> {
    if (0..LONGEST_RANGE_DAYS).contains(&(last - first).num_days()) {
        Ok(nights_from(first, last).collect())
    } else {
        Err(refuse(StatusCode::BAD_REQUEST, format!("the range must hold 1 to {LONGEST_RANGE_DAYS} nights")))
    }
}

pub async fn faults(State(site): State<Site>, body: Bytes) -> Outcome {
    let mut world = site.world();
    world.faults = parse(&body)?;
    Ok(Json(json!(world.faults)))
}

#[derive(Deserialize)]
struct Text {
    thread_id: String,
    text: String,
}

pub async fn guest_message(State(site): State<Site>, body: Bytes) -> Outcome {
    let Text { thread_id, text } = parse(&body)?;
    let mut world = site.world();
    let host = world.host.clone();
    let thread = world.thread_mut(&thread_id).ok_or_else(|| unknown("thread", &thread_id))?;
    let guest = thread.people.iter().map(|(person, _)| person).find(|person| **person != host).cloned();
    thread.unread = true;
    Ok(Json(json!({"id": thread.add(Side::Guest, guest.as_ref(), Content::Text(text)).id})))
}

#[derive(Deserialize)]
struct Name {
    thread_id: String,
    name: String,
}

pub async fn guest_name(State(site): State<Site>, body: Bytes) -> Outcome {
    let Name { thread_id, name } = parse(&body)?;
    let mut world = site.world();
    let thread = world.thread_mut(&thread_id).ok_or_else(|| unknown("thread", &thread_id))?;
    let booker = thread.people.iter_mut().find(|(_, role)| *role == Role::Booker);
    booker.ok_or_else(|| unknown("guest in thread", &thread_id))?.0.name = name;
    Ok(Json(json!({})))
}

pub async fn colleague_message(State(site): State<Site>, body: Bytes) -> Outcome {
    let Text { thread_id, text } = parse(&body)?;
    let mut world = site.world();
    let thread = world.thread_mut(&thread_id).ok_or_else(|| unknown("thread", &thread_id))?;
    let cohost = sample::cohost();
    thread.join(&cohost, Role::Cohost);
    Ok(Json(json!({"id": thread.add(Side::Host, Some(&cohost), Content::Text(text)).id})))
}

/// Shows the messages that `send_visible_after_ms` hides.
pub async fn release(State(site): State<Site>) -> Json<Value> {
    for message in site.world().threads.iter_mut().flat_map(|thread| &mut thread.messages) {
        message.hidden_for = TimeDelta::zero();
    }
    Json(json!({}))
}

pub async fn composer_draft(State(site): State<Site>, body: Bytes) -> Outcome {
    let Text { thread_id, text } = parse(&body)?;
    let mut world = site.world();
    world.thread(&thread_id).ok_or_else(|| unknown("thread", &thread_id))?;
    world.drafts.insert(thread_id, Draft { id: Uuid::new_v4().to_string(), text });
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct Booking {
    listing_id: String,
    check_in: NaiveDate,
    check_out: NaiveDate,
}

pub async fn booking(State(site): State<Site>, body: Bytes) -> Outcome {
    let Booking { listing_id, check_in, check_out } = parse(&body)?;
    let mut world = site.world();
    let listing = world.listing(&listing_id).ok_or_else(|| unknown("listing", &listing_id))?;
    let nights = nights(check_in, check_out.pred_opt().unwrap_or(check_out))?;
    if let Some(taken) = nights.into_iter().find(|night| world.stay_on(&listing_id, *night).is_some()) {
        return Err(refuse(StatusCode::CONFLICT, format!("{taken} is already booked")));
    }
    let mut stay = sample::stay(world.stays.len(), listing, check_in..check_out);
    let mut thread = sample::booking_thread(world.threads.len(), &world.host, &mut stay);
    thread.unread = true;
    thread.join(&world.viewer, Role::Cohost);
    let answer = json!({"code": stay.code, "thread_id": thread.id});
    world.stays.push(stay);
    world.threads.push(thread);
    Ok(Json(answer))
}

#[derive(Deserialize)]
struct Alteration {
    code: String,
    check_in: NaiveDate,
    check_out: NaiveDate,
}

/// Unlike a booking, this can put a stay on top of another.
pub async fn alteration(State(site): State<Site>, body: Bytes) -> Outcome {
    let Alteration { code, check_in, check_out } = parse(&body)?;
    nights(check_in, check_out.pred_opt().unwrap_or(check_out))?;
    let mut world = site.world();
    let stay = world.stays.iter_mut().find(|stay| stay.code == code).ok_or_else(|| unknown("stay", &code))?;
    (stay.check_in, stay.check_out) = (check_in, check_out);
    if let Some(thread) = world.threads.iter_mut().find(|thread| thread.stay_code.as_ref() == Some(&code)) {
        thread.dates = Some((check_in, check_out));
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct Cancellation {
    code: String,
}

pub async fn cancellation(State(site): State<Site>, body: Bytes) -> Outcome {
    let Cancellation { code } = parse(&body)?;
    let mut world = site.world();
    let stay = world.stays.iter_mut().find(|stay| stay.code == code).ok_or_else(|| unknown("stay", &code))?;
    stay.status = StayStatus::Canceled;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CalendarEdit {
    listing_id: String,
    first_night: NaiveDate,
    last_night: NaiveDate,
    state: Option<Availability>,
    price: Option<u32>,
    note: Option<String>,
    min_nights: Option<u32>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Availability {
    Open,
    Blocked,
}

pub async fn calendar_edit(State(site): State<Site>, body: Bytes) -> Outcome {
    let CalendarEdit { listing_id, first_night, last_night, state, price, note, min_nights } = parse(&body)?;
    let open = state.map(|state| state == Availability::Open);
    let edit = Edit { open, price, note, min_nights, ..Edit::default() };
    edit_nights(&mut site.world(), &listing_id, &nights(first_night, last_night)?, &edit)?;
    Ok(Json(json!({})))
}

fn edit_nights(
    world: &mut World,
    listing_id: &str,
    nights: &[NaiveDate],
    edit: &Edit,
) -> Result<(), Refusal> {
    world.listing(listing_id).ok_or_else(|| unknown("listing", listing_id))?;
    for night in nights {
        world
            .check_edit(listing_id, *night, edit)
            .map_err(|why| refuse(StatusCode::CONFLICT, why.message))?;
    }
    for night in nights {
        world.apply_edit(listing_id, *night, edit);
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gap {
    listing_id: String,
    first_night: NaiveDate,
    last_night: NaiveDate,
}

/// Gives open nights a minimum stay longer than they are, and blocks an open night on either side.
pub async fn gap(State(site): State<Site>, body: Bytes) -> Outcome {
    let Gap { listing_id, first_night, last_night } = parse(&body)?;
    let nights = nights(first_night, last_night)?;
    let mut world = site.world();
    let listing = world.listing(&listing_id).ok_or_else(|| unknown("listing", &listing_id))?;
    if let Some(closed) = nights.iter().find(|night| !world.is_open(listing, **night)) {
        return Err(refuse(StatusCode::CONFLICT, format!("{closed} is not open")));
    }
    let sides = [first_night.pred_opt(), last_night.succ_opt()].into_iter().flatten();
    let blocked: Vec<_> = sides.filter(|night| world.is_open(listing, *night)).collect();
    let min_nights = nights.len() as u32 + 1;
    edit_nights(&mut world, &listing_id, &nights, &Edit { min_nights: Some(min_nights), ..Edit::default() })?;
    for night in &blocked {
        world.apply_edit(&listing_id, *night, &Edit { open: Some(false), ..Edit::default() });
    }
    Ok(Json(json!({"min_nights": min_nights, "blocked": blocked})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Viewer {
    name: Option<String>,
}

pub async fn viewer(State(site): State<Site>, body: Bytes) -> Outcome {
    let Viewer { name } = parse(&body)?;
    let mut world = site.world();
    let viewer = name.map_or_else(|| world.host.clone(), |name| sample::other_viewer(&name));
    for thread in &mut world.threads {
        if matches!(thread.folder, Folder::Hosting | Folder::Archived) {
            thread.join(&viewer, Role::Cohost);
        }
    }
    let answer = json!({"id": viewer.id, "name": viewer.name});
    world.viewer = viewer;
    Ok(Json(answer))
}
