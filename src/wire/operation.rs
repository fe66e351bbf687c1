//! An operation, as callers see it.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CalendarPreview, Escalation, Screenshot};
use crate::domain::{
    AccountName, Change, FollowUp, ListingId, MessageId, Night, PressState, Problem, Progress, Quote,
    ReplyText, Resolution, ScheduleName, State, Step, ThreadId,
};

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Operation)]
pub struct Report {
    pub id: String,
    pub account: AccountName,
    pub state: State,
    pub human_action_needed: bool,
    /// `send_reply` or `change_calendar`.
    pub kind: String,
    /// True from `attempted` on. It does not mean delivered.
    pub sent: bool,
    /// This request repeats an earlier one, whose operation this is.
    pub duplicate: bool,
    /// It may have been written, and nobody has said whether it was.
    pub unresolved: bool,
    pub thread_id: Option<ThreadId>,
    pub reservation_id: Option<String>,
    pub guest: Option<String>,
    /// The thread's last messages when a reply was drafted, oldest first. While it is a draft, our later replies too.
    pub context: Vec<Quote>,
    /// Of a draft: the operations that have answered its thread since it was made, or are about to.
    pub answered_since: Vec<String>,
    /// Its listings' names by their ids, as far as they were known when it was drafted.
    #[schema(value_type = BTreeMap<String, String>)]
    pub listing_names: BTreeMap<ListingId, String>,
    pub text: Option<ReplyText>,
    /// A reply is not pressed before this.
    pub send_at: Option<DateTime<Utc>>,
    /// It is approved, and `send_at` has not come.
    #[serde(default)]
    pub waits_for_its_time: bool,
    /// The schedule whose message it is.
    pub schedule: Option<ScheduleName>,
    pub dedupe_key: Option<String>,
    /// The stored message, once seen.
    pub message_id: Option<MessageId>,
    /// How many copies of the reply the last fresh load showed.
    pub copies: Option<usize>,
    /// The site stored another text than was sent: `stored_text`.
    pub altered: bool,
    pub stored_text: Option<String>,
    /// The exact nights and prices that the request came to.
    pub changes: Option<Vec<Change>>,
    /// In the words of whoever asked for a calendar change.
    pub reason: Option<String>,
    /// It is an undo, or retries or edits one.
    #[serde(default)]
    pub is_undo: bool,
    /// For a reply its lists are empty.
    #[serde(flatten)]
    pub calendar: CalendarPreview,
    /// Of a calendar change.
    pub progress: Option<Progress>,
    /// The nights that the last recheck found changed by something else, as it found them.
    pub changed_since: Option<Vec<Night>>,
    pub presses: Vec<PressReport>,
    /// Of all that an approval covers. An approver may pass it back on accept.
    pub content_sha256: String,
    pub operator: String,
    /// A token's name, or `(waived)`.
    pub approved_by: Option<String>,
    pub created_at: DateTime<Utc>,
    /// Until when it may still be approved, or pressed.
    pub expires_at: Option<DateTime<Utc>>,
    pub attempted_at: Option<DateTime<Utc>>,
    pub visible_at: Option<DateTime<Utc>>,
    pub verified_at: Option<DateTime<Utc>>,
    /// When the gateway will look again by itself.
    pub next_recheck_at: Option<DateTime<Utc>>,
    /// Whether the last recheck found all of it as it was approved. False also if its load failed.
    pub held_at_recheck: Option<bool>,
    pub steps: Vec<Step>,
    pub screenshots: Vec<Screenshot>,
    pub warnings: Vec<String>,
    pub error: Option<Problem>,
    pub escalation: Option<Escalation>,
    pub resolution: Option<Resolution>,
    /// The operation that this one retries, undoes or edits.
    pub linked_to: Option<String>,
    /// The operations that retried, replaced or undid this one.
    pub follow_ups: Vec<FollowUp>,
    /// The caller does the clicking, with the fallback tools.
    pub manual: bool,
    /// The press of `presses` for which the permit is lent now.
    pub awaiting_press: Option<usize>,
    /// Its page in the console.
    pub console_url: String,
    /// The same, while it waits for an approver.
    pub approval_url: Option<String>,
    /// Only of a large run in a list: each field that is cut short, with its whole length.
    /// `GET /operations/{id}` has all of it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub abridged: BTreeMap<String, usize>,
}

impl Report {
    /// It goes on by itself, and waits for no person, no time and not for an agent's click.
    pub fn is_under_way(&self) -> bool {
        matches!(self.state, State::Approved | State::Attempted)
            && self.awaiting_press.is_none()
            && !self.human_action_needed
            && !self.waits_for_its_time
    }

    /// Also true of a draft from a backup, which may have been approved since.
    pub fn was_approved(&self) -> bool {
        self.approved_by.is_some() || self.unresolved
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PressReport {
    pub what: String,
    pub state: PressState,
}
