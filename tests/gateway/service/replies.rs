//! A reply, from its draft to its proof, on a site that behaves.

use serde_json::json;

use crate::harness::*;

const REPLY: &str =
    "Olá, Chloé! 🎉👩‍👩‍👧\n\nチェックインは15時です。\n\n\n  <b>\"Door\" & 'code'</b>  `${x}` \\n\nÀ bientôt";

#[tokio::test]
async fn odd_text_arrives_as_it_was_written_also_by_the_older_composer_and_past_known_notices() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let sent = world.send(&thread, REPLY).await.is("confirmed");
    assert_eq!(
        json!([sent["tier"], sent["sent"], sent["altered"], sent["approved_by"]]),
        json!(["WRITE", true, false, "owner"])
    );
    assert_eq!((world.site.copies(REPLY).await, world.site.writes().await), (1, vec![SEND.to_owned()]));
    for (wanted, copies) in [(REPLY, 1), ("Never sent", 0)] {
        let body = json!({ "thread_id": thread, "text": wanted });
        let found = world.post(&format!("{MESSAGES}/verify"), body).await.is("ok");
        assert_eq!((&found["present"], &found["copies"]), (&json!(copies > 0), &json!(copies)));
    }

    world.site.faults(json!({ "markup": "2026-04", "overlays": true, "latency_ms": 150 })).await;
    world.send(&world.site.thread_id(7).await, REPLY).await.is("confirmed");
    assert_eq!((world.site.copies(REPLY).await, world.site.writes().await.len()), (2, 2));
}

#[tokio::test]
async fn a_colleagues_reply_is_not_repeated_and_their_draft_is_replaced_only_on_an_approvers_word_and_is_kept()
 {
    let world = World::new();
    let thread = world.site.thread_id(1).await;
    world.site.control("colleague-message", json!({ "thread_id": thread, "text": "Sent by hand" })).await;
    world.send(&thread, "Sent by hand").await.stopped("aborted", "duplicate");
    world.site.control("composer-draft", json!({ "thread_id": thread, "text": "Half a thought" })).await;
    let aborted = world.send(&thread, "Hello").await.stopped("aborted", "draft_in_composer");
    assert_eq!(world.site.writes().await, [""; 0]);

    let sent = world
        .follow_up(&aborted, "retry", json!({ "approval": "APPROVED", "replace_draft": true }))
        .await
        .is("confirmed");
    assert!(sent["steps"].to_string().contains("Half a thought"));
    assert_eq!((&sent["linked_to"], world.site.copies("Hello").await), (&aborted["id"], 1));
}
