use serde_json::{Value, json};

use super::*;
use crate::domain::{Direction::*, Thread};

fn thread() -> Value {
    serde_json::from_str(include_str!("../../../../fixtures/pages/thread-response.json")).unwrap()
}

fn inbox() -> Value {
    serde_json::from_str(include_str!("../../../../fixtures/pages/inbox-response.json")).unwrap()
}

fn with(mut body: Value, pointer: &str, value: Value) -> Value {
    *body.pointer_mut(pointer).unwrap() = value;
    body
}

fn seen_by(viewer: &str) -> Thread {
    thread_response(&thread(), Some(&viewer.parse().unwrap())).unwrap()
}

#[test]
fn a_card_with_the_guests_account_is_not_their_last_message() {
    assert_eq!(seen_by("2").last_inbound().unwrap().text.as_deref(), Some("¿Hay cuna?\nGracias"));
}

#[test]
fn directions_follow_the_viewers_side() {
    let directions =
        |viewer| seen_by(viewer).messages.iter().map(|message| message.direction).collect::<Vec<_>>();
    assert_eq!(directions("3"), [System, Inbound, Outbound, Inbound, Outbound, System]);
    assert_eq!(directions("1"), [System, Outbound, Inbound, Outbound, Inbound, System]);
}

#[test]
fn messages_come_oldest_first_in_whatever_order_they_were_sent_to_us() {
    let mut body = thread();
    body["data"]["threadData"]["messageData"]["messages"].as_array_mut().unwrap().reverse();
    assert_eq!(thread_response(&body, None).unwrap(), seen_by("2"));
}

#[test]
fn an_empty_first_response_has_no_messages_but_an_error_or_a_renamed_field_is_unreadable() {
    for (pointer, nothing) in
        [("", Value::Null), ("/messageData", Value::Null), ("/messageData/messages", json!([]))]
    {
        let mut body = with(thread(), &format!("/data/threadData{pointer}"), nothing);
        assert_eq!(thread_response(&body, None).unwrap().messages, []);
        body["errors"] = json!([{ "message": "Not allowed" }]);
        assert!(thread_response(&body, None).unwrap_err().problem.contains("Not allowed"));
    }
    let renamed = serde_json::from_str(
        &thread().to_string().replace("messageData", "segment").replace("hasOlder", "more"),
    )
    .unwrap();
    assert!(thread_response(&renamed, None).unwrap_err().entry.ends_with("messageData"));
}

#[test]
fn one_stranger_or_new_kind_of_message_is_marked_and_all_of_them_are_an_error_that_quotes_no_text() {
    for (pointer, value, entry) in [
        ("account/accountId", json!("77"), "participants"),
        (
            "hydratedContent",
            json!({ "contentType": "TEXT", "content": { "words": "secret" } }),
            "hydratedContent",
        ),
    ] {
        let odd = |body, n| {
            with(body, &format!("/data/threadData/messageData/messages/{n}/{pointer}"), value.clone())
        };
        let read = thread_response(&odd(thread(), 3), None).unwrap();
        let marked: Vec<_> = read.messages.iter().filter(|message| message.details.unrecognised).collect();
        assert_eq!(marked, [read.last_inbound().unwrap()]);

        let mut body = odd(thread(), 3);
        body["data"]["threadData"]["messageData"]["messages"].as_array_mut().unwrap().drain(..3);
        body["data"]["threadData"]["messageData"]["messages"].as_array_mut().unwrap().remove(1);
        let error = thread_response(&body, None).unwrap_err();
        assert!(error.entry.ends_with(entry) && !error.problem.contains("secret"), "{error}");
    }
    let body = with(thread(), "/data/threadData/messageData/messages/3/createdAtMs", json!("secret"));
    let error = thread_response(&body, None).unwrap_err();
    assert!(error.entry.ends_with("messages[3].createdAtMs") && !error.problem.contains("secret"), "{error}");
}

#[test]
fn each_reader_finds_its_root_by_shape_and_refuses_a_look_alike() {
    let moved = |body: Value| json!({ "data": { "presentation": [body["data"].as_object().unwrap().values().next()] } });
    let renamed = serde_json::from_str(&thread().to_string().replace("messageData", "segment")).unwrap();
    assert_eq!(thread_response(&moved(renamed), None), thread_response(&thread(), None));
    assert_eq!(inbox_response(&moved(inbox())).unwrap(), inbox_response(&inbox()).unwrap());

    let messages = &thread()["data"]["threadData"]["messageData"]["messages"];
    let scheduled = json!({ "data": { "scheduled": { "id": "11", "messages": messages } } });
    for (body, kind) in [(inbox(), "an inbox response"), (scheduled, "another operation")] {
        assert!(thread_response(&body, None).unwrap_err().problem.contains(kind), "{kind}");
    }
    assert!(inbox_response(&thread()).unwrap_err().problem.contains("a thread response"));
}

#[test]
fn newer_forms_of_texts_cards_and_notices_are_known() {
    let parts = json!([{ "body": "Hola", "bodyTranslated": "Hello" }, { "body": "Ada" }]);
    let sections =
        json!([{ "title": { "tags": [{ "body": "Request" }] } }, { "tags": [{ "body": "2 nights" }] }]);
    for (account, hydrated, expected) in [
        (
            "USER",
            json!({ "contentType": "TEXT", "content": { "subMessages": parts } }),
            json!(["text", "inbound", "Hola\nAda", "Hello\nAda"]),
        ),
        (
            "USER",
            json!({ "content": { "__typename": "MessagingCardV2", "sections": sections } }),
            json!(["card", "system", "Request\n2 nights", null]),
        ),
        (
            "USER",
            json!({ "contentType": "SCHEDULED_MESSAGE", "content": { "body": "Tomorrow" } }),
            json!(["card", "system", "Tomorrow", null]),
        ),
        (
            "EXTERNAL_SERVICE",
            json!({ "contentType": "TEXT", "content": { "body": "Code set" } }),
            json!(["card", "system", "Code set", null]),
        ),
    ] {
        let mut body = thread();
        let raw = &mut body["data"]["threadData"]["messageData"]["messages"][3];
        (raw["account"]["accountType"], raw["hydratedContent"]) = (json!(account), hydrated);
        let read = json!(thread_response(&body, None).unwrap().messages[3]);
        assert_eq!(json!([read["kind"], read["direction"], read["text"], read["translated_text"]]), expected);
        assert_eq!(read["unrecognised"], false);
    }
}

#[test]
fn own_trips_and_support_are_not_hosting() {
    let hosting = |body: Value| inbox_response(&body).unwrap().threads[0].hosting;
    let kind = "/data/node/messagingInbox/inboxItems/edges/0/node/messageThreadType";
    assert!(hosting(inbox()));
    assert!(!hosting(with(inbox(), "/data/node/id", json!("1"))));
    assert!(!hosting(with(inbox(), kind, json!("SUPPORT_MESSAGING_THREAD"))));
}

#[test]
fn an_id_is_digits_or_their_base64_with_a_kind() {
    for id in ["42", "TWVzc2FnZTo0Mg==", "TWVzc2FnZTo0Mg"] {
        assert_eq!(plain_id(id).as_deref(), Some("42"));
    }
    for id in ["", "-1", "TWVzc2FnZTp4", "NDI="] {
        assert_eq!(plain_id(id), None);
    }
}
