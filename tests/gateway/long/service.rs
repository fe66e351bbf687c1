//! Rules that `src/tests` holds, once more where the real pages have a part in them.

use chrono::{TimeDelta, Utc};
use rustix::process::Signal;
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

use crate::harness::*;

#[tokio::test]
#[ignore = "long"]
async fn every_challenge_stops_the_account_until_a_person_has_been() {
    let world = World::new();
    for challenge in [json!(true), json!("code"), json!("captcha"), json!("phone")] {
        world.site.faults(json!({ "challenge": challenge })).await;
        let problem = world.get(MESSAGES).await.refused(409, "challenged", "account login home");
        assert_eq!(each(&problem["screenshots"], "step"), ["failure"], "{challenge}");

        world.site.faults(json!({})).await;
        world.get(MESSAGES).await.refused(409, "challenged", "stopped");
        world.run(&["account", "resume", "home"]);
        world.get("/tools/airbnb/listings").await.is("ok");
    }
}

#[tokio::test]
#[ignore = "long"]
async fn a_price_over_mixed_and_promoted_nights_is_proven_at_the_hosts_amount_and_each_night_gets_its_own_back()
 {
    let world = World::new();
    let start = world.site.state().await;
    let priced = world.change(&[nights(COTTAGE, 25, 31, "price", 398)]).await.is("confirmed");
    let expected: Vec<_> = (25..=31).map(|n| format!("{COTTAGE} {} open 398", day(n))).collect();
    assert_eq!(world.site.changed_nights(&start).await, expected);
    assert_eq!(world.site.state().await["listings"][0]["nights"][day(28).to_string()]["shown_price"], 318);
    assert_eq!(world.site.writes().await, ["UpdateCalendarsForHost"]);

    world.follow_up(&priced, "undo", json!({ "approval": "APPROVED" })).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await, [""; 0]);
}

#[tokio::test]
#[ignore = "long"]
async fn a_price_that_equals_smart_pricings_becomes_the_hosts_own_and_an_undo_says_what_stays_fixed() {
    let world = World::new();
    let night = async |n| world.site.state().await["listings"][0]["nights"][day(n).to_string()].clone();
    let smart = night(81).await;
    let fixed =
        world.change(&[nights(COTTAGE, 81, 81, "price", smart["price"].clone())]).await.is("confirmed");
    assert_eq!(
        json!([night(81).await["price"], night(81).await["price_type"]]),
        json!([smart["price"], "custom"])
    );
    assert_eq!((&smart["price_type"], &fixed["sent"]), (&json!("demand_based_pricing"), &json!(true)));

    let priced = world.change(&[nights(COTTAGE, 100, 100, "price", 200)]).await.is("confirmed");
    let preview = world.follow_up(&priced, "undo", json!({})).await.is("drafted");
    for undo in [&preview, &world.accept(&preview).await.is("confirmed")] {
        let warning = text(&undo["warnings"][0]);
        assert!(
            warning.contains("keep a fixed price") && warning.contains(&day(100).to_string()),
            "{warning}"
        );
    }
    assert_eq!(json!([night(100).await["price"], night(100).await["price_type"]]), json!([180, "custom"]));
}

#[tokio::test]
#[ignore = "long"]
async fn a_change_is_aborted_whole_if_any_night_was_booked_or_changed_since_its_draft() {
    let world = World::new();
    let draft = async |changes: &[Value]| {
        world.post_as(&world.agent, CHANGES, json!({ "changes": changes })).await.is("drafted")
    };
    let block =
        draft(&[nights(COTTAGE, 100, 100, "state", "blocked"), nights(STUDIO, 100, 102, "state", "blocked")])
            .await;
    let price = draft(&[nights(COTTAGE, 110, 111, "price", 250)]).await;
    world
        .site
        .control("booking", json!({ "listing_id": STUDIO, "check_in": day(102), "check_out": day(104) }))
        .await;
    world.site.control("calendar-edit", nights(COTTAGE, 111, 111, "price", 199)).await;

    for (draft, cause) in [(block, "booked"), (price, "changed")] {
        let aborted = world.accept(&draft).await.stopped("aborted", "basis_changed");
        assert!(text(&aborted["error"]["detail"]).contains(cause));
        assert_eq!(aborted["inverse"], Value::Null);
    }
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
#[ignore = "long"]
async fn a_reading_that_has_grown_old_by_the_commit_is_made_again() {
    let world = World::on_sqlite();
    let thread = world.site.thread_id(1).await;
    let draft = world.draft(&thread, "See you at 3pm!").await.is("drafted");
    let pictures = || {
        let folders = std::fs::read_dir(world.dir().join("screenshots")).into_iter().flatten().flatten();
        folders.map(|entry| std::fs::read_dir(entry.path()).map_or(1, Iterator::count)).sum::<usize>()
    };
    let mut database =
        SqliteConnection::connect(world.dir().join("gateway.db").to_str().unwrap()).await.unwrap();
    let (before, accept) = (pictures(), format!("/approvals/{}/accept?wait=0", text(&draft["id"])));
    world.site.faults(json!({ "latency_ms": 1000 })).await;
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.status, 202);

    // The reading's picture is saved before its step, which the lock holds up.
    sqlx::query("BEGIN IMMEDIATE").execute(&mut database).await.unwrap();
    eventually("the thread has been read", async || pictures() > before).await;
    world.signal(Signal::STOP);
    let stopped = Utc::now();
    database.close().await.unwrap();
    world.site.faults(json!({})).await;
    world.site.control("guest-message", json!({ "thread_id": thread, "text": "We must cancel" })).await;
    eventually("the reading is too old", async || Utc::now() - stopped > TimeDelta::seconds(30)).await;
    world.signal(Signal::CONT);

    world.ended(&draft).await.stopped("aborted", "basis_changed");
    assert_eq!(world.site.writes().await, [""; 0]);
}
