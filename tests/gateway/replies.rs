//! A reply, from its draft to its proof, on a site that behaves.

use futures_util::future::join_all;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::harness::*;

const REPLY: &str =
    "Olá, Chloé! 🎉👩‍👩‍👧\n\nチェックインは15時です。\n\n\n  <b>\"Door\" & 'code'</b>  `${x}` \\n\nÀ bientôt";

#[tokio::test]
async fn a_reply_asked_for_ten_times_at_once_and_again_after_a_restart_arrives_once() {
    let mut world = World::new();
    let thread = world.site.thread_id(0).await;
    let answers: Vec<_> = join_all((0..10).map(|_| world.send(&thread, REPLY)))
        .await
        .into_iter()
        .map(|a| a.is("confirmed"))
        .collect();
    let first = &answers[0];
    assert!(answers.iter().all(|answer| answer["id"] == first["id"]));
    assert_eq!(answers.iter().filter(|answer| answer["duplicate"] == false).count(), 1);
    assert_eq!(
        each(&first["steps"], "step"),
        ["drafted", "approved", "read", "prepared", "attempted", "pressed", "confirmed"]
    );
    assert_eq!(
        json!([first["tier"], first["sent"], first["altered"], first["approved_by"]]),
        json!(["WRITE", true, false, "owner"])
    );

    world.serve(&[]);
    let again = world.send(&thread, &REPLY.replace('\n', "\r\n")).await.is("confirmed");
    assert_eq!((&again["id"], &again["duplicate"]), (&first["id"], &json!(true)));
    world.send(&thread, &REPLY.to_uppercase()).await.refused(409, "duplicate", text(&first["id"]));
    assert_eq!((world.site.copies(REPLY).await, world.site.writes().await), (1, vec![SEND.to_owned()]));

    let known = world.get(&format!("{MESSAGES}/dedupe/{}", text(&first["dedupe_key"]))).await.is("ok");
    assert_eq!((&known["already_sent"], text(&known["last_state"])), (&json!(true), "confirmed"));
    for (wanted, copies) in [(REPLY, 1), ("Never sent", 0)] {
        let found = world
            .post(&format!("{MESSAGES}/verify"), json!({ "thread_id": thread, "text": wanted }))
            .await
            .is("ok");
        assert_eq!((&found["present"], &found["copies"]), (&json!(copies > 0), &json!(copies)));
    }
}

#[tokio::test]
async fn a_reply_leaves_three_screenshots_that_need_a_token_and_show_any_tampering() {
    let world = World::new();
    let sent = world.send(&world.site.thread_id(0).await, "See you soon").await.is("confirmed");
    assert_eq!(each(&sent["screenshots"], "step"), ["before", "before_press", "after"]);
    for shot in items(&sent["screenshots"]) {
        let request = || http().get(format!("{}{}", world.url, text(&shot["url"])));
        Answer::to(request()).await.refused(401, "unauthorized", "Bearer");
        let png = request().bearer_auth(&world.agent).send().await.unwrap().bytes().await.unwrap();
        assert_eq!(hex::encode(Sha256::digest(&png)), text(&shot["sha256"]));
        assert_eq!(png, std::fs::read(text(&shot["path"])).unwrap());
        assert_eq!(image::load_from_memory(&png).unwrap().width(), 1600);
    }
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact: 7 ledger rows and 3 screenshots"));

    let after = &sent["screenshots"][2];
    std::fs::write(text(&after["path"]), "another picture").unwrap();
    let audit = world.try_run(&["evidence", "verify"]);
    assert!(!audit.status.success() && String::from_utf8_lossy(&audit.stdout).contains(text(&sent["id"])));
    world.get(text(&after["url"])).await.refused(500, "internal", "altered");
}

#[tokio::test]
async fn an_agent_drafts_and_only_an_approver_sends_once() {
    let world = World::new();
    let thread = world.site.thread_id(2).await;
    let self_approved = json!({ "thread_id": thread, "text": "Hello", "approval": "APPROVED" });
    world.post_as(&world.agent, &format!("{MESSAGES}/send"), self_approved.clone()).await.refused(
        403,
        "forbidden",
        "approve",
    );

    let replaced = world.post(&format!("{MESSAGES}/draft"), self_approved).await.is("drafted");
    let draft = world.draft(&thread, "HELLO").await.is("drafted");
    let declined = world.draft(&thread, "Something else").await.is("drafted");
    let path = |draft: &serde_json::Value, action| format!("/approvals/{}/{action}", text(&draft["id"]));
    for action in ["accept", "decline"] {
        world.post_as(&world.agent, &path(&draft, action), json!({ "approval": "APPROVED" })).await.refused(
            403,
            "forbidden",
            "approve",
        );
    }
    world.post(&path(&draft, "accept"), json!({ "approval": "not APPROVED" })).await.refused(
        422,
        "invalid_request",
        "alone",
    );
    world.post(&path(&declined, "decline"), json!({})).await.is("declined");
    let pending = world.get("/approvals/pending").await.is("ok");
    assert_eq!(each(&pending["approvals"], "slug"), [draft["id"].clone()]);
    assert_eq!(world.site.writes().await, [""; 0]);

    world.accept(&replaced).await.refused(409, "conflict", "aborted");
    world.accept(&declined).await.refused(409, "conflict", "declined");
    let sent = world.post(&path(&draft, "accept"), json!({ "approval": " approve " })).await.is("confirmed");
    assert_eq!(
        json!([sent["enqueued"], sent["operator"], sent["approved_by"]]),
        json!([true, "agent", "owner"])
    );
    world.accept(&draft).await.refused(409, "conflict", "confirmed");
    assert_eq!((world.site.copies("HELLO").await, world.site.writes().await.len()), (1, 1));
    let listed = world.get("/operations").await.is("ok");
    assert_eq!(each(&listed["operations"], "state"), ["declined", "confirmed", "aborted"]);
}

#[tokio::test]
async fn a_draft_is_aborted_once_a_person_has_written_but_not_by_our_own_reply() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    for control in ["guest-message", "colleague-message"] {
        let draft = world.draft(&thread, "Yes, that is fine").await.is("drafted");
        world.site.control(control, json!({ "thread_id": thread, "text": "One more thing" })).await;
        let aborted = world.accept(&draft).await.stopped("aborted", "basis_changed");
        assert_eq!(
            (&aborted["sent"], each(&aborted["screenshots"], "step")),
            (&json!(false), vec![json!("failure")])
        );
    }
    let old = world.site.state().await["threads"][0]["messages"][1]["id"].clone();
    let stale =
        json!({ "thread_id": thread, "text": "Late", "last_message_id": old, "approval": "APPROVED" });
    world.post(&format!("{MESSAGES}/draft"), stale.clone()).await.refused(
        409,
        "basis_changed",
        "read the thread again",
    );
    world.post(&format!("{MESSAGES}/send"), stale).await.stopped("aborted", "basis_changed");
    assert_eq!(world.site.writes().await, [""; 0]);

    let second = world.draft(&thread, "Second").await.is("drafted");
    world.send(&thread, "First").await.is("confirmed");
    world.send(&thread, "Second").await.refused(409, "answered_since", "`also`");
    let also = json!({ "approval": "APPROVED", "also": true });
    world.post(&format!("/approvals/{}/accept", text(&second["id"])), also).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND; 2]);
}

#[tokio::test]
async fn a_persons_draft_in_the_composer_is_replaced_only_on_an_approvers_word_and_is_kept() {
    let world = World::new();
    let thread = world.site.thread_id(1).await;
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

#[tokio::test]
async fn two_accounts_on_one_thread_send_one_reply_and_a_copy_the_ledger_never_saw_stops_another() {
    let world = World::new();
    world.add_account("cohost");
    let thread = world.site.thread_id(2).await;
    let send = async |account: &str, text: &str| {
        let body = json!({ "thread_id": thread, "text": text, "approval": "APPROVED" });
        world.post(&format!("{MESSAGES}/send?account={account}"), body).await
    };
    let (one, other) = tokio::join!(send("home", "Welcome"), send("cohost", "Welcome"));
    assert_eq!(one.is("confirmed")["id"], other.is("confirmed")["id"]);

    world.site.control("colleague-message", json!({ "thread_id": thread, "text": "Sent by hand" })).await;
    let aborted = send("home", "Sent by hand").await.stopped("aborted", "duplicate");
    assert_eq!((world.site.copies("Welcome").await, world.site.writes().await.len()), (1, 1));

    let on_purpose = world.follow_up(&aborted, "retry", json!({ "approval": "APPROVED" })).await;
    assert_eq!(
        (on_purpose.is("confirmed")["copies"].clone(), world.site.copies("Sent by hand").await),
        (json!(1), 2)
    );
}

#[tokio::test]
async fn a_callers_key_is_kept_on_a_repeat_and_an_approver_can_send_the_other_text() {
    let world = World::new();
    let thread = world.site.thread_id(1).await;
    let keyed = async |text: &str| {
        let body =
            json!({ "thread_id": thread, "text": text, "dedupe_key": "welcome", "approval": "APPROVED" });
        world.post(&format!("{MESSAGES}/send"), body).await
    };
    let first = world.send(&thread, "Welcome").await.is("confirmed");
    assert_eq!(keyed("Welcome").await.is("confirmed")["id"], first["id"]);
    keyed("Welcome, in other words").await.refused(409, "duplicate", "retry");
    world
        .follow_up(&first, "retry", json!({ "text": "WELCOME", "approval": "APPROVED" }))
        .await
        .is("confirmed");
    assert_eq!((world.site.copies("WELCOME").await, world.site.writes().await.len()), (1, 2));
}

#[tokio::test]
async fn the_older_composer_and_known_notices_do_not_stand_in_the_way() {
    let world = World::new();
    world.site.faults(json!({ "markup": "2026-04", "overlays": true, "latency_ms": 150 })).await;
    world.send(&world.site.thread_id(7).await, REPLY).await.is("confirmed");
    assert_eq!((world.site.copies(REPLY).await, world.site.writes().await.len()), (1, 1));
}
