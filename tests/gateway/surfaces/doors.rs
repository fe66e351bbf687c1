//! What may approve, what each token reaches, and what a caller is told when the store fails.

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn nothing_is_written_by_a_variable_a_bare_approve_a_read_token_or_with_a_field_unfilled() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let exported = |arguments: &[&str]| {
        binary(world.dir()).args(arguments).env("AIRBNB_GATEWAY_APPROVAL", "APPROVED").output().unwrap()
    };
    let drafted = exported(&["send", &thread, "Hello", "--json"]);
    assert!(String::from_utf8_lossy(&drafted.stderr).contains("AIRBNB_GATEWAY_APPROVAL has no effect"));
    let draft: Value = serde_json::from_slice(&drafted.stdout).unwrap();
    let id = text(&draft["id"]);
    for output in [drafted, exported(&["approve", id]), world.try_run(&["approve", id])] {
        assert_eq!(output.status.code(), Some(3));
    }

    let reader = world.run(&["token", "create", "reader", "--scope", "read"]);
    let marking = format!("{MESSAGES}?thread_id={thread}&mark_read=true");
    world.get_as(&reader, &marking).await.refused(403, "forbidden", "propose");

    let unfilled = "Hi {first_name}";
    world.send(&thread, unfilled).await.refused(422, "invalid_request", "{first_name}");
    assert_eq!(world.try_run(&["send", &thread, unfilled]).status.code(), Some(1));
    let body = json!({ "text": unfilled, "approval": "APPROVED" });
    world.post(&format!("/approvals/{id}/edit"), body.clone()).await.refused(422, "invalid_request", "field");
    world.follow_up(&draft, "cancel", json!({})).await.is("aborted");
    world.follow_up(&draft, "retry", body).await.refused(422, "invalid_request", "field");
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_key_is_stored_with_its_operation_or_neither_is_and_a_failing_store_is_no_refusal() {
    let world = World::on_sqlite();
    let (thread, database) = (world.site.thread_id(0).await, world.database().await);
    let draft = world.draft(&world.site.thread_id(1).await, "Later").await.is("drafted");
    let full =
        "CREATE TRIGGER fault BEFORE INSERT ON idempotency_keys BEGIN SELECT RAISE(ABORT, 'full'); END";
    sqlx::raw_sql(full).execute(&database).await.unwrap();
    let send = async || {
        let request = http().post(format!("{}{MESSAGES}/send?wait=600", world.url)).bearer_auth(&world.owner);
        let body = json!({ "thread_id": thread, "text": "Welcome!", "approval": "APPROVED" });
        Answer::to(request.header("Idempotency-Key", "one").json(&body)).await
    };
    send().await.refused(500, "internal", "full");
    for (arguments, code) in [
        (&["approve", text(&draft["id"]), "--approval", "APPROVED"][..], 4),
        (&["send", &thread, "Welcome!", "--approval", "APPROVED"], 4),
        (&["send", &thread, "Welcome!"], 1),
    ] {
        assert_eq!(world.try_run(arguments).status.code(), Some(code), "{arguments:?}");
    }
    assert_eq!(each(&world.get("/operations").await.is("ok")["operations"], "state"), ["drafted"]);

    sqlx::raw_sql("DROP TRIGGER fault").execute(&database).await.unwrap();
    let (first, again) = (send().await.is("confirmed"), send().await.is("confirmed"));
    assert_eq!((&again["id"], &again["duplicate"]), (&first["id"], &json!(true)));
    assert_eq!((world.site.copies("Welcome!").await, world.site.writes().await.len()), (1, 1));
}

#[tokio::test]
async fn a_token_for_one_account_reaches_nothing_of_another_or_of_a_namesake() {
    let world = World::new();
    let limited = |name: &str, account: &str| {
        world.run(&["token", "create", name, "--scope", "read,propose,approve", "--account", account])
    };
    let thread = world.site.thread_id(0).await;
    let sent = world.send(&thread, "The code is 4821").await.is("confirmed");
    world.run(&["template", "set", "door", "The code is 4821"]);
    world.add_account("other");
    world.run(&["template", "set", "wifi", "The password is lake", "--account", "home"]);
    let (own, stranger) = (limited("own", "home"), limited("stranger", "other"));
    let templates =
        async |token: &str| each(&world.get_as(token, "/templates").await.is("ok")["templates"], "name");
    assert_eq!(templates(&own).await, ["door", "wifi"]);
    assert_eq!(templates(&stranger).await, [""; 0]);
    for (token, template) in [(&stranger, "door"), (&world.owner, "wifi")] {
        let body = json!({ "thread_id": thread, "template": template });
        let answer = world.post_as(token, &format!("{MESSAGES}/draft?account=other"), body).await;
        answer.refused(422, "invalid_request", "no template's name");
    }

    world.run(&["account", "remove", "home"]);
    world.add_account("home");
    let heir = limited("heir", "home");
    assert_eq!(templates(&heir).await, [""; 0]);
    assert_eq!(world.get_as(&heir, "/operations").await.is("ok")["operations"], json!([]));
    for path in [&format!("/operations/{}", text(&sent["id"])), text(&sent["screenshots"][0]["url"])] {
        world.get_as(&heir, path).await.refused(404, "not_found", "no such");
    }
    let repeat = json!({ "thread_id": thread, "text": "The code is 4821" });
    world.post_as(&heir, &format!("{MESSAGES}/send"), repeat).await.refused(
        409,
        "duplicate",
        "another account",
    );
    world.run(&["account", "pause", "home"]);
    let mut stream =
        http().get(format!("{}/events?after=0", world.url)).bearer_auth(&heir).send().await.unwrap();
    let mut told = String::new();
    while !told.contains("paused") {
        told += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert!(!told.contains("operation.ended") && !told.contains("removed"), "{told}");

    world.ended(&sent).await.is("confirmed");
    world.follow_up(&sent, "retry", json!({ "approval": "APPROVED" })).await.refused(
        404,
        "not_found",
        "removed",
    );
    assert_eq!(world.site.writes().await.len(), 1);
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact"));
}

#[tokio::test]
async fn the_service_removes_a_browser_call_after_thirty_days_without_any_rule() {
    let mut world = World::unserved(&[], "");
    let database = world.database().await;
    for age in [31, 29] {
        let insert =
            sqlx::query("INSERT INTO browser_calls VALUES ($1, $2, 'home', 'hands', 'eval', '{}', NULL)");
        let at = (chrono::Utc::now() - chrono::TimeDelta::days(age)).to_rfc3339();
        insert.bind(age).bind(at).execute(&database).await.unwrap();
    }
    world.serve(&[]);
    eventually("only the younger call is left", async || {
        each(&world.get("/tools/browser/calls").await.is("ok")["calls"], "id") == ["29"]
    })
    .await;
}
