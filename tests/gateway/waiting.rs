//! What may happen between an approval and its press: the account stops, or the whole machine does.

use chrono::{TimeDelta, Utc};
use rustix::process::Signal;
use serde_json::json;
use sqlx::{Connection, SqliteConnection};

use crate::harness::*;

#[tokio::test]
async fn approved_work_waits_out_a_sign_out_a_challenge_and_a_pause_also_across_a_restart() {
    let mut world = World::new();
    let draft = world.draft(&world.site.thread_id(1).await, "When you are back").await.is("drafted");
    let path = format!("/operations/{}", text(&draft["id"]));
    let waits_for = async |world: &World, code: &str| {
        eventually(code, async || world.get(&path).await.body["error"]["code"] == code).await;
        let waiting = world.get(&path).await.body;
        assert_eq!(json!([waiting["state"], waiting["human_action_needed"]]), json!(["approved", true]));
    };
    world.site.faults(json!({ "challenge": true })).await;
    assert_eq!(world.accept(&draft).await.status, 202);
    waits_for(&world, "challenged").await;

    world.site.faults(json!({ "signed_out": true })).await;
    world.run(&["account", "resume", "home"]);
    waits_for(&world, "signed_out").await;

    world.site.faults(json!({})).await;
    world.site.control("viewer", json!({ "name": "Sample Stranger" })).await;
    world.get("/tools/airbnb/listings").await.is("ok");
    assert_eq!(world.account_state("home"), "signed_out", "someone else's sign-in puts nothing right");
    world.site.faults(json!({ "signed_out": true })).await;
    world.site.control("viewer", json!({ "name": null })).await;

    world.run(&["account", "pause", "home"]);
    world.serve(&[]);
    world.site.faults(json!({})).await;
    world.get("/tools/airbnb/listings").await.is("ok");
    waits_for(&world, "paused").await;
    assert_eq!(world.site.writes().await, [""; 0]);

    world.run(&["account", "resume", "home"]);
    assert_eq!(world.ended(&draft).await.is("confirmed")["error"], json!(null));
    assert_eq!((world.site.copies("When you are back").await, world.site.writes().await.len()), (1, 1));
}

#[tokio::test]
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

#[tokio::test]
async fn all_that_waits_says_so_and_replies_keep_their_order() {
    let world = World::new();
    let thread = world.site.thread_id(1).await;
    let mut drafts = Vec::new();
    for words in ["The code is 1234", "No, 5678", "No, 9012"] {
        drafts.push(world.draft(&thread, words).await.is("drafted"));
    }
    for night in [100, 110, 120] {
        let block = json!({ "changes": [nights(COTTAGE, night, night, "state", "blocked")] });
        drafts.push(world.post(CHANGES, block).await.is("drafted"));
    }
    world.site.faults(json!({ "signed_out": true })).await;
    for draft in &drafts {
        let told = world.try_run(&["approve", text(&draft["id"]), "--approval", "APPROVED", "--also"]);
        let printed = String::from_utf8_lossy(&told.stdout);
        assert!(told.status.code() == Some(4) && printed.contains("waits"), "{printed}");
    }
    let cancel = format!("/operations/{}/cancel", text(&drafts.pop().unwrap()["id"]));
    assert_eq!(
        world.post_as(&world.agent, &cancel, json!({})).await.is("aborted")["human_action_needed"],
        true
    );

    world.site.faults(json!({})).await;
    world.get("/tools/airbnb/listings").await.is("ok");
    for draft in &drafts {
        world.ended(draft).await.is("confirmed");
    }
    let said = each(&world.site.state().await["threads"][1]["messages"], "text");
    assert!(said.ends_with(&each(&json!(drafts[..3]), "text")), "{said:?}");
    assert_eq!(world.site.writes().await.len(), 5);
}
