//! The inbox's pages and filters, and a thread's older pages.

use serde_json::{Value, json};

use crate::harness::*;

fn those(threads: &Value, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    items(threads).iter().filter(|thread| wanted(thread)).cloned().collect()
}

#[tokio::test]
async fn the_inbox_is_paged_and_filtered() {
    let world = World::new();
    let truth = world.site.state().await;
    let first = world.get(&format!("{MESSAGES}?limit=25")).await.is("ok");
    let second = world.get(&format!("{MESSAGES}?limit=25&offset={}", first["next_offset"])).await.is("ok");
    let mut ids = [each(&first["threads"], "thread_id"), each(&second["threads"], "thread_id")].concat();
    ids.sort_by_key(Value::to_string);
    assert_eq!(ids, each(&truth["threads"], "id"));
    assert_eq!(
        json!([first["has_more"], second["has_more"], second["next_offset"]]),
        json!([true, false, null])
    );

    let waiting = those(&truth["threads"], |thread| {
        thread["listing_id"] == COTTAGE && items(&thread["messages"]).last().unwrap()["from"] == "guest"
    });
    world.assert_inbox(&format!("filter=awaiting_reply&listing_id={COTTAGE}"), &waiting, "both").await;
    let archived = those(&truth["other_threads"], |thread| thread["archived"] == true);
    world.assert_inbox("filter=archived", &archived, "both").await;
    for (query, cause) in
        [("offset=5000", "`offset`"), ("thread_id=1&limit=0", "`limit`"), ("thread_id=1&offset=9", "raise")]
    {
        world.get(&format!("{MESSAGES}?{query}")).await.refused(422, "invalid_request", cause);
    }
    world.assert_no_trace(&truth).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn the_dom_alone_gives_all_86_threads_an_empty_list_and_a_whole_thread_in_any_time_zone() {
    let mut world = World::unserved(&["--signed-in", "--threads", "86"], "");
    world.serve_as(binary(world.dir()).arg("serve").env("TZ", "Pacific/Chatham"));
    let truth = world.site.state().await;
    world.site.faults(json!({ "responses_reshaped": true })).await;
    world.assert_inbox("", items(&truth["threads"]), "dom").await;
    world.assert_inbox("archived=true&filter=unread", &[], "dom").await;
    for index in [8, 9, 11] {
        world.assert_thread(&truth, index, "dom").await;
    }
    world.assert_no_trace(&truth).await;
}

#[tokio::test]
async fn older_messages_are_loaded_for_a_reader_a_search_and_a_proof() {
    let world = World::with(&["--signed-in"], &format!("verify_after = {:?}", ["0s"; 100]));
    let truth = world.site.state().await;
    let shared = world.assert_thread(&truth, 6, "both").await;
    assert_eq!(json!(each(&shared["messages"], "sender_role")), json!([null, "booker", "guest", "co_host"]));
    let long = world
        .get(&format!("{MESSAGES}?limit=60&thread_id={}", world.site.thread_id(11).await))
        .await
        .is("ok");
    assert_eq!(each(&long["messages"], "id"), each(&truth["threads"][11]["messages"], "id")[63..]);
    assert_eq!(long["has_older"], true);

    let thread = world.site.thread_id(1).await;
    world.site.faults(json!({ "send_answer_dropped": true, "send_visible_after_ms": UNTIL_RELEASED })).await;
    let body = json!({ "thread_id": thread, "text": "Buried", "approval": "APPROVED" });
    let operation = world.post(&format!("{MESSAGES}/send?wait=0"), body).await.body;
    eventually("the reply is stored", async || world.site.copies("Buried").await == 1).await;
    for number in 0..55 {
        world.site.control("guest-message", json!({ "thread_id": thread, "text": number.to_string() })).await;
    }
    world.site.release().await;
    world.ended(&operation).await.is("confirmed");
    let found =
        world.post(&format!("{MESSAGES}/verify"), json!({ "thread_id": thread, "text": "Buried" })).await;
    assert_eq!(found.is("ok")["copies"], 1);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_long_thread_is_whole_when_it_comes_by_other_calls_and_only_what_is_in_view_is_drawn() {
    let world = World::new();
    let truth = world.site.state().await;
    for (fault, source) in [("sub_messages", "both"), ("responses_reshaped", "dom")] {
        let faults = json!({ fault: true, "thread_follow_up": true, "virtual_messages": true, "messages_reversed": true });
        world.site.faults(faults).await;
        world.assert_thread(&truth, 11, source).await;
    }
    world.assert_no_trace(&truth).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn a_thread_too_long_to_be_read_after_every_page_is_whole_all_the_same() {
    let world = World::new();
    let thread = world.site.thread_id(11).await;
    for number in 0..350 {
        world.site.control("guest-message", json!({ "thread_id": thread, "text": number.to_string() })).await;
        // The page orders messages by time alone, and would draw two of one millisecond in either order.
        let written = chrono::Utc::now().timestamp_millis();
        while chrono::Utc::now().timestamp_millis() == written {}
    }
    let truth = world.site.state().await;
    world.assert_thread(&truth, 11, "both").await;
    let latest = world.get(&format!("{MESSAGES}?limit=380&thread_id={thread}")).await.is("ok");
    assert_eq!(each(&latest["messages"], "id"), each(&truth["threads"][11]["messages"], "id")[93..]);
    world.site.faults(json!({ "responses_reshaped": true })).await;
    world.assert_thread(&truth, 11, "dom").await;
}
