//! Lists of operations.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::OperationAnswer;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Operations {
    pub operations: Vec<OperationAnswer>,
    /// Older ones match too: pass the last one's id as `before`.
    pub has_more: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PendingApproval {
    /// The operation's id.
    pub slug: String,
    pub display_name: String,
    /// `send_reply` or `change_calendar`.
    pub kind: String,
    pub offered_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    pub operation: OperationAnswer,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PendingApprovals {
    pub approvals: Vec<PendingApproval>,
    /// The newest 50 operations that are no drafts and wait for a person, such as approved work that was aborted.
    pub needs_a_person: Vec<Unsettled>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Unsettled {
    pub id: String,
    pub display_name: String,
}
