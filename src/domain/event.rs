//! What subscribers are told.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Account, AccountName, Invalid, Message, NodeName, Operation, Thread, ThreadId, word};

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
    #[strum(serialize = "node.down")]
    NodeDown,
    #[strum(serialize = "node.up")]
    NodeUp,
    #[strum(serialize = "webhook.disabled")]
    WebhookDisabled,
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
    /// `None` for an event of the service itself, which may list the accounts that it affects as `accounts`.
    pub account: Option<AccountName>,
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
    /// The event as this subscriber gets it, if at all. One that is limited to an account learns of no other.
    pub fn pass(&self, mut stored: StoredEvent) -> Option<StoredEvent> {
        let Event { kind, account, data } = &mut stored.event;
        if !self.types.is_empty() && !self.types.contains(&*kind) {
            return None;
        }
        let Some(own) = &self.account else { return Some(stored) };
        let is_own = match account {
            Some(account) => *account == *own && !stored.of_former_account,
            None => {
                let affected = data.get_mut("accounts")?.as_array_mut()?;
                affected.retain(|name| name.as_str() == Some(own.as_str()));
                !affected.is_empty()
            }
        };
        is_own.then_some(stored)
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
        Self { kind, account: Some(account.clone()), data: json!(data) }
    }

    pub fn node_down(node: &NodeName, accounts: &[AccountName], was_stopped: bool) -> Self {
        let reason = if was_stopped { "stopped" } else { "silent" };
        let data = json!({ "node": node, "accounts": accounts, "reason": reason });
        Self { kind: EventType::NodeDown, account: None, data }
    }

    pub fn node_up(node: &NodeName, accounts: &[AccountName]) -> Self {
        Self { kind: EventType::NodeUp, account: None, data: json!({ "node": node, "accounts": accounts }) }
    }

    /// It goes by its place in the settings, since its address can hold a secret.
    pub fn webhook_disabled(number: u32, account: Option<AccountName>) -> Self {
        Self { kind: EventType::WebhookDisabled, account, data: json!({ "webhook": number }) }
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
