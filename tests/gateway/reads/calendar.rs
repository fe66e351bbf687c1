//! Reading listings and calendars, on every kind of account and from every source.

use serde_json::{Value, json};

use crate::harness::*;

const CALENDAR: &str = "/tools/airbnb/calendar";
pub const WHOLE: &[&str] = &["state", "reason", "price", "price_type"];

/// Reads `days` nights of every listing from today on, and compares `fields` with the site's record.
pub async fn assert_calendar_is_read(world: &World, days: u64, fields: &[&str], source: &str) -> Value {
    let truth = world.site.state().await;
    let calendar =
        world.get(&format!("{CALENDAR}?from={}&to={}&nights=true", day(1), day(1 + days))).await.is("ok");
    let expected = items(&truth["listings"]).iter().flat_map(|listing| {
        (1..=days).map(move |n| (&listing["id"], day(n), &listing["nights"][day(n).to_string()]))
    });
    assert_eq!(items(&calendar["nights"]).len(), expected.clone().count(), "{}", truth["faults"]);
    let mut read = items(&calendar["nights"]).to_vec();
    if source == "responses" {
        // Only the drawn rows give the listings an order, since responses overtake each other.
        let listings = each(&truth["listings"], "id");
        read.sort_by_key(|night| listings.iter().position(|id| *id == night["listing_id"]));
    }
    for (night, (listing, date, expected)) in read.iter().zip(expected) {
        assert_eq!((&night["listing_id"], &night["date"]), (listing, &json!(date)));
        assert!(fields.iter().all(|field| night[field] == expected[field]), "{night} is not {expected}");
    }
    assert_eq!(
        (text(&calendar["source"]), &calendar["human_action_needed"]),
        (source, &json!(source == "dom")),
        "{}",
        truth["faults"]
    );
    calendar
}

pub async fn assert_listings_are_read(world: &World) {
    let (truth, read) = (world.site.state().await, world.get("/tools/airbnb/listings").await.is("ok"));
    for (ours, theirs) in [("listing_id", "id"), ("name", "name"), ("currency", "currency")] {
        assert_eq!(each(&read["listings"], ours), each(&truth["listings"], theirs));
    }
}

#[tokio::test]
async fn more_listings_than_fit_the_screen_are_read_from_both_sources_and_from_either_alone() {
    assert_many_listings_are_read(20).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn many_listings_are_read_over_several_months() {
    assert_many_listings_are_read(75).await;
}

async fn assert_many_listings_are_read(days: u64) {
    let world = World::with(&["--signed-in", "--listings", "22"], "");
    assert_listings_are_read(&world).await;
    let calendar = assert_calendar_is_read(&world, days, WHOLE, "both").await;
    let blocked = json!({ "listing_id": COTTAGE, "from": day(12), "to": day(15), "state": "blocked", "reason": "host", "reservation_id": null });
    assert!(items(&calendar["spans"]).contains(&blocked));

    world.site.faults(json!({ "markup": "unknown" })).await;
    assert_calendar_is_read(&world, days.min(45), WHOLE, "responses").await;
    world.site.faults(json!({ "responses_reshaped": true, "locale": "fr" })).await;
    let calendar = assert_calendar_is_read(&world, days.min(45), &["state"], "dom").await;
    assert!(each(&calendar["nights"], "price").iter().all(Value::is_null));
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
#[ignore = "wide"]
async fn without_the_grid_each_listings_own_calendar_serves() {
    let world = World::with(&["--signed-in", "--listings", "2"], "");
    world.site.faults(json!({ "no_grid": true, "locale": "de" })).await;
    assert_listings_are_read(&world).await;
    assert_calendar_is_read(&world, 130, &["state", "price"], "both").await;
    world.get(&format!("{CALENDAR}?listing_id=404")).await.refused(404, "not_found", "404");
    world.site.faults(json!({ "no_grid": true, "responses_reshaped": true })).await;
    assert_calendar_is_read(&world, 75, &["state"], "dom").await;
    world.site.faults(json!({ "no_grid": true, "markup": "unknown" })).await;
    assert_calendar_is_read(&world, 75, &["state", "price"], "responses").await;
}

#[tokio::test]
async fn a_cell_that_contradicts_its_response_is_returned_beside_it_and_stops_a_write() {
    let world = World::new();
    world.site.faults(json!({ "prices_misdrawn": true })).await;
    let range = format!("from={}&to={}", day(100), day(101));
    let read = world.get(&format!("{CALENDAR}?listing_id={COTTAGE}&{range}&nights=true")).await.is("ok");
    let prices = json!([read["nights"][0]["price"], read["dom_nights"][0]["shown_price"]]);
    assert_eq!((prices, &read["human_action_needed"]), (json!([180, 187]), &json!(true)));
    world.change(&[nights(COTTAGE, 100, 100, "price", 200)]).await.refused(502, "markup_changed", "disagree");
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn a_long_reading_has_cells_of_every_view_compared_and_can_be_looked_at_straight_away() {
    let world = World::with(&["--signed-in", "--listings", "13"], "");
    let route = format!("{CALENDAR}?from={}&to={}&nights=true", day(100), day(190));
    world.get(&route).await.is("ok");
    world.site.control("calendar-edit", nights(COTTAGE, 189, 189, "price", 333)).await;
    world.site.faults(json!({ "prices_misdrawn": true })).await;
    let (live, loads) = (world.get(&route).await.is("ok"), world.site.loads().await);

    let (history, stored) = (format!("{CALENDAR}/history"), format!("{route}&max_age=3600"));
    let (history, stored) = tokio::join!(world.get(&history), world.get(&stored));
    assert_eq!(each(&history.is("ok")["changes"], "after"), [333]);
    assert_eq!((&stored.is("ok")["nights"], world.site.loads().await), (&live["nights"], loads));
    let compared = each(&live["dom_nights"], "date");
    for month in [100..130, 130..160, 160..190] {
        assert!(month.clone().any(|n| compared.contains(&json!(day(n)))), "{month:?}");
    }
}

#[tokio::test]
async fn a_feed_is_a_third_check_that_overrules_nothing() {
    let mut world = World::unserved(&["--signed-in"], "");
    let feed = |listing: &str, path: &str| {
        format!("[accounts.home.listings.{listing}]\nical = \"{}{path}?s=feed-secret\"\n", world.site.url)
    };
    let cottages = format!("/calendar/ical/{COTTAGE}.ics");
    let settings = feed(COTTAGE, &cottages) + &feed(STUDIO, &cottages) + &feed("41730422", "/");
    std::fs::write(world.dir().join("config.toml"), settings).unwrap();
    world.serve(&[]);

    let read = assert_calendar_is_read(&world, 24, WHOLE, "both").await;
    assert_eq!(each(&read["feeds"], "state"), ["agrees", "differs", "unavailable"]);
    let stays = items(&read["feeds"][1]["differences"]);
    assert!(
        stays.iter().any(|night| night["from"] == json!(day(6)) && night["feed"] == "booked"),
        "{stays:?}"
    );
    assert!(text(&read["feeds"][2]["detail"]).contains("redirected"));
    assert_eq!((&read["partial"], doubts(&read).len()), (&json!(["feed"]), 1));
    assert!(!read.to_string().contains("feed-secret"));

    let far = world.get(&format!("{CALENDAR}?listing_id={COTTAGE}&from={}&to={}", day(370), day(371))).await;
    assert_eq!(far.is("ok")["feeds"][0]["state"], "unavailable");

    world.site.faults(json!({ "feed_empty": true })).await;
    assert_eq!(assert_calendar_is_read(&world, 10, WHOLE, "both").await["feeds"][0]["state"], "empty");
}
