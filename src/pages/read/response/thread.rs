//! The response that carries a thread.

use serde::Deserialize;
use serde_json::Value;

use super::{
    envelope::{Connection, Digits, THREAD, Tags, field, refusal},
    message::RawMessage,
    people::{Participant, People},
};
use crate::{
    domain::{Direction, Message, MessageDetails, MessageKind, PersonId, Thread, ThreadId, Trip},
    pages::Unreadable,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawThread {
    id: Option<Digits<ThreadId>>,
    message_thread_type: Option<String>,
    user_thread_tags: Option<Tags>,
    participants: Option<Connection<Participant>>,
    // May be null, but not absent: a renamed field must not read as an empty thread.
    #[serde(deserialize_with = "Option::deserialize")]
    message_data: Option<Segment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Segment {
    messages: Vec<RawMessage>,
    has_older: Option<String>,
}

/// Reads a thread as `viewer` sees it, or without one, as its hosts do.
///
/// A page's first response can be empty; it gives a thread without messages.
pub fn thread_response(body: &Value, viewer: Option<&PersonId>) -> Result<Thread, Unreadable> {
    let thread = match field::<Option<RawThread>>(body, THREAD)? {
        Some(raw) => read(raw, viewer)?,
        None => Thread::default(),
    };
    match refusal(body) {
        Some(refusal) if thread.messages.is_empty() => Err(refusal),
        _ => Ok(thread),
    }
}

fn read(raw: RawThread, viewer: Option<&PersonId>) -> Result<Thread, Unreadable> {
    let people = People::new(raw.participants.as_ref(), viewer, raw.message_thread_type.as_deref());
    let (mut messages, has_older) =
        raw.message_data.map(|segment| (segment.messages, segment.has_older)).unwrap_or_default();
    messages.sort_by_key(|message| message.created_at_ms.0);
    messages.dedup_by(|a, b| a.id.0 == b.id.0);
    check_some_are_known(&messages, &people)?;
    Ok(Thread {
        thread_id: raw.id.map(|id| id.0),
        guest: people.counterpart(),
        trip: Trip { status: raw.user_thread_tags.as_ref().and_then(Tags::stage), ..Trip::default() },
        listing_id: raw.user_thread_tags.and_then(|tags| tags.listing()),
        reservation_id: messages.iter().rev().find_map(RawMessage::confirmation_code),
        has_older: !messages.is_empty() && has_older.as_deref() != Some("NO"),
        messages: messages.iter().map(|raw| message(raw, &people)).collect(),
    })
}

/// One odd message must not close a thread, but when every person's is odd the format has changed.
fn check_some_are_known(messages: &[RawMessage], people: &People) -> Result<(), Unreadable> {
    let written: Vec<_> = messages.iter().filter(|raw| raw.author().is_some()).collect();
    let (field, problem) = match written.first() {
        Some(_) if written.iter().all(|raw| known_kind(raw).is_none()) => {
            ("messageData.messages[].hydratedContent", "has no content that we know")
        }
        Some(_) if written.iter().all(|raw| raw.direction(people).is_none()) => {
            ("participants", "is from nobody with a known role")
        }
        _ => return Ok(()),
    };
    Err(Unreadable::new(&format!("{THREAD}.{field}"), format!("message {} {problem}", written[0].id.0)))
}

fn known_kind(raw: &RawMessage) -> Option<MessageKind> {
    raw.kind().filter(|kind| *kind != MessageKind::Text || raw.text().is_some())
}

fn message(raw: &RawMessage, people: &People) -> Message {
    let (kind, direction) = (known_kind(raw), raw.direction(people));
    Message {
        id: Some(raw.id.0.clone()),
        kind: kind.unwrap_or(MessageKind::Media),
        direction: direction.unwrap_or(Direction::Inbound),
        sender: raw.author().and_then(|author| people.name(author)),
        sender_id: raw.author().cloned(),
        at: raw.at(),
        text: raw.text(),
        details: MessageDetails {
            unrecognised: kind.is_none() || direction.is_none(),
            ..raw.details(people)
        },
    }
}
