//! The response that carries a page of the inbox.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::{
    envelope::{Connection, Digits, Tags, refusal},
    message::RawMessage,
    people::{self, Participant, People},
    shape,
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
    participants: Option<Connection<Participant>>,
    ordered_participants: Option<Vec<Participant>>,
    messages: Option<Connection<RawMessage>>,
    message_data: Option<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    messages: Vec<RawMessage>,
}

/// Reads one page of the inbox, in the site's order.
pub fn inbox_response(body: &Value) -> Result<Inbox, Unreadable> {
    let inbox = shape::inbox(body).ok_or_else(|| shape::absent(body, "inboxItems"))?;
    // `priorityItems`, beside it, only repeats threads.
    let items: Connection<RawThread> = inbox.field("inboxItems")?;
    let has_more = inbox.field("inboxItems.pageInfo.hasNextPage")?;
    let viewer = inbox_viewer(body);

    let mut seen = HashSet::new();
    let threads: Vec<_> =
        items.nodes().filter(|raw| seen.insert(&raw.id.0)).map(|raw| summary(raw, viewer.as_ref())).collect();
    let is_anonymous = |raw: &RawThread| raw.participants.is_none() && raw.ordered_participants.is_none();
    match refusal(body) {
        Some(refusal) if threads.is_empty() => Err(refusal),
        _ if !threads.is_empty() && items.nodes().all(is_anonymous) => {
            Err(Unreadable::new(&inbox.place("inboxItems"), "no thread has its `participants`"))
        }
        _ => Ok(Inbox { viewer, threads, has_more: Some(has_more) }),
    }
}

pub fn holds_an_inbox(body: &Value) -> bool {
    shape::inbox(body).is_some()
}

/// Who is signed in: an inbox bears its owner's id, and so does what holds it.
pub fn inbox_viewer(body: &Value) -> Option<PersonId> {
    let inbox = shape::inbox(body)?;
    [inbox.holder, inbox.value].into_iter().find_map(|owner| Some(Digits::deserialize(&owner["id"]).ok()?.0))
}

fn summary(raw: &RawThread, viewer: Option<&PersonId>) -> ThreadSummary {
    let listed = people::listed(raw.participants.as_ref(), raw.ordered_participants.as_deref());
    let people = People::new(listed, viewer, raw.message_thread_type.as_deref());
    // The full copy of a message comes after its preview and so wins the tie: only it can show a card.
    let previews = raw.messages.iter().flat_map(Connection::nodes);
    let mut known: Vec<_> = previews.chain(raw.message_data.iter().flat_map(|data| &data.messages)).collect();
    // The notice of a scheduled reply must not hide that the guest is waiting.
    known.sort_by_key(|message| (!message.is_scheduled(), message.created_at_ms.0));
    let last = known.last();
    let mut copies_of_last =
        known.iter().rev().take_while(|copy| last.is_some_and(|last| last.id.0 == copy.id.0));
    let text = copies_of_last.find_map(|copy| copy.text());
    ThreadSummary {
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
        request: last.is_some_and(|last| last.asks_us(&people)),
        ..ThreadSummary::new(raw.id.0.clone())
    }
}
