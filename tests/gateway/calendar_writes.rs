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

    let again = world.change(&[nights(COTTAGE, first, last, "state", "blocked")]).await.is("confirmed");
    assert_eq!((&again["sent"], &again["inverse"]), (&json!(false), &Value::Null));

    apply_inverse(&world, &blocked).await;
    assert_eq!((world.site.changed_nights(&start).await, world.site.writes().await.len()), (vec![], 2));
}

#[tokio::test]
async fn a_price_over_mixed_and_promoted_nights_is_proven_at_the_hosts_amount_and_each_night_gets_its_own_back()
 {
    let world = World::new();
    let start = world.site.state().await;
    let priced = world.change(&[nights(COTTAGE, 25, 31, "price", 398)]).await.is("confirmed");
    let expected: Vec<_> = (25..=31).map(|n| format!("{COTTAGE} {} open 398", day(n))).collect();
    assert_eq!(world.site.changed_nights(&start).await, expected);
    assert_eq!(world.site.state().await["listings"][0]["nights"][day(28).to_string()]["shown_price"], 318);
    assert_eq!(world.site.writes().await, ["EditPanelPricingSettingsMutation"]);

    apply_inverse(&world, &priced).await;
    assert_eq!(world.site.changed_nights(&start).await, [""; 0]);
}

#[tokio::test]
async fn several_presses_make_one_operation_and_undo_leaves_what_has_changed_since() {
    let world = World::with(&["--signed-in", "--listings", "30"], "");
    let start = world.site.state().await;
    let last_listing = text(&start["listings"][29]["id"]);
    let mut open_and_price = nights(COTTAGE, 60, 61, "state", "Open");
    (open_and_price["price"], open_and_price["currency"]) = (json!("333"), json!(" usd"));
    let done = world
        .change(&[open_and_price, nights(last_listing, 130, 149, "state", "blocked")])
        .await
        .is("confirmed");
    assert_eq!(each(&done["presses"], "state"), ["confirmed"; 3]);
    assert_eq!((world.site.changed_nights(&start).await.len(), world.site.writes().await.len()), (22, 3));

    let edit = json!({ "listing_id": COTTAGE, "first_night": day(61), "last_night": day(61), "price": 400 });
    world.site.control("calendar-edit", edit).await;
    let undone = world.follow_up(&done, "undo", json!({ "approval": "APPROVED" })).await.is("confirmed");
    assert!(undone["warnings"].to_string().contains(&day(61).to_string()));
    assert_eq!(world.site.changed_nights(&start).await, [format!("{COTTAGE} {} blocked 400", day(61))]);
}

#[tokio::test]
async fn lifting_a_block_under_a_rule_says_that_the_night_stays_closed() {
    let world = World::new();
    world.site.faults(json!({ "overlays": true })).await;
    let lifted = world.change(&[nights(COTTAGE, 42, 42, "state", "open")]).await.is("confirmed");
    assert_eq!(
        json!([lifted["after"][0]["state"], lifted["after"][0]["still_closed_by"]]),
        json!(["blocked", "rule"])
    );
    assert_eq!(world.site.state().await["listings"][0]["nights"][day(42).to_string()]["reason"], "rule");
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
async fn a_dry_run_stores_nothing_and_warns_of_smart_pricing() {
    let world = World::new();
    let body = json!({ "changes": [nights(COTTAGE, 81, 82, "price", 500)], "dry_run": true, "approval": "APPROVED" });
    let preview = world.post(CHANGES, body).await.is("ok");
    assert_eq!(each(&preview["after"], "price"), [500, 500]);
    assert!(text(&preview["warnings"][0]).contains("Smart Pricing"));
    assert_eq!(
        (&world.get("/operations").await.is("ok")["operations"], world.site.writes().await.len()),
        (&json!([]), 0)
    );
}

#[tokio::test]
async fn a_change_is_aborted_whole_if_any_night_was_booked_or_changed_since_its_draft() {
    let world = World::new();
    let draft = async |changes: &[Value]| {
        world.post_as(&world.agent, CHANGES, json!({ "changes": changes })).await.is("drafted")
    };
    let block =
        draft(&[nights(COTTAGE, 100, 100, "state", "blocked"), nights(STUDIO, 100, 102, "state", "blocked")])
            .await;
    let price = draft(&[nights(COTTAGE, 110, 111, "price", 250)]).await;
    world
        .site
        .control("booking", json!({ "listing_id": STUDIO, "check_in": day(102), "check_out": day(104) }))
        .await;
    world.site.control("calendar-edit", nights(COTTAGE, 111, 111, "price", 199)).await;

    for (draft, cause) in [(block, "booked"), (price, "changed")] {
        let aborted = world.accept(&draft).await.stopped("aborted", "basis_changed");
        assert!(text(&aborted["error"]["detail"]).contains(cause));
        assert_eq!(aborted["inverse"], Value::Null);
    }
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn a_price_that_equals_smart_pricings_becomes_the_hosts_own_and_an_undo_says_what_stays_fixed() {
    let world = World::new();
    let night = async |n| world.site.state().await["listings"][0]["nights"][day(n).to_string()].clone();
    let smart = night(81).await;
    let fixed =
        world.change(&[nights(COTTAGE, 81, 81, "price", smart["price"].clone())]).await.is("confirmed");
    assert_eq!(
        json!([night(81).await["price"], night(81).await["price_type"]]),
        json!([smart["price"], "custom"])
    );
    assert_eq!((&smart["price_type"], &fixed["sent"]), (&json!("demand_based_pricing"), &json!(true)));

    let priced = world.change(&[nights(COTTAGE, 100, 100, "price", 200)]).await.is("confirmed");
    let preview = world.follow_up(&priced, "undo", json!({})).await.is("drafted");
    for undo in [&preview, &world.accept(&preview).await.is("confirmed")] {
        let warning = text(&undo["warnings"][0]);
        assert!(
            warning.contains("keep a fixed price") && warning.contains(&day(100).to_string()),
            "{warning}"
        );
    }
    assert_eq!(json!([night(100).await["price"], night(100).await["price_type"]]), json!([180, "custom"]));
}
