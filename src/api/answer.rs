//! What every result carries, around a read or an operation.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{extract::Writer, problem::Result};
use crate::{
    domain::{AccountName, Caller, Operation},
    operations::{Gateway, Submitted},
    runtime::{self, Read},
    wire::{Caveats, Lack, Report, Screenshot},
};

const PATH_USED: &str = "airbnb-endpoint";

#[derive(Serialize, ToSchema)]
pub struct ReadAnswer<T> {
    op: &'static str,
    /// `READ`, also for a dry run.
    tier: &'static str,
    path_used: &'static str,
    /// Null for a list over several accounts.
    account: Option<AccountName>,
    /// `ok`, or from a fallback tool `blocked`.
    state: &'static str,
    human_action_needed: bool,
    #[serde(flatten)]
    result: T,
    /// What the reading lacks: empty if it is whole. `warnings` says why.
    partial: Vec<Lack>,
    /// The page's own requests that the guard kept in Chrome, such as its marking a thread as read.
    blocked_requests: Vec<String>,
    warnings: Vec<String>,
    screenshots: Vec<Screenshot>,
}

impl<T> ReadAnswer<T> {
    pub fn of(op: &'static str, account: AccountName, read: Read<T>) -> Json<Self> {
        let Json(plain) = Self::plain(op, Some(account), read.value);
        let Caveats { human_action_needed, warnings, partial, blocked_requests } = read.caveats;
        Json(Self {
            human_action_needed,
            partial,
            blocked_requests,
            warnings,
            screenshots: read.screenshots,
            ..plain
        })
    }

    /// For what comes from the store, with no page behind it.
    pub fn plain(op: &'static str, account: Option<AccountName>, result: T) -> Json<Self> {
        Json(Self {
            op,
            tier: "READ",
            path_used: PATH_USED,
            account,
            state: "ok",
            human_action_needed: false,
            result,
            partial: Vec::new(),
            blocked_requests: Vec::new(),
            warnings: Vec::new(),
            screenshots: Vec::new(),
        })
    }

    /// For the fallback tools.
    pub fn by_way_of(Json(answer): Json<Self>, path_used: &'static str, state: &'static str) -> Json<Self> {
        Json(Self { path_used, state, ..answer })
    }

    pub fn needing_a_person(Json(answer): Json<Self>, human_action_needed: bool) -> Json<Self> {
        Json(Self { human_action_needed, ..answer })
    }
}

#[derive(Serialize, ToSchema)]
pub struct OperationAnswer {
    op: &'static str,
    /// The operation's: `WRITE` or `MUTATE-CAL`.
    tier: &'static str,
    path_used: &'static str,
    #[serde(flatten)]
    pub report: Report,
    /// On accept: the approval is stored and the work is queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enqueued: Option<bool>,
}

impl OperationAnswer {
    pub fn of(gateway: &Gateway, caller: &Caller, operation: Operation, duplicate: bool) -> Self {
        let tier = operation.tier();
        let report = gateway.reports.of(caller, operation, duplicate);
        Self { op: report.kind, tier, path_used: PATH_USED, report, enqueued: None }
    }

    pub fn status(gateway: &Gateway, caller: &Caller, operation: Operation) -> Json<Self> {
        Json(Self { op: "report_status", ..Self::of(gateway, caller, operation, false) })
    }

    /// As a list shows it.
    pub fn listed(gateway: &Gateway, caller: &Caller, operation: Operation) -> Self {
        let is_large = operation.is_large();
        let mut answer = Self::of(gateway, caller, operation, false);
        if is_large {
            answer.report.abridge();
        }
        answer
    }

    /// Submits once for each `Idempotency-Key`, and waits.
    pub async fn submitted(
        gateway: &Gateway,
        writer: &Writer,
        submit: impl Future<Output = runtime::Result<Submitted>>,
    ) -> Result<Self> {
        let submitted = gateway.writes.once(&writer.caller, Box::pin(submit)).await?;
        Ok(Self::awaited(gateway, writer, submitted).await)
    }

    /// Waits as long as the writer will.
    pub async fn awaited(gateway: &Gateway, writer: &Writer, submitted: Submitted) -> Self {
        Self::of(
            gateway,
            &writer.caller,
            gateway.ledger.wait_for(submitted.operation, writer.wait).await,
            submitted.duplicate,
        )
    }
}

/// 200 once the operation has ended, in whatever state, and 202 before.
impl IntoResponse for OperationAnswer {
    fn into_response(self) -> Response {
        (if self.report.state.has_ended() { StatusCode::OK } else { StatusCode::ACCEPTED }, Json(self))
            .into_response()
    }
}

/// A write's answers, for the OpenAPI document.
#[derive(utoipa::IntoResponses)]
#[expect(dead_code, reason = "only described, never made")]
pub enum WriteAnswers {
    /// The operation has ended. Its `state` says how.
    #[response(status = 200)]
    Ended(OperationAnswer),
    /// The operation is a draft, or still under way.
    #[response(status = 202)]
    Open(OperationAnswer),
}
