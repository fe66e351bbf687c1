//! Presses that follow each other on one page, and share the fresh load that proves them.

use super::harness::*;

/// A price of its own for each of `count` nights in a row.
async fn drafted(world: &World, count: u64) -> Value {
    world.propose(&Vec::from_iter((0..count).map(|n| price(10 + n, 10 + n, 200 + n)))).await.is("drafted")
}

/// Approves the run, and holds it while the site has press `number` and has not answered.
async fn hold_at_press(world: &World, run: &Value, number: usize) {
    world.site.hang_at(Step::Saved);
    world.enqueue(run).await;
    world.site.until_it_hangs().await;
    while world.site.writes().len() < number {
        world.site.hang_at(Step::Saved);
        world.site.until_it_hangs().await;
    }
}

fn states(run: &Value) -> Vec<Value> {
    each(&run["presses"], "state")
}

#[tokio::test]
async fn forty_five_presses_take_five_loads_and_each_has_its_three_pictures() {
    let world = World::new().await;
    let start = world.site.record();
    let changes = Vec::from_iter((0..45).map(|n| price(10 + n, 10 + n, 200 + n)));
    let run = world.change(&changes).await.is("confirmed");
    let expected = Vec::from_iter((0..45).map(|n| changed(10 + n, &format!("open {}", 200 + n))));
    assert_eq!((world.site.changed_nights(&start), world.site.writes().len()), (expected, 45));
    // The draft's, the first press's proof, and those of 20, 20 and 4. The first run also asks the inbox.
    // Among jobs, each of the four turns has a reading of its own.
    let own_readings = usize::from(world.postgres.is_some());
    let loads = 5 + 1 + 4 * own_readings;
    assert_eq!(world.site.loads(), loads);
    for press in 0..45 {
        let own = items(&run["screenshots"]).iter().filter(|shot| shot["press"] == press);
        assert_eq!(Vec::from_iter(own.map(|shot| &shot["step"])), ["before", "before_press", "after"]);
    }
    world.change(&[block(3, 3)]).await.is("confirmed");
    assert_eq!((world.site.loads(), world.damage().await), (loads + 2 + own_readings, String::new()));
}

#[tokio::test]
async fn a_kill_between_presses_or_during_their_proof_leaves_none_unverified_and_repeats_none() {
    for during_the_proof in [false, true] {
        let mut world = World::new().await;
        let (start, run) = (world.site.record(), drafted(&world, 6).await);
        hold_at_press(&world, &run, if during_the_proof { 6 } else { 4 }).await;
        if during_the_proof {
            world.site.hang_at(Step::Load);
            world.site.until_it_hangs().await;
        }
        assert_eq!(states(&world.now(&run).await)[..4], ["confirmed", "attempted", "attempted", "attempted"]);
        world.kill();
        world.site.hang_at(None);
        world.serve("").await;
        assert_eq!(states(&world.ended(&run).await.is("confirmed")), ["confirmed"; 6]);
        assert_eq!((world.site.changed_nights(&start).len(), world.site.writes().len()), (6, 6));
    }
}

#[tokio::test]
async fn presses_that_the_site_accepted_and_lost_stop_the_run_and_one_recheck_finds_them_all() {
    let world = World::new().await;
    let run = drafted(&world, 25).await;
    hold_at_press(&world, &run, 3).await;
    world.site.handle(Handling::Withhold);
    world.site.hang_at(None);
    let stopped = world.ended(&run).await.stopped("unconfirmed", "not_seen");
    let expected = [vec!["confirmed"; 3], vec!["unconfirmed"; 18], vec!["planned"; 4]].concat();
    assert_eq!(states(&stopped), expected);
    assert_eq!((&stopped["progress"]["nights_done"], world.site.writes().len()), (&json!(3), 21));

    world.site.store_withheld();
    let rechecked = world.follow_up(&run, "recheck", json!({})).await.is("partial");
    assert_eq!(
        (&rechecked["progress"]["nights_done"], &rechecked["unresolved"]),
        (&json!(21), &json!(false))
    );
}

#[tokio::test]
async fn a_refusal_a_changed_night_or_a_cancel_stops_the_run_and_what_was_pressed_is_proven() {
    for code in ["site_error", "basis_changed", "canceled"] {
        let world = World::new().await;
        let run = drafted(&world, 8).await;
        hold_at_press(&world, &run, 3).await;
        match code {
            "site_error" => world.site.handle(Handling::Refuse),
            "basis_changed" => world.site.edit(COTTAGE, 13, |night| night.price = 999.0.try_into().ok()),
            _ => drop(world.post(&format!("/operations/{}/cancel?wait=0", id(&run)), json!({})).await),
        }
        world.site.hang_at(None);
        let stopped = world.ended(&run).await.stopped("partial", code);
        let fourth = if code == "site_error" { "failed" } else { "planned" };
        assert_eq!(states(&stopped)[..5], ["confirmed", "confirmed", "confirmed", fourth, "planned"]);
        assert_eq!(world.site.writes().len(), 3 + usize::from(code == "site_error"));
    }
}

#[tokio::test]
async fn a_challenge_between_two_presses_holds_the_run_and_those_before_it_are_proven_afterwards() {
    let world = World::new().await;
    let run = drafted(&world, 6).await;
    hold_at_press(&world, &run, 3).await;
    world.site.gate(Code::Challenged);
    world.site.hang_at(None);
    eventually("it waits", async || world.now(&run).await["error"]["code"] == "challenged").await;
    assert_eq!(states(&world.now(&run).await)[..4], ["confirmed", "attempted", "attempted", "planned"]);
    world.site.gate(None);
    world.resume().await;
    eventually("it ends", async || world.now(&run).await["state"] == "confirmed").await;
    assert_eq!(world.site.writes().len(), 6);
}

#[tokio::test]
async fn a_night_that_needed_no_press_is_read_on_a_fresh_load_before_the_last_press() {
    let world = World::new().await;
    let mut changes = Vec::from_iter((0..5).map(|n| price(10 + n, 10 + n, 200 + n)));
    changes.push(price(40, 40, 180));
    let run = world.propose(&changes).await.is("drafted");
    hold_at_press(&world, &run, 3).await;
    world.site.edit(COTTAGE, 40, |night| night.price = 999.0.try_into().ok());
    world.site.hang_at(None);
    assert_eq!(
        world.ended(&run).await.stopped("partial", "basis_changed")["progress"]["presses_confirmed"],
        4
    );
}

#[tokio::test]
async fn someone_else_who_signs_in_between_two_presses_gets_no_press() {
    let world = World::new().await;
    let run = drafted(&world, 8).await;
    hold_at_press(&world, &run, 3).await;
    world.site.sign_in("77");
    world.site.hang_at(None);
    world.ended(&run).await.stopped("partial", "wrong_person");
    assert_eq!(world.site.writes().len(), 3);
}

#[tokio::test]
async fn a_reply_waits_for_the_press_under_way_and_its_proof_and_no_longer() {
    let world = World::new().await;
    let (run, reply) = (drafted(&world, 8).await, world.draft(THREAD, "In between").await.is("drafted"));
    hold_at_press(&world, &run, 3).await;
    world.enqueue(&reply).await;
    world.site.hang_at(None);
    world.ended(&run).await.is("confirmed");
    // Its task may only just have begun to wait.
    let place = world.site.writes().iter().position(|write| *write == SEND).unwrap();
    assert!((3..8).contains(&place), "{:?}", world.site.writes());
}
