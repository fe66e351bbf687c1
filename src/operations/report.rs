//! An operation, as callers see it.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{CalendarPreview, Gateway, Screenshot};
use crate::domain::{
    AccountName, Caller, Change, Escalation, FollowUp, ListingId, MessageId, Night, Operation, Press,
    PressState, Problem, Progress, Quote, Reply, ReplyText, Resolution, State, Step, ThreadId, Work,
};

const NO_SECOND_COPY: &str = "this request repeats an earlier one, and no second copy was sent; \
    to answer a newer message in the same words, name that message as `last_message_id`";

#[derive(Serialize, ToSchema)]
#[schema(as = Operation)]
pub struct Report {
    pub id: String,
    pub account: AccountName,
    pub state: State,
    pub human_action_needed: bool,
    /// `send_reply` or `change_calendar`.
    pub kind: &'static str,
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
    pub dedupe_key: Option<String>,
    /// The stored message, once seen.
    pub message_id: Option<MessageId>,
    /// How many copies of the reply the last fresh load showed.
    pub copies: Option<usize>,
    /// The site stored another text than was sent: `stored_text`.
    pub altered: bool,
    pub stored_text: Option<String>,
    pub changes: Option<Vec<Change>>,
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
}

#[derive(Serialize, ToSchema)]
pub struct PressReport {
    pub what: String,
    pub state: PressState,
}

impl Gateway {
    pub fn report(&self, caller: &Caller, operation: Operation, duplicate: bool) -> Report {
        let (reply, ended) = (operation.reply(), operation.state.has_ended());
        let sighting = operation.presses.first().and_then(Press::reply_sighting);
        let presses = operation.presses_as_known();
        let (changes, calendar, warnings) = match &operation.work {
            Work::Calendar(work) => {
                let (preview, warnings) = CalendarPreview::of(work, &presses, operation.state);
                (Some(work.changes.clone()), preview, warnings)
            }
            Work::Reply(reply) => {
                let no_copy = (duplicate && ended).then(|| NO_SECOND_COPY.to_owned());
                (None, CalendarPreview::default(), reply.since.warning().into_iter().chain(no_copy).collect())
            }
        };
        let press = |press: &Press| PressReport {
            what: press.edit.as_ref().map_or("send".into(), ToString::to_string),
            state: press.state,
        };
        let escalation = operation.escalation();
        Report {
            human_action_needed: escalation.is_some(),
            kind: operation.kind(),
            manual: operation.manual,
            awaiting_press: operation
                .current_press()
                .filter(|_| operation.lends_its_permit())
                .map(|(index, _)| index),
            console_url: self.page_of(&operation),
            approval_url: (operation.state == State::Drafted).then(|| self.page_of(&operation)),
            sent: operation.attempted_at().is_some(),
            duplicate,
            unresolved: operation.may_have_been_written(),
            thread_id: reply.map(|reply| reply.thread_id.clone()),
            reservation_id: reply.and_then(|reply| reply.reservation_id.clone()),
            guest: reply.and_then(|reply| reply.guest.clone()),
            context: reply
                .filter(|_| caller.require_sight().is_ok())
                .map(|reply| reply.conversation().cloned().collect())
                .unwrap_or_default(),
            answered_since: reply.map(|reply| reply.since.answers.clone()).unwrap_or_default(),
            text: reply.map(|reply| reply.text.clone()),
            dedupe_key: reply.map(Reply::dedupe_key),
            message_id: sighting.and_then(|sighting| sighting.message_id.clone()),
            copies: sighting.map(|sighting| sighting.copies),
            altered: sighting.is_some_and(|sighting| sighting.altered_to.is_some()),
            stored_text: sighting.and_then(|sighting| sighting.altered_to.clone()),
            progress: changes.is_some().then(|| Progress::of(&operation.presses, &calendar.results)),
            changed_since: operation.calendar().map(|work| work.changed_since.without_notes()),
            content_sha256: operation.content_sha256(),
            next_recheck_at: self.next_recheck(&operation),
            changes,
            calendar,
            presses: presses.iter().map(press).collect(),
            expires_at: (!ended).then_some(operation.expires_at),
            attempted_at: operation.attempted_at(),
            screenshots: operation.screenshots.iter().map(|shot| self.describe(shot)).collect(),
            warnings: [operation.warnings, warnings].concat(),
            escalation,
            listing_names: operation.listing_names,
            id: operation.id,
            account: operation.account,
            state: operation.state,
            operator: operation.operator,
            approved_by: operation.approved_by,
            created_at: operation.created_at,
            visible_at: operation.visible_at,
            verified_at: operation.verified_at,
            held_at_recheck: operation.held_at_recheck,
            steps: operation.steps,
            error: operation.error,
            resolution: operation.resolution,
            linked_to: operation.linked_to,
            follow_ups: operation.follow_ups,
        }
    }
}
