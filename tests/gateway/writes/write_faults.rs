//! What has gone wrong for others around a write, beyond one fault of one request.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
#[ignore = "wide"]
async fn a_night_stored_one_lower_is_unconfirmed_with_each_nights_real_value() {
    let world = World::new();
    let start = world.site.state().await;
    let draft =
        world.post(CHANGES, json!({ "changes": [nights(COTTAGE, 3, 4, "price", 398)] })).await.is("drafted");
    // The site stores a write first and answers late, which leaves time to alter it.
    world.site.faults(json!({ "latency_ms": 1000 })).await;
    let lower = async {
        eventually("the site has the save", async || !world.site.writes().await.is_empty()).await;
        world.site.control("calendar-edit", nights(COTTAGE, 4, 4, "price", 397)).await;
        world.site.faults(json!({})).await;
    };
    let doubtful = tokio::join!(world.accept(&draft), lower).0.stopped("unconfirmed", "not_seen");
    assert_eq!(each(&doubtful["after"], "price"), [398, 397]);
    let stored = [(3, 398), (4, 397)].map(|(night, price)| format!("{COTTAGE} {} open {price}", day(night)));
    assert_eq!(
        (world.site.changed_nights(&start).await, world.site.writes().await.len()),
        (stored.into(), 1)
    );
}

#[tokio::test]
#[ignore = "wide"]
async fn no_selection_carries_over_to_the_next_press_and_a_night_that_the_host_did_not_close_is_not_opened() {
    let world = World::new();
    let start = world.site.state().await;
    for (night, reason) in [(22, "rule"), (64, "imported")] {
        world.change(&[nights(COTTAGE, night, night, "state", "open")]).await.refused(
            422,
            "night_not_editable",
            reason,
        );
    }
    world
        .change(&[2, 4].map(|night| nights(COTTAGE, night, night, "state", "blocked")))
        .await
        .is("confirmed");
    let saves = each(&world.site.state().await["writes"], "variables");
    let dates =
        Vec::from_iter(saves.iter().map(|save| save["request"]["dailyAttributesList"][0]["dates"].clone()));
    assert_eq!(dates, [json!([day(2)]), json!([day(4)])]);
    assert_eq!(world.site.changed_nights(&start).await.len(), 2);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_gate_before_the_press_stops_it_and_one_after_it_leaves_the_write_doubtful() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    for (gate, state, code) in
        [("challenge", "approved", "challenged"), ("rate_limited", "aborted", "rate_limited")]
    {
        let draft = world.draft(&thread, gate).await.is("drafted");
        world.site.faults(json!({ gate: true })).await;
        let ended = world.accept(&draft).await.body;
        assert_eq!(json!([ended["state"], ended["error"]["code"]]), json!([state, code]));
        if state == "approved" {
            world.follow_up(&draft, "cancel", json!({})).await.is("aborted");
        }
        world.site.faults(json!({})).await;
        world.run(&["account", "resume", "home"]);
    }
    assert_eq!(world.site.writes().await, [""; 0]);

    let draft = world.draft(&thread, "Just in time").await.is("drafted");
    world.site.faults(json!({ "latency_ms": 1000 })).await;
    let sign_out = async {
        eventually("the site has the reply", async || !world.site.writes().await.is_empty()).await;
        world.site.faults(json!({ "signed_out": true })).await;
    };
    let doubtful = tokio::join!(world.accept(&draft), sign_out).0.stopped("unconfirmed", "not_seen");
    world.site.faults(json!({})).await;
    world.follow_up(&doubtful, "recheck", json!({})).await.is("confirmed");
    assert_eq!((world.site.copies("Just in time").await, world.site.writes().await.len()), (1, 1));
}
