//! The country hand-off, and faults that pass or do not.

use serde_json::{Value, json};

use crate::harness::*;

/// A read of the inbox under `faults`, and how many pages it asked the site for.
async fn read_under(world: &World, faults: Value) -> (Answer, u64) {
    world.site.faults(faults).await;
    let before = world.site.loads().await;
    (world.get(MESSAGES).await, world.site.loads().await - before)
}

#[tokio::test]
#[ignore = "wide"]
async fn a_hand_off_is_followed_under_guard_but_not_to_an_unknown_host() {
    let world = World::with(&["--signed-in", "--threads", "6"], "");
    let truth = world.site.state().await;
    world.site.faults(json!({ "handoff": true })).await;
    world.assert_inbox("filter=unread", &[0, 5].map(|index| truth["threads"][index].clone()), "both").await;
    world.send(&world.site.thread_id(0).await, "Hello").await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND]);

    let (answer, _) = read_under(&world, json!({ "handoff": "unknown" })).await;
    assert_eq!(answer.refused(409, "unknown_host", "elsewhere.localhost")["human_action_needed"], true);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_read_is_tried_again_after_a_passing_fault_and_never_after_a_gate() {
    let world = World::with(&["--signed-in", "--threads", "6"], "");
    let truth = world.site.state().await;
    for (faults, loads) in [
        (json!({ "pages_fail": 1, "reads_dropped": 1 }), 3),
        (json!({ "reads_fail": 1, "responses_renamed": true }), 2),
    ] {
        let (answer, asked) = read_under(&world, faults).await;
        assert_eq!((items(&answer.is("ok")["threads"]).len(), asked), (6, loads));
    }
    for (faults, status, code) in [
        (json!({ "rate_limited": true }), 429, "rate_limited"),
        (json!({ "signed_out": true }), 409, "signed_out"),
        (json!({ "signed_out": true, "sign_in_in_place": true }), 409, "signed_out"),
        (json!({ "signed_out": true, "sign_in_in_place": true, "markup": "2026-04" }), 409, "signed_out"),
        (
            json!({ "rate_limited": true, "gate_on_data": true, "responses_renamed": true }),
            429,
            "rate_limited",
        ),
        (json!({ "challenge": "password", "locale": "fr" }), 409, "challenged"),
    ] {
        let (answer, asked) = read_under(&world, faults.clone()).await;
        answer.refused(status, code, "the site");
        assert_eq!(asked, 1, "{faults}");
    }
    world.run(&["account", "resume", "home"]);
    let (answer, _) = read_under(&world, json!({ "challenge": true, "gate_on_data": true })).await;
    answer.refused(409, "challenged", "only a person");
    world.assert_no_trace(&truth).await;
}

#[tokio::test]
async fn a_list_that_never_loads_is_an_error_and_no_empty_inbox() {
    let world = World::with(&["--signed-in"], "page_timeout = \"5s\"");
    read_under(&world, json!({ "inbox_stalled": true })).await.0.refused(502, "site_error", "slow");
}
