//! A calendar run at the size of a large host's.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
#[ignore = "long"]
async fn ninety_changes_over_thirty_listings_are_confirmed_and_their_undo_restores_every_night() {
    let world = World::with(&["--signed-in", "--listings", "30"], "");
    let start = world.site.state().await;
    let listings = each(&start["listings"], "id");
    // So that the nights under one change do not all have the same earlier value.
    for (listing, n) in listings.iter().map(text).zip(0..) {
        world.site.control("calendar-edit", nights(listing, 121, 121, "price", 777 + n)).await;
        world.site.control("calendar-edit", nights(listing, 140, 141, "state", "blocked")).await;
    }
    let start = world.site.state().await;
    let changes = listings.iter().map(text).zip(0..).flat_map(|(listing, n)| {
        [
            nights(listing, 100 + n % 7, 102 + n % 7, "state", "blocked"),
            nights(listing, 120, 122, "price", 613 + n),
            nights(listing, 140, 141, "state", "open"),
        ]
    });
    let body = json!({ "changes": changes.collect::<Vec<_>>(), "approval": "APPROVED" });
    let run = world.post(&format!("{CHANGES}?wait=3600"), body).await.is("confirmed");
    assert_eq!(each(&run["results"], "result"), ["confirmed"; 240]);
    // The one press that opens all thirty listings is a request for every ten.
    assert_eq!((world.site.changed_nights(&start).await.len(), world.site.writes().await.len()), (240, 63));
    let now = world.site.state().await;
    for (listing, n) in items(&now["listings"]).iter().zip(0..) {
        let night = |n: u64| &listing["nights"][day(n).to_string()];
        let values = json!([night(101 + n % 7)["state"], night(121)["price"], night(141)["state"]]);
        assert_eq!(values, json!(["blocked", 613 + n, "open"]));
    }

    world.follow_up(&run, "undo?wait=3600", json!({ "approval": "APPROVED" })).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await, [""; 0]);
}
