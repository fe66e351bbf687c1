//! The writes of the messaging page.

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::thread::character_limit;
use super::{Written, message, parse, plain_id};
use crate::practice::model::{Content, Side, Thread, World};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing {
    unique_identifier: String,
    content: Value,
}

fn thread_of<'a>(world: &'a mut World, variables: &Value) -> Result<&'a mut Thread, String> {
    let id: String = parse(&variables["messageThreadId"])?;
    world.thread_mut(&plain_id(&id)).ok_or_else(|| "We couldn’t find that conversation.".into())
}

pub fn messages(world: &mut World, variables: &Value) -> Result<Written, String> {
    let (faults, viewer) = (world.faults.clone(), world.viewer.clone());
    let thread = thread_of(world, variables)?;
    let outgoing: Vec<Outgoing> = parse(&variables["messages"])?;
    let body = |each: &Outgoing| each.content["textContent"]["body"].as_str().unwrap_or_default().to_owned();
    if faults.send_refused || outgoing.iter().any(|each| body(each).trim().is_empty()) {
        return Err("Your message couldn’t be sent.".into());
    }

    let count_before = thread.messages.len();
    let mut created = Vec::new();
    for each in outgoing {
        let is_too_long = body(&each).chars().count() > character_limit(&faults) as usize;
        if faults.send_item_refused || faults.thread_closed || is_too_long {
            created.push(json!({
                "__typename": "MessageRejection",
                "uniqueIdentifier": each.unique_identifier,
                "errorMessage": "This message can’t be delivered.",
            }));
            continue;
        }
        if let Some(repeated) = thread.messages.iter().find(|known| known.uuid == each.unique_identifier) {
            created.push(message::full(thread, repeated, &faults));
            continue;
        }
        let content = Content::Text(body(&each));
        let hidden_for = TimeDelta::milliseconds(faults.send_visible_after_ms.into());
        let mut new = thread.compose(Side::Host, Some(&viewer), content.clone());
        new.uuid = each.unique_identifier;
        new.hidden_for = hidden_for;
        if faults.send_lost {
            // The id it was given will go to the next message that is stored.
            new.id = fastrand::u64(40_000_000_000..50_000_000_000).to_string();
        }
        created.push(message::full(thread, &new, &faults));
        if !faults.send_lost {
            thread.messages.push(new);
            if faults.send_doubled {
                thread.add(Side::Host, Some(&viewer), content).hidden_for = hidden_for;
            }
        }
    }
    Ok(Written {
        data: Ok(json!({"createBulkMessages": {"messages": created}})),
        stored: thread.messages.len() > count_before,
        answer_dropped: faults.send_answer_dropped,
    })
}

pub fn mark_read(world: &mut World, variables: &Value) -> Result<Written, String> {
    thread_of(world, variables)?.unread = false;
    Ok(Written::stored(json!({"createLastMessageRead": {"success": true}})))
}

pub fn note(world: &mut World, variables: &Value) -> Result<Written, String> {
    thread_of(world, variables)?.note = parse(&variables["note"])?;
    Ok(Written::stored(json!({"updateHostNote": {"success": true}})))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::practice::{Options, sample};

    /// Sends one fixed message; gives whether it was stored, and its stored and readable copies.
    fn send(world: &mut World) -> (bool, usize, usize) {
        let outgoing = json!({"uniqueIdentifier": "one", "content": {"textContent": {"body": "Hello"}}});
        let variables = json!({"messageThreadId": world.threads[0].id, "messages": [outgoing]});
        let stored = messages(world, &variables).unwrap().stored;
        let thread = &world.threads[0];
        let copies = thread.messages.iter().filter(|each| each.content.text() == "Hello").count();
        (stored, copies, thread.visible().filter(|each| each.content.text() == "Hello").count())
    }

    #[test]
    fn a_repeated_identifier_is_stored_once() {
        let mut world = sample::world(&Options::default());
        assert_eq!(send(&mut world), (true, 1, 1));
        assert_eq!(send(&mut world), (false, 1, 1));
    }

    #[test]
    fn a_refused_item_a_closed_thread_and_a_long_text_store_nothing() {
        for faults in [
            json!({"send_item_refused": true}),
            json!({"thread_closed": true}),
            json!({"character_limit": 4}),
        ] {
            let mut world = sample::world(&Options::default());
            world.faults = parse(&faults).unwrap();
            assert_eq!(send(&mut world), (false, 0, 0), "{faults}");
        }
    }

    #[test]
    fn faults_lose_double_or_hide_a_message_that_is_answered_as_sent() {
        for (faults, expected) in [
            (json!({"send_lost": true}), (false, 0, 0)),
            (json!({"send_doubled": true}), (true, 2, 2)),
            (json!({"send_visible_after_ms": 60_000}), (true, 1, 0)),
        ] {
            let mut world = sample::world(&Options::default());
            world.faults = parse(&faults).unwrap();
            assert_eq!(send(&mut world), expected, "{faults}");
        }
    }
}
