//! How few page loads and presses the work takes.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
#[ignore = "wide"]
async fn one_load_serves_the_draft_and_the_check_and_a_proof_serves_the_next_press() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    world.send(&thread, "At once").await.is("confirmed");
    assert_eq!(world.site.loads().await, 2);
    let draft = world.draft(&thread, "Approved later").await.is("drafted");
    world.accept(&draft).await.is("confirmed");
    assert_eq!(world.site.loads().await, 2 + 3);

    let changes = [100, 103, 106].map(|night| nights(COTTAGE, night, night, "state", "blocked"));
    world.change(&changes).await.is("confirmed");
    // The grid before, after the first press, and after the other two.
    assert_eq!(world.site.loads().await, 5 + 3);
    world.change(&[nights(COTTAGE, 110, 116, "price", 222)]).await.is("confirmed");
    assert_eq!(world.site.loads().await, 8 + 2);
}

#[tokio::test]
#[ignore = "wide"]
async fn fifty_clients_who_read_one_inbox_at_once_share_two_loads() {
    let world = World::new();
    world.site.faults(json!({ "latency_ms": 1000 })).await;
    let path = format!("{}{MESSAGES}?limit=3", world.url);
    let client = http();
    let answers = join_all((0..50).map(|_| Answer::to(client.get(&path).bearer_auth(&world.agent)))).await;
    assert!(answers.into_iter().all(|answer| items(&answer.is("ok")["threads"]).len() == 3));
    assert!(world.site.loads().await <= 2);
}

async fn listings(world: &World) -> Vec<String> {
    items(&world.site.state().await["listings"])
        .iter()
        .map(|listing| text(&listing["id"]).to_owned())
        .collect()
}

fn block(listings: &[String], first: u64) -> Vec<Value> {
    listings.iter().map(|listing| nights(listing, first, first + 1, "state", "blocked")).collect()
}

#[tokio::test]
#[ignore = "wide"]
async fn equal_changes_on_neighbouring_rows_are_one_press_and_so_is_their_undo() {
    let world = World::with(&["--signed-in", "--listings", "24"], "");
    let (start, mut chosen) = (world.site.state().await, listings(&world).await);
    let left_out = chosen.remove(2);
    let run = world.change(&block(&chosen, 200)).await.is("confirmed");
    assert_eq!(each(&run["results"], "result"), ["confirmed"; 46]);
    assert_eq!(
        (items(&run["presses"]).len(), world.site.writes().await.len()),
        (2, 4),
        "ten listings a request"
    );
    let changed = world.site.changed_nights(&start).await;
    assert!(
        changed.len() == 46
            && changed.iter().all(|night| night.contains("blocked") && !night.contains(&left_out))
    );

    world.follow_up(&run, "undo", json!({ "approval": "APPROVED" })).await.is("confirmed");
    assert_eq!((world.site.changed_nights(&start).await.len(), world.site.writes().await.len()), (0, 8));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_run_down_to_the_grids_last_row_has_one_picture_for_each_proof_and_marks_every_press_in_it() {
    let world = World::with(&["--signed-in", "--listings", "30"], "");
    let (start, all) = (world.site.state().await, listings(&world).await);
    let prices = [7, 8, 9, 14, 29].map(|row| nights(&all[row], 190, 190, "price", 300 + row));
    let run = world.change(&[&block(&all, 200)[..], &prices].concat()).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await.len(), 65);
    // A new account's inbox says who is signed in. The rest are the grid's.
    assert_eq!(world.site.loads().await, 1 + 3);
    let after = Vec::from_iter(items(&run["screenshots"]).iter().filter(|shot| shot["step"] == "after"));
    let heights = Vec::from_iter(after.iter().map(|shot| shot["focus"]["height"].as_u64()));
    assert_eq!(heights, [30, 1, 1, 1, 1, 1].map(|rows| Some(rows * 48)));
    assert!(after[1..].iter().all(|shot| shot["sha256"] == after[1]["sha256"]));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_merged_press_stops_for_any_of_its_listings_and_claims_only_what_was_stored() {
    let mut world = World::new();
    let all = listings(&world).await;
    let draft =
        async |first| world.post(CHANGES, json!({ "changes": block(&all, first) })).await.is("drafted");
    let (stale, gridless) = (draft(200).await, draft(210).await);
    world
        .site
        .control("booking", json!({ "listing_id": all[2], "check_in": day(201), "check_out": day(203) }))
        .await;
    world.accept(&stale).await.stopped("aborted", "basis_changed");
    world.site.faults(json!({ "no_grid": true })).await;
    world.accept(&gridless).await.stopped("aborted", "basis_changed");
    assert_eq!(world.site.writes().await, [""; 0]);

    world.site.faults(json!({ "save_partial": true })).await;
    let start = world.site.state().await;
    let doubtful = world.change(&block(&all, 220)).await.is("unconfirmed");
    let stored = world.site.changed_nights(&start).await;
    assert!((1..6).contains(&stored.len()));
    assert!(text(&doubtful["error"]["detail"]).contains(&format!("{} on listing {}", day(221), all[2])));
    for night in items(&doubtful["results"]) {
        let place = format!("{} {}", text(&night["listing_id"]), text(&night["date"]));
        assert_eq!(night["result"] == "confirmed", stored.iter().any(|stored| stored.starts_with(&place)));
    }

    world.configure("merge_presses = false");
    let apart = world.post(CHANGES, json!({ "changes": block(&all, 230) })).await.is("drafted");
    assert_eq!(items(&apart["presses"]).len(), 3);
}
