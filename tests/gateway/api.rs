//! Tokens and bad input.

use std::os::unix::fs::PermissionsExt;

use chrono::Days;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn every_route_but_two_needs_a_token() {
    let world = World::new();
    let document = Answer::to(http().get(format!("{}/openapi.json", world.url))).await.body;
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let url = format!("{}{}", world.url, path.replace(['{', '}'], ""));
            let answer = Answer::to(
                http().request(method.to_uppercase().parse().unwrap(), url).bearer_auth("agw_guess"),
            )
            .await;
            let expected = if ["/health", "/openapi.json"].contains(&path.as_str()) { 200 } else { 401 };
            assert_eq!(answer.status, expected, "{method} {path}");
        }
    }
}

#[tokio::test]
async fn a_token_is_kept_only_as_a_hash_and_opens_only_its_scopes_and_its_account() {
    let world = World::new();
    world.add_account("other");
    let reader = world.run(&["token", "create", "reader", "--scope", " READ ", "--account", "other"]);
    world.get(MESSAGES).await.refused(422, "invalid_request", "home, other");
    let body = json!({ "thread_id": world.site.thread_id(0).await, "text": "Hello" });
    let draft = world.post(&format!("{MESSAGES}/draft?account=home"), body.clone()).await.is("drafted");
    let read = world.get("/tools/airbnb/listings?account=home&screenshot=true").await.is("ok");

    world.post_as(&reader, &format!("{MESSAGES}/draft"), body).await.refused(403, "forbidden", "propose");
    for path in [
        &format!("{MESSAGES}?account=home"),
        &format!("/operations/{}", text(&draft["id"])),
        text(&read["screenshots"][0]["url"]),
    ] {
        world.get_as(&reader, path).await.refused(404, "not_found", "no");
    }
    assert_eq!(world.get_as(&reader, "/approvals/pending").await.is("ok")["approvals"], json!([]));
    world.run(&["token", "revoke", "reader"]);
    world.get_as(&reader, "/operations").await.refused(401, "unauthorized", "revoked");

    assert_eq!(world.dir().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let files = ["gateway.db", "gateway.db-wal"].map(|name| world.dir().join(name));
    for file in files.into_iter().filter(|_| world.postgres().is_none()) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(&world.owner));
    }
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause_before_any_press() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    world.send("999", "Hello").await.refused(404, "not_found", "thread 999");
    world.send("1\"]", "Hello").await.refused(422, "invalid_request", "not a thread id");
    world.send(&thread, " \n ").await.refused(422, "invalid_request", "empty");

    let block = nights(COTTAGE, 100, 100, "state", "blocked");
    let with = |field: &str, value: Value| {
        let mut change = block.clone();
        change[field] = value;
        change
    };
    for (change, status, code, cause) in [
        (with("listing_id", json!("404")), 404, "not_found", "listing 404"),
        (with("listing_id", json!(1284467390215573841_u64)), 422, "invalid_request", "as strings"),
        (with("first_night", json!(day(0) - Days::new(1))), 422, "night_not_editable", "in the past"),
        (with("first_night", json!(day(101))), 422, "invalid_request", "reversed"),
        (with("first_night", json!("3/4/2099")), 422, "invalid_request", "ambiguous"),
        (with("last_night", json!(day(2000))), 422, "night_not_editable", "months ahead"),
        (with("currency", json!("EUR")), 422, "invalid_request", "priced in USD"),
        (with("price", json!(99.5)), 422, "invalid_request", "whole number"),
        (with("state", json!("booked")), 422, "invalid_request", "changes[0].state"),
        (with("state", Value::Null), 422, "invalid_request", "neither"),
        (nights(COTTAGE, 5, 7, "state", "blocked"), 422, "night_not_editable", "is booked"),
        (nights(COTTAGE, 65, 65, "state", "open"), 422, "night_not_editable", "imported"),
        (nights(COTTAGE, 40, 40, "state", "open"), 422, "night_not_editable", "rule"),
    ] {
        world.change(&[change]).await.refused(status, code, cause);
    }
    let approved = json!({ "changes": [block], "approval": "APPROVED" });
    world.post(&format!("{CHANGES}?dry_run=true"), approved).await.refused(400, "invalid_request", "dry_run");
    world.get(&format!("/tools/airbnb/calendar?from={}&to={}", day(9), day(2))).await.refused(
        422,
        "invalid_request",
        "reversed",
    );
    let raw = |body: String| {
        Answer::to(http().post(format!("{}{CHANGES}", world.url)).bearer_auth(&world.owner).body(body))
    };
    raw("{\"changes\": [".into()).await.refused(400, "invalid_request", "not valid JSON");
    raw(" ".repeat((4 << 20) + 1)).await.refused(413, "invalid_request", "4 MiB");
    for path in ["listings", "reservations/HMSAMPLE/accept", "refunds"] {
        let problem = world.post(&format!("/tools/airbnb/{path}"), json!({})).await.refused(
            403,
            "restricted",
            "whoever asks",
        );
        assert!(problem["escalation"].is_object());
    }
    assert_eq!(
        (&world.get("/operations").await.is("ok")["operations"], world.site.writes().await.len()),
        (&json!([]), 0)
    );
}

#[tokio::test]
async fn an_idempotency_key_replays_its_operation_and_fits_no_other_request() {
    let world = World::new();
    let post = |price: u32| {
        let request = http()
            .post(format!("{}{CHANGES}", world.url))
            .bearer_auth(&world.agent)
            .header("Idempotency-Key", "one");
        Answer::to(request.json(&json!({ "changes": [nights(COTTAGE, 3, 3, "price", price)] })))
    };
    let (first, second) = tokio::join!(post(301), post(301));
    let draft = first.is("drafted");
    assert_eq!(second.is("drafted")["id"], draft["id"]);
    post(302).await.refused(422, "invalid_request", "Idempotency-Key");
    world.follow_up(&draft, "cancel", json!({})).await.stopped("aborted", "canceled");
}
