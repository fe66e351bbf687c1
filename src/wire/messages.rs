//! The inbox, a thread, and what is known of a reply.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Direction, Intent, ListingId, Message, MessageId, Source, State, ThreadId, ThreadSummary, Trip,
};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct InboxResult {
    /// By urgency, that is unread inbound first, then inbound awaiting a reply, then the rest; newest first within each.
    pub threads: Vec<ThreadSummary>,
    /// The ids of those whose guest is waiting for a reply.
    pub needs_attention: Vec<ThreadId>,
    /// There are threads that were not read, or not returned.
    pub has_more: bool,
    /// The `offset` of the next page. Null beside `has_more` if only part of the list was read: page from `offset=0`.
    pub next_offset: Option<usize>,
    pub source: Source,
    /// The page's own rows, when they disagree with its responses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_threads: Option<Vec<ThreadSummary>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ThreadResult {
    pub thread_id: ThreadId,
    pub guest: Option<String>,
    pub listing_id: Option<ListingId>,
    pub reservation_id: Option<String>,
    /// Null if the page shows nothing of one.
    pub reservation: Option<Trip>,
    /// The latest, oldest first.
    pub messages: Vec<Message>,
    pub messages_count: usize,
    pub has_older: bool,
    pub last_inbound: Option<LastInbound>,
    /// A hint from cue words in the last inbound message; null when unsure.
    pub intent: Option<Intent>,
    pub source: Source,
    /// The page's own bubbles, when they disagree with its responses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_messages: Option<Vec<Message>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SearchResult {
    /// Those found by their guest's name, and then by their newest match.
    pub threads: Vec<FoundThread>,
    /// More may match: add a word, or raise `limit`.
    pub has_more: bool,
    pub searched: Searched,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FoundThread {
    #[serde(flatten)]
    pub thread: ThreadSummary,
    /// The newest three. Empty if only the name matches.
    pub matches: Vec<Match>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Match {
    pub message_id: MessageId,
    pub at: DateTime<Utc>,
    pub direction: Direction,
    /// The passage around the word.
    pub text: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
pub struct Searched {
    /// Those whose messages have all been read. Of the others, the name and whatever was read are searched.
    pub threads: usize,
    /// All that are known, but for archived ones and those whose messages are too old to keep.
    pub of: usize,
    /// The inbox has not been read to its end, so there may be more than `of`.
    pub inbox_has_more: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DoneResult {
    pub thread: ThreadSummary,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LastInbound {
    pub at: Option<DateTime<Utc>>,
    pub text: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct VerifyResult {
    pub thread_id: ThreadId,
    /// Among the messages from the host's side, letter case and white space aside.
    pub present: bool,
    pub copies: usize,
    /// The time of the latest copy.
    pub visible_at: Option<DateTime<Utc>>,
    /// Older messages exist and were not searched.
    pub has_older: bool,
    pub source: Source,
}

#[derive(Serialize, ToSchema)]
pub struct DedupeResult {
    /// It was sent in the last 24 hours, or may have been and is unresolved.
    pub already_sent: bool,
    pub last_state: Option<State>,
    pub last_at: Option<DateTime<Utc>>,
    pub operation_id: Option<String>,
}
