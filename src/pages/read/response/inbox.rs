//! The response that carries a page of the inbox.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::{
    envelope::{Connection, Digits, INBOX, Tags, field, refusal},
    message::RawMessage,
    people::{Participant, People},
};
use crate::{
    domain::{Inbox, PersonId, ThreadId, ThreadSummary},
    pages::{Unreadable, read::text::plain},
};

const SNIPPET_CHARS: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawThread {
    id: Digits<ThreadId>,
    message_thread_type: Option<String>,
    inbox_visibility: Option<String>,
    user_thread_tags: Tags,
    participants: Connection<Participant>,
    messages: Option<Connection<RawMessage>>,
    message_data: Option<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    messages: Vec<RawMessage>,
}

/// Reads one page of the inbox, in the site's order.
pub fn inbox_response(body: &Value) -> Result<Inbox, Unreadable> {
    // `priorityItems`, beside it, only repeats threads.
    let items: Connection<RawThread> = field(body, &format!("{INBOX}.inboxItems"))?;
    let has_more = field(body, &format!("{INBOX}.inboxItems.pageInfo.hasNextPage"))?;
    let Digits(viewer) = field(body, "data.node.id")?;

    let mut seen = HashSet::new();
    let threads: Vec<_> =
        items.nodes().filter(|raw| seen.insert(&raw.id.0)).map(|raw| summary(raw, &viewer)).collect();
    match refusal(body) {
        Some(refusal) if threads.is_empty() => Err(refusal),
        _ => Ok(Inbox { viewer: Some(viewer), threads, has_more: Some(has_more) }),
    }
}

fn summary(raw: &RawThread, viewer: &PersonId) -> ThreadSummary {
    let people = People::new(Some(&raw.participants), Some(viewer), raw.message_thread_type.as_deref());
    // The full copy of a message comes after its preview and so wins the tie: only it can show a card.
    let previews = raw.messages.iter().flat_map(Connection::nodes);
    let mut known: Vec<_> = previews.chain(raw.message_data.iter().flat_map(|data| &data.messages)).collect();
    known.sort_by_key(|message| message.created_at_ms.0);
    let last = known.last();
    let mut copies_of_last =
        known.iter().rev().take_while(|copy| last.is_some_and(|last| last.id.0 == copy.id.0));
    let text = copies_of_last.find_map(|copy| copy.text());
    ThreadSummary {
        thread_id: raw.id.0.clone(),
        guest: people.counterpart(),
        last: last.and_then(|last| last.direction(&people)),
        // The thread's own activity time moves on reactions too.
        at: last.and_then(|last| last.at()),
        unread: raw.user_thread_tags.unread(),
        reservation_id: known.iter().rev().find_map(|message| message.confirmation_code()),
        listing_id: raw.user_thread_tags.listing(),
        snippet: text.map(|text| plain(&text).chars().take(SNIPPET_CHARS).collect()),
        archived: match raw.inbox_visibility.as_deref() {
            Some("VISIBLE") => Some(false),
            Some("ARCHIVED") => Some(true),
            _ => None,
        },
        hosting: people.hosting(),
    }
}
