//! Calendar changes on accounts that differ: no grid, another language, no responses.

use chrono::{Datelike, Weekday};
use serde_json::json;

use crate::harness::*;

/// Blocks two nights and opens one that the host had blocked, at a new price.
async fn assert_blocks_opens_and_prices(world: &World) {
    let start = world.site.state().await;
    let mut reopened = nights(COTTAGE, 13, 13, "state", "open");
    reopened["price"] = json!(1222);
    world.change(&[nights(COTTAGE, 130, 131, "state", "blocked"), reopened]).await.is("confirmed");
    let expected = [(13, "open 1222"), (130, "blocked 180"), (131, "blocked 180")];
    let expected = expected.map(|(n, night)| format!("{COTTAGE} {} {night}", day(n)));
    assert_eq!(world.site.changed_nights(&start).await, expected);
    assert_eq!(world.site.writes().await.len(), 3);
}

#[tokio::test]
async fn without_the_grid_nights_are_blocked_opened_and_priced_behind_the_guard() {
    let world = World::new();
    world.site.faults(json!({ "no_grid": true })).await;
    assert_blocks_opens_and_prices(&world).await;

    world.site.faults(json!({ "no_grid": true, "selection_off_by_one": true, "locale": "de" })).await;
    world.change(&[nights(STUDIO, 100, 100, "state", "blocked")]).await.stopped("failed", "request_blocked");
    assert_eq!(world.site.writes().await.len(), 3);

    // This calendar does not say that it is a rule which closes day 40.
    let block = [nights(COTTAGE, 40, 40, "state", "blocked")];
    world.change(&block).await.refused(422, "night_not_editable", "does not say by whom");
    let open = json!({ "changes": [nights(COTTAGE, 40, 40, "state", "open")], "dry_run": true });
    let preview = world.post(CHANGES, open).await.is("ok");
    assert!(text(&preview["warnings"][0]).contains("lifts no rule"), "{preview:#}");
}

#[tokio::test]
#[ignore = "wide"]
async fn without_the_grid_a_percentage_on_every_listings_saturday_is_made_once() {
    let world = World::with(&["--signed-in", "--listings", "2"], "");
    world.site.faults(json!({ "no_grid": true })).await;
    let start = world.site.state().await;
    let week = [json!({
        "listing_ids": "all", "first_night": day(140), "last_night": day(146),
        "weekdays": ["sat"], "only": "open", "price_percent": 100,
    })];
    let first = world.change(&week).await.is("confirmed");
    assert_eq!(world.change(&week).await.is("confirmed")["id"], first["id"]);

    let saturday = (140..=146).map(day).find(|date| date.weekday() == Weekday::Sat).unwrap().to_string();
    let doubled = items(&start["listings"]).iter().map(|listing| {
        let price = listing["nights"][&saturday]["price"].as_u64().unwrap() * 2;
        format!("{} {saturday} open {price}", text(&listing["id"]))
    });
    assert_eq!(world.site.changed_nights(&start).await, Vec::from_iter(doubled));
    assert_eq!(world.site.writes().await.len(), 2);
}

#[tokio::test]
async fn without_the_grid_no_recheck_confirms_a_block_since_anything_may_have_closed_the_night() {
    let world = World::new();
    world.site.faults(json!({ "no_grid": true, "save_lost": true })).await;
    let block = nights(COTTAGE, 3, 3, "state", "blocked");
    let lost = world.change(std::slice::from_ref(&block)).await.is("unconfirmed");
    world.site.control("calendar-edit", block).await;
    let rechecked = world.follow_up(&lost, "recheck", json!({})).await.is("unconfirmed");
    assert!(rechecked["steps"].to_string().contains("does not say by whom"), "{rechecked:#}");
}

#[tokio::test]
#[ignore = "wide"]
async fn nights_are_blocked_opened_and_priced_in_german() {
    let world = World::new();
    world.site.faults(json!({ "locale": "de", "overlays": true })).await;
    assert_blocks_opens_and_prices(&world).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn without_the_responses_a_cell_proves_a_block_and_nothing_else_is_pressed() {
    let world = World::new();
    let start = world.site.state().await;
    world.site.faults(json!({ "calendars_reshaped": true })).await;
    for change in [nights(COTTAGE, 3, 3, "price", 222), nights(COTTAGE, 12, 12, "state", "open")] {
        world.change(&[change]).await.refused(502, "markup_changed", "operation.calendar");
    }
    world.change(&[nights(COTTAGE, 10, 10, "state", "blocked")]).await.is("confirmed");
    let changed = world.site.changed_nights(&start).await;
    assert!(matches!(&changed[..], [night] if night.starts_with(&format!("{COTTAGE} {} blocked", day(10)))));
    assert_eq!(world.site.writes().await.len(), 1);
}

#[tokio::test]
async fn an_undo_puts_no_night_on_sale_that_was_closed_before() {
    let world = World::new();
    let blocked = world.change(&[nights(COTTAGE, 68, 69, "state", "blocked")]).await.is("confirmed");
    assert_eq!(blocked["inverse"]["changes"], json!([nights(COTTAGE, 68, 68, "state", "open")]));
    assert!(text(&blocked["warnings"][0]).contains("no known reason"));
}
