//! An account's states, and who is signed in.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn signed_out_is_an_error_never_an_empty_result_and_ends_with_a_good_check() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let draft = world.draft(&thread, "Hello").await.is("drafted");
    world.site.faults(json!({ "signed_out": true })).await;
    let waiting = world.accept(&draft).await.body;
    world.follow_up(&draft, "cancel", json!({})).await.stopped("aborted", "canceled");
    assert_eq!(
        (&waiting["human_action_needed"], world.account_state("home")),
        (&json!(true), "signed_out".into())
    );
    for path in [
        MESSAGES,
        &format!("{MESSAGES}?thread_id={thread}"),
        "/tools/airbnb/listings",
        "/tools/airbnb/calendar",
    ] {
        let problem = world.get(path).await.refused(409, "signed_out", "account login home");
        assert_eq!((&problem["human_action_needed"], &problem["retry_safe"]), (&json!(true), &json!(false)));
    }
    world.site.faults(json!({})).await;
    world.get("/tools/airbnb/listings").await.is("ok");
    assert_eq!((world.account_state("home"), world.site.writes().await.len()), ("ready".into(), 0));
}

#[tokio::test]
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
async fn a_rate_limit_rests_a_paced_account() {
    let world = World::with(&["--signed-in"], "[pacing]\npractice = true");
    world.site.faults(json!({ "rate_limited": true })).await;
    world.get(MESSAGES).await.refused(429, "rate_limited", "too many requests");
    world.site.faults(json!({})).await;
    world.get(MESSAGES).await.refused(429, "rate_limited", "rests");
    assert_eq!(world.account_state("home"), "rate_limited");
}

#[tokio::test]
async fn nothing_is_written_as_someone_else() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    world.get(&format!("{MESSAGES}?thread_id={thread}")).await.is("ok");
    world.site.control("viewer", json!({ "name": "Sam" })).await;
    world.send(&thread, "Hello").await.stopped("aborted", "wrong_person");
    world.change(&[nights(COTTAGE, 100, 100, "state", "blocked")]).await.stopped("aborted", "wrong_person");
    assert_eq!(world.get(MESSAGES).await.is("ok")["human_action_needed"], true);
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn a_pause_and_read_only_stop_writes_and_no_reads() {
    let mut world = World::new();
    let thread = world.site.thread_id(0).await;
    let draft = world.draft(&thread, "Hello").await.is("drafted");
    world.run(&["account", "pause", "HOME"]);
    assert_eq!(world.account_state("home"), "paused");
    world.accept(&draft).await.refused(409, "paused", "account resume home");
    world.get("/tools/airbnb/listings").await.is("ok");

    world.run(&["account", "resume", "home"]);
    world.serve(&["--read-only"]);
    world.accept(&draft).await.refused(403, "read_only", "read-only");
    world.change(&[nights(COTTAGE, 100, 100, "price", 200)]).await.refused(403, "read_only", "read-only");
    world.get(&format!("{MESSAGES}?thread_id={thread}&mark_read=true")).await.refused(
        403,
        "read_only",
        "read-only",
    );
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn removing_an_account_beside_the_service_deletes_its_profile_and_keeps_its_ledger() {
    let world = World::new();
    let draft = world.draft(&world.site.thread_id(0).await, "Hello").await.is("drafted");
    world.run(&["account", "remove", "home"]);
    assert!(!world.dir().join("profiles/home").exists());
    world.ended(&draft).await.stopped("aborted", "canceled");
    world.get(MESSAGES).await.refused(404, "not_found", "account add");
}

#[test]
fn an_account_is_on_the_real_site_unless_told_otherwise_and_the_host_is_warned() {
    let world = World::unserved(&[], "");
    let added = world.try_run(&["account", "add", "real"]);
    assert!(added.status.success() && String::from_utf8_lossy(&added.stderr).contains("terms forbid"));
    assert!(world.run(&["account", "list"]).contains("signed_out  https://www.airbnb.com"));
    assert!(!world.try_run(&["account", "add", "Real"]).status.success());
}

#[test]
fn a_missing_chrome_gets_the_command_that_installs_it() {
    let world = World::unserved(&[], "");
    for command in ["serve", "demo"] {
        let output = world.try_run(&[command, "--chrome", "/nowhere/chrome"]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains("Install it with `"), "{said}");
    }
}
