//! A conversation and its messages.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{ListingId, MessageId, PersonId, ReservationStatus, ThreadId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    Inbound,
    /// From the signed-in person's side, co-hosts included.
    Outbound,
    /// From the site. Every card is, whoever caused it.
    System,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    Text,
    Media,
    Card,
    Unsent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub id: Option<MessageId>,
    pub kind: MessageKind,
    pub direction: Direction,
    pub sender: Option<String>,
    pub sender_id: Option<PersonId>,
    /// In whole seconds; the page itself shows only minutes.
    pub at: Option<DateTime<Utc>>,
    /// As written, never the translation.
    pub text: Option<String>,
    #[serde(flatten)]
    pub details: MessageDetails,
}

/// A message, as it is shown beside a draft.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Quote {
    pub direction: Direction,
    pub sender: Option<String>,
    pub at: Option<DateTime<Utc>>,
    /// Null for a picture, or a message that was taken back.
    pub text: Option<String>,
    /// Left out for a text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<MessageKind>,
}

impl From<&Message> for Quote {
    fn from(message: &Message) -> Self {
        let Message { direction, sender, at, text, kind, .. } = message.clone();
        Self { direction, sender, at, text, kind: Some(kind).filter(|kind| *kind != MessageKind::Text) }
    }
}

/// A person's part in a thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Host,
    CoHost,
    Booker,
    /// Travels with the booker.
    Guest,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, ToSchema)]
pub struct MessageDetails {
    /// The page itself never shows the signed-in person's own.
    pub sender_role: Option<Role>,
    /// The site's translation into the account's language.
    pub translated_text: Option<String>,
    pub edited: bool,
    /// The message that a threaded reply answers. Only the responses tell.
    pub reply_to: Option<MessageId>,
    /// Its kind or its sender's side is new to us. So that it is not overlooked, the one is given as
    /// `media` and the other as `inbound`.
    pub unrecognised: bool,
    /// Present and true for a card that asks the host to decide. Only the responses tell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub request: bool,
}

/// What a thread's page shows of its reservation.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, ToSchema)]
pub struct Trip {
    /// Only the responses tell.
    pub status: Option<ReservationStatus>,
    pub check_in: Option<NaiveDate>,
    pub check_out: Option<NaiveDate>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, ToSchema)]
pub struct Thread {
    pub thread_id: Option<ThreadId>,
    pub guest: Option<String>,
    pub listing_id: Option<ListingId>,
    pub reservation_id: Option<String>,
    #[serde(flatten)]
    pub trip: Trip,
    /// Oldest first.
    pub messages: Vec<Message>,
    pub has_older: bool,
}

impl Thread {
    pub fn holds(&self, id: &MessageId) -> bool {
        self.messages.iter().any(|message| message.id.as_ref() == Some(id))
    }

    /// The message from which to tell what is new. A card will do only if there is nothing else: the
    /// notice of a scheduled reply stays behind later messages, and then goes.
    pub fn landmark(&self) -> Option<&MessageId> {
        landmark(&self.messages)
    }

    /// Whether something was said after the last message that `is_earlier`, up to and including `last`.
    pub fn has_moved_on(&self, last: &MessageId, is_earlier: impl Fn(&Message) -> bool) -> bool {
        let later = self.messages.rsplit(|message| is_earlier(message)).next().unwrap_or_default();
        let last = later.iter().position(|message| message.id.as_ref() == Some(last));
        last.is_some_and(|last| later[..=last].iter().any(|message| message.kind != MessageKind::Card))
    }

    pub fn unrecognised_warning(&self) -> Option<String> {
        let count = self.messages.iter().filter(|message| message.details.unrecognised).count();
        (count > 0).then(|| {
            format!(
                "the kind or the sender of {count} of the messages is `unrecognised`; look at them on Airbnb"
            )
        })
    }

    pub fn keep_latest(&mut self, count: usize) {
        let older = self.messages.len().saturating_sub(count);
        self.has_older |= older > 0;
        self.messages.drain(..older);
    }

    /// The times of the guest's messages that nobody has answered. The `scheduled` messages answer none.
    pub fn unanswered(&self, scheduled: &[MessageId]) -> Vec<DateTime<Utc>> {
        let said = self.messages.iter().rev().filter(|message| {
            message.kind != MessageKind::Card && message.id.as_ref().is_none_or(|id| !scheduled.contains(id))
        });
        let latest = said.take_while(|message| message.direction != Direction::Outbound);
        latest
            .filter(|message| message.direction == Direction::Inbound)
            .filter_map(|message| message.at)
            .collect()
    }

    /// The last thing that a person on the other side said and has not taken back.
    pub fn last_inbound(&self) -> Option<&Message> {
        self.messages.iter().rfind(|message| {
            message.direction == Direction::Inbound
                && matches!(message.kind, MessageKind::Text | MessageKind::Media)
        })
    }
}

/// See [`Thread::landmark`].
pub fn landmark(messages: &[Message]) -> Option<&MessageId> {
    let known = messages.iter().filter(|message| message.id.is_some());
    known.max_by_key(|message| message.kind != MessageKind::Card)?.id.as_ref()
}

/// What a message seems to want, judged from cue words alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Question,
    Request,
    Complaint,
    Logistics,
    Smalltalk,
}

/// Where a reading came from: the page's own responses, its markup, or both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Responses,
    Dom,
    Both,
}
