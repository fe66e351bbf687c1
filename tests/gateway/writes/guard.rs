//! The request guard: a write is known by its content, and nothing else leaves.

use serde_json::json;

use crate::{harness::*, reads::calendar::*};

#[tokio::test]
async fn with_every_write_renamed_a_reply_and_a_block_are_confirmed_and_reads_mark_nothing_read() {
    let world = World::with(&["--signed-in", "--threads", "6"], "");
    let start = world.site.state().await;
    world.site.faults(json!({ "writes_renamed": true, "side_writes": true })).await;
    let (read, unread) = (world.site.thread_id(1).await, world.site.thread_id(0).await);
    world.get(MESSAGES).await.is("ok");
    world.get(&format!("{MESSAGES}?thread_id={unread}")).await.is("ok");
    world.assert_no_trace(&start).await;

    world.send(&read, "Under another name").await.is("confirmed");
    world.change(&[nights(COTTAGE, 100, 100, "state", "blocked")]).await.is("confirmed");
    assert_eq!(world.site.copies("Under another name").await, 1);
    assert_eq!(world.site.changed_nights(&start).await, [format!("{COTTAGE} {} blocked 180", day(100))]);
    let writes = world.site.writes().await;
    assert!(
        writes.len() == 2
            && !writes.iter().any(|name| [SEND, "UpdateCalendarsForHost"].contains(&name.as_str()))
    );
    assert_eq!(each(&world.site.state().await["threads"], "unread"), each(&start["threads"], "unread"));

    world.get(&format!("{MESSAGES}?thread_id={unread}&mark_read=true")).await.is("ok");
    assert_eq!(
        (&world.site.state().await["threads"][0]["unread"], world.site.writes().await.len()),
        (&json!(false), 3)
    );
}

#[tokio::test]
async fn what_rides_beside_a_save_is_blocked_and_named_and_a_save_that_sets_more_does_not_leave() {
    let world = World::new();
    world
        .site
        .faults(json!({ "save_with_rule_set": true, "save_precheck": true, "save_lookalike": true }))
        .await;
    let blocked = world.change(&[nights(COTTAGE, 100, 100, "state", "blocked")]).await.is("confirmed");
    assert!(blocked["steps"].to_string().contains("multicalUpdateTimelines"), "{blocked:#}");

    world.site.faults(json!({ "save_whole_form": true })).await;
    let pinned = world.change(&[nights(COTTAGE, 110, 110, "state", "blocked")]).await;
    assert!(
        text(&pinned.stopped("failed", "request_blocked")["error"]["detail"]).contains("also set a price")
    );
    assert_eq!(world.site.writes().await, ["UpdateCalendarsForHost"]);

    world.site.faults(json!({ "price_limit": 400 })).await;
    let refused = world.change(&[nights(COTTAGE, 120, 120, "price", 401)]).await.stopped("failed", "refused");
    assert!(text(&refused["error"]["detail"]).contains("400"), "{refused:#}");
}

#[tokio::test]
#[ignore = "wide"]
async fn a_save_of_twelve_listings_is_two_requests_and_one_that_fails_alone_is_reported_night_by_night() {
    let world = World::with(&["--signed-in", "--listings", "12"], "");
    let listings = each(&world.site.state().await["listings"], "id");
    let block =
        |night| Vec::from_iter(listings.iter().map(|id| nights(text(id), night, night, "state", "blocked")));
    let done = world.change(&block(100)).await.is("confirmed");
    assert_eq!((items(&done["presses"]).len(), world.site.writes().await.len()), (1, 2));

    let start = world.site.state().await;
    world.site.faults(json!({ "save_fails_for": listings[11] })).await;
    let halved = world.change(&block(110)).await.is("unconfirmed");
    let stored = items(&halved["after"]).iter().filter(|night| night["state"] == "blocked");
    let mut stored = Vec::from_iter(stored.map(|night| text(&night["listing_id"])));
    let changed = world.site.changed_nights(&start).await;
    let mut truth = Vec::from_iter(changed.iter().filter_map(|night| night.split(' ').next()));
    stored.sort_unstable();
    truth.sort_unstable();
    assert_eq!((stored.len(), stored), (10, truth));
}

#[tokio::test]
#[ignore = "wide"]
async fn answers_are_read_from_the_document_by_post_under_other_names_and_from_workers() {
    let world = World::with(&["--signed-in", "--threads", "6"], "");
    let truth = world.site.state().await;
    for faults in [
        json!({ "reads_by_post": true, "reads_from_worker": true }),
        json!({ "data_embedded": true, "mark_read_retried": true }),
        json!({ "responses_renamed": true, "reads_from_worker": "shared" }),
    ] {
        world.site.faults(faults).await;
        world.assert_thread(&truth, 2, "both").await;
        assert_calendar_is_read(&world, 45, WHOLE, "both").await;
    }
    world.change(&[nights(COTTAGE, 100, 100, "price", 222)]).await.is("confirmed");
    assert_eq!(world.site.writes().await.len(), 1);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_page_that_needs_a_blocked_request_says_so_and_an_override_lists_it_as_a_read() {
    let mut world = World::with(&["--signed-in", "--threads", "6"], "page_timeout = \"3s\"");
    world.site.faults(json!({ "boot_post_needed": true })).await;
    let problem = world.get(MESSAGES).await.body;
    assert!(
        ["/api/v2/sample_boot", "operation.posted_read"]
            .iter()
            .all(|part| text(&problem["detail"]).contains(part))
    );

    let folder = world.dir().join("selectors");
    std::fs::create_dir_all(&folder).unwrap();
    let listed =
        "[[operation.posted_read]]\nname = '/api/v2/sample_boot'\ngrade = 'A'\nseen = 'my account'\n";
    std::fs::write(folder.join("mine.toml"), listed).unwrap();
    world.configure("");
    assert_eq!(items(&world.get(MESSAGES).await.is("ok")["threads"]).len(), 6);
}
