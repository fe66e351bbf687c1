//! What an approval covers: its content, edits, declines and the waiver.

use serde_json::{Value, json};

use crate::harness::*;

fn route(draft: &Value, action: &str) -> String {
    format!("/approvals/{}/{action}", text(&draft["id"]))
}

#[tokio::test]
async fn an_edit_is_a_new_draft_and_an_approval_covers_only_the_content_that_was_shown() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let first = world.draft(&thread, "Check-in is at 14:00").await.is("drafted");
    let edit = async |draft: &Value, body| world.post_as(&world.agent, &route(draft, "edit"), body).await;
    edit(&first, json!({ "changes": [nights(COTTAGE, 3, 3, "price", 200)] })).await.refused(
        422,
        "invalid_request",
        "`text`",
    );
    let second = edit(&first, json!({ "text": "Check-in is at 15:00" })).await.is("drafted");
    assert_eq!(second["linked_to"], first["id"]);
    world.ended(&first).await.stopped("aborted", "replaced");
    edit(&first, json!({ "text": "Again" })).await.refused(409, "conflict", "edited");

    let accept = async |shown: &Value| {
        let body = json!({ "approval": "APPROVED", "content_sha256": shown["content_sha256"] });
        world.post(&route(&second, "accept"), body).await
    };
    accept(&first).await.refused(409, "content_differs", "shown");
    let sent = accept(&second).await.is("confirmed");
    assert!(text(&sent["steps"][1]["detail"]).contains(text(&second["content_sha256"])));
    assert_eq!((world.site.copies("Check-in is at 15:00").await, world.site.writes().await.len()), (1, 1));

    let stale = world.draft(&thread, "Yes").await.is("drafted");
    world.site.control("guest-message", json!({ "thread_id": thread, "text": "Never mind" })).await;
    let reworded = json!({ "text": "Yes, gladly", "approval": "APPROVED" });
    world.post(&route(&stale, "edit"), reworded).await.stopped("aborted", "basis_changed");
}

#[tokio::test]
async fn a_waiver_sends_replies_but_no_draft_no_calendar_change_and_nothing_that_was_declined() {
    let world = World::with(&["--signed-in"], "[accounts.home]\nwaive_reply_approval = true");
    let state = world.site.state().await;
    let is_inquiry = |thread: &&Value| thread["reservation_code"].is_null();
    let inquiry = text(&items(&state["threads"]).iter().find(is_inquiry).unwrap()["id"]);
    let risky = "Ring me on +1 555 010 0199";
    let body = json!({ "thread_id": inquiry, "text": risky });
    let reply = world.post_as(&world.agent, &format!("{MESSAGES}/draft"), body.clone()).await.is("drafted");
    assert!(text(&reply["warnings"][0]).contains("a phone number"), "{reply:#}");
    let propose =
        async |changes: &[Value]| world.post_as(&world.agent, CHANGES, json!({ "changes": changes })).await;
    let block = propose(&[nights(COTTAGE, 100, 101, "state", "blocked")]).await.is("drafted");

    for draft in [&reply, &block] {
        world.post(&route(draft, "decline"), json!({})).await.is("declined");
    }
    world.draft(inquiry, &risky.to_uppercase()).await.refused(409, "declined", "only an approver");
    let recut = [101, 100].map(|night| nights(COTTAGE, night, night, "state", "blocked"));
    propose(&recut).await.refused(409, "declined", "only an approver");
    world.post(&format!("{MESSAGES}/draft"), body).await.is("drafted");
    assert_eq!(world.site.writes().await, [""; 0]);

    let sent = world.draft(inquiry, "Welcome").await.is("confirmed");
    assert_eq!(
        json!([sent["operator"], sent["approved_by"], sent["warnings"]]),
        json!(["agent", "(waived)", []])
    );
    assert!(text(&sent["steps"][1]["detail"]).contains("waives approval"));
    let again = world.follow_up(&sent, "retry", json!({})).await.is("drafted");
    assert_eq!(world.draft(inquiry, "Welcome").await.is("confirmed")["id"], sent["id"]);
    assert_eq!(world.ended(&again).await.body["state"], "drafted");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
async fn an_equal_calendar_proposal_is_a_duplicate_and_of_two_that_overlap_only_the_first_is_written() {
    let world = World::new();
    let start = world.site.state().await;
    let propose = async |change: Value| {
        world.post_as(&world.agent, CHANGES, json!({ "changes": [change] })).await.is("drafted")
    };
    let wanted = nights(COTTAGE, 100, 101, "price", 200);
    let (stale, twin) = tokio::join!(propose(wanted.clone()), propose(wanted.clone()));
    assert!(stale["id"] == twin["id"] && stale["duplicate"] != twin["duplicate"]);

    world.site.control("calendar-edit", nights(COTTAGE, 100, 100, "price", 199)).await;
    let current = propose(wanted.clone()).await;
    world.ended(&stale).await.stopped("aborted", "replaced");
    let mistyped = propose(nights(COTTAGE, 101, 102, "price", 21)).await;
    let amended = json!({ "changes": [nights(COTTAGE, 101, 102, "price", 210)] });
    let overlapping = world.post(&route(&mistyped, "edit"), amended).await.is("drafted");

    assert_eq!(world.change(&[wanted]).await.is("confirmed")["id"], current["id"]);
    world.accept(&mistyped).await.refused(409, "conflict", "aborted");
    world.accept(&overlapping).await.stopped("aborted", "basis_changed");
    let expected = [100, 101].map(|night| format!("{COTTAGE} {} open 200", day(night)));
    assert_eq!(world.site.changed_nights(&start).await, expected);
}

#[tokio::test]
async fn repeating_a_draft_with_an_approval_passes_no_check_that_accepting_it_would_meet() {
    let world = World::new();
    let wanted = nights(COTTAGE, 100, 100, "price", 240);
    let draft = world.post(CHANGES, json!({ "changes": [wanted] })).await.is("drafted");
    world.site.control("calendar-edit", nights(COTTAGE, 100, 100, "price", 400)).await;
    assert_eq!(world.change(&[wanted]).await.stopped("aborted", "basis_changed")["id"], draft["id"]);

    let thread = world.site.thread_id(0).await;
    let first = world.draft(&thread, "The code is 4821").await.is("drafted");
    world.draft(&thread, "Your code: 4821").await.is("drafted");
    world.site.faults(json!({ "latency_ms": 5000 })).await;
    let accept = format!("{}?wait=0", route(&first, "accept"));
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.status, 202);
    world.send(&thread, "Your code: 4821").await.refused(409, "thread_unresolved", text(&first["id"]));
    world.site.faults(json!({})).await;
    world.ended(&first).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND]);
}
