//! The bodies of the requests that write, or that decide on a write.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Approval, ChangeRequest, MessageId, ReplyText, ThreadId, Wish};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SendBody {
    pub thread_id: ThreadId,
    pub text: ReplyText,
    /// The last message that you have read. If a person has written since, nothing is sent. If it is newer
    /// than an earlier copy of the text, this is a new reply and no duplicate.
    pub last_message_id: Option<MessageId>,
    /// A key of your own, checked as well as ours.
    pub dedupe_key: Option<String>,
    /// Once approved, it waits until then: RFC 3339, or a day and a time in the account's zone. At most 30 days ahead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub send_at: Option<String>,
    /// The word APPROVED, from a token with the `approve` scope.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// With the approval: replaces a draft that a person left in the composer.
    #[serde(default)]
    pub replace_draft: bool,
    /// You do the clicking, with the fallback tools: once approved, the permit is lent for ten minutes.
    #[serde(default)]
    pub manual: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DraftBody {
    pub thread_id: ThreadId,
    pub text: Option<ReplyText>,
    /// In place of `text`: a stored template's name, or a text with fields such as `{first_name}`.
    pub template: Option<String>,
    /// The last message that you have read. If a person has written since, nothing is sent. If it is newer
    /// than an earlier copy of the text, this is a new reply and no duplicate.
    pub last_message_id: Option<MessageId>,
    /// A key of your own, checked as well as ours.
    pub dedupe_key: Option<String>,
    /// Once approved, it waits until then: RFC 3339, or a day and a time in the account's zone. At most 30 days ahead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub send_at: Option<String>,
    /// Ignored, so that a body for the send route fits here too.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// Ignored too.
    #[serde(default)]
    pub replace_draft: bool,
    /// You do the clicking, with the fallback tools: once approved, the permit is lent for ten minutes.
    #[serde(default)]
    pub manual: bool,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangesBody {
    pub changes: Vec<Wish>,
    /// Why, in at most 500 characters. The approver sees it, and the ledger keeps it.
    pub reason: Option<String>,
    /// Past and booked nights, and others that cannot be changed, are listed in `skipped` and refuse nothing.
    #[serde(default)]
    pub skip_uneditable: bool,
    /// The word APPROVED, from a token with the `approve` scope.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// Stores nothing, and returns `before` and `after` as planned.
    #[serde(default)]
    pub dry_run: bool,
    /// You do the clicking, with the fallback tools: once approved, the permit is lent for ten minutes.
    #[serde(default)]
    pub manual: bool,
    /// If an equal change may have been written and is unresolved, returns that one and presses nothing.
    #[serde(default)]
    pub unless_unresolved: bool,
}

impl From<ChangeRequest> for ChangesBody {
    fn from(ChangeRequest { changes, reason, skip_uneditable }: ChangeRequest) -> Self {
        Self { changes, reason, skip_uneditable, ..Self::default() }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptBody {
    /// The word APPROVED.
    #[schema(value_type = String)]
    pub approval: Approval,
    /// Replaces a draft that a person left in the composer.
    #[serde(default)]
    pub replace_draft: bool,
    /// Sends a reply although its thread has been answered since the draft was made.
    #[serde(default)]
    pub also: bool,
    /// That of the draft which you were shown. If the stored one has another, nothing is approved.
    pub content_sha256: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptSeveralBody {
    /// The word APPROVED.
    #[schema(value_type = String)]
    pub approval: Approval,
    /// From 1 to 100 drafts.
    pub slugs: Vec<String>,
    /// By slug, that of each draft which you were shown.
    #[serde(default)]
    pub content_sha256: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DoneBody {
    pub thread_id: ThreadId,
    /// The `at` of the last message that you have read. If a later one is known, nothing is marked.
    pub last_at: Option<DateTime<Utc>>,
    /// Takes the mark off again.
    #[serde(default)]
    pub undo: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EditBody {
    /// A reply's new text.
    pub text: Option<ReplyText>,
    /// With `text`: the last message that you have read. Without an approval the new draft rests on the thread as it is now.
    pub last_message_id: Option<MessageId>,
    /// In place of all of a calendar draft's changes.
    pub changes: Option<Vec<Wish>>,
    /// With `changes`: in place of the draft's reason.
    pub reason: Option<String>,
    /// With `changes`: as in a new request.
    #[serde(default)]
    pub skip_uneditable: bool,
    /// The word APPROVED. Without it the new operation is a draft.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// With the approval: replaces a draft that a person left in the composer.
    #[serde(default)]
    pub replace_draft: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ResolveBody {
    /// `happened` or `did_not_happen`.
    pub outcome: String,
    #[serde(default)]
    pub note: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FollowUpBody {
    /// The word APPROVED. Without it the new operation is a draft.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// With the approval: replaces a draft that a person left in the composer.
    #[serde(default)]
    pub replace_draft: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RetryBody {
    /// For a reply: sent in place of the earlier text.
    pub text: Option<ReplyText>,
    /// Needed for a reply that was in doubt and has since been confirmed: the guest gets another.
    #[serde(default)]
    pub send_again: bool,
    /// The word APPROVED. Without it the new operation is a draft.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// With the approval: replaces a draft that a person left in the composer.
    #[serde(default)]
    pub replace_draft: bool,
}
