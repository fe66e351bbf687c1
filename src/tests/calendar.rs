//! Calendar changes and runs: their basis, progress, cancel, bounds and undo.

use super::harness::*;
use crate::domain::{BlockReason, NightState};

#[tokio::test]
async fn a_change_that_is_already_so_presses_nothing_and_an_inverse_gives_each_night_its_own_back() {
    let world = World::new().await;
    world.site.set_price(26, 220, PriceType::Weekend);
    world.site.set_price(27, 250, PriceType::Custom);
    let start = world.site.record();
    for (change, outcome) in [(block(25, 28), "blocked"), (price(25, 28, 398), "open 398")] {
        let change = [change];
        let done = world.change(&change).await.is("confirmed");
        let (nights, writes) = (world.site.changed_nights(&start), world.site.writes());
        assert!(nights.len() == 4 && nights.iter().all(|night| night.contains(outcome)), "{nights:?}");
        let again = world.change(&change).await.is("confirmed");
        assert_eq!(
            (json!([again["sent"], again["inverse"]]), world.site.writes()),
            (json!([false, null]), writes)
        );
        world.post(CHANGES, approving(done["inverse"].clone())).await.is("confirmed");
        assert_eq!(world.site.changed_nights(&start), [""; 0]);
    }
}

#[tokio::test]
async fn several_presses_make_one_operation_and_undo_leaves_what_has_changed_since() {
    let world = World::new().await;
    for night in [60, 61] {
        world.site.edit(COTTAGE, night, |night| night.reason = Some(BlockReason::Host));
    }
    let (start, mut open_and_price) = (world.site.record(), nights(COTTAGE, 60, 61, "state", "Open"));
    (open_and_price["price"], open_and_price["currency"]) = (json!("333"), json!(" usd"));
    let done =
        world.change(&[open_and_price, nights(STUDIO, 130, 149, "state", "blocked")]).await.is("confirmed");
    assert_eq!(each(&done["presses"], "state"), ["confirmed"; 3]);
    assert_eq!((world.site.changed_nights(&start).len(), world.site.writes().len()), (22, 3));

    world.site.set_price(61, 400, PriceType::Custom);
    let undone = world.follow_up(&done, "undo", approved()).await.is("confirmed");
    assert!(undone["warnings"].to_string().contains(&day(61).to_string()));
    assert_eq!(world.site.changed_nights(&start), [changed(61, "blocked 400")]);
}

#[tokio::test]
async fn a_dry_run_stores_nothing_and_warns_of_smart_pricing() {
    let world = World::new().await;
    world.site.set_price(81, 173, PriceType::DemandBasedPricing);
    let body = approving(json!({ "changes": [price(81, 82, 500)], "dry_run": true }));
    let preview = world.post(CHANGES, body).await.is("ok");
    assert_eq!(each(&preview["after"], "price"), [500, 500]);
    assert!(text(&preview["warnings"][0]).contains("Smart Pricing"));
    assert_eq!(world.get("/operations").await.is("ok")["operations"], json!([]));
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn a_change_is_aborted_whole_if_any_night_was_booked_or_changed_since_its_draft() {
    let world = World::new().await;
    let blocks = world.propose(&[block(100, 100), nights(STUDIO, 100, 102, "state", "blocked")]).await;
    let prices = world.propose(&[price(110, 111, 250)]).await;
    world.site.edit(STUDIO, 102, |night| night.state = NightState::Booked);
    world.site.set_price(111, 199, PriceType::Custom);
    for (draft, cause) in [(blocks, "booked"), (prices, "changed")] {
        let aborted = world.accept(&draft.is("drafted")).await.stopped("aborted", "basis_changed");
        assert!(text(&aborted["error"]["detail"]).contains(cause));
        assert_eq!(aborted["inverse"], Value::Null);
    }
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn a_price_that_equals_smart_pricings_becomes_the_hosts_own_and_an_undo_says_what_stays_fixed() {
    let world = World::new().await;
    let priced_at = |n| {
        let night = world.site.record().night(&COTTAGE.parse().unwrap(), day(n));
        json!([night.price, night.price_type])
    };
    world.site.set_price(81, 173, PriceType::DemandBasedPricing);
    assert_eq!(world.change(&[price(81, 81, 173)]).await.is("confirmed")["sent"], true);
    assert_eq!((priced_at(81), world.site.writes()), (json!([173, "custom"]), vec![SAVE; 2]));

    let priced = world.change(&[price(100, 100, 200)]).await.is("confirmed");
    let preview = world.follow_up(&priced, "undo", json!({})).await.is("drafted");
    for undo in [&preview, &world.accept(&preview).await.is("confirmed")] {
        let warning = text(&undo["warnings"][0]);
        assert!(
            warning.contains("keep a fixed price") && warning.contains(&day(100).to_string()),
            "{warning}"
        );
    }
    assert_eq!(priced_at(100), json!([180, "custom"]));
}

#[tokio::test]
async fn a_reply_passes_a_run_which_a_cancel_then_stops_and_a_recheck_reports_a_price_put_back() {
    let world = World::new().await;
    let (start, reply) =
        (world.site.record(), world.draft(THREAD, "Between two changes").await.is("drafted"));
    let mut changes = vec![price(99, 99, 180)];
    changes.extend((0..12).map(|n| price(100 + n, 100 + n, 401 + n)));
    world.site.hang_at(Step::Saved);
    let run = world.post(&format!("{CHANGES}?wait=0"), approving(json!({ "changes": changes }))).await.body;
    assert_eq!(
        run["progress"],
        json!({ "presses": 12, "presses_confirmed": 0, "nights": 13, "nights_done": 1 })
    );
    assert_eq!(each(&run["flags"], "type"), ["large_price_move"; 12]);

    world.site.until_it_hangs().await;
    world.enqueue(&reply).await;
    while world.site.copies("Between two changes") == 0 {
        world.site.hang_at(Step::Saved);
        world.site.until_it_hangs().await;
    }
    world.ended(&reply).await.is("confirmed");
    assert!(world.follow_up(&run, "cancel?wait=0", json!({})).await.status < 300);
    let made = world.site.changed_nights(&start).len();
    world.site.hang_at(None);
    let stopped = world.ended(&run).await.stopped("partial", "canceled");
    let expected = [vec!["already_right"], vec!["confirmed"; made], vec!["not_pressed"; 12 - made]].concat();
    assert_eq!(each(&stopped["results"], "result"), expected);
    assert_eq!(stopped["progress"]["presses_confirmed"], made);

    world.site.set_price(100, 180, PriceType::Custom);
    let rechecked = world.follow_up(&run, "recheck", json!({})).await.is("partial");
    let since = &rechecked["changed_since"];
    assert_eq!(json!([each(since, "date"), each(since, "price")]), json!([[day(100)], [180]]));
    assert!(rechecked["warnings"].to_string().contains("changed_since"));
    assert_eq!(items(&rechecked["screenshots"]).len(), items(&stopped["screenshots"]).len() + 1);
    assert_eq!((&rechecked["after"], world.site.writes().len()), (&stopped["after"], made + 1));
}

#[tokio::test]
async fn a_price_past_a_bound_is_refused_in_a_request_an_approval_the_queue_and_an_undo() {
    const PAST: &str = "price_out_of_bounds";
    let mut world = World::new().await;
    let priced = world.change(&[price(100, 100, 350)]).await.is("confirmed");
    let draft = async |night| world.propose(&[price(night, night, 900)]).await.is("drafted");
    let (waiting, queued) = (draft(101).await, draft(102).await);
    world.site.hang_at(Step::Load);
    world.enqueue(&queued).await;
    world.kill();
    world.site.hang_at(None);
    world.serve(&format!("[accounts.home.listings.{COTTAGE}]\nfloor = 300\nceiling = 500")).await;

    world.ended(&queued).await.stopped("aborted", PAST);
    world.accept(&waiting).await.refused(422, PAST, "above its ceiling of 500");
    let changes = [price(110, 110, 299), price(111, 111, 300), price(112, 112, 501)];
    let problem = world.change(&changes).await.refused(422, PAST, "below its floor of 300");
    assert_eq!(each(&problem["errors"], "index"), [0, 2]);
    world.follow_up(&priced, "undo", json!({})).await.refused(422, PAST, "cannot be restored");
    assert_eq!(world.site.writes(), [SAVE]);
}

#[tokio::test]
async fn lists_abridge_a_large_run_and_say_so_and_keep_an_ordinary_one_whole() {
    let world = World::new().await;
    let draft = async |count| {
        let changes = (0..count).map(|n| price(100 + n, 100 + n, 401 + n));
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
    let shown = world.now(&large).await;
    assert_eq!((items(&shown["changes"]).len(), shown.get("abridged")), (101, None));

    let can_approve = |page: &str, draft: &Value| page.contains(&format!("{}/accept", id(draft)));
    let list = world.page("").await;
    assert!(
        list.contains("Review this large run")
            && can_approve(&list, &ordinary)
            && !can_approve(&list, &large)
    );
    assert!(can_approve(&world.page_of(&large).await, &large));
}
