//! A year of thirty listings, on every kind of account.

use serde_json::json;

use crate::{harness::*, reads::calendar::*};

#[tokio::test]
#[ignore = "long"]
async fn a_year_of_thirty_listings_equals_the_record_on_every_kind_of_account() {
    let world = World::with(&["--signed-in", "--listings", "30", "--threads", "86"], "");
    let whole = [
        json!({}),
        json!({ "reservations_retired": true }),
        json!({ "overlays": true }),
        json!({ "month_stall": true }),
        json!({ "markup": "2026-04" }),
        json!({ "locale": "en-GB" }),
        json!({ "locale": "fr" }),
        json!({ "locale": "de" }),
    ];
    let in_part = [
        (json!({ "no_grid": true }), &["state", "price"][..], "both"),
        (json!({ "responses_reshaped": true }), &["state"], "dom"),
    ];
    for (faults, fields, source) in whole.map(|faults| (faults, WHOLE, "both")).into_iter().chain(in_part) {
        world.site.faults(faults).await;
        assert_calendar_is_read(&world, 365, fields, source).await;
    }
    assert_eq!(world.site.writes().await, [""; 0]);
}
