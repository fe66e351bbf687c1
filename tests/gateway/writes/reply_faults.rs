//! A reply on a site that misbehaves. What is reported must match what the site recorded.

use serde_json::{Value, json};

use crate::harness::*;

const REPLY: &str = "The code is on its way";

async fn send_under(world: &World, thread: usize, faults: Value) -> Answer {
    world.site.faults(faults).await;
    world.send(&world.site.thread_id(thread).await, REPLY).await
}

#[tokio::test]
async fn a_lost_reply_is_unconfirmed_and_closes_its_thread_until_a_person_resolves_it() {
    let world = World::new();
    let lost = send_under(&world, 0, json!({ "send_lost": true })).await.stopped("unconfirmed", "not_seen");
    assert_eq!(
        json!([lost["sent"], lost["human_action_needed"], lost["escalation"]["draft"]]),
        json!([true, true, REPLY])
    );
    assert_eq!(each(&lost["screenshots"], "step"), ["before", "before_press", "after"]);

    world.site.faults(json!({})).await;
    let thread = world.site.thread_id(0).await;
    assert_eq!(world.send(&thread, REPLY).await.is("unconfirmed")["duplicate"], true);
    world.send(&thread, "In other words").await.refused(409, "thread_unresolved", text(&lost["id"]));
    world.follow_up(&lost, "retry", json!({ "approval": "APPROVED" })).await.refused(
        409,
        "thread_unresolved",
        "",
    );
    world.follow_up(&lost, "recheck", json!({})).await.is("unconfirmed");
    assert_eq!((world.site.copies(REPLY).await, world.site.writes().await), (0, vec![SEND.to_owned()]));

    let verdict = json!({ "outcome": "did not happen", "note": "Not in the app" });
    let resolve = format!("/operations/{}/resolve", text(&lost["id"]));
    world.post_as(&world.agent, &resolve, verdict.clone()).await.refused(403, "forbidden", "approve");
    let resolved = world.post(&resolve, verdict).await.is("unconfirmed");
    assert_eq!(
        (text(&resolved["resolution"]["outcome"]), &resolved["escalation"]),
        ("did_not_happen", &Value::Null)
    );

    world.send(&thread, REPLY).await.is("confirmed");
    world.follow_up(&lost, "recheck", json!({})).await.is("unconfirmed");
    assert_eq!(world.site.copies(REPLY).await, 1);
}

#[tokio::test]
async fn a_reply_that_shows_late_is_confirmed_by_a_recheck() {
    let world = World::with(&["--signed-in"], "rechecks = []");
    let late = send_under(&world, 0, json!({ "send_visible_after_ms": UNTIL_RELEASED })).await;
    let late = late.stopped("unconfirmed", "not_seen");
    world.site.release().await;
    world.ended(&late).await.is("unconfirmed");
    let late = world.follow_up(&late, "recheck", json!({})).await.is("confirmed");
    assert_eq!(each(&late["screenshots"], "step"), ["before", "before_press", "after", "recheck"]);
    assert_eq!((&late["human_action_needed"], world.site.writes().await.len()), (&json!(false), 1));
}

#[tokio::test]
async fn a_refused_reply_fails_and_stays_unresolved() {
    let world = World::new();
    let failed = send_under(&world, 0, json!({ "send_refused": true })).await.stopped("failed", "refused");
    assert_eq!((&failed["unresolved"], &failed["human_action_needed"]), (&json!(true), &json!(true)));
    assert_eq!((world.site.copies(REPLY).await, world.site.writes().await.len()), (0, 1));
}

#[tokio::test]
async fn a_withheld_reply_fails_with_the_warning_and_leaves_the_thread_free() {
    let world = World::new();
    let failed = send_under(&world, 7, json!({ "send_withheld": true })).await.stopped("failed", "withheld");
    assert!(text(&failed["error"]["detail"]).contains("contact info"), "{failed:#}");
    assert_eq!(world.site.writes().await, [""; 0]);
    assert!(
        failed["steps"].to_string().contains("no write left") && failed["unresolved"] == false,
        "{failed:#}"
    );

    world.site.faults(json!({})).await;
    world.send(&world.site.thread_id(7).await, "Why risk it? Book here").await.is("confirmed");
    assert_eq!(world.site.copies("Why risk it? Book here").await, 1);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_thread_that_will_not_take_a_reply_says_why_and_the_account_goes_on() {
    let world = World::new();
    let cases = [
        (json!({ "thread_closed": true }), "aborted", "thread_closed", "This conversation is closed", 0),
        (json!({ "character_limit": 10 }), "aborted", "too_long", "at most 10", 0),
        (json!({ "send_item_refused": true }), "failed", "refused", "", 1),
        (json!({ "phone_notice": true }), "failed", "withheld", "phone number", 2),
    ];
    for (thread, (faults, state, code, words, requests)) in cases.into_iter().enumerate() {
        let ended = send_under(&world, thread, faults).await.stopped(state, code);
        assert!(text(&ended["error"]["detail"]).contains(words), "{ended:#}");
        assert_eq!(world.site.writes().await, vec![SEND; requests], "{code}");
    }
    assert_eq!((world.site.copies(REPLY).await, world.account_state("home").as_str()), (0, "ready"));
    send_under(&world, 1, json!({ "character_limit": REPLY.len() })).await.is("confirmed");
    assert_eq!(world.site.copies(REPLY).await, 1);
}

#[tokio::test]
async fn a_reply_that_only_the_pages_cache_holds_is_neither_confirmed_nor_read_nor_in_the_way() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let lost = send_under(&world, 0, json!({ "thread_delta": true, "send_lost": true })).await;
    let lost = lost.stopped("unconfirmed", "not_seen");
    let read = world.get(&format!("{MESSAGES}?thread_id={thread}")).await.is("ok");
    let truth = world.site.state().await;
    assert_eq!(each(&read["messages"], "id"), each(&truth["threads"][0]["messages"], "id"));
    assert_eq!(items(&read["dom_messages"]).last().unwrap()["text"], REPLY);

    world.follow_up(&lost, "resolve", json!({ "outcome": "did_not_happen" })).await.is("unconfirmed");
    let sent = send_under(&world, 0, json!({ "thread_delta": true })).await.is("confirmed");
    assert_eq!((&sent["copies"], world.site.copies(REPLY).await), (&json!(1), 1));
}

#[tokio::test]
async fn a_reply_that_was_stored_is_confirmed_whatever_became_of_the_answer() {
    let world = World::with(&["--signed-in"], USUAL_WAITS);
    let release = async {
        eventually("the first look has missed it", async || world.site.loads().await > 2).await;
        world.site.release().await;
    };
    let late = send_under(&world, 1, json!({ "send_visible_after_ms": UNTIL_RELEASED }));
    tokio::join!(late, release).0.is("confirmed");
    send_under(&world, 0, json!({ "send_answer_dropped": true })).await.is("confirmed");
    assert_eq!(world.site.copies(REPLY).await, 2);

    let doubled = send_under(&world, 2, json!({ "send_doubled": true })).await.is("confirmed");
    assert_eq!((&doubled["copies"], &doubled["human_action_needed"]), (&json!(2), &json!(true)));
    assert_eq!(world.site.writes().await, [SEND; 3]);
    assert_eq!(world.site.copies(REPLY).await, 4);
}

#[tokio::test]
#[ignore = "wide"]
async fn nothing_is_typed_anywhere_on_a_page_that_we_do_not_know() {
    let world = World::with(&["--signed-in"], IMPATIENT);
    let before = world.site.state().await;
    for (faults, code, named) in [
        (json!({ "composer_missing": true }), "markup_changed", "composer.box"),
        (json!({ "markup": "unknown" }), "markup_changed", "thread.message"),
        (json!({ "overlays": "unknown" }), "unknown_dialog", "dialog"),
    ] {
        let aborted = send_under(&world, 0, faults).await.stopped("aborted", code);
        assert!(text(&aborted["error"]["detail"]).contains(named), "{aborted:#}");
        assert_eq!(each(&aborted["screenshots"], "step"), ["failure"]);
    }
    assert_eq!(
        (&world.site.state().await["threads"], world.site.writes().await.len()),
        (&before["threads"], 0)
    );
}
