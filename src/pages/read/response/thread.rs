//! The responses that carry a thread, as one.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    envelope::{Tags, refusal, site_errors},
    message::RawMessage,
    people::People,
    shape,
    thread_part::{Facts, Part, Segment, id_of},
};
use crate::{
    domain::{PersonId, Thread, ThreadId, Trip},
    pages::{
        Unreadable,
        read::told::{Latest, Told},
    },
};

/// Reads one response as `viewer` sees it, or without one, as the thread's hosts do.
///
/// A page's first response can be empty; it gives a thread without messages.
pub fn thread_response(body: &Value, viewer: Option<&PersonId>) -> Result<Thread, Unreadable> {
    let thread = match &shape::threads(body)[..] {
        [] if body.pointer("/data/threadData").is_some_and(Value::is_null) => Thread::default(),
        [only] if shape::inbox(body).is_none() => {
            let part = Part::read(only)?;
            if part.segment.is_none() {
                return Err(refusal(body).unwrap_or(Unreadable::new(&only.place("messageData"), "not found")));
            }
            merge(id_of(only), &[], &[part], viewer)?.alone()?
        }
        _ => return Err(shape::absent(body, "threadData")),
    };
    match refusal(body) {
        Some(refusal) if thread.messages.is_empty() => Err(refusal),
        _ => Ok(thread),
    }
}

/// What the site says in place of a thread, if the answer holds none.
pub fn thread_refusal(body: &Value) -> Option<String> {
    site_errors(body).filter(|_| shape::threads(body).is_empty())
}

/// Reads all that a load's answers say of thread `id`, its row in the inbox included. They come oldest first.
pub fn thread_responses<'a>(
    bodies: impl IntoIterator<Item = &'a Value>,
    id: &ThreadId,
    viewer: Option<&PersonId>,
) -> Result<Told, Unreadable> {
    let (mut rows, mut parts) = (Vec::new(), Vec::new());
    for body in bodies {
        let is_inbox = shape::inbox(body).is_some();
        for found in shape::threads(body).iter().filter(|found| id_of(found).as_ref() == Some(id)) {
            if is_inbox {
                rows.extend(Part::read(found));
                continue;
            }
            // One that cannot be read spoils the whole, which would otherwise have a gap.
            let mut part = Part::read(found)?;
            // Beside an error, no messages does not mean that there are none.
            part.segment.take_if(|segment| segment.messages.is_empty() && site_errors(body).is_some());
            parts.push(part);
        }
    }
    merge(Some(id.clone()), &rows, &parts, viewer)
}

fn merge(
    id: Option<ThreadId>,
    rows: &[Part],
    parts: &[Part],
    viewer: Option<&PersonId>,
) -> Result<Told, Unreadable> {
    let newest_first = || rows.iter().chain(parts).rev().map(|part| &part.facts);
    let kind = newest_first().find_map(|facts| facts.message_thread_type.as_deref());
    let people = People::new(newest_first().flat_map(Facts::participants).collect(), viewer, kind);
    let tags = newest_first().find_map(|facts| facts.user_thread_tags.as_ref());

    let segments: Vec<_> = parts.iter().filter_map(|part| part.segment.as_ref()).collect();
    let messages = in_order(&segments);
    check_some_are_known(&messages, &people)?;
    let with = |end: Option<&&RawMessage>| -> Vec<_> {
        let is_end = |raw: &RawMessage| end.is_some_and(|end| end.id.0 == raw.id.0);
        segments.iter().filter(|segment| segment.messages.iter().any(is_end)).collect()
    };
    let ids = |first: &RawMessage, second: &RawMessage| (first.id.0.clone(), second.id.0.clone());
    let neighbours: HashSet<_> = segments
        .iter()
        .flat_map(|segment| segment.messages.windows(2))
        .map(|pair| ids(&pair[0], &pair[1]))
        .collect();
    let is_seam = |index: &usize| !neighbours.contains(&ids(messages[index - 1], messages[*index]));

    // The full copy of a message comes after its preview, and so wins the tie.
    let previews = rows.iter().chain(parts).filter_map(|part| part.preview.as_ref());
    let listed = rows.iter().filter_map(|row| row.segment.as_ref()?.messages.last());
    let latest = previews.chain(listed).max_by_key(|raw| raw.created_at_ms.0);
    let on_a_card = messages.iter().rev().find_map(|raw| raw.confirmation_code());
    Ok(Told {
        thread: Thread {
            thread_id: id,
            guest: people.counterpart(),
            trip: Trip { status: tags.and_then(Tags::stage), ..Trip::default() },
            listing_id: tags.and_then(Tags::listing),
            reservation_id: on_a_card.or_else(|| newest_first().find_map(Facts::confirmation_code)),
            has_older: !messages.is_empty() && !with(messages.first()).iter().any(|segment| segment.is_start),
            messages: messages.iter().map(|raw| raw.read(&people)).collect(),
        },
        character_limit: newest_first().find_map(Facts::character_limit),
        is_answered: !segments.is_empty(),
        has_newer: !messages.is_empty() && with(messages.last()).iter().all(|segment| segment.has_newer),
        knows_people: people.are_known(),
        seams: (1..messages.len()).filter(is_seam).collect(),
        latest: latest.map(|raw| Latest { message: raw.read(&people), is_whole: raw.is_whole() }),
    })
}

/// Each message once, as it was last told.
fn in_order<'a>(segments: &[&'a Segment]) -> Vec<&'a RawMessage> {
    let mut latest: HashMap<_, _> =
        segments.iter().flat_map(|segment| &segment.messages).map(|raw| (&raw.id.0, raw)).collect();
    // Only its place keeps an older page in front when two messages have one time.
    let mut segments = segments.to_vec();
    segments.sort_by_key(|segment| segment.messages.first().map(|first| first.created_at_ms.0));
    let all = segments.iter().flat_map(|segment| &segment.messages);
    let mut messages: Vec<_> = all.filter_map(|raw| latest.remove(&raw.id.0)).collect();
    messages.sort_by_key(|raw| raw.created_at_ms.0);
    messages
}

/// One odd message must not close a thread, but when every person's is odd the format has changed.
fn check_some_are_known(messages: &[&RawMessage], people: &People) -> Result<(), Unreadable> {
    let written: Vec<_> = messages.iter().filter(|raw| raw.is_a_persons()).collect();
    let (field, problem) = match written.first() {
        Some(_) if written.iter().all(|raw| raw.known_kind().is_none()) => {
            ("messageData.messages[].hydratedContent", "has no content that we know")
        }
        Some(_) if people.are_known() && written.iter().all(|raw| raw.direction(people).is_none()) => {
            ("participants", "is from nobody with a known role")
        }
        _ => return Ok(()),
    };
    Err(Unreadable::new(field, format!("message {} {problem}", written[0].id.0)))
}
