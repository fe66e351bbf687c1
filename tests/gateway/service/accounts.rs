//! An account's states as its pages show them, who is signed in, and its tokens' files.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::*;

const LISTINGS: &str = "/tools/airbnb/listings";

#[tokio::test]
async fn a_gate_is_an_error_never_an_empty_result_and_a_challenge_stops_the_account_until_a_person_has_been()
{
    let world = World::new();
    let thread = format!("{MESSAGES}?thread_id={}", world.site.thread_id(0).await);
    world.site.faults(json!({ "signed_out": true })).await;
    for path in [&thread, MESSAGES, LISTINGS, "/tools/airbnb/calendar"] {
        let problem = world.get(path).await.refused(409, "signed_out", "account login home");
        assert_eq!([&problem["human_action_needed"], &problem["retry_safe"]], [true, false]);
    }
    assert_eq!(world.account_state("home"), "signed_out");

    world.site.faults(json!({ "challenge": true })).await;
    let problem = world.get(MESSAGES).await.refused(409, "challenged", "account login home");
    assert_eq!(each(&problem["screenshots"], "step"), ["failure"]);
    world.site.faults(json!({})).await;
    world.get(MESSAGES).await.refused(409, "challenged", "stopped");
    world.run(&["account", "resume", "home"]);
    world.get(LISTINGS).await.is("ok");
    assert_eq!(world.account_state("home"), "ready");

    world.site.faults(json!({ "rate_limited": true })).await;
    world.get(MESSAGES).await.refused(429, "rate_limited", "too many requests");
}

#[tokio::test]
async fn nothing_is_written_as_someone_else_nor_to_what_the_site_lacks_or_has_closed() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    world.send("999", "Hello").await.refused(404, "not_found", "thread 999");
    world.change(&[nights("404", 3, 3, "state", "blocked")]).await.refused(404, "not_found", "listing 404");
    for (first, last, state, cause) in
        [(5, 7, "blocked", "is booked"), (65, 65, "open", "imported"), (40, 40, "open", "rule")]
    {
        let change = [nights(COTTAGE, first, last, "state", state)];
        world.change(&change).await.refused(422, "night_not_editable", cause);
    }

    world.get(&format!("{MESSAGES}?thread_id={thread}")).await.is("ok");
    world.site.control("viewer", json!({ "name": "Sam" })).await;
    world.send(&thread, "Hello").await.stopped("aborted", "wrong_person");
    world.change(&[nights(COTTAGE, 3, 3, "state", "blocked")]).await.stopped("aborted", "wrong_person");
    assert_eq!(world.get(MESSAGES).await.is("ok")["human_action_needed"], true);
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn a_pause_stops_no_read_and_removing_an_account_beside_the_service_keeps_only_its_ledger() {
    let mut world = World::new();
    let draft = world.draft(&world.site.thread_id(0).await, "Hello").await.is("drafted");
    world.run(&["account", "pause", "HOME"]);
    assert_eq!(world.account_state("home"), "paused");
    let read = world.get(&format!("{LISTINGS}?screenshot=true")).await.is("ok");

    world.add_account("other");
    let reader = world.run(&["token", "create", "reader", "--scope", " READ ", "--account", "other"]);
    world.get_as(&reader, text(&read["screenshots"][0]["url"])).await.refused(404, "not_found", "no");
    world.run(&["token", "revoke", "reader"]);
    world.get_as(&reader, "/operations").await.refused(401, "unauthorized", "revoked");

    world.run(&["account", "remove", "home"]);
    assert!(!world.dir().join("profiles/home").exists());
    world.ended(&draft).await.stopped("aborted", "canceled");
    world.serve(&["--read-only"]);
    world.send("1", "Hello").await.refused(403, "read_only", "read-only");
    world.run(&["account", "remove", "other"]);
    world.get(MESSAGES).await.refused(404, "not_found", "account add");
}

#[test]
fn the_data_is_private_and_holds_a_token_only_as_a_hash() {
    let world = World::on_sqlite();
    let token = world.run(&["token", "create", "new"]);
    assert_eq!(world.dir().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for file in ["gateway.db", "gateway.db-wal"].map(|name| world.dir().join(name)) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
        let held = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        assert!(!held.contains(&world.owner) && !held.contains(&token));
    }
}

#[test]
fn an_account_is_on_the_real_site_unless_told_otherwise_and_the_host_is_warned() {
    let world = World::unserved(&[], "");
    let added = world.try_run(&["account", "add", "real"]);
    assert!(added.status.success() && String::from_utf8_lossy(&added.stderr).contains("terms forbid"));
    assert!(world.run(&["account", "list"]).contains("signed_out  https://www.airbnb.com"));
    assert!(!world.try_run(&["account", "add", "Real"]).status.success());
}
