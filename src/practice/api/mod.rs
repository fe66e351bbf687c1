//! The requests that the pages make: `/api/v3/<Operation>/<hash>`, reads by GET and writes by POST.

mod calendar;
mod embedded;
mod inbox;
mod message;
mod operations;
mod reservations;
mod save;
mod send;
mod thread;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::Utc;
use futures_util::{StreamExt, stream};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use embedded::{embedded_listings, first_data};
pub use operations::addresses;

use super::Site;
use super::faults::strikes;
use super::gates::{Gate, airlock};
use super::model::{World, Write};

/// An operation's `data`, or the message of its error.
type Data = Result<Value, String>;

/// What became of a write.
struct Written {
    data: Data,
    stored: bool,
    answer_dropped: bool,
}

impl Written {
    fn refused(why: impl Into<String>) -> Self {
        Self { data: Err(why.into()), stored: false, answer_dropped: false }
    }

    /// A refusal that is worded inside `data`, with no `errors`.
    fn declined(data: Value) -> Self {
        Self { data: Ok(data), stored: false, answer_dropped: false }
    }

    fn stored(data: Value) -> Self {
        Self { data: Ok(data), stored: true, answer_dropped: false }
    }
}

type Reader = fn(&mut World, &Value) -> Data;

fn reader(usual_name: &str) -> Option<Reader> {
    Some(match usual_name {
        "ViaductInboxData" => |world, variables| inbox::page(world, variables),
        "ViaductGetThreadAndDataQuery" => thread::with_messages,
        "ThreadMessagesPageQuery" => |world, variables| thread::messages_alone(world, variables),
        "HostReservationDetailsQuery" => |world, variables| reservations::details(world, variables),
        "multicalListingsAndCalendars" => |world, variables| calendar::grid(world, variables),
        "multicalAdditionalReservationData" => |world, variables| reservations::payouts(world, variables),
        "getDLSHostCalendar" => |world, variables| calendar::one_listing(world, variables),
        "CalendarEditCheckQuery" => |_, _| Ok(json!({"calendarEditCheck": {"warnings": []}})),
        _ => return None,
    })
}

pub async fn get(
    State(site): State<Site>,
    Path((operation, _hash)): Path<(String, String)>,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Response {
    let variables =
        query.get("variables").and_then(|text| serde_json::from_str(text).ok()).unwrap_or(json!({}));
    read(&mut site.world(), operations::usual_name(&operation), &variables, &headers)
}

pub async fn post(
    State(site): State<Site>,
    Path((operation, _hash)): Path<(String, String)>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let world = &mut *site.world();
    if let Some(data) = background(world, &operation) {
        return Gate::facing(world, &headers).map_or_else(|| answer(Ok(data)), |gate| gate.refusal());
    }
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let (name, variables) = (operations::usual_name(&operation), body["variables"].clone());
    if reader(name).is_some() {
        return read(world, name, &variables, &headers);
    }
    let (response, stored) = write(world, name, &variables, &headers);
    world.writes.push(Write { operation, variables, stored, at: Utc::now() });
    response
}

fn read(world: &mut World, name: &str, variables: &Value, headers: &HeaderMap) -> Response {
    if let Some(gate) = Gate::facing(world, headers) {
        return gate.refusal();
    }
    if strikes(&mut world.faults.reads_fail) {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    if strikes(&mut world.faults.reads_dropped) {
        return broken_answer();
    }
    let data =
        reader(name).map_or_else(|| Err("PersistedQueryNotFound".into()), |read| read(world, variables));
    answer(data.map(|data| operations::shaped(name, &world.faults, data)))
}

/// The answer, and whether anything was stored.
fn write(world: &mut World, name: &str, variables: &Value, headers: &HeaderMap) -> (Response, bool) {
    if let Some(gate) = Gate::facing(world, headers) {
        return (gate.refusal(), false);
    }
    let written = match name {
        "CreateBulkMessagesMutation" if world.faults.phone_notice => {
            return (airlock(&json!({"action_name": "PHONE_MASKING_SOFT_BLOCK"})), false);
        }
        "CreateBulkMessagesMutation" => send::messages(world, variables),
        "CreateLastMessageReadViaductMutation" => send::mark_read(world, variables),
        "UpdateHostNoteMutation" => send::note(world, variables),
        "UpdateCalendarsForHost" => save::grid(world, variables),
        "multicalUpdateTimelines" => save::rule_set(world, variables),
        "EditPanelPricingSettingsMutation" => save::price(world, variables),
        "EditPanelAvailabilityMutation" => save::availability(world, variables),
        _ => Err("The practice site records this request but does not carry it out.".into()),
    }
    .unwrap_or_else(Written::refused);
    (if written.answer_dropped { broken_answer() } else { answer(written.data) }, written.stored)
}

pub async fn get_v2(
    State(site): State<Site>,
    Path(resource): Path<String>,
    Query(query): Query<reservations::Page>,
    headers: HeaderMap,
) -> Response {
    let world = site.world();
    match Gate::facing(&world, &headers) {
        Some(gate) => gate.refusal(),
        None if operations::usual_name(&resource) == "reservations" => {
            let page = reservations::page(&world, &query);
            Json(operations::shaped("reservations", &world.faults, page)).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

pub async fn post_v2(site: State<Site>, Path(resource): Path<String>, uri: Uri, body: Bytes) -> Response {
    match resource.as_str() {
        "client_configs" | "marketing_event_tracking" | "get-data-layer-variables" | "sample_boot" => {
            Json(json!({})).into_response()
        }
        _ => stray(site, Method::POST, uri, body).await.into_response(),
    }
}

/// Records a write to an address that takes none.
pub async fn stray(State(site): State<Site>, method: Method, uri: Uri, body: Bytes) -> StatusCode {
    let variables = serde_json::from_slice(&body).unwrap_or_default();
    site.world().writes.push(Write {
        operation: format!("{method} {}", uri.path()),
        variables,
        stored: false,
        at: Utc::now(),
    });
    StatusCode::METHOD_NOT_ALLOWED
}

/// The POSTs that pages make unasked, which change nothing.
fn background(world: &World, operation: &str) -> Option<Value> {
    match operation {
        "SyncProtocolSubscription" => {
            let messages: usize = world.threads.iter().map(|thread| thread.visible().count()).sum();
            Some(json!({"syncProtocol": {"cursor": messages.to_string()}}))
        }
        "EmblemBadgeCountUpdatesSubscription" => Some(json!({"emblemBadgeCountUpdates": null})),
        "CreateInstantEventViaductMutation" => Some(json!({"createInstantEvent": {"success": true}})),
        _ => None,
    }
}

/// Errors come with HTTP 200 too.
fn answer(data: Data) -> Response {
    let extensions = json!({"traceId": STANDARD.encode(fastrand::u64(..).to_be_bytes())});
    Json(match data {
        Ok(data) => json!({"data": data, "extensions": extensions}),
        Err(message) => json!({"data": null, "errors": [{"message": message}], "extensions": extensions}),
    })
    .into_response()
}

/// Closes the connection one byte into the body. If it closed before the headers, Chrome would
/// send the request again by itself, but only on a reused connection: the fault would vary by run.
fn broken_answer() -> Response {
    let cut = stream::once(async {
        tokio::time::sleep(Duration::from_millis(50)).await;
        Err(io::Error::from(io::ErrorKind::ConnectionAborted))
    });
    let body = Body::from_stream(stream::iter([Ok("{")]).chain(cut));
    ([(CONTENT_TYPE, "application/json")], body).into_response()
}

fn parse<T: DeserializeOwned>(variables: &Value) -> Result<T, String> {
    T::deserialize(variables).map_err(|error| format!("Invalid variables: {error}"))
}

fn global_id(kind: &str, id: &str) -> String {
    STANDARD.encode(format!("{kind}:{id}"))
}

/// The digits of an id, whether or not it came wrapped.
fn plain_id(id: &str) -> String {
    let wrapped = STANDARD.decode(id).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    wrapped.as_deref().and_then(|text| text.split_once(':')).map_or(id, |(_, digits)| digits).to_owned()
}
