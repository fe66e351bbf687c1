//! Reservations, from their table and from the calendar.

use serde_json::{Value, json};

use crate::harness::*;

const RESERVATIONS: &str = "/tools/airbnb/reservations";
pub const TOLD: &[&str] =
    &["status", "check_in", "check_out", "payout", "currency", "listing_id", "thread_id"];
pub const DRAWN: &[&str] = &["status", "check_in", "check_out", "payout"];
pub const ON_THE_CALENDAR: &[&str] = &["status", "check_in", "check_out", "payout", "currency", "listing_id"];

/// The bookings are those of the site's record that `is_shown`, by check-in, and equal it in `fields`.
pub async fn assert_bookings(
    world: &World,
    query: &str,
    fields: &[&str],
    source: &str,
    is_shown: impl Fn(&Value) -> bool,
) -> Value {
    let truth = world.site.state().await;
    let mut expected: Vec<_> = items(&truth["reservations"]).iter().filter(|stay| is_shown(stay)).collect();
    expected.sort_by_key(|stay| (text(&stay["check_in"]), text(&stay["code"])));
    let read = world.get(&format!("{RESERVATIONS}?{query}")).await.is("ok");
    let codes: Vec<_> = expected.iter().map(|stay| stay["code"].clone()).collect();
    assert!(!codes.is_empty());
    assert_eq!(each(&read["bookings"], "reservation_id"), codes, "{query} {}", truth["faults"]);
    for (booking, stay) in items(&read["bookings"]).iter().zip(expected) {
        let is_equal = |field: &&str| match *field {
            "payout" => booking[field].as_f64() == stay[field].as_f64(),
            _ => booking[field] == stay[field],
        };
        assert!(fields.iter().all(is_equal), "{booking} is not {stay}");
        assert!(text(&booking["guest"]).starts_with(text(&stay["guest"])), "{booking}");
    }
    let is_whole = source != "dom" && read["calendar_range"].is_null();
    assert_eq!(
        (
            text(&read["source"]),
            doubts(&read),
            items(&read["partial"]).is_empty(),
            &read["human_action_needed"]
        ),
        (source, vec![], is_whole, &json!(false)),
        "{} {}",
        truth["faults"],
        read["warnings"]
    );
    read
}

#[tokio::test]
async fn every_page_of_the_table_is_read_and_a_code_or_a_name_finds_all_its_stays() {
    let world = World::new();
    let truth = world.site.state().await;
    let all = assert_bookings(&world, "", TOLD, "both", |_| true).await;
    assert_eq!(json!([all["op"], all["total"], all["has_more"]]), json!(["booking_summary", 45, false]));
    assert!(each(&all["bookings"], "listing_nickname").contains(&json!("Upstairs")));
    let page = world.get(&format!("{RESERVATIONS}?limit=2&offset=41")).await.is("ok");
    assert_eq!(
        (items(&page["bookings"]), &page["next_offset"]),
        (&items(&all["bookings"])[41..43], &json!(43))
    );

    let noels = assert_bookings(&world, "guest=+NOËL", TOLD, "both", |stay| stay["guest"] == "Noel").await;
    assert_eq!(json!([noels["op"], noels["total"]]), json!(["lookup_reservation", 7]));
    world.get(&format!("{RESERVATIONS}?id=HMNOTTHERE")).await.refused(404, "not_found", "HMNOTTHERE");
    world.get(&format!("{RESERVATIONS}?status=gone")).await.refused(422, "invalid_request", "canceled");
    world.assert_no_trace(&truth).await;

    let code = text(&truth["reservations"][0]["code"]);
    world.site.control("alteration", json!({ "code": code, "check_in": day(5), "check_out": day(8) })).await;
    world.site.faults(json!({ "responses_reshaped": true, "locale": "de" })).await;
    assert_bookings(&world, "", DRAWN, "dom", |_| true).await;
    let lookup = format!("id={}", code.to_lowercase());
    let moved = assert_bookings(&world, &lookup, &["thread_id"], "dom", |stay| stay["code"] == code).await;
    assert_eq!(moved["bookings"][0]["check_in"], json!(day(5)));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_retired_or_empty_table_is_reported_and_the_calendar_serves() {
    let world = World::with(&["--signed-in", "--listings", "1"], "");
    let truth = world.site.state().await;
    // The stay from day 17 to day 22 crosses the range's end.
    let range = format!("from={}&to={}", day(3), day(19));
    let in_range = |stay: &Value| [json!(day(6)), json!(day(17))].contains(&stay["check_in"]);
    for (fault, said) in [("reservations_retired", "redirects"), ("reservations_empty", "empty")] {
        world.site.faults(json!({ fault: true })).await;
        let read = assert_bookings(&world, &range, ON_THE_CALENDAR, "responses", in_range).await;
        assert!(text(&read["notes"][0]).contains(said) && read["calendar_range"]["to"] == json!(day(19)));
    }

    let leaving = format!("from={}&to={}", day(22), day(23));
    assert_bookings(&world, &leaving, DRAWN, "responses", |stay| stay["check_out"] == json!(day(22))).await;

    let is_canceled = |stay: &Value| stay["status"] == "canceled";
    let canceled = items(&truth["reservations"]).iter().find(|stay| is_canceled(stay)).unwrap();
    let query = format!("id={}&from={}&to={}", text(&canceled["code"]), day(20), day(30));
    assert_bookings(&world, &query, &["status", "check_in", "thread_id"], "responses", is_canceled).await;

    world.site.faults(json!({ "reservations_retired": true, "responses_reshaped": true })).await;
    world.get(&format!("{RESERVATIONS}?{range}")).await.refused(502, "markup_changed", "operation.calendar");
    world.assert_no_trace(&truth).await;
}
