//! The service, or its Chrome, ends at a bad moment.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::*;

async fn send_without_waiting(world: &World, thread: usize, reply: &str) -> Value {
    let body =
        json!({ "thread_id": world.site.thread_id(thread).await, "text": reply, "approval": "APPROVED" });
    let answer = world.post(&format!("{MESSAGES}/send?wait=0"), body).await;
    assert_eq!(answer.status, 202, "{}", answer.body);
    answer.body
}

#[tokio::test]
async fn no_chrome_outlives_a_killed_service_and_none_listens_on_a_port() {
    let mut world = World::new();
    world.add_account("other");
    for account in ["home", "other"] {
        world.get(&format!("/tools/airbnb/listings?account={account}")).await.is("ok");
    }
    let browsers: Vec<_> =
        chromes(world.dir()).into_iter().filter(|process| process.pid == process.group).collect();
    assert_eq!(browsers.len(), 2);
    for forbidden in ["remote-debugging-port", "ignore-certificate-errors"] {
        assert!(browsers.iter().all(|browser| !browser.arguments.contains(forbidden)));
    }
    world.kill();
    let is_left = || {
        living_processes().iter().any(|process| browsers.iter().any(|browser| browser.group == process.group))
    };
    eventually("every Chrome process has gone", async || !is_left()).await;
}

#[tokio::test]
async fn after_a_kill_a_press_that_was_made_is_only_verified_and_approved_work_goes_on() {
    let mut world = World::new();
    world.site.faults(json!({ "latency_ms": 700 })).await;
    let body = json!({ "changes": [nights(COTTAGE, 3, 3, "state", "blocked")] });
    let queued = world.post(CHANGES, body).await.is("drafted");
    let pressed = send_without_waiting(&world, 0, "Only once").await;
    let accept = format!("/approvals/{}/accept?wait=0", text(&queued["id"]));
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.body["enqueued"], true);
    eventually("the site has the reply", async || world.site.copies("Only once").await == 1).await;
    world.kill();

    world.site.faults(json!({})).await;
    world.serve(&[]);
    world.ended(&pressed).await.is("confirmed");
    world.ended(&queued).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND, "UpdateCalendarsForHost"]);
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact"));
}

#[tokio::test]
async fn a_lost_press_is_not_repeated_after_a_kill() {
    let mut world = World::new();
    world.site.faults(json!({ "send_lost": true })).await;
    let lost = send_without_waiting(&world, 0, "Lost").await;
    eventually("the site has the request", async || !world.site.writes().await.is_empty()).await;
    world.kill();
    world.site.faults(json!({})).await;
    world.serve(&[]);
    world.ended(&lost).await.stopped("unconfirmed", "not_seen");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
async fn a_chrome_that_dies_before_or_after_the_press_is_replaced() {
    let world = World::new();
    world.site.faults(json!({ "latency_ms": 500 })).await;
    let kill_chrome = || {
        let browser = chromes(world.dir()).into_iter().find(|process| process.pid == process.group).unwrap();
        kill_process(Pid::from_raw(browser.pid).unwrap(), Signal::KILL).unwrap();
    };
    let operation = send_without_waiting(&world, 0, "Still once").await;
    kill_chrome();
    eventually("the site has the reply", async || world.site.copies("Still once").await == 1).await;
    kill_chrome();
    world.ended(&operation).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[test]
fn a_second_service_on_one_data_directory_or_one_database_is_refused() {
    let world = World::on_sqlite();
    let second = world.try_run(&["serve", "--listen", "127.0.0.1:0"]);
    assert!(!second.status.success() && String::from_utf8_lossy(&second.stderr).contains("already serving"));

    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("linked.db");
    std::os::unix::fs::symlink(world.dir().join("gateway.db"), &link).unwrap();
    let arguments =
        ["serve", "--listen", "127.0.0.1:0", "--database-url", &format!("sqlite:{}", link.display())];
    let third = binary(elsewhere.path()).args(arguments).output().unwrap();
    assert!(
        !third.status.success() && String::from_utf8_lossy(&third.stderr).contains("serving this database")
    );
}

#[tokio::test]
async fn the_sign_in_window_does_not_outlive_a_killed_login() {
    let world = World::unserved(&[], "");
    let wrapper = world.dir().join("screenless-chrome");
    let script =
        format!("#!/bin/sh\nunset DISPLAY\nexec '{}' --headless \"$@\"\n", chrome_binary().display());
    std::fs::write(&wrapper, script).unwrap();
    std::fs::set_permissions(&wrapper, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let mut command = binary(world.dir());
    command.args(["account", "login", "home", "--chrome"]).arg(wrapper).env("DISPLAY", "none");
    let (mut login, _) = Running::start(&mut command);
    let is_drawing =
        async || chromes(world.dir()).iter().any(|process| process.arguments.contains("--type=renderer"));
    eventually("the window is open", is_drawing).await;
    login.0.kill().unwrap();
    eventually("the window has gone", async || chromes(world.dir()).is_empty()).await;
}
