//! Blocking, opening and pricing, on a site that behaves.

use chrono::{Datelike, Months};
use serde_json::{Value, json};

use crate::harness::*;

async fn apply_inverse(world: &World, operation: &Value) {
    let mut body = operation["inverse"].clone();
    body["approval"] = "APPROVED".into();
    world.post(CHANGES, body).await.is("confirmed");
}

#[tokio::test]
async fn three_nights_across_a_months_end_are_blocked_and_nothing_else_and_the_inverse_restores_them() {
    let world = World::new();
    let start = world.site.state().await;
    let first_of_next = ((day(0).with_day(1).unwrap() + Months::new(12)) - day(0)).num_days() as u64;
    let (first, last) = (first_of_next - 2, first_of_next);
    let blocked = world.change(&[nights(COTTAGE, first, last, "state", "blocked")]).await.is("confirmed");

    let expected: Vec<_> = (first..=last).map(|n| format!("{COTTAGE} {} blocked 180", day(n))).collect();
    assert_eq!(world.site.changed_nights(&start).await, expected);
    assert_eq!(world.site.writes().await, ["UpdateCalendarsForHost"]);
    assert_eq!(
        (each(&blocked["before"], "state"), each(&blocked["after"], "state")),
        (vec![json!("open"); 3], vec![json!("blocked"); 3])
    );
    assert_eq!(each(&blocked["screenshots"], "step"), ["before", "before_press", "after"]);
    assert_eq!(blocked["tier"], "MUTATE-CAL");

    apply_inverse(&world, &blocked).await;
    assert_eq!((world.site.changed_nights(&start).await, world.site.writes().await.len()), (vec![], 2));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_promoted_night_is_priced_at_the_hosts_amount_and_a_block_lifted_under_a_rule_leaves_it_closed() {
    let world = World::new();
    let start = world.site.state().await;
    let night = async |n| world.site.state().await["listings"][0]["nights"][day(n).to_string()].clone();
    let priced = world.change(&[nights(COTTAGE, 28, 28, "price", 398)]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await, [format!("{COTTAGE} {} open 398", day(28))]);
    assert_eq!(night(28).await["shown_price"], 318);
    assert_eq!(world.site.writes().await, ["UpdateCalendarsForHost"]);
    world.follow_up(&priced, "undo", json!({ "approval": "APPROVED" })).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await, [""; 0]);

    world.site.faults(json!({ "overlays": true })).await;
    let lifted = world.change(&[nights(COTTAGE, 42, 42, "state", "open")]).await.is("confirmed");
    let after = &lifted["after"][0];
    assert_eq!(
        [&after["state"], &after["still_closed_by"], &night(42).await["reason"]],
        ["blocked", "rule", "rule"]
    );
}

#[tokio::test]
async fn a_far_night_is_blocked_under_a_title_that_imitates_a_label() {
    let world = World::with(&["--signed-in", "--listings", "4"], "");
    world.site.faults(json!({ "month_stall": true, "locale": "en-GB" })).await;
    let start = world.site.state().await;
    world.change(&[nights("41730633", 300, 300, "state", "blocked")]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await, [format!("41730633 {} blocked 1450", day(300))]);
}

#[tokio::test]
async fn twenty_nights_of_the_thirtieth_listing_are_blocked_and_nothing_else() {
    let world = World::with(&["--signed-in", "--listings", "30"], "");
    let start = world.site.state().await;
    let last = text(&start["listings"][29]["id"]);
    world.change(&[nights(last, 130, 149, "state", "blocked")]).await.is("confirmed");
    let changed = world.site.changed_nights(&start).await;
    assert_eq!((changed.len(), world.site.writes().await.len()), (20, 1));
    for (night, n) in changed.iter().zip(130..) {
        assert!(night.starts_with(&format!("{last} {} blocked", day(n))), "{night}");
    }
}
