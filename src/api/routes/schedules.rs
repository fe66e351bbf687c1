//! `/schedules`, and the facts of `/listings`.

use std::collections::BTreeMap;

use axum::{extract::State, http::request::Parts};
use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use crate::{
    api::{
        answer::WriteAnswers,
        extract::{AccountParams, Body, OnAccount, Params, Segment, Write, WriteParams, wants_only_stored},
        problem::{Problems, Result},
    },
    domain::{Code, Invalid, ListingId},
    operations::Gateway,
    runtime::{Failure, clock},
    wire::{
        ChangedMessage, FactsResult, ListingFacts, OperationAnswer, ReadAnswer, RemoveScheduleBody,
        ScheduleBody, ScheduleReport, SchedulesResult, UpcomingBody, UpcomingResult,
    },
};

/// The facts of each of the account's listings.
#[utoipa::path(get, path = "/listings/facts", params(AccountParams),
    responses((status = 200, description = "The facts", body = ReadAnswer<FactsResult>), Problems))]
pub async fn all_facts(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
) -> Result<ReadAnswer<FactsResult>> {
    let listings = gateway.schedules.facts(&caller, &account).await?;
    Ok(ReadAnswer::plain("list_facts", Some(account.name), FactsResult { listings }))
}

/// One listing's facts.
#[utoipa::path(get, path = "/listings/{id}/facts", params(("id" = String, Path), AccountParams),
    responses((status = 200, description = "The facts", body = ReadAnswer<ListingFacts>), Problems))]
pub async fn facts(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Segment(id): Segment,
) -> Result<ReadAnswer<ListingFacts>> {
    let listing = gateway.listing_names.find(Some(&account.name), &id).await?;
    let facts = gateway.schedules.facts_of(&caller, &account, listing).await?;
    Ok(ReadAnswer::plain("list_facts", Some(account.name), facts))
}

/// Sets facts that templates use as fields, such as `door_code`. Null or an empty text removes one. The site is not told.
#[utoipa::path(post, path = "/listings/{id}/facts", params(("id" = String, Path), AccountParams),
    request_body = BTreeMap<String, Option<String>>,
    responses((status = 200, description = "All of its facts", body = ReadAnswer<ListingFacts>), Problems))]
pub async fn set_facts(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Segment(id): Segment,
    Body(body, _): Body<BTreeMap<String, Value>>,
) -> Result<ReadAnswer<ListingFacts>> {
    let as_text = |(name, value)| match value {
        Value::String(text) => Ok((name, text)),
        Value::Number(number) if number.is_u64() => Ok((name, number.to_string())),
        Value::Null => Ok((name, String::new())),
        _ => Err(Invalid("each fact is a text".into())),
    };
    let given: Vec<_> = body.into_iter().map(as_text).collect::<std::result::Result<_, _>>()?;
    let listing: ListingId = gateway.listing_names.find(Some(&account.name), &id).await?;
    let warnings = gateway.schedules.unknown_listings(&account, std::slice::from_ref(&listing)).await?;
    let facts = gateway.schedules.set_facts(&caller, &account, listing, &given).await?;
    Ok(ReadAnswer { warnings, ..ReadAnswer::plain("set_facts", Some(account.name), facts) })
}

/// The account's schedules.
#[utoipa::path(get, path = "/schedules", operation_id = "schedules", params(AccountParams),
    responses((status = 200, description = "The schedules", body = ReadAnswer<SchedulesResult>), Problems))]
pub async fn list(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
) -> Result<ReadAnswer<SchedulesResult>> {
    let schedules = gateway.schedules.list(&caller, &account).await?;
    Ok(ReadAnswer::plain("list_schedules", Some(account.name), SchedulesResult { schedules }))
}

/// Makes a schedule, or replaces the one of that name. It sends nothing for times that have passed.
#[utoipa::path(post, path = "/schedules", operation_id = "set_schedule", params(AccountParams), request_body = ScheduleBody,
    responses((status = 200, description = "The schedule", body = ReadAnswer<ScheduleReport>), Problems))]
pub async fn set(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Body(body, _): Body<ScheduleBody>,
) -> Result<ReadAnswer<ScheduleReport>> {
    let report = gateway.schedules.set(&caller, &account, body, false).await?;
    let listings = report.schedule.listing_ids.as_deref().unwrap_or_default();
    let warnings = gateway.schedules.unknown_listings(&account, listings).await?;
    Ok(ReadAnswer { warnings, ..ReadAnswer::plain("set_schedule", Some(account.name), report) })
}

/// Removes a schedule, and withdraws its drafts and approved messages.
#[utoipa::path(post, path = "/schedules/remove", operation_id = "remove_schedule", params(AccountParams),
    request_body = RemoveScheduleBody,
    responses((status = 200, description = "Those that are left", body = ReadAnswer<SchedulesResult>), Problems))]
pub async fn remove(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Body(body, _): Body<RemoveScheduleBody>,
) -> Result<ReadAnswer<SchedulesResult>> {
    gateway.schedules.remove(&caller, &account, &body.name).await?;
    let schedules = gateway.schedules.list(&caller, &account).await?;
    Ok(ReadAnswer::plain("remove_schedule", Some(account.name), SchedulesResult { schedules }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UpcomingParams {
    /// Seconds. A reading of the stays that is no older will do. Without it, the site is read.
    max_age: Option<u32>,
    /// Only the messages of so many days from now.
    days: Option<u16>,
}

/// Every message to come, with its text and time.
#[utoipa::path(get, path = "/schedules/upcoming", params(AccountParams, UpcomingParams),
    responses((status = 200, description = "The messages", body = ReadAnswer<UpcomingResult>), Problems))]
pub async fn upcoming(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Params(UpcomingParams { max_age, days }): Params<UpcomingParams>,
    request: Parts,
) -> Result<ReadAnswer<UpcomingResult>> {
    let max_age = TimeDelta::seconds(max_age.unwrap_or(0).into());
    let mut read = if wants_only_stored(&request) {
        let stored = gateway.upcoming.stored(&caller, &account).await?;
        stored.value.stays_read_at.ok_or_else(|| Failure::new(Code::NotFound, "no stays are stored"))?;
        stored
    } else {
        gateway.upcoming.read(&caller, &account, max_age).await?
    };
    if let Some(end) = days.map(|days| clock::now() + TimeDelta::days(days.into())) {
        read.value.messages.retain(|message| message.send_at <= end);
    }
    Ok(ReadAnswer::of("upcoming_messages", account.name, read))
}

/// Skips one message, or with `undo` takes that back.
#[utoipa::path(post, path = "/schedules/upcoming/skip", operation_id = "skip_upcoming", params(AccountParams),
    request_body = UpcomingBody, responses((status = 200, description = "The message", body = ReadAnswer<ChangedMessage>), Problems))]
pub async fn skip(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Body(body, _): Body<UpcomingBody>,
) -> Result<ReadAnswer<ChangedMessage>> {
    let message = Box::pin(gateway.upcoming.skip(&caller, &account, &body)).await?;
    Ok(ReadAnswer::plain("skip_upcoming", Some(account.name), ChangedMessage { message }))
}

/// Gives one message another text, which then needs its own approval.
#[utoipa::path(post, path = "/schedules/upcoming/edit", operation_id = "edit_upcoming", params(AccountParams),
    request_body = UpcomingBody, responses((status = 200, description = "The message", body = ReadAnswer<ChangedMessage>), Problems))]
pub async fn edit(
    State(gateway): State<Gateway>,
    OnAccount(caller, account): OnAccount,
    Body(body, _): Body<UpcomingBody>,
) -> Result<ReadAnswer<ChangedMessage>> {
    let message = Box::pin(gateway.upcoming.edit(&caller, &account, &body)).await?;
    Ok(ReadAnswer::plain("edit_upcoming", Some(account.name), ChangedMessage { message }))
}

/// Sends one message now, and not at its time.
#[utoipa::path(post, path = "/schedules/upcoming/send", operation_id = "send_upcoming", params(WriteParams),
    request_body = UpcomingBody, responses(WriteAnswers, Problems))]
pub async fn send(
    State(gateway): State<Gateway>,
    Write(writer, body): Write<UpcomingBody>,
) -> Result<OperationAnswer> {
    let account = gateway.accounts.choose(&writer.caller, writer.account.as_ref()).await?;
    OperationAnswer::submitted(&gateway, &writer, gateway.upcoming.send_now(&writer.caller, &account, &body))
        .await
}
