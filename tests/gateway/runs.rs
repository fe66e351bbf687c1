//! Calendar runs: progress, cancel, bounds, and what a recheck finds later.

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn a_reply_passes_a_run_which_a_cancel_then_stops_and_a_recheck_reports_a_price_put_back() {
    let world = World::new();
    let start = world.site.state().await;
    let reply = world.draft(&world.site.thread_id(0).await, "Between two changes").await.is("drafted");
    let own_price = start["listings"][0]["nights"][day(99).to_string()]["price"].clone();
    let mut changes = vec![nights(COTTAGE, 99, 99, "price", own_price)];
    changes.extend((0..12).map(|n| nights(COTTAGE, 100 + n, 100 + n, "price", 401 + n)));
    let body = json!({ "changes": changes, "approval": "APPROVED" });
    let run = world.post(&format!("{CHANGES}?wait=0"), body).await.body;
    assert_eq!(
        run["progress"],
        json!({ "presses": 12, "presses_confirmed": 0, "nights": 13, "nights_done": 1 })
    );
    assert_eq!(each(&run["flags"], "type"), ["large_price_move"; 12]);

    eventually("the run has begun", async || !world.site.writes().await.is_empty()).await;
    world.accept(&reply).await.is("confirmed");
    assert!(world.follow_up(&run, "cancel", json!({})).await.status < 300);
    let stopped = world.ended(&run).await.stopped("partial", "canceled");
    let made = world.site.changed_nights(&start).await.len();
    let expected = [vec!["already_right"], vec!["confirmed"; made], vec!["not_pressed"; 12 - made]].concat();
    assert_eq!(each(&stopped["results"], "result"), expected);
    assert_eq!(
        (&stopped["progress"]["presses_confirmed"], world.site.writes().await.len()),
        (&json!(made), made + 1)
    );

    world.site.control("calendar-edit", nights(COTTAGE, 100, 100, "price", 180)).await;
    let edited = world.site.state().await;
    let rechecked = world.follow_up(&run, "recheck", json!({})).await.is("partial");
    let changed = &rechecked["changed_since"];
    assert_eq!((each(changed, "date"), each(changed, "price")), (vec![json!(day(100))], vec![json!(180)]));
    assert!(rechecked["warnings"].to_string().contains("changed_since"));
    assert_eq!(items(&rechecked["screenshots"]).len(), items(&stopped["screenshots"]).len() + 1);
    assert_eq!(
        (&rechecked["after"], &world.site.state().await["writes"]),
        (&stopped["after"], &edited["writes"])
    );
}

#[tokio::test]
async fn a_price_past_a_bound_is_refused_in_a_request_an_approval_the_queue_and_an_undo() {
    let mut world = World::new();
    let priced = world.change(&[nights(COTTAGE, 100, 100, "price", 350)]).await.is("confirmed");
    let draft = async |night| {
        world
            .post(CHANGES, json!({ "changes": [nights(COTTAGE, night, night, "price", 900)] }))
            .await
            .is("drafted")
    };
    let (waiting, queued) = (draft(101).await, draft(102).await);
    world.site.faults(json!({ "latency_ms": 5000 })).await;
    let accept = format!("/approvals/{}/accept?wait=0", text(&queued["id"]));
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.status, 202);
    world.kill();
    world.site.faults(json!({})).await;
    world.configure(&format!("[accounts.home.listings.{COTTAGE}]\nfloor = 300\nceiling = 500"));

    world.ended(&queued).await.stopped("aborted", "price_out_of_bounds");
    world.accept(&waiting).await.refused(422, "price_out_of_bounds", "above its ceiling of 500");
    let prices = [299, 300, 501].into_iter().zip(110..);
    let changes: Vec<Value> =
        prices.map(|(price, night)| nights(COTTAGE, night, night, "price", price)).collect();
    let problem = world.change(&changes).await.refused(422, "price_out_of_bounds", "below its floor of 300");
    assert_eq!(each(&problem["errors"], "index"), [0, 2]);
    world.follow_up(&priced, "undo", json!({})).await.refused(
        422,
        "price_out_of_bounds",
        "cannot be restored",
    );
    assert_eq!(world.site.writes().await.len(), 1);
}

#[tokio::test]
async fn lists_abridge_a_large_run_and_say_so_and_keep_an_ordinary_one_whole() {
    let world = World::new();
    let draft = async |count| {
        let changes = (0..count).map(|n| nights(COTTAGE, 100 + n, 100 + n, "price", 401 + n));
        world.post(CHANGES, json!({ "changes": Vec::from_iter(changes) })).await.is("drafted")
    };
    let (ordinary, large) = (draft(12).await, draft(101).await);
    let (listed, pending) = (world.get("/operations").await.body, world.get("/approvals/pending").await.body);
    let pending = each(&pending["approvals"], "operation");
    for (short, whole) in [(&listed["operations"][0], &listed["operations"][1]), (&pending[1], &pending[0])] {
        assert_eq!(whole, &ordinary);
        assert_eq!(
            (items(&short["changes"]), &short["abridged"]["changes"]),
            (&items(&large["changes"])[..10], &json!(101))
        );
        assert_eq!((&short["progress"], &short["inverse"]["changes"]), (&large["progress"], &json!([])));
        assert!(text(&short["warnings"][0]).contains("only the beginning"));
        assert!(short.to_string().len() < ordinary.to_string().len() * 3 / 2, "{short}");
    }
    let shown = world.get(&format!("/operations/{}", text(&large["id"]))).await.body;
    assert_eq!((items(&shown["changes"]).len(), shown.get("abridged")), (101, None));
    assert!(world.run(&["approvals"]).contains("and 100 more"));

    let owner = crate::console::Session::begin(&world, ("token", &world.owner)).await;
    let page = async |path: &str| owner.get(&world, path).send().await.unwrap().text().await.unwrap();
    let can_approve = |page: &str, draft: &Value| page.contains(&format!("{}/accept", text(&draft["id"])));
    let list = page("").await;
    assert!(
        list.contains("Review this large run")
            && can_approve(&list, &ordinary)
            && !can_approve(&list, &large)
    );
    assert!(can_approve(&page(&format!("/operations/{}", text(&large["id"]))).await, &large));
}
