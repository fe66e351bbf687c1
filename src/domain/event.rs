//! What subscribers are told.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Account, AccountName, Invalid, Message, Operation, Thread, ThreadId, word};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[serde(try_from = "String")]
#[strum(ascii_case_insensitive)]
pub enum EventType {
    #[strum(serialize = "message.received")]
    MessageReceived,
    #[strum(serialize = "reservation.changed")]
    ReservationChanged,
    #[strum(serialize = "approval.pending")]
    ApprovalPending,
    #[strum(serialize = "operation.ended")]
    OperationEnded,
    #[strum(serialize = "account.changed")]
    AccountChanged,
    #[strum(serialize = "selectors.mended")]
    SelectorsMended,
    #[strum(serialize = "reservation.doubled")]
    ReservationDoubled,
    #[strum(serialize = "schedule.offered")]
    ScheduleOffered,
    #[strum(serialize = "schedule.problem")]
    ScheduleProblem,
}

impl TryFrom<String> for EventType {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        word("event type", &text)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub kind: EventType,
    pub account: AccountName,
    pub data: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEvent {
    /// Later events have higher ids.
    pub id: i64,
    pub at: DateTime<Utc>,
    pub event: Event,
    /// Its account was removed, and another has taken the name.
    pub of_former_account: bool,
}

/// Which events a subscriber wants. What is left out narrows nothing.
#[derive(Debug, Clone, Default)]
pub struct EventFilter {
    pub types: Vec<EventType>,
    pub account: Option<AccountName>,
}

impl EventFilter {
    pub fn admits(&self, StoredEvent { event, of_former_account, .. }: &StoredEvent) -> bool {
        (self.types.is_empty() || self.types.contains(&event.kind))
            && self.account.as_ref().is_none_or(|account| *account == event.account && !of_former_account)
    }
}

impl StoredEvent {
    /// The same for a stream and a webhook.
    pub fn payload(&self) -> String {
        let Event { kind, account, data } = &self.event;
        let (id, kind) = (self.id.to_string(), kind.to_string());
        json!({ "id": id, "type": kind, "timestamp": self.at, "account": account, "data": data }).to_string()
    }
}

impl Event {
    pub fn new(kind: EventType, account: &AccountName, data: impl Serialize) -> Self {
        Self { kind, account: account.clone(), data: json!(data) }
    }

    pub fn message_received(
        account: &AccountName,
        id: &ThreadId,
        thread: &Thread,
        message: &Message,
    ) -> Self {
        let data = json!({
            "thread_id": id,
            "message_id": message.id,
            "kind": message.kind,
            "sender": message.sender,
            "at": message.at,
            "text": message.text,
            "listing_id": thread.listing_id,
            "reservation_id": thread.reservation_id,
        });
        Self::new(EventType::MessageReceived, account, data)
    }

    pub fn approval_pending(draft: &Operation, approval_url: String) -> Self {
        let data = json!({
            "operation_id": draft.id,
            "slug": draft.id,
            "kind": draft.kind(),
            "display_name": draft.title(),
            "expires_at": draft.expires_at,
            "approval_url": approval_url,
        });
        Self::new(EventType::ApprovalPending, &draft.account, data)
    }

    pub fn operation_ended(operation: &Operation) -> Self {
        let data = json!({
            "operation_id": operation.id,
            "kind": operation.kind(),
            "state": operation.state,
            "code": operation.error.as_ref().map(|error| error.code),
            "thread_id": operation.reply().map(|reply| &reply.thread_id),
            "unresolved": operation.may_have_been_written(),
            "human_action_needed": operation.escalation().is_some(),
        });
        Self::new(EventType::OperationEnded, &operation.account, data)
    }

    /// `account` is `None` once it has been removed.
    pub fn account_changed(name: &AccountName, account: Option<&Account>) -> Self {
        let data = match account {
            Some(account) => json!({ "state": account.state(), "health": account.health }),
            None => json!({ "state": "removed", "health": null }),
        };
        Self::new(EventType::AccountChanged, name, data)
    }
}
