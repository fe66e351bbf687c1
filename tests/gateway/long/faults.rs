//! The faults that take a page or its data away, met by an approved write and by its proof.

use serde_json::{Value, json};

use crate::harness::*;

/// Each fault, with how a reply and a block end under it: `confirmed`, or else why they wait or abort.
fn cases() -> Vec<(Value, [&'static str; 2])> {
    vec![
        (json!({ "markup": "2026-04" }), ["confirmed"; 2]),
        (json!({ "handoff": true }), ["confirmed"; 2]),
        (json!({ "pages_fail": 1 }), ["confirmed"; 2]),
        (json!({ "reads_fail": 1 }), ["confirmed"; 2]),
        (json!({ "reads_dropped": 1 }), ["confirmed"; 2]),
        (json!({ "pages_fail": 1000 }), ["site_error"; 2]),
        (json!({ "reads_fail": 1000 }), ["site_error"; 2]),
        (json!({ "reads_dropped": 1000 }), ["site_error"; 2]),
        (json!({ "handoff": "unknown" }), ["unknown_host"; 2]),
        (json!({ "overlays": "unknown" }), ["unknown_dialog"; 2]),
        (json!({ "signed_out": true }), ["signed_out"; 2]),
        (json!({ "signed_out": true, "sign_in_in_place": true }), ["signed_out"; 2]),
        // The page reloads for ever, and never shows a sign-in.
        (json!({ "signed_out": true, "gate_on_data": true }), ["site_error"; 2]),
        (json!({ "challenge": true }), ["challenged"; 2]),
        (json!({ "challenge": true, "gate_on_data": true }), ["challenged"; 2]),
        (json!({ "rate_limited": true }), ["rate_limited"; 2]),
        (json!({ "inbox_stalled": true }), ["site_error"; 2]),
        (json!({ "markup": "unknown" }), ["markup_changed"; 2]),
        (json!({ "responses_reshaped": true }), ["markup_changed"; 2]),
    ]
}

/// Drafts a reply or a block that no other `turn` shares.
async fn draft(world: &World, is_reply: bool, turn: usize) -> Value {
    world.site.faults(json!({})).await;
    world.run(&["account", "resume", "home"]);
    let night = 100 + 3 * turn as u64;
    match is_reply {
        true => world.draft(&world.site.thread_id(turn).await, &format!("Reply {turn}")).await,
        false => {
            world
                .post(CHANGES, json!({ "changes": [nights(COTTAGE, night, night, "state", "blocked")] }))
                .await
        }
    }
    .is("drafted")
}

#[tokio::test]
#[ignore = "long"]
async fn a_fault_before_the_press_is_outlasted_or_nothing_is_written() {
    let mut wrong = Vec::new();
    for (turn, (faults, ends)) in cases().into_iter().enumerate() {
        let world = World::with(&["--signed-in"], IMPATIENT);
        for (is_reply, expected) in [true, false].into_iter().zip(ends) {
            let (draft, start) = (draft(&world, is_reply, turn).await, world.site.state().await);
            world.site.faults(faults.clone()).await;
            let ended = world.accept(&draft).await.body;
            let stored = match is_reply {
                true => world.site.copies(text(&draft["text"])).await,
                false => world.site.changed_nights(&start).await.len(),
            };
            let requests = world.site.writes().await.len() - items(&start["writes"]).len();
            let found = json!([ended["state"], ended["error"]["code"], stored, requests]);
            let wanted = match expected {
                "confirmed" => json!(["confirmed", null, 1, 1]),
                code @ ("signed_out" | "challenged") => {
                    world.follow_up(&draft, "cancel", json!({})).await.is("aborted");
                    json!(["approved", code, 0, 0])
                }
                code => json!(["aborted", code, 0, 0]),
            };
            if found != wanted {
                wrong.push(format!("{faults}, {}: {found}, not {wanted}", ended["kind"]));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
#[ignore = "long"]
async fn a_write_whose_fresh_loads_all_fail_is_unconfirmed_until_one_succeeds() {
    let world = World::with(&["--signed-in"], "page_timeout = \"8s\"\nrechecks = []");
    let start = world.site.state().await;
    let cases = ["pages_fail", "reads_fail", "reads_dropped"]
        .into_iter()
        .flat_map(|name| [(name, true), (name, false)]);
    for (turn, (fault, is_reply)) in cases.enumerate() {
        let draft = draft(&world, is_reply, turn).await;
        // The site stores a write first and answers late, which leaves time to break it.
        world.site.faults(json!({ "latency_ms": 1000 })).await;
        let break_it = async {
            eventually("the site has the write", async || world.site.writes().await.len() > turn).await;
            world.site.faults(json!({ fault: 1000 })).await;
        };
        tokio::join!(world.accept(&draft), break_it).0.stopped("unconfirmed", "not_seen");
        world.site.faults(json!({})).await;
        world.follow_up(&draft, "recheck", json!({})).await.is("confirmed");
    }
    assert_eq!((world.site.writes().await.len(), world.site.changed_nights(&start).await.len()), (6, 3));
}
