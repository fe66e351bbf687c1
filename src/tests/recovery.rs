//! A crash, a restore, and looking again at a write in doubt.

use super::harness::*;

fn rechecks(operation: &Value) -> Vec<&Value> {
    items(&operation["steps"]).iter().filter(|step| step["step"] == "rechecked").collect()
}

#[tokio::test]
async fn after_a_crash_a_press_that_was_made_is_only_verified_and_approved_work_goes_on() {
    for (step, first, second) in [
        (Step::Entry, SEND, SAVE),
        (Step::Entry, SAVE, SEND),
        (Step::Sent, SEND, SAVE),
        (Step::Saved, SAVE, SEND),
    ] {
        let mut world = World::new().await;
        let start = world.site.record();
        let mut drafts = [world.draft(THREAD, "Only once").await, world.propose(&[block(3, 3)]).await]
            .map(|draft| draft.is("drafted"));
        drafts.rotate_left((first == SAVE).into());
        world.site.hang_at(step);
        world.enqueue(&drafts[0]).await;
        world.site.until_it_hangs().await;
        world.enqueue(&drafts[1]).await;
        world.kill();

        world.site.hang_at(None);
        world.serve("").await;
        for draft in &drafts {
            world.ended(draft).await.is("confirmed");
        }
        let writes = world.site.writes();
        assert!(
            writes == [first, second] || step == Step::Entry && writes == [second, first],
            "{step:?}: {writes:?}"
        );
        assert_eq!(world.site.copies("Only once"), 1);
        assert_eq!(world.site.changed_nights(&start), [changed(3, "blocked 180")]);
        assert_eq!(world.damage().await, "");
    }
}

#[tokio::test]
async fn a_lost_press_is_not_repeated_after_a_crash() {
    let mut world = World::new().await;
    let drafts =
        [(world.draft(THREAD, "Lost").await, Step::Sent), (world.propose(&[block(3, 3)]).await, Step::Saved)];
    world.site.handle(Handling::Withhold);
    for (draft, step) in drafts {
        let lost = draft.is("drafted");
        world.site.hang_at(step);
        world.enqueue(&lost).await;
        world.site.until_it_hangs().await;
        world.kill();
        world.site.hang_at(None);
        world.serve("").await;
        world.ended(&lost).await.stopped("unconfirmed", "not_seen");
    }
    assert_eq!(world.site.writes(), [SEND, SAVE]);
}

#[tokio::test]
async fn a_late_reply_is_confirmed_unasked_after_a_restart_but_not_while_the_account_is_challenged() {
    let mut world = World::with("rechecks = [\"1h\"]").await;
    world.site.handle(Handling::Withhold);
    let late = world.send(THREAD, "Late").await.is("unconfirmed");
    assert!(late["next_recheck_at"].is_string());
    world.site.gate(Code::Challenged);
    world.look().await.refused(409, "challenged", "");
    world.site.gate(None);
    world.site.store_withheld();

    let loads = world.site.loads();
    world.serve("rechecks = [\"0s\"]").await;
    world.look().await.refused(409, "challenged", "stopped");
    assert_eq!((rechecks(&world.now(&late).await).len(), world.site.loads()), (0, loads));

    // There is one recheck, so none may have been spent on the challenge.
    world.resume().await;
    eventually("it has been rechecked", async || !rechecks(&world.now(&late).await).is_empty()).await;
    let confirmed = world.ended(&late).await.is("confirmed");
    assert_eq!(each(&confirmed["screenshots"], "step"), ["before", "before_press", "after", "recheck"]);
    assert_eq!(
        json!([rechecks(&confirmed)[0]["actor"], confirmed["next_recheck_at"]]),
        json!(["(gateway)", null])
    );

    // The host last saw it in doubt.
    world.follow_up(&late, "retry", approved()).await.refused(409, "duplicate", "send_again");
    let again = world.follow_up(&late, "retry", json!({ "send_again": true })).await.is("drafted");
    assert!(text(&again["warnings"][0]).contains("sends another"), "{again:#}");
    assert_eq!(world.site.writes(), [SEND]);
}

#[tokio::test]
async fn a_failed_change_is_not_confirmed_by_what_a_later_operation_wrote() {
    let world = World::new().await;
    world.site.handle(Handling::Refuse);
    let failed = world.change(&[block(100, 100)]).await.is("failed");
    world.site.handle(Handling::Store);
    let again = world.follow_up(&failed, "retry", approved()).await.is("confirmed");
    let rechecked = world.follow_up(&failed, "recheck", json!({})).await.is("failed");
    assert!(text(&rechecks(&rechecked).last().unwrap()["detail"]).contains(id(&again)));
    assert_eq!(rechecked["inverse"], Value::Null);
}

#[tokio::test]
async fn nothing_that_was_approved_in_a_backup_is_written_again_after_its_restore() {
    let mut world = World::new().await;
    let start = world.site.record();
    let reply = world.draft(THREAD, "The code is 4821").await.is("drafted");
    let block = world.propose(&[block(100, 100)]).await.is("drafted");
    let draft = world.draft(OTHER_THREAD, "Not yet approved").await.is("drafted");
    world.site.hang_at(Step::Load);
    world.enqueue(&reply).await;
    world.enqueue(&block).await;
    let (leaked, backup) = (world.token("leaked", "read", None).await, world.dir().join("backup.db"));
    assert_eq!(world.gateway().backups.back_up(&backup).await.unwrap().voided, 3);

    world.site.hang_at(None);
    world.ended(&reply).await.is("confirmed");
    world.ended(&block).await.is("confirmed");
    world.follow_up(&block, "undo", approved()).await.is("confirmed");
    world.site.guest_writes(THREAD, "Thank you");
    world.gateway().access.revoke_token(&"leaked".parse().unwrap()).await.unwrap();

    world.restore(&backup).await;

    world.get_as(&leaked, "/operations").await.refused(401, "unauthorized", "revoked");
    for operation in [&reply, &block, &draft] {
        let void = world.ended(operation).await.stopped("expired", "restored");
        assert_eq!([&void["human_action_needed"], &void["unresolved"]], [true, true]);
        assert!(each(&void["results"], "result").iter().all(|night| night == "unconfirmed"));
        world.accept(operation).await.refused(409, "conflict", "expired");
    }
    let retried = world.follow_up(&reply, "retry", approved()).await.is("aborted");
    assert_eq!(retried["steps"][0]["detail"], reply["steps"][0]["detail"], "it keeps the old basis");
    world.send(THREAD, "The code is 4821").await.stopped("aborted", "duplicate");
    assert_eq!((world.site.writes().len(), world.site.changed_nights(&start)), (3, vec![]));
    assert_eq!(world.damage().await, "");
}
