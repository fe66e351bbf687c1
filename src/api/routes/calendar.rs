//! `/tools/airbnb/listings` and `/tools/airbnb/calendar`.

use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    api::{
        extract::{Params, ReadParams, Reading, Write, WriteParams, switch},
        problem::{Problems, Result},
    },
    domain::{ChangeRequest, ListingId, When, priced_spans},
    operations::{CalendarQuery, ChangeOptions, Consent, Gateway},
    wire::{
        CalendarResult, ChangesAnswer, ChangesBody, HistoryResult, ListingsResult, OperationAnswer,
        ReadAnswer,
    },
};

/// The account's listings.
#[utoipa::path(get, path = "/tools/airbnb/listings", params(ReadParams),
    responses((status = 200, description = "The listings", body = ReadAnswer<ListingsResult>), Problems))]
pub async fn listings(
    State(gateway): State<Gateway>,
    reading: Reading,
) -> Result<ReadAnswer<ListingsResult>> {
    let read = gateway.reads.listings(&reading.reader, reading.screenshot).await?;
    Ok(ReadAnswer::of("list_listings", reading.account(), read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CalendarParams {
    /// Today unless given.
    #[param(value_type = Option<String>, format = Date)]
    from: Option<When>,
    /// Exclusive. 60 days after `from` unless given.
    #[param(value_type = Option<String>, format = Date)]
    to: Option<When>,
    #[param(value_type = Option<String>)]
    listing_id: Option<ListingId>,
    /// Adds each night, with its price, minimum stay and note.
    #[serde(default, deserialize_with = "switch")]
    nights: bool,
    /// Cuts the spans also where the price changes, and gives each its `price`, `price_type` and `currency`.
    #[serde(default, deserialize_with = "switch")]
    prices: bool,
}

/// Open, blocked and booked spans, with flags.
#[utoipa::path(get, path = "/tools/airbnb/calendar", params(ReadParams, CalendarParams),
    responses((status = 200, description = "The calendar", body = ReadAnswer<CalendarResult>), Problems))]
pub async fn inspect(
    State(gateway): State<Gateway>,
    reading: Reading,
    Params(params): Params<CalendarParams>,
) -> Result<ReadAnswer<CalendarResult>> {
    let CalendarParams { from, to, listing_id, nights, prices } = params;
    let query =
        CalendarQuery { from: reading.day(from), to: reading.day(to), listing_id, nights: nights || prices };
    let mut read = gateway.reads.calendar(&reading.reader, &query, reading.screenshot).await?;
    if prices {
        read.value.spans = priced_spans(read.value.nights.as_deref().unwrap_or_default());
        read.value.nights.take_if(|_| !nights);
    }
    Ok(ReadAnswer::of("inspect_calendar", reading.account(), read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct HistoryParams {
    #[param(value_type = Option<String>)]
    listing_id: Option<ListingId>,
    /// The first night.
    #[param(value_type = Option<String>, format = Date)]
    from: Option<When>,
    /// Exclusive.
    #[param(value_type = Option<String>, format = Date)]
    to: Option<When>,
}

/// What readings have shown to change in nights, and whether an operation changed it. It loads no page.
#[utoipa::path(get, path = "/tools/airbnb/calendar/history", params(ReadParams, HistoryParams),
    responses((status = 200, description = "The latest 1,000 changes", body = ReadAnswer<HistoryResult>), Problems))]
pub async fn history(
    State(gateway): State<Gateway>,
    reading: Reading,
    Params(HistoryParams { listing_id, from, to }): Params<HistoryParams>,
) -> Result<ReadAnswer<HistoryResult>> {
    let query = CalendarQuery { from: reading.day(from), to: reading.day(to), listing_id, nights: false };
    Ok(ReadAnswer::plain(
        "calendar_history",
        Some(reading.account()),
        gateway.reads.history(&reading.reader, &query).await?,
    ))
}

/// Drafts a change of availability or price, and makes it if the request carries an approval.
#[utoipa::path(post, path = "/tools/airbnb/calendar/changes", params(WriteParams), request_body = ChangesBody,
    responses(
        (status = 200, description = "The operation has ended, or this was a dry run", body = ChangesAnswer),
        (status = 202, description = "The operation is a draft, or still under way", body = OperationAnswer),
        Problems))]
pub async fn change(
    State(gateway): State<Gateway>,
    Write(writer, body): Write<ChangesBody>,
) -> Result<Response> {
    let account = gateway.accounts.choose(&writer.caller, writer.account.as_ref()).await?;
    let request =
        ChangeRequest { changes: body.changes, reason: body.reason, skip_uneditable: body.skip_uneditable };
    if body.dry_run {
        let dry_run = gateway.writes.preview_calendar(&writer.caller, &account, request).await?;
        return Ok(ReadAnswer::of("change_calendar", account.name, dry_run).into_response());
    }
    let consent = Consent { approval: body.approval, replace_draft: false };
    let terms = ChangeOptions { link: None, manual: body.manual, unless_unresolved: body.unless_unresolved };
    let submit = gateway.writes.change_calendar(&writer.caller, &account, request, terms, consent);
    Ok(OperationAnswer::submitted(&gateway, &writer, submit).await?.into_response())
}
