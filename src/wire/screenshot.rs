//! A screenshot, as callers see it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Focus, NodeName, ShotKind};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Screenshot {
    /// `before`, `before_press`, `after`, `failure`, `recheck`, `read` or `browser`.
    #[schema(value_type = String)]
    pub step: ShotKind,
    /// The place of its press in `presses`, from 0. A picture that several presses share is listed for each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub press: Option<usize>,
    /// Where it shows that press's nights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
    /// Needs a token.
    pub url: String,
    /// Absolute, on the serving machine, or else on `node`.
    pub path: String,
    /// Among several nodes, the one that keeps the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<NodeName>,
    pub sha256: String,
    pub at: DateTime<Utc>,
    /// When retention removed the picture.
    pub removed_at: Option<DateTime<Utc>>,
}
