//! Reading the inbox, threads, listings and the calendar.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::*;

fn unread_by_id(threads: &Value, id: &str) -> BTreeMap<String, Value> {
    items(threads).iter().map(|thread| (text(&thread[id]).to_owned(), thread["unread"].clone())).collect()
}

/// Reads a thread and compares its texts and their directions with the site's record.
async fn assert_thread_is_read(world: &World, truth: &Value, source: &str) -> Value {
    let thread = world.get(&format!("{MESSAGES}?thread_id={}", text(&truth["id"]))).await.is("ok");
    let texts = |messages: &Value| -> Vec<Value> {
        items(messages).iter().filter(|m| m["kind"] == "text").cloned().collect()
    };
    let side = |message: &Value| if message["from"] == "host" { "outbound" } else { "inbound" };
    let expected: Vec<_> =
        texts(&truth["messages"]).iter().map(|m| json!([m["id"], side(m), m["text"]])).collect();
    let read: Vec<_> =
        texts(&thread["messages"]).iter().map(|m| json!([m["id"], m["direction"], m["text"]])).collect();
    assert_eq!(read, expected);
    assert_eq!(
        (text(&thread["source"]), &thread["human_action_needed"]),
        (source, &json!(false)),
        "{thread:#}"
    );
    thread
}

#[tokio::test]
async fn the_whole_inbox_is_read_in_order_of_urgency_and_no_trace_is_left() {
    let world = World::with(&["--signed-in", "--threads", "86"], "");
    let truth = world.site.state().await;
    let inbox = world.get(&format!("{MESSAGES}?limit=200")).await.is("ok");
    assert_eq!(unread_by_id(&inbox["threads"], "thread_id"), unread_by_id(&truth["threads"], "id"));
    let head = json!([
        inbox["op"],
        inbox["tier"],
        inbox["path_used"],
        inbox["account"],
        inbox["source"],
        inbox["has_more"]
    ]);
    assert_eq!(head, json!(["check_inbox", "READ", "airbnb-endpoint", "home", "both", false]));
    assert_eq!(inbox["warnings"], json!([]));

    let rank = |thread: &Value| {
        let waits = thread["last"] == "inbound" || thread["snippet"] == "Trip change requested";
        (waits, waits && thread["unread"] == true, text(&thread["at"]).to_owned())
    };
    assert!(items(&inbox["threads"]).iter().rev().map(rank).is_sorted());

    let unread = world.get(&format!("{MESSAGES}?filter=Unread&limit=3")).await.is("ok");
    assert_eq!(
        (each(&unread["threads"], "unread"), &unread["has_more"]),
        (vec![json!(true); 3], &json!(true))
    );
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn every_kind_of_thread_is_read_as_the_site_records_it_and_marked_read_only_on_request() {
    let world = World::new();
    let truth = world.site.state().await;
    for truth in &items(&truth["threads"])[..10] {
        let thread = assert_thread_is_read(&world, truth, "both").await;
        assert_eq!(each(&thread["messages"], "id"), each(&truth["messages"], "id"));
    }
    let long = world.get(&format!("{MESSAGES}?thread_id={}", world.site.thread_id(11).await)).await.is("ok");
    assert_eq!((&long["messages_count"], &long["has_older"]), (&json!(50), &json!(true)));
    assert_eq!(world.site.writes().await, [""; 0]);

    let first = world
        .get(&format!("{MESSAGES}?thread_id={}&mark_read=true", world.site.thread_id(0).await))
        .await
        .is("ok");
    assert_eq!(first["reservation_id"], truth["threads"][0]["reservation_code"]);
    assert_eq!(
        first["last_inbound"]["text"],
        items(&truth["threads"][0]["messages"]).last().unwrap()["text"]
    );
    assert_eq!(
        (&truth["threads"][0]["unread"], &world.site.state().await["threads"][0]["unread"]),
        (&json!(true), &json!(false))
    );
}

#[tokio::test]
#[ignore = "wide"]
async fn either_source_alone_gives_a_thread_and_neither_gives_an_error() {
    let world = World::with(&["--signed-in"], IMPATIENT);
    let truth = world.site.state().await;
    for (faults, source) in [
        (json!({ "markup": "2026-04" }), "both"),
        (json!({ "responses_reshaped": true }), "dom"),
        (json!({ "markup": "unknown" }), "responses"),
    ] {
        world.site.faults(faults).await;
        assert_thread_is_read(&world, &truth["threads"][0], source).await;
    }
    world.site.faults(json!({ "markup": "unknown", "responses_reshaped": true })).await;
    let problem = world.get(MESSAGES).await.refused(502, "markup_changed", "inbox.row");
    assert_eq!(each(&problem["screenshots"], "step"), ["failure"]);
}
