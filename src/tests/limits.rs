//! Bad input, the stated limits, and the pace.

use chrono::Days;
use reqwest::Method;

use super::harness::*;
use crate::domain::{BlockReason, NightState};

#[tokio::test]
async fn bad_input_is_refused_with_its_cause_before_any_press() {
    let world = World::new().await;
    world.send("1\"]", "Hello").await.refused(422, "invalid_request", "not a thread id");
    world.send(THREAD, " \n ").await.refused(422, "invalid_request", "empty");

    world.site.edit(COTTAGE, 6, |night| night.state = NightState::Booked);
    for (night, reason) in [(65, Some(BlockReason::Imported)), (40, Some(BlockReason::Rule))] {
        world.site.edit(COTTAGE, night, |night| (night.reason, night.still_closed_by) = (reason, reason));
    }
    let with = |field: &str, value: Value| {
        let mut change = block(100, 100);
        change[field] = value;
        change
    };
    for (change, code, cause) in [
        (with("listing_id", json!(1284467390215573841_u64)), "invalid_request", "as strings"),
        (with("first_night", json!(day(0) - Days::new(1))), "night_not_editable", "in the past"),
        (with("first_night", json!(day(101))), "invalid_request", "reversed"),
        (with("first_night", json!("3/4/2099")), "invalid_request", "ambiguous"),
        (with("last_night", json!(day(2000))), "night_not_editable", "months ahead"),
        (with("currency", json!("EUR")), "invalid_request", "priced in USD"),
        (with("price", json!(99.5)), "invalid_request", "whole number"),
        (with("state", json!("booked")), "invalid_request", "changes[0].state"),
        (with("state", Value::Null), "invalid_request", "neither"),
        (block(5, 7), "night_not_editable", "is booked"),
        (nights(COTTAGE, 65, 65, "state", "open"), "night_not_editable", "imported"),
        (nights(COTTAGE, 40, 40, "state", "open"), "night_not_editable", "rule"),
    ] {
        world.change(&[change]).await.refused(422, code, cause);
    }
    let change = approving(json!({ "changes": [block(100, 100)] }));
    world.post(&format!("{CHANGES}?dry_run=true"), change).await.refused(400, "invalid_request", "dry_run");
    let reversed = format!("/tools/airbnb/calendar?from={}&to={}", day(9), day(2));
    world.get(&reversed).await.refused(422, "invalid_request", "reversed");
    let raw =
        |body: String| Answer::to(world.request(Method::POST, CHANGES).bearer_auth(&world.owner).body(body));
    raw("{\"changes\": [".into()).await.refused(400, "invalid_request", "not valid JSON");
    raw(" ".repeat((4 << 20) + 1)).await.refused(413, "invalid_request", "4 MiB");
    for path in ["listings", "reservations/HMSAMPLE/accept", "refunds"] {
        let answer = world.post(&format!("/tools/airbnb/{path}"), json!({})).await;
        assert!(answer.refused(403, "restricted", "whoever asks")["escalation"].is_object());
    }
    assert_eq!(world.get("/operations").await.is("ok")["operations"], json!([]));
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn a_request_past_a_limit_is_refused_before_a_page_is_loaded() {
    let world = World::new().await;
    world.send(THREAD, &"é".repeat(10_001)).await.refused(422, "invalid_request", "10000 characters");
    let changes = Vec::from_iter((1..=21).map(|listing| nights(&listing.to_string(), 1, 1000, "price", 99)));
    world.change(&changes).await.refused(422, "invalid_request", "20000 nights");
    let far = format!("/tools/airbnb/calendar?to={}", day(1200));
    world.get(&far).await.refused(422, "invalid_request", "can be read from");
    world.get("/operations?limit=1001").await.refused(422, "invalid_request", "1000");
    world.post(&format!("{CHANGES}?wait=3601"), json!({})).await.refused(400, "invalid_request", "3600");
    assert_eq!(world.site.loads(), 0);
}

#[tokio::test]
async fn a_second_send_waits_for_the_pace_and_a_full_queue_answers_429_with_retry_after() {
    let settings = "[limits]\nqueued_writes = 1\npending_drafts = 1\n\
                    [pacing]\npractice = true\nsends_per_five_minutes = 1";
    let world = World::with(settings).await;
    world.send(THREAD, "First").await.is("confirmed");
    let held = world.post(&format!("{REPLIES}?wait=1"), approving(reply(OTHER_THREAD, "Second"))).await;
    let (held, draft) = (held.is("approved"), world.draft(THREAD, "Third").await.is("drafted"));

    let loads = world.site.loads();
    world.send(OTHER_THREAD, "Second, reworded").await.refused(409, "thread_unresolved", id(&held));
    world.accept(&draft).await.refused(429, "overloaded", "1 writes queued");
    world.draft(THREAD, "Fourth").await.refused(429, "overloaded", "1 drafts");
    assert_eq!(world.draft(THREAD, "Third").await.is("drafted")["duplicate"], true);
    let refusal = world.change(&[price(3, 3, 200)]).await;
    assert_eq!((refusal.status, refusal.headers["retry-after"].to_str().unwrap()), (429, "60"));

    let waiting = world.follow_up(&held, "cancel", json!({})).await.stopped("aborted", "canceled");
    assert_eq!(each(&waiting["steps"], "step"), ["drafted", "approved", "aborted"]);
    assert_eq!((world.site.writes(), world.site.loads()), (vec![SEND], loads));
}
