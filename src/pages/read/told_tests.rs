//! Several answers, the inbox's row and the page, as one thread.

use serde_json::{Value, json};

use super::*;
use crate::domain::{Direction, Message, Thread};

/// The host has the account 2 and writes the even messages, a minute apart.
fn raw(id: u64) -> Value {
    json!({
        "id": id.to_string(),
        "threadId": "11",
        "createdAtMs": (id * 60_000).to_string(),
        "account": { "accountId": 2 - id % 2, "accountType": "USER" },
        "hydratedContent": { "contentType": "TEXT", "content": { "body": format!("Text {id}") } },
    })
}

fn segment(ids: &[u64], has_older: &str) -> Value {
    json!({ "messages": Vec::from_iter(ids.iter().map(|id| raw(*id))), "hasOlder": has_older })
}

fn people() -> Value {
    json!([{ "accountId": "1", "participantRole": "GUEST" }, { "accountId": "2", "participantRole": "HOST" }])
}

fn first(ids: &[u64], has_older: &str) -> Value {
    let thread =
        json!({ "id": "11", "orderedParticipants": people(), "messageData": segment(ids, has_older) });
    json!({ "data": { "threadData": thread } })
}

/// A call that brings messages alone.
fn more(ids: &[u64], has_older: &str) -> Value {
    json!({ "data": { "node": { "id": "11", "page": segment(ids, has_older) } } })
}

fn inbox(last: u64, is_lean: bool) -> Value {
    let mut preview = raw(last);
    preview["hydratedContent"].take();
    preview["contentPreview"] = json!({ "content": "You: Te…" });
    let mut row = json!({ "id": "11", "orderedParticipants": people(), "messages": { "edges": [{ "node": preview }] } });
    if !is_lean {
        row["messageData"] = segment(&[last], "YES");
    }
    json!({ "data": { "inboxItems": { "edges": [{ "node": row }] } } })
}

fn told(bodies: &[Value]) -> Told {
    thread_responses(bodies, &"11".parse().unwrap(), Some(&"2".parse().unwrap())).unwrap()
}

/// The page's drawing of a thread from its start.
fn page(ids: &[u64]) -> Thread {
    let drawn = |message| Message { sender_id: None, ..message };
    let messages = told(&[first(ids, "NO")]).thread.messages.into_iter().map(drawn).collect();
    Thread { messages, ..Thread::default() }
}

/// Each message's text, with a question mark if only the page has it, and how many disagreements there are.
fn read(bodies: &[Value], shown: &[u64]) -> (String, usize) {
    let shown = page(shown);
    let (thread, disagreements) =
        reconcile_thread(told(bodies).completed(Some(&shown)).unwrap().unwrap(), &shown);
    let word = |message: &Message| {
        let text = message.text.as_ref().unwrap().replace("Text ", "");
        let is_ours = text.parse::<u64>().unwrap() % 2 == 0;
        assert_eq!(
            (message.direction == Direction::Outbound, message.details.unrecognised),
            (is_ours, false)
        );
        text + if message.sender_id.is_some() { "" } else { "?" }
    };
    let older = thread.has_older.then(|| "…".to_owned());
    (Vec::from_iter(older.into_iter().chain(thread.messages.iter().map(word))).join(" "), disagreements.len())
}

#[test]
fn answers_are_merged_and_an_empty_one_or_another_threads_says_nothing() {
    let other = serde_json::from_str(&first(&[9], "NO").to_string().replace("\"11\"", "\"12\"")).unwrap();
    let mut bodies = vec![first(&[], "NO"), other, more(&[3, 4], "YES"), more(&[], "NO")];
    assert_eq!(read(&bodies, &[3, 4]), ("… 3 4".into(), 0));
    bodies.push(more(&[1, 2], "NO"));
    assert_eq!(read(&bodies, &[3, 4]), ("1 2 3 4".into(), 0));
}

#[test]
fn a_page_that_asks_only_for_what_is_new_supplies_the_rest() {
    for claim in ["YES", "NO"] {
        assert_eq!(read(&[more(&[3], claim)], &[1, 2, 3]), ("1? 2? 3".into(), 0));
    }
    assert_eq!(read(&[more(&[4], "YES"), more(&[1], "NO")], &[1, 2, 3, 4]), ("1 2? 3? 4".into(), 0));
    assert_eq!(read(&[more(&[], "YES")], &[1, 2]), ("1? 2?".into(), 0));
    assert_eq!(told(&[]).completed(Some(&page(&[1, 2]))), Ok(None));
}

#[test]
fn a_reply_in_the_pages_cache_counts_only_if_the_inbox_bears_it_out() {
    for is_lean in [false, true] {
        assert_eq!(read(&[inbox(2, is_lean), more(&[], "YES")], &[1, 2]), ("1? 2".into(), 0));
        assert_eq!(read(&[inbox(1, is_lean), more(&[], "YES")], &[1, 2]), ("1".into(), 1));
    }
    assert_eq!(read(&[first(&[1], "NO")], &[1, 2]), ("1".into(), 1));
}

#[test]
fn a_page_that_lacks_the_sites_latest_message_is_behind() {
    let shown = page(&[1, 2]);
    assert_eq!(told(&[inbox(3, true)]).completed(Some(&shown)), Err(Shortfall::Behind));
    let mut cut = first(&[1, 2], "NO");
    cut["data"]["threadData"]["messageData"]["hasNewer"] = json!("YES");
    assert_eq!(told(&[cut.clone()]).completed(Some(&shown)), Err(Shortfall::Behind));
    assert!(!told(&[cut, more(&[3], "YES")]).is_behind(Some(&shown)));

    let overtaken = [first(&[1, 2], "NO"), inbox(3, false)];
    assert!(told(&overtaken).is_behind(Some(&shown)));
    assert_eq!(read(&overtaken, &[1, 2]), ("1 2 3".into(), 0));
}
