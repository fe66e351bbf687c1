//! Looking again at a write in doubt, unasked.

use serde_json::{Value, json};

use crate::harness::*;

fn rechecks(operation: &Value) -> Vec<&Value> {
    items(&operation["steps"]).iter().filter(|step| step["step"] == "rechecked").collect()
}

#[tokio::test]
async fn a_late_reply_is_confirmed_unasked_after_a_restart_but_not_while_the_account_is_challenged() {
    let mut world = World::with(&["--signed-in"], "rechecks = [\"1h\"]");
    let thread = world.site.thread_id(0).await;
    world.site.faults(json!({ "send_visible_after_ms": 35_000 })).await;
    let late = world.send(&thread, "Late").await.is("unconfirmed");
    assert!(late["next_recheck_at"].is_string());
    world.site.faults(json!({ "challenge": true })).await;
    world.get(MESSAGES).await.refused(409, "challenged", "");
    world.site.faults(json!({})).await;

    let schedule = Vec::from_iter((0..100).map(|turn| format!("{}s", turn * 4)));
    world.configure(&format!("rechecks = {schedule:?}"));
    let now = async || world.ended(&late).await.body;
    world.get(MESSAGES).await.refused(409, "challenged", "stopped");
    assert_eq!((rechecks(&now().await).len(), chromes(world.dir()).len()), (0, 0));

    world.run(&["account", "resume", "home"]);
    eventually("it is confirmed", async || now().await["state"] == "confirmed").await;
    let confirmed = now().await;
    assert_eq!(each(&confirmed["screenshots"], "step"), ["before", "before_press", "after", "recheck"]);
    assert_eq!(
        json!([rechecks(&confirmed)[0]["actor"], confirmed["next_recheck_at"]]),
        json!(["(gateway)", null])
    );

    // The host last saw it in doubt.
    let retry = world.follow_up(&late, "retry", json!({ "approval": "APPROVED" })).await;
    retry.refused(409, "duplicate", "send_again");
    let again = world.follow_up(&late, "retry", json!({ "send_again": true })).await.is("drafted");
    assert!(text(&again["warnings"][0]).contains("sends another"), "{again:#}");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
async fn a_failed_change_is_not_confirmed_by_what_a_later_operation_wrote() {
    let world = World::new();
    let block = [nights(COTTAGE, 100, 100, "state", "blocked")];
    world.site.faults(json!({ "save_refused": true })).await;
    let failed = world.change(&block).await.is("failed");
    world.site.faults(json!({})).await;
    let again = world.follow_up(&failed, "retry", json!({ "approval": "APPROVED" })).await.is("confirmed");
    let rechecked = world.follow_up(&failed, "recheck", json!({})).await.is("failed");
    assert!(text(&rechecks(&rechecked).last().unwrap()["detail"]).contains(text(&again["id"])));
    assert_eq!(rechecked["inverse"], Value::Null);
}
