//! What every result carries, around a read or an operation.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DryRun, Lack, ProblemDetails, Report, Screenshot};
use crate::domain::AccountName;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ReadAnswer<T> {
    pub op: String,
    /// `READ`, also for a dry run.
    pub tier: String,
    pub path_used: String,
    /// Null for a list over several accounts.
    pub account: Option<AccountName>,
    /// `ok`, or from a fallback tool `blocked`.
    pub state: String,
    pub human_action_needed: bool,
    /// When it was read. With `max_age` that may be earlier than the request.
    pub read_at: DateTime<Utc>,
    #[serde(flatten)]
    pub result: T,
    /// What the reading lacks: empty if it is whole. `warnings` says why.
    pub partial: Vec<Lack>,
    /// The page's own requests that the guard kept in Chrome, such as its marking a thread as read.
    pub blocked_requests: Vec<String>,
    pub warnings: Vec<String>,
    pub screenshots: Vec<Screenshot>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OperationAnswer {
    pub op: String,
    /// The operation's: `WRITE` or `MUTATE-CAL`.
    pub tier: String,
    pub path_used: String,
    #[serde(flatten)]
    pub report: Report,
    /// On accept: the approval is stored and the work is queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enqueued: Option<bool>,
}

/// What became of each of several drafts, in the order of the request.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct SeveralAnswer {
    pub op: String,
    pub results: Vec<OneOfSeveral>,
}

/// It has either an `operation`, which was approved, or an `error`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneOfSeveral {
    pub slug: String,
    pub operation: Option<OperationAnswer>,
    pub error: Option<ProblemDetails>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum ChangesAnswer {
    Operation(Box<OperationAnswer>),
    DryRun(Box<ReadAnswer<DryRun>>),
}
