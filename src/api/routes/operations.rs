//! `/operations`.

use axum::{Json, extract::State};
use chrono::NaiveDate;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    api::{
        answer::WriteAnswers,
        extract::{Bearer, Body, Params, Segment, Write, WriteParams, patience, switch},
        problem::{Problems, Result},
    },
    domain::{AccountName, Dates, Invalid, ListingId, Search, When, period, word},
    operations::{Consent, Found, Gateway, SearchRequest},
    wire::{FollowUpBody, OperationAnswer, Operations, ReadAnswer, ResolveBody, RetryBody},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListParams {
    /// Every account that the token sees, unless given.
    #[param(value_type = Option<String>)]
    account: Option<AccountName>,
    state: Option<String>,
    /// 50 unless given, 1000 at most.
    limit: Option<u32>,
    /// A question in words, such as `who blocked this week`.
    q: Option<String>,
    #[param(value_type = Option<String>)]
    listing_id: Option<ListingId>,
    /// A token that took any of its steps.
    actor: Option<String>,
    /// `reply`, `block`, `open` or `price`.
    action: Option<String>,
    #[param(value_type = Option<String>, format = Date)]
    from: Option<When>,
    /// Exclusive.
    #[param(value_type = Option<String>, format = Date)]
    to: Option<When>,
    /// What `from` and `to` are compared with: `made`, `nights`, or by default `either`.
    dates: Option<String>,
    /// Only those with an escalation.
    #[serde(default, deserialize_with = "switch")]
    needs_a_person: bool,
    /// Only those older than the operation with this id.
    before: Option<String>,
}

impl SearchRequest {
    fn of(params: ListParams, today: NaiveDate) -> std::result::Result<Self, Invalid> {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let search = Search {
            account: params.account,
            state: given(params.state).map(|text| word("state", &text)).transpose()?,
            listing: params.listing_id,
            actor: given(params.actor),
            action: given(params.action).map(|text| word("action", &text)).transpose()?,
            words: Vec::new(),
            id_start: None,
            hides_scheduled: false,
            period: period(
                params.from.map(|day| day.given(today)),
                params.to.and_then(|day| day.given(today).pred_opt()),
            )?,
            dates: given(params.dates).map_or(Ok(Dates::Either), |text| word("dates", &text))?,
            needs_a_person: params.needs_a_person.then_some(true),
            before: given(params.before),
        };
        Ok(Self { search, question: params.q.unwrap_or_default(), limit: params.limit })
    }
}

/// Operations, newest first.
#[utoipa::path(get, path = "/operations", params(ListParams),
    responses((status = 200, description = "The operations", body = ReadAnswer<Operations>), Problems))]
pub async fn list(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Params(params): Params<ListParams>,
) -> Result<ReadAnswer<Operations>> {
    let named = params.account.clone();
    let request = SearchRequest::of(params, gateway.history.today(&caller, named.as_ref()).await?)?;
    let Found { operations: found, has_more, not_understood, .. } =
        gateway.history.search(&caller, request).await?;
    let warnings = not_understood
        .iter()
        .map(|word| format!("\"{word}\" is no date, kind or state, and no operation has it in a name"));
    let operations: Vec<_> =
        found.into_iter().map(|operation| OperationAnswer::listed(&gateway, &caller, operation)).collect();
    let human_action_needed = operations.iter().any(|operation| operation.report.human_action_needed);
    let account = gateway.accounts.choose(&caller, named.as_ref()).await.ok();
    let answer = ReadAnswer::plain(
        "report_status",
        account.map(|account| account.name),
        Operations { operations, has_more },
    );
    Ok(ReadAnswer { human_action_needed, warnings: warnings.collect(), ..answer })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ShowParams {
    /// Seconds to wait for the end of one that is under way: 0 unless given, 3600 at most.
    wait: Option<u16>,
}

/// One operation.
#[utoipa::path(get, path = "/operations/{id}", params(("id" = String, Path), ShowParams),
    responses((status = 200, description = "The operation", body = OperationAnswer), Problems))]
pub async fn show(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Segment(id): Segment,
    Params(ShowParams { wait }): Params<ShowParams>,
) -> Result<Json<OperationAnswer>> {
    let mut operation = gateway.ledger.operation(&caller, &id).await?;
    if let Some(seconds) = wait {
        operation = gateway.ledger.wait_for(operation, patience(seconds)?).await;
    }
    Ok(Json(OperationAnswer {
        op: "report_status".into(),
        ..OperationAnswer::of(&gateway, &caller, operation, false)
    }))
}

/// Looks again on a fresh load. It only reads; a doubtful write that now shows becomes `confirmed`.
#[utoipa::path(post, path = "/operations/{id}/recheck", params(("id" = String, Path)),
    responses((status = 200, description = "The operation", body = OperationAnswer), Problems))]
pub async fn recheck(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Segment(id): Segment,
) -> Result<OperationAnswer> {
    Ok(OperationAnswer::of(&gateway, &caller, gateway.rechecks.recheck(&caller, &id).await?, false))
}

/// Records what a person saw on the site, and frees the thread, or dismisses work that was not done.
/// The other outcome corrects an earlier one. It never writes `confirmed`.
#[utoipa::path(post, path = "/operations/{id}/resolve", params(("id" = String, Path)), request_body = ResolveBody,
    responses((status = 200, description = "The operation", body = OperationAnswer), Problems))]
pub async fn resolve(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Segment(id): Segment,
    Body(body, _): Body<ResolveBody>,
) -> Result<OperationAnswer> {
    let resolved = gateway.writes.resolve(&caller, &id, word("outcome", &body.outcome)?, body.note).await?;
    Ok(OperationAnswer::of(&gateway, &caller, resolved, false))
}

/// Withdraws what is not yet pressed.
#[utoipa::path(post, path = "/operations/{id}/cancel", params(("id" = String, Path)), responses(WriteAnswers, Problems))]
pub async fn cancel(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Segment(id): Segment,
) -> Result<OperationAnswer> {
    Ok(OperationAnswer::of(&gateway, &caller, gateway.writes.cancel(&caller, &id).await?, false))
}

/// Makes the same request again, as a new, linked operation. For approvers only.
/// It is refused once the operation has been replaced or undone, or a retry is open or may have been written.
#[utoipa::path(post, path = "/operations/{id}/retry", params(("id" = String, Path), WriteParams),
    request_body = RetryBody, responses(WriteAnswers, Problems))]
pub async fn retry(
    State(gateway): State<Gateway>,
    Segment(id): Segment,
    Write(writer, RetryBody { text, send_again, approval, replace_draft }): Write<RetryBody>,
) -> Result<OperationAnswer> {
    let retry =
        gateway.writes.retry(&writer.caller, &id, text, send_again, Consent { approval, replace_draft });
    OperationAnswer::submitted(&gateway, &writer, retry).await
}

/// Makes a calendar change's inverse a new, linked operation, less the nights that have changed since.
#[utoipa::path(post, path = "/operations/{id}/undo", params(("id" = String, Path), WriteParams),
    request_body = FollowUpBody, responses(WriteAnswers, Problems))]
pub async fn undo(
    State(gateway): State<Gateway>,
    Segment(id): Segment,
    Write(writer, FollowUpBody { approval, replace_draft }): Write<FollowUpBody>,
) -> Result<OperationAnswer> {
    let undo = gateway.writes.undo(&writer.caller, &id, Consent { approval, replace_draft });
    OperationAnswer::submitted(&gateway, &writer, undo).await
}
