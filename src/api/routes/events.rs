//! `/events`.

use std::convert::Infallible;

use axum::{
    extract::State,
    http::HeaderMap,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    api::{
        extract::{Bearer, Params, bad_request, token},
        problem::{Problems, Result},
    },
    domain::{AccountName, EventFilter, EventType},
    operations::Gateway,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventParams {
    /// Every account that the token sees, unless given.
    #[param(value_type = Option<String>)]
    account: Option<AccountName>,
    /// With commas between them. All unless given.
    types: Option<String>,
    /// An event's id, or 0 for all that are kept. `Last-Event-ID` goes before it. Without either, only what is yet to come.
    after: Option<String>,
}

/// Server-sent events.
#[utoipa::path(get, path = "/events", params(EventParams),
    responses((status = 200, description = "The stream", content_type = "text/event-stream"), Problems))]
pub async fn follow(
    State(gateway): State<Gateway>,
    _: Bearer,
    headers: HeaderMap,
    Params(EventParams { account, types, after }): Params<EventParams>,
) -> Result<impl IntoResponse> {
    let resumed = headers.get("last-event-id").map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned());
    let after = resumed.into_iter().chain(after).find(|id| !id.trim().is_empty());
    let after = after
        .map(|id| id.trim().parse().map_err(|_| bad_request("an event's id is a whole number")))
        .transpose()?;
    let types = types.iter().flat_map(|types| types.split([',', ' '])).filter(|name| !name.is_empty());
    let types =
        types.map(|name| EventType::try_from(name.to_owned())).collect::<std::result::Result<_, _>>()?;
    let (start, events) =
        gateway.events.follow(token(&headers)?.to_owned(), EventFilter { types, account }, after).await?;
    // An id without data is no event, but lets a client that has had none yet resume from here.
    let opening = stream::iter([Event::default().comment("following").id(start.to_string())]);
    let events = events.map(|stored| {
        Event::default().id(stored.id.to_string()).event(stored.event.kind.to_string()).data(stored.payload())
    });
    Ok(Sse::new(opening.chain(events).map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()))
}
