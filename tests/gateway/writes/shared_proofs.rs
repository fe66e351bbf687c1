//! Runs that stay on the grid between presses.

use serde_json::{Value, json};

use crate::harness::*;

/// A price of its own for each of `count` nights in a row.
fn prices(count: u64) -> Vec<Value> {
    Vec::from_iter((0..count).map(|n| nights(COTTAGE, 100 + n, 100 + n, "price", 200 + n)))
}

fn priced(count: u64) -> Vec<String> {
    Vec::from_iter((0..count).map(|n| format!("{COTTAGE} {} open {}", day(100 + n), 200 + n)))
}

/// Returns once the site has had `presses` of the run.
async fn begin(world: &World, changes: Vec<Value>, presses: usize) -> Value {
    let body = json!({ "changes": changes, "approval": "APPROVED" });
    let run = world.post(&format!("{CHANGES}?wait=0"), body).await.body;
    eventually("the site has those presses", async || world.site.writes().await.len() >= presses).await;
    run
}

#[tokio::test]
async fn a_kill_while_presses_wait_for_their_proof_leaves_none_unverified() {
    let mut world = World::new();
    let start = world.site.state().await;
    let run = begin(&world, prices(6), 4).await;
    world.kill();
    world.serve(&[]);
    // The kill may have come between a press's commit and its click.
    let ended = world.ended(&run).await.body;
    let states = each(&ended["presses"], "state");
    let confirmed = states.iter().take_while(|state| *state == "confirmed").count();
    assert!(confirmed >= 4 && !states.contains(&json!("attempted")), "{ended:#}");
    assert_eq!(world.site.changed_nights(&start).await, priced(confirmed as u64));
    assert_eq!(world.site.writes().await.len(), confirmed);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_night_that_is_changed_while_the_page_stays_is_not_pressed() {
    let world = World::new();
    let start = world.site.state().await;
    // All eight are in view from the start, and at this pace the last is several seconds off.
    world.site.faults(json!({ "latency_ms": 400 })).await;
    let run = begin(&world, prices(8), 2).await;
    world.site.control("calendar-edit", nights(COTTAGE, 107, 107, "price", 999)).await;
    let stopped = world.ended(&run).await.stopped("partial", "basis_changed");
    assert_eq!(stopped["progress"]["presses_confirmed"], 7);
    let theirs = format!("{COTTAGE} {} open 999", day(107));
    assert_eq!(world.site.changed_nights(&start).await, [priced(7), vec![theirs]].concat());
    for shot in items(&stopped["screenshots"]).iter().filter(|shot| shot["step"] == "after") {
        assert_eq!([&shot["focus"]["width"], &shot["focus"]["height"]], [80, 48], "{shot}");
    }
}

#[tokio::test]
#[ignore = "wide"]
async fn a_grid_that_never_asks_again_is_loaded_anew_and_without_the_cookie_the_inbox_tells_the_person() {
    let world = World::new();
    let start = world.site.state().await;
    world.site.faults(json!({ "grid_embedded_only": true, "person_untold": true, "latency_ms": 400 })).await;
    let done = world.change(&prices(6)).await.is("confirmed");
    assert!(done["steps"].to_string().contains("did not ask for the nights again"), "{done:#}");
    assert_eq!(world.site.changed_nights(&start).await, priced(6));

    for untold in [true, false] {
        world.site.faults(json!({ "person_untold": untold })).await;
        world.site.control("viewer", json!({ "name": "Sample Stranger" })).await;
        world
            .change(&[nights(COTTAGE, 130, 130, "state", "blocked")])
            .await
            .stopped("aborted", "wrong_person");
    }
    assert_eq!(world.site.writes().await.len(), 6);
}

#[tokio::test]
#[ignore = "wide"]
async fn one_price_for_neighbouring_listings_of_one_currency_is_one_save() {
    let world = World::with(&["--signed-in", "--listings", "12"], "");
    let start = world.site.state().await;
    let listings = items(&start["listings"]);
    let changes = listings.iter().map(|listing| nights(text(&listing["id"]), 200, 201, "price", 777));
    let done = world.change(&Vec::from_iter(changes)).await.is("confirmed");
    let currencies = listings.chunk_by(|above, below| above["currency"] == below["currency"]).count();
    assert!(currencies < 12 && items(&done["presses"]).len() == currencies, "{done:#}");
    let changed = world.site.changed_nights(&start).await;
    assert!(changed.len() == 24 && changed.iter().all(|night| night.ends_with(" 777")), "{changed:?}");
}
