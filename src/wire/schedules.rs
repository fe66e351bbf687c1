//! Listings' facts, schedules, and the messages to come.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Approval, ListingId, Problem, ReplyText, ReservationCode, Schedule, ScheduleName, Template, ThreadId,
    TimeOfDay, UpcomingState,
};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ListingFacts {
    pub listing_id: ListingId,
    pub listing_name: Option<String>,
    /// By the names that templates use, such as `door_code`.
    pub facts: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FactsResult {
    pub listings: Vec<ListingFacts>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleBody {
    /// A schedule of this name is replaced.
    pub name: ScheduleName,
    /// A stored template's name.
    pub template: Option<String>,
    /// In place of `template`: a text, which is stored as a template under the schedule's name.
    pub text: Option<String>,
    /// `booked`, `check_in` or `check_out`.
    pub anchor: String,
    /// After the anchor's day, or if negative before it. At most 60 either way.
    #[serde(default)]
    pub days: i16,
    /// In the account's zone. For the day of booking it may be left out, and the message then goes at once.
    pub time: Option<TimeOfDay>,
    /// Every listing, unless given.
    pub listing_ids: Option<Vec<ListingId>>,
    /// With the `approval`: its messages need no other, until the template is edited.
    #[serde(default)]
    pub sends_itself: bool,
    /// The word APPROVED.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// That of the template which you were shown. If the stored one has another, nothing is changed.
    pub template_sha256: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveScheduleBody {
    pub name: ScheduleName,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ScheduleReport {
    #[serde(flatten)]
    pub schedule: Schedule,
    /// Such as "1 day before check-in, at 15:00".
    pub timing: String,
    /// The template's. Null if that has been removed, or the token may not see it.
    pub text: Option<Template>,
    pub template_sha256: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SchedulesResult {
    pub schedules: Vec<ScheduleReport>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct UpcomingMessage {
    /// Null for a reply with a `send_at`.
    pub schedule: Option<ScheduleName>,
    pub reservation_id: Option<String>,
    pub thread_id: Option<ThreadId>,
    pub send_at: DateTime<Utc>,
    /// Null if its template cannot be filled. `problem` says why.
    pub text: Option<ReplyText>,
    pub state: UpcomingState,
    /// Null until it is drafted, and if another account sends it.
    pub operation_id: Option<String>,
    /// Of a draft. An approver may pass it back on accept.
    pub content_sha256: Option<String>,
    /// Why it cannot go, or did not.
    pub problem: Option<Problem>,
    /// What the approver should know of its draft.
    pub warnings: Vec<String>,
    /// When a planned one is drafted.
    pub offered_at: Option<DateTime<Utc>>,
    /// It needs no approval of its own.
    pub sends_itself: bool,
    /// What `text` is filled from.
    pub template: Option<String>,
    pub guest: Option<String>,
    pub listing_id: Option<ListingId>,
    pub check_in: Option<NaiveDate>,
    pub check_out: Option<NaiveDate>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct UpcomingResult {
    /// Earliest first. One that has ended stays for a day after its time.
    pub messages: Vec<UpcomingMessage>,
    /// Null if there is no schedule, or the stays have not been read for one yet.
    pub stays_read_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ChangedMessage {
    pub message: UpcomingMessage,
}

/// Names a message by `schedule` and `reservation_id`, or else by `operation_id`.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UpcomingBody {
    pub schedule: Option<ScheduleName>,
    pub reservation_id: Option<ReservationCode>,
    pub operation_id: Option<String>,
    /// To edit: the new text, which may hold fields. To send: the text that you were shown, and no other is sent.
    pub text: Option<ReplyText>,
    /// To send: the word APPROVED. Without it the message becomes a draft that goes once it is approved.
    #[schema(value_type = Option<String>)]
    pub approval: Option<Approval>,
    /// To send: although the thread may hold the message already. One that the ledger knows as sent never goes again.
    #[serde(default)]
    pub send_again: bool,
    /// To skip: takes the skip back.
    #[serde(default)]
    pub undo: bool,
}
