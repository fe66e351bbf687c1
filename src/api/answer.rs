//! Wrapping a read or an operation as an answer.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use chrono::Utc;
use serde::Serialize;

use super::{extract::Writer, problem::Result};
use crate::{
    domain::{AccountName, Caller, Operation},
    operations::{Gateway, Submitted},
    runtime::{self, Read},
    wire::{Caveats, OperationAnswer, ReadAnswer},
};

const PATH_USED: &str = "airbnb-endpoint";

impl<T> ReadAnswer<T> {
    pub fn of(
        op: &str,
        account: AccountName,
        Read { value, read_at, caveats, screenshots }: Read<T>,
    ) -> Self {
        let Caveats { human_action_needed, warnings, partial, blocked_requests } = caveats;
        let plain = Self::plain(op, Some(account), value);
        Self { human_action_needed, read_at, partial, blocked_requests, warnings, screenshots, ..plain }
    }

    /// For what comes from the store, with no page behind it.
    pub fn plain(op: &str, account: Option<AccountName>, result: T) -> Self {
        Self {
            op: op.into(),
            tier: "READ".into(),
            path_used: PATH_USED.into(),
            account,
            state: "ok".into(),
            human_action_needed: false,
            read_at: Utc::now(),
            result,
            partial: Vec::new(),
            blocked_requests: Vec::new(),
            warnings: Vec::new(),
            screenshots: Vec::new(),
        }
    }

    /// For the fallback tools.
    pub fn by_way_of(self, path_used: &str) -> Self {
        Self { path_used: path_used.into(), ..self }
    }
}

impl<T: Serialize> IntoResponse for ReadAnswer<T> {
    fn into_response(self) -> Response {
        Json(self).into_response()
    }
}

impl OperationAnswer {
    pub fn of(gateway: &Gateway, caller: &Caller, operation: Operation, duplicate: bool) -> Self {
        let tier = operation.tier().into();
        let report = gateway.reports.of(caller, operation, duplicate);
        Self { op: report.kind.clone(), tier, path_used: PATH_USED.into(), report, enqueued: None }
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
