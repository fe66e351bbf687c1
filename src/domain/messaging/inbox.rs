//! The list of conversations.

use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Direction, ListingId, PersonId, ThreadId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ThreadSummary {
    pub thread_id: ThreadId,
    pub guest: Option<String>,
    /// The last message's direction.
    pub last: Option<Direction>,
    /// The last message's time. The page itself shows one only for today's messages.
    pub at: Option<DateTime<Utc>>,
    pub unread: bool,
    pub reservation_id: Option<String>,
    pub listing_id: Option<ListingId>,
    pub snippet: Option<String>,
    /// Only the responses tell.
    pub archived: Option<bool>,
    /// False only when the thread is known to be an own trip or with Support.
    #[serde(skip, default = "is_ours")]
    pub hosting: bool,
    /// The time of the guest's first unanswered message, as far as the thread has been read. Null if nobody waits.
    #[serde(default)]
    pub waiting_since: Option<DateTime<Utc>>,
    /// Present and true if the last message is a card that asks the host to decide, such as a trip change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub request: bool,
    /// Present and true if someone has said so, and the guest has not written since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_reply_needed: bool,
}

/// No other thread is stored or sent.
fn is_ours() -> bool {
    true
}

impl ThreadSummary {
    /// A thread of which nothing else is known yet.
    pub fn new(thread_id: ThreadId) -> Self {
        Self {
            thread_id,
            guest: None,
            last: None,
            at: None,
            unread: false,
            reservation_id: None,
            listing_id: None,
            snippet: None,
            archived: None,
            hosting: true,
            waiting_since: None,
            request: false,
            no_reply_needed: false,
        }
    }

    /// An unread thread counts when we cannot tell who wrote last: overlooking a guest is the worse mistake.
    pub fn awaits_reply(&self) -> bool {
        !self.no_reply_needed
            && (self.request
                || self.waiting_since.is_some()
                || self.last.map_or(self.unread, |last| last == Direction::Inbound))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Inbox {
    /// Who is signed in.
    pub viewer: Option<PersonId>,
    pub threads: Vec<ThreadSummary>,
    /// Unknown without the responses: the page shows its end marker while more remain.
    pub has_more: Option<bool>,
}

/// Unread inbound first, then inbound awaiting a reply, then the rest; newest first within each.
/// Threads without a time follow in the site's order.
pub fn prioritise(threads: &mut [ThreadSummary]) {
    threads.sort_by_key(|thread| {
        Reverse((thread.awaits_reply(), thread.awaits_reply() && thread.unread, thread.at))
    });
}

#[cfg(test)]
mod tests {
    use super::{Direction::*, *};

    #[test]
    fn unread_guests_come_first_then_waiting_guests_then_the_rest_each_newest_first() {
        let thread = |id: &str, last, unread, at: Option<i64>| ThreadSummary {
            last,
            at: at.and_then(|at| DateTime::from_timestamp(at, 0)),
            unread,
            ..ThreadSummary::new(id.parse().unwrap())
        };
        let mut threads = [
            thread("7", Some(System), true, Some(8)),
            thread("6", Some(Outbound), false, Some(9)),
            thread("4", Some(Inbound), false, None),
            thread("5", Some(Inbound), false, None),
            thread("3", Some(Inbound), false, Some(7)),
            thread("2", None, true, Some(1)),
            thread("1", Some(Inbound), true, Some(2)),
        ];
        prioritise(&mut threads);
        assert_eq!(threads.map(|thread| thread.thread_id.to_string()).concat(), "1234567");
    }
}
