//! Writes that an agent clicks through by hand, under a lent permit.

use chrono::{DateTime, Datelike, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::harness::*;

/// A plain, open night near a month's start, which is what choosing a month brings into view.
fn early_night() -> u64 {
    (100..).find(|night| day(*night).day() == 3).unwrap()
}

async fn lend(world: &World, route: &str, mut body: Value) -> Value {
    (body["manual"], body["approval"]) = (true.into(), "APPROVED".into());
    let Answer { status, body, .. } = world.post(route, body).await;
    assert_eq!(
        (status, &body["state"], &body["awaiting_press"]),
        (202, &json!("approved"), &json!(0)),
        "{body:#}"
    );
    body
}

async fn lend_for_reply(world: &World, thread: &str, text: &str) -> Value {
    lend(world, &format!("{MESSAGES}/send"), json!({ "thread_id": thread, "text": text })).await
}

#[track_caller]
fn assert_blocked(answer: Answer, reason: &str, route: &str) {
    let blocked = &answer.is("blocked")["blocked"][0];
    assert!(
        text(&blocked["reason"]).contains(reason) && text(&blocked["use_instead"]).ends_with(route),
        "{blocked:#}"
    );
}

#[tokio::test]
#[ignore = "wide"]
async fn the_grids_procedure_writes_only_under_a_permit_and_only_its_night() {
    let (world, night) = (World::new(), early_night());
    let (hands, earlier) = (Hands::of(&world), world.site.state().await);
    let block = async |night| hands.act("click", &[&hands.prepare_block(STUDIO, night).await]).await;
    let change = json!({ "changes": [nights(STUDIO, night, night, "state", "blocked")], "manual": true });
    let draft = world.post_as(&world.agent, CHANGES, change.clone()).await.is("drafted");
    assert_blocked(block(night).await, "no approved `manual` operation", CHANGES);

    let lent = lend(&world, CHANGES, change).await;
    let left = text(&lent["expires_at"]).parse::<DateTime<Utc>>().unwrap() - Utc::now();
    assert!(lent["id"] == draft["id"] && left <= TimeDelta::minutes(10));
    assert_blocked(block(night + 1).await, "exactly the approved nights", CHANGES);
    assert_eq!(world.site.writes().await, [""; 0]);

    let saved = block(night).await.is("ok");
    assert_eq!(saved["operation_id"], lent["id"]);
    assert!(std::path::Path::new(text(&saved["screenshot"])).is_file());
    let ended = world.get(&format!("/operations/{}?wait=600", text(&lent["id"]))).await.is("confirmed");
    assert_eq!(
        each(&ended["steps"], "step"),
        ["drafted", "approved", "blocked", "read", "prepared", "attempted", "pressed", "confirmed"]
    );
    assert_eq!(each(&ended["screenshots"], "step"), ["before", "before_press", "after"]);
    assert!(hands.read_night(STUDIO, night).await.contains("Unavailable"));
    let changed = world.site.changed_nights(&earlier).await;
    assert!(
        changed.len() == 1 && changed[0].starts_with(&format!("{STUDIO} {} blocked", day(night))),
        "{changed:?}"
    );
    assert_eq!(world.site.writes().await.len(), 1);
    world.run(&["evidence", "verify"]);
}

#[tokio::test]
async fn a_reply_by_hand_leaves_once_and_not_after_the_guest_has_written() {
    let world = World::new();
    let (hands, thread) = (Hands::of(&world), world.site.thread_id(0).await);
    let send = async |text| hands.act("click", &[&hands.prepare_reply(&thread, text).await]).await;
    let lent = lend_for_reply(&world, &thread, "The key is in the box.").await;
    assert_blocked(send("The key is under the mat.").await, "exactly the approved text", "/send");
    world.send(&thread, "The key is in the box.").await.refused(409, "conflict", "/cancel");
    hands.prepare_reply(&thread, "The key is in the box.").await;
    let sent = hands.eval("document.querySelector('[aria-label=Send]').click(); throw 'oops'").await.is("ok");
    assert!(sent["operation_id"] == lent["id"] && text(&sent["warnings"][0]).contains("oops"), "{sent:#}");
    assert_blocked(send("The key is in the box.").await, "no approved", "/send");
    world.ended(&lent).await.is("confirmed");

    let overtaken = lend_for_reply(&world, &thread, "See you at three.").await;
    world.site.control("guest-message", json!({ "thread_id": thread, "text": "We will be late" })).await;
    assert_blocked(send("See you at three.").await, "cannot go on", "/send");
    world.ended(&overtaken).await.stopped("aborted", "basis_changed");

    let canceled = lend_for_reply(&world, &thread, "No problem.").await;
    world.follow_up(&canceled, "cancel", json!({})).await.stopped("aborted", "canceled");
    assert_blocked(send("No problem.").await, "no approved", "/send");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_held_write_dies_with_the_gateway_and_its_permit_outlives_the_restart() {
    let mut world = World::on_sqlite();
    let (mut hands, thread) = (Hands::of(&world), world.site.thread_id(0).await);
    let lent = lend_for_reply(&world, &thread, "Welcome!").await;
    let button = hands.prepare_reply(&thread, "Welcome!").await;
    // Its attempt cannot be committed while this lasts.
    let database = world.database().await;
    let stall = "CREATE TRIGGER stall BEFORE INSERT ON ledger WHEN NEW.step IN ('attempted', 'aborted') BEGIN
        SELECT COUNT(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n); END";
    sqlx::raw_sql(stall).execute(&database).await.unwrap();
    let click =
        tokio::spawn(hands.request("browser/action", &json!({ "action": "click", "args": [button] })).send());
    eventually("the write is held", async || {
        sqlx::query("SELECT 1 FROM ledger WHERE step = 'prepared'")
            .fetch_optional(&database)
            .await
            .unwrap()
            .is_some()
    })
    .await;
    world.kill();
    assert!(click.await.unwrap().is_err());
    eventually("Chrome has gone", async || chromes(world.dir()).is_empty()).await;
    assert_eq!(world.site.writes().await, [""; 0]);

    sqlx::raw_sql("DROP TRIGGER stall").execute(&database).await.unwrap();
    world.serve(&[]);
    hands.follow(&world);
    let again = hands.prepare_reply(&thread, "Welcome!").await;
    hands.act("click", &[&button]).await.refused(409, "stale_ref", "snapshot");
    hands.act("click", &[&again]).await.is("ok");
    world.ended(&lent).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
#[ignore = "wide"]
async fn presses_are_made_in_turn_and_the_permit_lapses_between_them() {
    let (mut world, night) = (World::on_sqlite(), early_night());
    let hands = Hands::of(&world);
    let mut change = nights(STUDIO, night, night, "state", "blocked");
    change["price"] = 201.into();
    let changes = [change, nights(STUDIO, night + 2, night + 2, "price", 202)];
    let lent = lend(&world, CHANGES, json!({ "changes": changes })).await;
    hands.act("click", &[&hands.prepare_block(STUDIO, night).await]).await.is("ok");
    let form = format!("/multicalendar/{STUDIO}/edit-selected-dates/{0}/{0}/nightly-price", day(night));
    hands.navigate(&form).await.is("ok");
    hands.act("fill", &[&hands.grep("- textbox").await, "201"]).await.is("ok");
    hands.act("click", &[&hands.grep(r#"- button "Save" [ref="#).await]).await.is("ok");
    let route = format!("/operations/{}?wait=600", text(&lent["id"]));
    assert_eq!(world.get(&route).await.is("attempted")["awaiting_press"], 2);

    world.stop();
    let lapse = "UPDATE operations SET record = json_set(record, '$.expires_at', '2020-01-01T00:00:00Z')";
    sqlx::raw_sql(lapse).execute(&world.database().await).await.unwrap();
    world.serve(&[]);
    assert_eq!(
        each(&world.ended(&lent).await.is("partial")["presses"], "state"),
        ["confirmed", "confirmed", "planned"]
    );
    assert_eq!(world.site.writes().await.len(), 2);
}
