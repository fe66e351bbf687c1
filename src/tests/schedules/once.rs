//! One message for each schedule and stay, whatever becomes of the schedule or the store.

use super::*;

#[tokio::test]
async fn no_edit_move_retry_or_remade_schedule_sends_a_second() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(2), date(4));
    world.site.book("2", COTTAGE, date(2), date(4));
    world.schedule("home", by_itself(arrival())).await;
    world.post("/schedules/upcoming/skip", of("2")).await.is("ok");
    world.go_to(1, 15).await;
    let sent = json!({ "id": world.message("1").await["operation_id"] });
    world.follow_up(&sent, "retry", approving(json!({ "send_again": true }))).await.refused(
        409,
        "duplicate",
        "already has",
    );
    world.post("/schedules/upcoming/send", approving(with(of("1"), "send_again", true))).await.refused(
        409,
        "duplicate",
        "already has",
    );

    world.schedule("home", by_itself(with(with(arrival(), "time", "17:00"), "text", "Reworded"))).await;
    world.go_to(1, 17).await;
    world.move_by("1", 2);
    world.go_to(3, 17).await;
    world.post("/schedules/remove", json!({ "name": "arrival" })).await.is("ok");
    let later =
        json!({ "name": "Arrival", "template": "arrival", "anchor": "check-in", "days": 1, "time": "19:00" });
    world.schedule("home", by_itself(later.clone())).await;
    world.go_to(3, 19).await;
    assert_eq!(world.sent("2").len(), 0, "a skip outlives its schedule");
    world.post("/schedules", with(later.clone(), "name", "twin")).await.refused(409, "conflict", "only once");
    world.post("/schedules/remove", json!({ "name": "arrival" })).await.is("ok");
    world.schedule("home", by_itself(with(later, "name", "renamed"))).await;
    world.go_to(5, 19).await;
    assert_eq!((world.standing("1").await, world.site.writes().len()), ("sent".into(), 1));
}

#[tokio::test]
async fn a_message_whose_time_an_edit_moves_into_the_past_is_raised() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(3), date(4));
    world.schedule("home", arrival()).await;
    world.go_to(0, 12).await;
    world.schedule("home", with(arrival(), "days", -5)).await;
    assert_eq!(world.standing("1").await, "needs_a_person late");
}

#[tokio::test]
async fn a_host_and_a_cohost_send_one_between_them_and_a_skip_holds_for_both() {
    let world = World::in_march().await;
    world.add_cohost().await;
    world.site.book("1", COTTAGE, date(3), date(4));
    world.site.book("2", COTTAGE, date(3), date(4));
    world.schedule("home", by_itself(arrival())).await;
    world.schedule("cohost", by_itself(with(with(arrival(), "text", "In my words"), "time", "16:00"))).await;
    world.post("/schedules/upcoming/skip?account=home", of("2")).await.is("ok");
    for (day, hour) in [(1, 9), (2, 15), (2, 16), (3, 9)] {
        world.go_to(day, hour).await;
    }
    assert_eq!((world.sent("1").len(), world.sent("2").len()), (1, 0));
    assert_eq!(each(&json!(world.upcoming("cohost").await), "state"), ["sent", "skipped"]);
}

#[tokio::test]
async fn a_restored_store_finds_in_the_thread_what_it_has_forgotten_even_in_other_words() {
    let mut world = World::in_march().await;
    for (thread, day) in [("1", 4), ("2", 4), ("3", 9)] {
        world.site.book(thread, COTTAGE, date(day), date(day + 2));
    }
    world.schedule("home", by_itself(arrival())).await;
    let backup = world.back_up().await;
    world.go_to(0, 12).await;
    world.post("/schedules/upcoming/send", approving(of("1"))).await.is("confirmed");
    world.post(&format!("/listings/{COTTAGE}/facts"), json!({ "door_code": "1111" })).await.is("ok");
    world.post("/schedules/upcoming/send", approving(of("2"))).await.is("confirmed");

    world.restore(&backup).await;
    assert_eq!(world.get("/schedules").await.is("ok")["schedules"][0]["sends_itself"], Value::Null);
    world.schedule("home", by_itself(arrival())).await;
    for (day, hour) in [(2, 9), (3, 15), (7, 9), (8, 15)] {
        world.go_to(day, hour).await;
    }
    assert_eq!([world.standing("1").await, world.standing("2").await], ["needs_a_person duplicate"; 2]);
    world.post("/schedules/upcoming/send", approving(of("1"))).await.refused(
        409,
        "duplicate",
        "already holds",
    );
    assert_eq!(["1", "2", "3"].map(|thread| world.sent(thread).len()), [1; 3]);
}

#[tokio::test]
async fn a_message_in_doubt_is_not_made_again_and_none_goes_to_another_guests_thread() {
    let world = World::in_march().await;
    world.schedule("home", by_itself(arrival())).await;
    world.site.handle(Handling::Withhold);
    world.site.book("1", COTTAGE, date(0), date(2));
    world.site.book("2", COTTAGE, date(0), date(2));
    world.site.alter("2", |stay| stay.thread_id = THREAD.parse().ok());
    world.go_to(0, 10).await;
    world.site.handle(Handling::Store);
    world.move_by("1", 3);
    world.go_to(1, 9).await;
    world.go_to(2, 15).await;
    assert_eq!(world.standing("1").await, "needs_a_person not_seen");
    world.post("/schedules/upcoming/send", approving(of("1"))).await.refused(
        409,
        "thread_unresolved",
        "may have",
    );
    world.post("/schedules/upcoming/send", approving(of("2"))).await.refused(
        409,
        "stay_unsure",
        "another guest",
    );
    assert_eq!(world.site.writes(), [SEND]);
}

/// The same message as [`arrival`], by its template and anchor.
async fn schedule_as_welcome(world: &World, account: &str) {
    let welcome = json!({ "name": "welcome", "template": "arrival", "anchor": "check_in", "days": -1, "time": "15:00" });
    world.schedule(account, by_itself(welcome)).await;
}

async fn with_a_cohost_and_stays(threads: &[&str]) -> World {
    let world = World::in_march().await;
    world.add_cohost().await;
    let (caller, name) = (crate::domain::Caller::local(), "arrival".parse().unwrap());
    world.gateway().templates.set(&caller, None, &name, Some(&ARRIVAL.parse().unwrap())).await.unwrap();
    for thread in threads {
        world.site.book(thread, COTTAGE, date(3), date(4));
    }
    world
}

#[tokio::test]
async fn a_skip_holds_for_the_same_message_under_another_name_until_it_is_taken_back() {
    let world = with_a_cohost_and_stays(&["1", "2"]).await;
    world.schedule("home", by_itself(arrival())).await;
    schedule_as_welcome(&world, "cohost").await;
    for thread in ["1", "2"] {
        world.post("/schedules/upcoming/skip?account=home", of(thread)).await.is("ok");
    }
    world.post("/schedules/remove?account=home", json!({ "name": "arrival" })).await.is("ok");
    schedule_as_welcome(&world, "home").await;
    let undo = with(with(of("2"), "schedule", "welcome"), "undo", true);
    world.post("/schedules/upcoming/skip?account=home", undo).await.is("ok");
    world.go_to(1, 9).await;
    world.go_to(2, 15).await;
    assert_eq!((world.sent("1").len(), world.sent("2").len()), (0, 1));
}

#[tokio::test]
async fn an_edit_wins_over_another_accounts_unedited_message() {
    let world = with_a_cohost_and_stays(&["1", "2", "3"]).await;
    let edit = |thread| with(of(thread), "text", "Ring the bell");
    world.schedule("home", with(with(arrival(), "days", 0), "time", "10:00")).await;
    schedule_as_welcome(&world, "cohost").await;
    // The co-host's account drafts a day sooner: after the first edit, and before the second.
    world.post("/schedules/upcoming/edit?account=home", edit("1")).await.is("ok");
    world.go_to(1, 9).await;
    assert_eq!([world.standing("1").await, world.standing("2").await], ["planned", "approved"]);
    world.post("/schedules/upcoming/edit?account=home", edit("2")).await.is("ok");
    let theirs = with(edit("2"), "schedule", "welcome");
    world.post("/schedules/upcoming/edit?account=cohost", theirs).await.refused(
        409,
        "conflict",
        "another account",
    );
    world.go_to(2, 15).await;
    assert_eq!(world.approve_all("home").await, 2);
    world.go_to(3, 10).await;
    assert_eq!([world.sent("1"), world.sent("2")], [["Ring the bell"]; 2]);
    for account in ["home", "cohost"] {
        let listed = world.upcoming(account).await;
        assert_eq!(listed.len(), 3);
        for message in listed {
            assert_eq!(world.sent(text(&message["thread_id"])), [text(&message["text"])]);
        }
    }
    assert_eq!(world.damage().await, "");
}

/// Under `make test-cluster` they race on PostgreSQL.
#[tokio::test]
async fn two_accounts_whose_rounds_run_at_once_send_one_between_them() {
    let threads = ["1", "2", "3", "4"];
    let world = with_a_cohost_and_stays(&threads).await;
    world.schedule("home", by_itself(arrival())).await;
    schedule_as_welcome(&world, "cohost").await;
    world.set_clock(local(date(2), 15));
    let (gateway, accounts) = (world.gateway(), world.gateway().accounts.all().await.unwrap());
    tokio::try_join!(gateway.scheduler.round(&accounts[0]), gateway.scheduler.round(&accounts[1])).unwrap();
    world.settle().await;
    assert_eq!(threads.map(|thread| world.sent(thread).len()), [1; 4]);
    assert_eq!(items(&world.get("/operations").await.is("ok")["operations"]).len(), 4);
}
