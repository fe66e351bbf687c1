//! Joining the two readings of a page. The responses win; the markup adds what lies before and after them.
//!
//! Disagreements are returned as sentences that hold ids and never a guest's text.

use std::collections::{BTreeSet, HashMap};

use chrono::{DateTime, Utc};

use super::text::plain;
use crate::domain::{Direction, Inbox, Message, Thread, ThreadSummary, Trip};

/// The thread, with the messages that only the markup has at either end, and the material disagreements.
///
/// A last message of our side that only the page has is not taken: it may be one that the site never stored.
pub fn reconcile_thread(mut responses: Thread, dom: &Thread) -> (Thread, Vec<String>) {
    if let (Some(ours), Some(theirs)) = (&responses.thread_id, &dom.thread_id)
        && ours != theirs
    {
        let disagreement = format!("the responses hold thread {ours} but the page shows thread {theirs}");
        return (responses, vec![disagreement]);
    }
    responses.thread_id = responses.thread_id.or_else(|| dom.thread_id.clone());
    responses.guest = responses.guest.or_else(|| dom.guest.clone());
    responses.reservation_id = responses.reservation_id.or_else(|| dom.reservation_id.clone());
    responses.trip = Trip { status: responses.trip.status, ..dom.trip };
    if responses.messages.is_empty() {
        return (
            Thread { messages: dom.messages.clone(), has_older: dom.has_older, ..responses },
            Vec::new(),
        );
    }

    let places = places(&responses.messages, &dom.messages);
    let mut disagreements = disagreements(&responses.messages, &dom.messages, &places);
    // Older ones may come from the page's cache, whatever an answer with only the new ones says of them.
    let earlier = &dom.messages[..places[0].filter(|_| disagreements.is_empty()).unwrap_or(0)];
    let (ours, others): (Vec<_>, Vec<_>) = arrived_later(&responses.messages, &dom.messages, &places)
        .into_iter()
        .partition(|message| message.direction == Direction::Outbound);
    disagreements.extend(ours.iter().map(only_shown));
    responses.messages.extend(others);
    if earlier.iter().any(|message| responses.has_older || message.direction != Direction::System) {
        responses.messages.splice(..0, earlier.iter().cloned());
        responses.has_older = dom.has_older;
    }
    (responses, disagreements)
}

/// Where each of `known` is among `shown`: by id, or lacking ids, in order by minute and by text or sender.
pub(super) fn places(known: &[Message], shown: &[Message]) -> Vec<Option<usize>> {
    let (mut by_id, mut by_text, mut by_sender) =
        (HashMap::new(), HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (index, other) in shown.iter().enumerate() {
        if let Some(id) = &other.id {
            by_id.entry(id).or_insert(index);
            continue;
        }
        if let Some(text) = &other.text {
            by_text.entry((minute(other.at), plain(text))).or_default().push(index);
        }
        by_sender.entry((minute(other.at), &other.sender)).or_default().push(index);
    }
    let (mut next, mut places) = (0, Vec::new());
    for message in known {
        let ahead = |all: Option<&Vec<usize>>| all?.get(all?.partition_point(|index| *index < next)).copied();
        let at = minute(message.at);
        let with_its_text = || {
            let text = plain(message.text.as_deref()?);
            [at, None].into_iter().filter_map(|at| ahead(by_text.get(&(at, text.clone())))).min()
        };
        let place = message.id.as_ref().and_then(|id| by_id.get(id).copied());
        let place = place.or_else(with_its_text).or_else(|| ahead(by_sender.get(&(at, &message.sender))));
        next = place.map_or(next, |place| place + 1);
        places.push(place);
    }
    places
}

fn name(message: &Message) -> String {
    message.id.as_ref().map_or("a message".into(), |id| format!("message {id}"))
}

fn only_shown(message: &Message) -> String {
    format!("{} is on the page but not in the responses", name(message))
}

fn disagreements(known: &[Message], shown: &[Message], places: &[Option<usize>]) -> Vec<String> {
    let pairs: Vec<_> =
        known.iter().zip(places).filter_map(|(message, place)| Some((message, (*place)?))).collect();
    let mut found = Vec::new();
    for &(message, place) in &pairs {
        let (ours, theirs) = (message.direction, shown[place].direction);
        if opposed(ours, theirs) {
            found.push(format!("{} is {ours} in the responses but {theirs} on the page", name(message)));
        }
    }
    // A notice may bear the time at which something is due, and be drawn anywhere.
    let said = pairs.iter().filter(|(message, _)| message.direction != Direction::System);
    for ((earlier, first), (later, second)) in said.clone().zip(said.skip(1)) {
        if first > second && earlier.at != later.at {
            found.push(format!(
                "{} precedes {} in the responses but not on the page",
                name(earlier),
                name(later)
            ));
        }
    }
    let identified =
        |index: &usize| shown[*index].id.is_some() && shown[*index].direction != Direction::System;
    let taken: BTreeSet<_> = places.iter().flatten().copied().collect();
    match (taken.first(), taken.last()) {
        (Some(&first), Some(&last)) => found.extend(
            (first..last)
                .filter(|index| identified(index) && !taken.contains(index))
                .map(|index| only_shown(&shown[index])),
        ),
        _ if (0..shown.len()).any(|index| identified(&index)) => {
            found.push("the responses and the page have no message in common".into());
        }
        _ => {}
    }
    found
}

fn arrived_later(known: &[Message], shown: &[Message], places: &[Option<usize>]) -> Vec<Message> {
    let Some(last_shared) = places.iter().flatten().max() else { return Vec::new() };
    // If the page does not show the responses' last message, only an id and a time prove that one is newer.
    let shows_last = places.last().is_some_and(Option::is_some);
    let newest = minute(known.last().and_then(|message| message.at));
    let is_later = |message: &&Message| shows_last || (message.id.is_some() && minute(message.at) >= newest);
    shown[last_shared + 1..].iter().filter(is_later).cloned().collect()
}

/// The inbox, followed by the threads that only the markup has, and the material disagreements.
///
/// Unread marks are not compared: the page draws the thread that it opens as read.
pub fn reconcile_inbox(mut responses: Inbox, dom: &Inbox) -> (Inbox, Vec<String>) {
    let mut disagreements = Vec::new();
    for row in &dom.threads {
        let Some(thread) = responses.threads.iter_mut().find(|thread| thread.thread_id == row.thread_id)
        else {
            responses.threads.push(row.clone());
            continue;
        };
        if let (Some(ours), Some(theirs)) = (thread.last, row.last)
            && opposed(ours, theirs)
            && vouches_for_direction(row, thread)
        {
            let id = &row.thread_id;
            disagreements.push(format!("thread {id} ends {ours} in the responses but {theirs} on the page"));
        }
        // A preview has the row's own prefix, such as "You: ".
        let is_preview = |(told, shown): (&String, &String)| {
            told.strip_suffix(shown.as_str()).is_some_and(|prefix| prefix.trim_end().ends_with(':'))
        };
        if [thread.last, row.last] == [Some(Direction::Outbound); 2]
            && thread.snippet.as_ref().zip(row.snippet.as_ref()).is_some_and(is_preview)
        {
            thread.snippet.clone_from(&row.snippet);
        }
        thread.guest = thread.guest.take().or_else(|| row.guest.clone());
        thread.hosting &= row.hosting;
    }
    (responses, disagreements)
}

/// A row may show a newer message, a prefix that the guest typed, or a co-host among several names.
fn vouches_for_direction(row: &ThreadSummary, thread: &ThreadSummary) -> bool {
    let (Some(shown), Some(text)) = (&row.snippet, &thread.snippet) else { return false };
    let shown = shown.trim_end_matches(['.', '…', ' ']);
    let same_message = !shown.is_empty() && text.starts_with(shown) && minute(row.at) <= minute(thread.at);
    same_message && (row.last == Some(Direction::Outbound) || row.guest == thread.guest)
}

/// A card against a person's message is no disagreement: the markup does not always tell them apart.
fn opposed(a: Direction, b: Direction) -> bool {
    a != b && a != Direction::System && b != Direction::System
}

pub(super) fn minute(at: Option<DateTime<Utc>>) -> Option<i64> {
    at.map(|at| at.timestamp() / 60)
}

#[cfg(test)]
mod tests {
    use super::{Direction::*, *};
    use crate::domain::MessageKind;

    fn message(id: u32, direction: Direction, text: &str) -> Message {
        Message {
            id: id.to_string().parse().ok(),
            kind: MessageKind::Text,
            direction,
            sender: Some(direction.to_string()),
            sender_id: None,
            at: DateTime::from_timestamp(i64::from(id) * 60 + 17, 0),
            text: Some(text.into()),
            details: Default::default(),
        }
    }

    fn thread(messages: &[Message]) -> Thread {
        Thread { messages: messages.to_vec(), ..Thread::default() }
    }

    #[test]
    fn a_later_message_is_appended_and_a_translation_is_no_disagreement_with_or_without_ids() {
        let known = thread(&[message(1, Outbound, "ok"), message(2, Inbound, "Hola")]);
        let mut shown = thread(&[message(2, Inbound, "Hello"), message(3, Inbound, "ok")]);
        for _ in ["with ids", "without"] {
            let (joined, disagreements) = reconcile_thread(known.clone(), &shown);
            let texts: Vec<_> = joined.messages.into_iter().filter_map(|message| message.text).collect();
            assert_eq!(texts, ["ok", "Hola", "ok"]);
            assert_eq!(disagreements, [""; 0]);
            shown.messages.iter_mut().for_each(|message| message.id = None);
        }
    }

    #[test]
    fn the_page_adds_the_older_messages_that_people_wrote_even_if_the_responses_deny_them() {
        let known = thread(&[message(2, Inbound, "b"), message(3, Inbound, "c")]);
        let shown = thread(&[message(1, Inbound, "a"), message(2, Inbound, "b")]);
        for has_older in [true, false] {
            let whole = thread(&[&shown.messages[..1], &known.messages[..]].concat());
            assert_eq!(reconcile_thread(Thread { has_older, ..known.clone() }, &shown), (whole, vec![]));
        }
        let greeted = thread(&[message(1, System, "Stay safe"), message(2, Inbound, "b")]);
        assert_eq!(reconcile_thread(known.clone(), &greeted), (known, vec![]));
    }

    #[test]
    fn a_direction_an_order_and_a_missing_message_are_reported_without_their_text() {
        let [a, b, c] = [1, 2, 3].map(|id| message(id, Inbound, "secret"));
        let known = thread(&[a.clone(), c.clone()]);
        for (shown, expected) in [
            (thread(&[message(1, Outbound, "secret")]), "message 1 is inbound in the responses but outbound"),
            (thread(&[c.clone(), a.clone()]), "message 1 precedes message 3"),
            (thread(&[c.clone(), message(4, Outbound, "secret")]), "message 4 is on the page but not"),
            (thread(&[a, b.clone(), c]), "message 2 is on the page but not"),
            (thread(&[b]), "no message in common"),
        ] {
            let (joined, found) = reconcile_thread(known.clone(), &shown);
            assert_eq!(joined, known);
            assert!(
                matches!(&found[..], [one] if one.contains(expected) && !one.contains("secret")),
                "{found:?}"
            );
        }
    }

    #[test]
    fn rows_disagree_only_about_the_same_message_and_none_is_lost() {
        let row = |id: &str, last, snippet: &str| ThreadSummary {
            thread_id: id.parse().unwrap(),
            guest: Some("Maya".into()),
            last: Some(last),
            at: None,
            unread: false,
            reservation_id: None,
            listing_id: None,
            snippet: Some(snippet.into()),
            archived: None,
            hosting: true,
            ..ThreadSummary::new(id.parse().unwrap())
        };
        let inbox = |threads| Inbox { viewer: None, threads, has_more: None };
        let known = inbox(vec![row("1", Inbound, "You: hello"), row("2", Inbound, "See you soon")]);
        let shown = inbox(vec![
            row("1", Outbound, "hello"),
            row("2", Outbound, "See you..."),
            row("3", Inbound, "Hi"),
        ]);
        let (joined, found) = reconcile_inbox(known, &shown);
        assert_eq!(joined.threads.iter().filter(|thread| thread.awaits_reply()).count(), 3);
        assert_eq!(found, ["thread 2 ends inbound in the responses but outbound on the page"]);
    }
}
