//! The steps that an operation has taken, and their pictures.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{NodeName, State};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    pub at: DateTime<Utc>,
    #[schema(value_type = String)]
    pub step: StepKind,
    pub actor: String,
    pub detail: String,
}

/// These names are stored, and the ledger's hashes cover them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepKind {
    Read,
    Prepared,
    Pressed,
    /// A press of a run was seen, and more are to come.
    Verified,
    Rechecked,
    Waiting,
    Resumed,
    Split,
    Rerouted,
    /// A request of the fallback tab differed from the approval.
    Blocked,
    Canceled,
    Resolved,
    Corrected,
    FollowedUp,
    Moved,
    Voided,
    PicturesRemoved,
    FoundAltered,
    /// The operation came into this state, whose name the step has.
    #[serde(untagged)]
    #[strum(transparent)]
    Became(State),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub step: ShotKind,
    pub sha256: String,
    pub at: DateTime<Utc>,
    /// When retention removed the picture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed_at: Option<DateTime<Utc>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_on: Option<KeptOn>,
    /// The place of its press among the operation's. Presses that share a picture each list it. A record without
    /// this has each press's pictures together, beginning with `before`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub press: Option<usize>,
    /// Where it shows that press's nights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
}

/// A part of a picture, in its pixels from the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Focus {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// When a picture was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ShotKind {
    Before,
    BeforePress,
    After,
    Failure,
    Recheck,
    Read,
    /// After a call of a fallback tool.
    Browser,
}

/// Where a picture is, among several nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptOn {
    pub node: NodeName,
    pub path: String,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_step_has_one_name_in_the_record_and_in_the_ledger() {
        for (kind, name) in
            [(StepKind::FollowedUp, "followed_up"), (StepKind::Became(State::Unconfirmed), "unconfirmed")]
        {
            assert_eq!((json!(kind), kind.to_string()), (json!(name), name.to_owned()));
            assert_eq!(from_value::<StepKind>(json!(name)).unwrap(), kind);
        }
    }
}
