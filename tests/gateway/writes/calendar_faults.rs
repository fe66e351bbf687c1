//! A calendar change on a site that misbehaves. What is reported must match what the site recorded.

use serde_json::{Value, json};

use crate::harness::*;

/// Makes one change of days 100 to 102 under a fault, and returns the nights that the site changed.
async fn change_under(
    world: &World,
    fault: &str,
    field: &str,
    value: impl Into<Value>,
) -> (Answer, Vec<String>) {
    let start = world.site.state().await;
    world.site.faults(json!({ fault: true })).await;
    let answer = world.change(&[nights(COTTAGE, 100, 102, field, value)]).await;
    (answer, world.site.changed_nights(&start).await)
}

#[tokio::test]
async fn a_lost_save_is_unconfirmed_after_one_request_and_reports_the_real_values() {
    let world = World::new();
    for (made, (field, value)) in [("state", json!("blocked")), ("price", json!(222))].into_iter().enumerate()
    {
        let (answer, changed) = change_under(&world, "save_lost", field, value).await;
        let lost = answer.stopped("unconfirmed", "not_seen");
        assert_eq!((&lost["after"], &lost["inverse"]), (&lost["before"], &Value::Null));
        assert!(text(&lost["escalation"]["what_happened"]).contains(&day(101).to_string()));
        assert_eq!((changed.len(), world.site.writes().await.len()), (0, made + 1));
    }
}

#[tokio::test]
async fn a_save_of_only_one_night_is_unconfirmed_and_its_inverse_covers_that_night() {
    let world = World::new();
    let (answer, changed) = change_under(&world, "save_partial", "state", "blocked").await;
    let partly = answer.stopped("unconfirmed", "not_seen");
    assert_eq!(changed, [format!("{COTTAGE} {} blocked 180", day(100))]);
    assert_eq!(each(&partly["after"], "state"), ["blocked", "open", "open"]);
    assert_eq!(partly["inverse"]["changes"], json!([nights(COTTAGE, 100, 100, "state", "open")]));
}

#[tokio::test]
async fn a_page_that_asks_for_one_night_too_many_is_blocked_before_anything_leaves() {
    let world = World::new();
    for (field, value) in [("state", json!("blocked")), ("price", json!(222))] {
        let failed = change_under(&world, "selection_off_by_one", field, value)
            .await
            .0
            .stopped("failed", "request_blocked");
        assert_eq!(failed["unresolved"], false);
    }
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_refused_save_fails_and_one_whose_answer_was_dropped_is_confirmed() {
    let world = World::new();
    let (refused, changed) = change_under(&world, "save_refused", "state", "blocked").await;
    refused.stopped("failed", "refused");
    assert_eq!(changed, [""; 0]);
    let (dropped, changed) = change_under(&world, "save_answer_dropped", "state", "blocked").await;
    dropped.is("confirmed");
    assert_eq!((changed.len(), world.site.writes().await.len()), (3, 2));
}

#[tokio::test]
#[ignore = "wide"]
async fn an_operation_stops_at_the_first_press_that_is_not_confirmed() {
    let world = World::new();
    let start = world.site.state().await;
    let too_low_for_the_site = nights(COTTAGE, 105, 105, "price", 1);
    let changes = [
        nights(COTTAGE, 100, 100, "state", "blocked"),
        too_low_for_the_site,
        nights(STUDIO, 110, 110, "price", 222),
    ];
    let partial = world.change(&changes).await.is("partial");
    assert_eq!(world.site.changed_nights(&start).await, [format!("{COTTAGE} {} blocked 180", day(100))]);
    assert_eq!(partial["inverse"]["changes"], json!([nights(COTTAGE, 100, 100, "state", "open")]));
    assert_eq!(partial["presses"][2]["state"], "planned");
    assert!(text(&partial["escalation"]["what_happened"]).contains(&format!("Done: block {}", day(100))));
}
