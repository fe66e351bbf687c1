//! `kill -9` at each step of a write, and a client or a browser that goes away.

use std::time::Duration;

use serde_json::json;

use super::{
    rig::Victim,
    series::{Kind, Series, describe},
};
use crate::harness::*;

pub async fn sweep(cases: &[(Kind, Victim, &str)]) {
    let series = Series::start(World::unserved(&["--signed-in"], USUAL_WAITS)).await;
    for (kind, victim, step) in cases {
        let since = series.rig.last_step().await.0;
        let kill = async {
            series.rig.reaches("home", step, since).await;
            assert!(series.rig.kill(*victim, "home").await);
        };
        let operation = tokio::join!(series.write(*kind), kill).0;
        println!("{kind:?}, {victim:?} killed at {step}: {}", describe(&operation));
        // Between the commit and the click nobody can know, and the commit follows `prepared` at once.
        let may_be_doubtful = ["prepared", "attempted"].contains(step);
        assert!(operation["state"] == "confirmed" || may_be_doubtful && operation["state"] == "unconfirmed");
    }
    series.judge().await;
}

#[tokio::test]
#[ignore = "wide"]
async fn approved_work_outlasts_a_chrome_that_is_killed_again_and_again() {
    let series = Series::start(World::unserved(&["--signed-in"], "")).await;
    let rig = &series.rig;
    let kill = async {
        rig.reaches("home", "approved", 0).await;
        for _ in 0..4 {
            eventually("a Chrome is there to kill", async || {
                let is_drawing = chromes(rig.world.dir())
                    .iter()
                    .any(|process| process.arguments.contains("--type=renderer"));
                is_drawing && rig.kill(Victim::Chrome, "home").await
            })
            .await;
        }
    };
    assert_eq!(tokio::join!(series.write(Kind::Reply), kill).0["state"], "confirmed");
    series.judge().await;
}

/// The page makes its request a moment after the click, when only the gateway could stop it.
#[tokio::test]
async fn a_wrong_request_does_not_leave_when_the_gateway_is_killed_around_the_click() {
    let series = Series::start(World::unserved(&["--signed-in"], "")).await;
    let rig = &series.rig;
    rig.world.site.faults(json!({ "selection_off_by_one": true })).await;
    let kill = async {
        rig.reaches("home", "attempted", 0).await;
        tokio::time::sleep(Duration::from_millis(80)).await;
        rig.kill(Victim::Gateway, "home").await;
    };
    assert_eq!(tokio::join!(series.write(Kind::Block), kill).0["sent"], true);
    assert_eq!(rig.world.site.writes().await, [""; 0]);
    series.judge().await;
}

#[tokio::test]
#[ignore = "wide"]
async fn approved_work_waits_for_a_person_who_signs_in_and_needs_no_client() {
    let series = Series::start(World::unserved(&["--signed-in"], "")).await;
    let (rig, world) = (&series.rig, &series.rig.world);
    let body = json!({ "thread_id": world.site.thread_id(0).await, "text": "Worth the wait" });
    let draft = rig.ask(&world.agent, &format!("{MESSAGES}/send"), Some(&body)).await;
    // What `account login` holds while its window is open.
    let claim = std::fs::File::create(world.dir().join("profiles/home/sign-in.lock")).unwrap();
    claim.lock().unwrap();
    let (accept, approval) =
        (format!("/approvals/{}/accept?wait=600", text(&draft["id"])), json!({ "approval": "APPROVED" }));
    let given_up = async {
        rig.reaches("home", "approved", 0).await;
        eventually("Chrome has made way", async || chromes(world.dir()).is_empty()).await;
    };
    tokio::select! {
        answer = rig.ask(&world.owner, &accept, Some(&approval)) => panic!("it did not wait: {answer:#}"),
        () = given_up => drop(claim),
    }
    eventually("it is confirmed", async || rig.last_step().await.1 == "confirmed").await;
    assert_eq!(world.site.writes().await, [SEND]);
}
