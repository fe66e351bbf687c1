//! The reservations of thirty listings, on every kind of account.

use serde_json::{Value, json};

use crate::{harness::*, reads::reservations::*};

#[tokio::test]
#[ignore = "long"]
async fn every_reservation_of_thirty_listings_equals_the_record_on_every_kind_of_account() {
    let world = World::with(&["--signed-in", "--listings", "30", "--threads", "86"], "");
    let truth = world.site.state().await;
    for faults in [
        json!({}),
        json!({ "no_grid": true, "month_stall": true }),
        json!({ "overlays": true }),
        json!({ "markup": "2026-04" }),
        json!({ "locale": "en-GB" }),
        json!({ "locale": "fr" }),
        json!({ "locale": "de" }),
    ] {
        world.site.faults(faults).await;
        assert_bookings(&world, "", TOLD, "both", |_| true).await;
    }
    world.site.faults(json!({ "responses_reshaped": true })).await;
    assert_bookings(&world, "", DRAWN, "dom", |_| true).await;
    world.site.faults(json!({ "reservations_retired": true })).await;
    assert_bookings(&world, "", ON_THE_CALENDAR, "responses", |stay: &Value| stay["status"] != "canceled")
        .await;
    world.assert_no_trace(&truth).await;
}
