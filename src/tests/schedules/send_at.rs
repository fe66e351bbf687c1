//! A reply with a `send_at`.

use super::*;

async fn later(world: &World, thread: &str, text: &str, at: &str) -> Answer {
    world.post(REPLIES, approving(with(reply(thread, text), "send_at", at))).await
}

#[tokio::test]
async fn a_reply_waits_for_its_time_across_a_crash_and_holds_up_no_other() {
    let mut world = World::in_march().await;
    let timed = later(&world, THREAD, "The heating is on", "today+20 15:00").await.is("approved");
    assert_eq!(json!([timed["send_at"], timed["waits_for_its_time"]]), json!([local(date(20), 15), true]));
    assert_eq!(world.upcoming("home").await[0]["operation_id"], timed["id"]);
    world.send(THREAD, "At once").await.is("confirmed");
    world.accept(&world.draft(THREAD, "And this").await.is("drafted")).await.is("confirmed");

    assert_eq!(
        later(&world, THREAD, "The heating is on", "today+20 15:00").await.is("approved")["id"],
        timed["id"]
    );
    later(&world, THREAD, "The heating is on", "today+21 15:00").await.refused(
        409,
        "duplicate",
        "another time",
    );
    world.send(THREAD, "The heating is on").await.refused(409, "duplicate", "another time");
    later(&world, THREAD, "Far", "today+31 15:00").await.refused(422, "invalid_request", "30 days");
    later(&world, THREAD, "Past", "today 07:00").await.refused(422, "invalid_request", "has passed");

    world.kill();
    world.serve("").await;
    world.go_to(20, 14).await;
    assert_eq!(world.site.copies("The heating is on"), 0);
    world.go_to(20, 15).await;
    world.ended(&timed).await.is("confirmed");
    assert_eq!(world.sent(THREAD), ["At once", "And this", "The heating is on"]);
    assert_eq!(world.damage().await, "");
}

#[tokio::test]
async fn a_reply_goes_back_to_the_host_if_the_guest_has_written_or_it_is_over_an_hour_late() {
    let mut world = World::in_march().await;
    let overtaken = later(&world, THREAD, "Overtaken", "tomorrow 10:00").await.is("approved");
    let late = later(&world, OTHER_THREAD, "Late", "tomorrow 12:00").await.is("approved");
    world.site.guest_writes(THREAD, "We are not coming");
    world.go_to(1, 10).await;
    assert_eq!(
        world.ended(&overtaken).await.stopped("aborted", "basis_changed")["human_action_needed"],
        true
    );

    world.kill();
    world.set_clock(local(date(1), 13) + chrono::TimeDelta::minutes(1));
    world.serve("").await;
    assert_eq!(world.ended(&late).await.stopped("expired", "late")["human_action_needed"], true);
    assert_eq!(world.site.writes(), [""; 0]);
    world.follow_up(&late, "retry", approved()).await.is("confirmed");
}

#[tokio::test]
async fn a_waiting_reply_is_edited_skipped_or_sent_now_only_by_an_approver() {
    let world = World::in_march().await;
    let first = later(&world, THREAD, "First", "tomorrow 10:00").await.is("approved");
    world.post_as(&world.agent, &decision(&first, "edit"), json!({ "text": "Mine" })).await.refused(
        403,
        "forbidden",
        "approve",
    );
    let edited = world
        .post("/schedules/upcoming/edit", json!({ "operation_id": first["id"], "text": "Second" }))
        .await
        .is("ok")["message"]
        .clone();
    assert_eq!(json!([edited["state"], edited["send_at"]]), json!(["drafted", first["send_at"]]));
    assert_eq!(world.approve_all("home").await, 1);
    world
        .post("/schedules/upcoming/send", approving(json!({ "operation_id": edited["operation_id"] })))
        .await
        .is("confirmed");

    let skipped = later(&world, THREAD, "Never", "tomorrow 10:00").await.is("approved");
    assert_eq!(
        world.post("/schedules/upcoming/skip", json!({ "operation_id": skipped["id"] })).await.is("ok")["message"]
            ["state"],
        "skipped"
    );
    world.go_to(1, 10).await;
    assert_eq!(world.sent(THREAD), ["Second"]);
    assert_eq!(world.get("/approvals/pending").await.is("ok")["needs_a_person"], json!([]));
}
