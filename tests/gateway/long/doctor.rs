//! `doctor` on accounts as they differ.

use serde_json::json;

use crate::{harness::*, surfaces::doctor::*};

#[tokio::test]
#[ignore = "long"]
async fn doctor_passes_every_known_kind_of_account_and_names_what_broke_on_the_others() {
    let world = World::unserved(&["--signed-in"], IMPATIENT);
    let truth = world.site.state().await;
    for faults in [
        json!({ "no_grid": true, "reservations_retired": true, "locale": "de" }),
        json!({ "markup": "2026-04", "overlays": true, "month_stall": true, "locale": "fr" }),
    ] {
        world.site.faults(faults.clone()).await;
        let (is_healthy, checkup) = doctor(&world, &[]);
        assert!(is_healthy, "{faults} {:#} {:?}", checkup["pages"], entries(&checkup, "missing"));
        assert_eq!(each(&checkup["writes"], "possible"), [true; 3], "{faults}");
    }
    for (faults, broken) in [
        (json!({ "markup": "unknown" }), ["thread.message", "grid.any_cell", "inbox.row"]),
        (
            json!({ "responses_reshaped": true }),
            ["operation.inbox", "operation.thread", "operation.calendar"],
        ),
    ] {
        world.site.faults(faults.clone()).await;
        let (is_healthy, checkup) = doctor(&world, &[]);
        let missing = entries(&checkup, "missing");
        assert!(!is_healthy && broken.iter().all(|entry| missing.contains(entry)), "{faults} {missing:?}");
        assert_eq!(each(&checkup["writes"], "possible"), [false; 3], "{faults}");
    }
    world.site.faults(json!({ "challenge": true })).await;
    let (is_healthy, checkup) = doctor(&world, &[]);
    assert!(
        !is_healthy
            && text(&checkup["problem"]).contains("account login")
            && entries(&checkup, "missing").is_empty()
    );
    assert_eq!(world.account_state("home"), "challenged");
    world.assert_no_trace(&truth).await;
}
