//! Calendars that are laid out in other ways than we expect. Each write is still exactly the approved one.

use serde_json::{Value, json};

use crate::{harness::*, reads::calendar::*};

/// Makes a change under `faults`, and checks that one request changed just its nights. Returns the operation.
async fn assert_made(
    world: &World,
    faults: Value,
    (first, last): (u64, u64),
    field: &str,
    value: Value,
) -> Value {
    world.site.faults(faults.clone()).await;
    let (start, requests) = (world.site.state().await, world.site.writes().await.len());
    let answer = world.change(&[nights(COTTAGE, first, last, field, value.clone())]).await;
    assert_eq!(answer.body["state"], "confirmed", "{faults}: {:#}", answer.body);
    let now = if field == "price" { format!("open {value}") } else { format!("{} 180", text(&value)) };
    let expected = Vec::from_iter((first..=last).map(|n| format!("{COTTAGE} {} {now}", day(n))));
    assert_eq!(world.site.changed_nights(&start).await, expected, "{faults}");
    assert_eq!(world.site.writes().await.len(), requests + 1, "{faults}");
    answer.body
}

async fn assert_blocked(world: &World, faults: Value, days: (u64, u64)) -> Value {
    assert_made(world, faults, days, "state", json!("blocked")).await
}

fn was_rerouted(operation: &Value) -> bool {
    operation["steps"].to_string().contains("rerouted")
}

#[tokio::test]
#[ignore = "wide"]
async fn the_grid_is_measured_and_its_panel_read_however_they_are_drawn() {
    let world = World::new();
    for (n, faults) in (0..).zip([
        json!({ "prices_hidden": true, "panel_dates": "buttons", "panel_radios": "hidden", "rule_cards_save": true }),
        json!({ "wheel_only": true, "panel_dates": "words", "panel_radios": "aria", "locale": "de" }),
    ]) {
        assert!(!was_rerouted(&assert_blocked(&world, faults, (200 + 30 * n, 220 + 30 * n)).await));
    }
    world.site.faults(json!({ "grid_embedded_only": true, "prices_hidden": true })).await;
    assert_calendar_is_read(&world, 40, WHOLE, "both").await;
}

#[tokio::test]
async fn one_night_of_a_gap_is_blocked_without_the_rest_and_no_minimum_stay_changes() {
    assert_blocked_in_gaps(&[[(101, 103), (102, 102)]]).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn the_first_night_of_a_gap_and_a_whole_gap_are_blocked() {
    assert_blocked_in_gaps(&[[(111, 113), (111, 111)], [(121, 122), (121, 122)]]).await;
}

/// Makes each gap, and blocks the days that go with it.
async fn assert_blocked_in_gaps(cases: &[[(u64, u64); 2]]) {
    let world = World::new();
    for &[(first, last), days] in cases {
        let gap = json!({ "listing_id": COTTAGE, "first_night": day(first), "last_night": day(last) });
        world.site.control("gap", gap).await;
        assert!(!was_rerouted(&assert_blocked(&world, json!({}), days).await));
    }
    let saves = each(&world.site.state().await["writes"], "variables");
    assert!(saves.iter().all(|save| save["request"]["listingRules"] == json!({})), "{saves:?}");
}

#[tokio::test]
#[ignore = "wide"]
async fn one_listings_calendar_is_worked_by_radios_a_switch_or_a_confirmation() {
    let world = World::new();
    for (n, controls) in (0..).zip(["radios", "switch", "confirm", "card"]) {
        let faults = json!({ "no_grid": true, "listing_controls": controls, "listing_unscrolled": n == 0 });
        assert_blocked(&world, faults, (200 + 3 * n, 201 + 3 * n)).await;
    }
    let faults = json!({ "no_grid": true, "listing_controls": "switch" });
    assert_made(&world, faults, (200, 201), "state", json!("open")).await;
    assert_made(&world, json!({ "no_grid": true, "smart_switch": true }), (81, 82), "price", json!(500))
        .await;
}

#[tokio::test]
#[ignore = "wide"]
async fn a_calendar_that_cannot_be_prepared_gives_way_to_the_other() {
    let world = World::new();
    assert!(was_rerouted(&assert_blocked(&world, json!({ "panel_missing": true }), (100, 101)).await));
    let faults = json!({ "panel_missing": true, "smart_switch": true });
    assert!(was_rerouted(&assert_made(&world, faults, (81, 82), "price", json!(500)).await));
    assert_eq!(
        world.site.writes().await,
        ["EditPanelAvailabilityMutation", "EditPanelPricingSettingsMutation"]
    );
    let faults = json!({ "price_form_missing": true, "smart_switch": true, "save_whole_form": true });
    assert!(!was_rerouted(&assert_made(&world, faults, (83, 84), "price", json!(500)).await));
    assert_blocked(&world, json!({ "grid_moved": true }), (110, 110)).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn a_press_for_several_listings_that_cannot_be_prepared_is_made_for_each_by_itself() {
    let world = World::with(&["--signed-in", "--listings", "2"], "");
    let start = world.site.state().await;
    world.site.faults(json!({ "panel_missing": true, "calendars_renamed": true })).await;
    let listings = each(&start["listings"], "id");
    let blocks = Vec::from_iter(listings.iter().map(|id| nights(text(id), 100, 100, "state", "blocked")));
    let done = world.change(&blocks).await.is("confirmed");
    assert!(done["steps"].to_string().contains("split") && was_rerouted(&done), "{done:#}");
    assert_eq!((world.site.changed_nights(&start).await.len(), world.site.writes().await.len()), (2, 2));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_night_that_the_site_counts_as_past_is_not_editable_and_an_unknown_question_is_not_answered() {
    let world = World::new();
    let listing = "41730422";
    world.site.faults(json!({ "today_is_past": true })).await;
    let start = world.site.state().await;
    let stay = items(&start["reservations"])
        .iter()
        .find(|stay| stay["listing_id"] == listing && stay["check_in"] == json!(day(0)));
    let moved = json!({ "code": stay.unwrap()["code"], "check_in": day(2), "check_out": day(4) });
    world.site.control("alteration", moved).await;
    for (field, value) in [("state", json!("blocked")), ("price", json!(222))] {
        world.change(&[nights(listing, 0, 0, field, value)]).await.stopped("aborted", "night_not_editable");
    }
    world.site.faults(json!({ "grid_read_only": true })).await;
    world.change(&[nights(COTTAGE, 100, 100, "state", "blocked")]).await.refused(
        422,
        "night_not_editable",
        COTTAGE,
    );
    world.site.faults(json!({ "save_asks": true })).await;
    world.change(&[nights(COTTAGE, 100, 100, "state", "blocked")]).await.stopped("failed", "unknown_dialog");
    assert_eq!(world.site.writes().await, [""; 0]);
}
