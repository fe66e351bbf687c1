//! `/tools/airbnb/listings` and `/tools/airbnb/calendar`.

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    answer::{OperationAnswer, ReadAnswer},
    extract::{Params, ReadParams, Reading, Write, WriteParams, switch},
    problem::{Problems, Result},
};
use crate::{
    domain::{Approval, Change, Day, ListingId},
    operations::{CalendarQuery, ChangeOptions, Consent, Gateway},
    wire::{CalendarPreview, CalendarResult, ListingsResult},
};

/// The account's listings.
#[utoipa::path(get, path = "/tools/airbnb/listings", params(ReadParams),
    responses((status = 200, description = "The listings", body = ReadAnswer<ListingsResult>), Problems))]
pub async fn listings(
    State(gateway): State<Gateway>,
    reading: Reading,
) -> Result<Json<ReadAnswer<ListingsResult>>> {
    let read = gateway.reads.listings(&reading.reader, reading.screenshot).await?;
    Ok(ReadAnswer::of("list_listings", reading.account(), read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CalendarParams {
    /// Today unless given.
    #[param(value_type = Option<String>, format = Date)]
    from: Option<Day>,
    /// Exclusive. 60 days after `from` unless given.
    #[param(value_type = Option<String>, format = Date)]
    to: Option<Day>,
    #[param(value_type = Option<String>)]
    listing_id: Option<ListingId>,
    /// Adds each night, with its price, minimum stay and note.
    #[serde(default, deserialize_with = "switch")]
    nights: bool,
}

/// Open, blocked and booked spans, with flags.
#[utoipa::path(get, path = "/tools/airbnb/calendar", params(ReadParams, CalendarParams),
    responses((status = 200, description = "The calendar", body = ReadAnswer<CalendarResult>), Problems))]
pub async fn inspect(
    State(gateway): State<Gateway>,
    reading: Reading,
    Params(params): Params<CalendarParams>,
) -> Result<Json<ReadAnswer<CalendarResult>>> {
    let CalendarParams { from, to, listing_id, nights } = params;
    let query = CalendarQuery { from: from.map(|day| day.0), to: to.map(|day| day.0), listing_id, nights };
    let read = gateway.reads.calendar(&reading.reader, &query, reading.screenshot).await?;
    Ok(ReadAnswer::of("inspect_calendar", reading.account(), read))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangesBody {
    changes: Vec<Change>,
    /// The word APPROVED, from a token with the `approve` scope.
    #[schema(value_type = Option<String>)]
    approval: Option<Approval>,
    /// Stores nothing, and returns `before` and `after` as planned.
    #[serde(default)]
    dry_run: bool,
    /// You do the clicking, with the fallback tools: once approved, the permit is lent for ten minutes.
    #[serde(default)]
    manual: bool,
    /// If an equal change may have been written and is unresolved, returns that one and presses nothing.
    #[serde(default)]
    unless_unresolved: bool,
}

#[derive(Serialize, ToSchema)]
pub struct DryRun {
    /// Always true.
    dry_run: bool,
    #[serde(flatten)]
    preview: CalendarPreview,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only described, never made")]
enum ChangesAnswer {
    Operation(Box<OperationAnswer>),
    DryRun(Box<ReadAnswer<DryRun>>),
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
    if body.dry_run {
        let preview = gateway.writes.preview_calendar(&writer.caller, &account, body.changes).await?;
        let dry_run = preview.map(|preview| DryRun { dry_run: true, preview });
        return Ok(ReadAnswer::of("change_calendar", account.name, dry_run).into_response());
    }
    let consent = Consent { approval: body.approval, replace_draft: false };
    let terms = ChangeOptions { link: None, manual: body.manual, unless_unresolved: body.unless_unresolved };
    let submit = gateway.writes.change_calendar(&writer.caller, &account, body.changes, terms, consent);
    Ok(OperationAnswer::submitted(&gateway, &writer, submit).await?.into_response())
}
