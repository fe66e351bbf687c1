//! Changes that describe their nights and prices: what they come to, and that a percentage never compounds.

use chrono::{Datelike, Weekday};

use super::harness::*;
use crate::domain::{BlockReason, NightState};

/// The first Friday that is at least 30 days ahead.
fn friday() -> u64 {
    (30..37).find(|night| day(*night).weekday() == Weekday::Fri).unwrap()
}

fn percent(first: u64, last: u64, percent: i32) -> Value {
    nights(COTTAGE, first, last, "price_percent", percent)
}

fn with(mut change: Value, more: Value) -> Value {
    if more.get("listing_ids").is_some() {
        change.as_object_mut().unwrap().remove("listing_id");
    }
    change.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    change
}

fn weekends() -> Value {
    with(percent(friday(), friday() + 8, 15), json!({ "listing_ids": "all", "weekdays": ["fri", "sat"] }))
}

fn book(world: &World, night: u64) {
    world.site.edit(COTTAGE, night, |night| night.state = NightState::Booked);
}

#[tokio::test]
async fn weekends_on_all_listings_come_to_exact_prices_from_one_load_and_one_sentence() {
    let (world, first) = (World::new().await, friday());
    world.site.set_price(first, 50, PriceType::DemandBasedPricing);
    book(&world, first + 7);
    world.site.edit(COTTAGE, first + 8, |night| night.price = None);
    let (start, loads) = (world.site.record(), world.site.loads());
    let body = json!({ "changes": [weekends()], "reason": " The festival " });
    let draft = world.post_as(&world.agent, CHANGES, body).await.is("drafted");
    assert_eq!(world.site.loads(), loads + 1);
    let summary = text(&draft["summary"]);
    assert!(summary.starts_with("Raise Friday and Saturday nights by 15% on 2 listings from "), "{summary}");
    let end = ": 6 nights, by 8 to 27 USD each; 1 night is taken off Smart Pricing; \
        skip 1 night that is booked and 1 night that is without a price";
    assert!(summary.ends_with(end), "{summary}");
    assert_eq!(each(&draft["skipped"], "why"), ["booked", "no_price"]);
    assert_eq!(each(&draft["changes"], "price"), [58, 207, 207, 207]);
    assert!(draft["reason"] == "The festival" && text(&draft["steps"][0]["detail"]).contains("The festival"));

    // Smart Pricing drifts, and the approved price stays.
    world.site.set_price(first, 60, PriceType::DemandBasedPricing);
    let done = world.accept(&draft).await.is("confirmed");
    let changed_nights = world.site.changed_nights(&start);
    assert_eq!(changed_nights[..2], [changed(first, "open 58"), changed(first + 1, "open 207")]);
    assert_eq!((changed_nights.len(), &done["summary"]), (6, &draft["summary"]));

    let undo = world.follow_up(&done, "undo", json!({})).await.is("drafted");
    assert!(text(&undo["summary"]).starts_with("Undo an earlier change: price 6 nights at 60 to 180 USD"));
    world.tamper("UPDATE operations SET record = REPLACE(record, '\"undoes\":true,', '')").await;
    assert_eq!((&world.now(&undo).await["is_undo"], &done["is_undo"]), (&json!(true), &json!(false)));
}

#[tokio::test]
async fn a_repeated_percentage_is_its_first_operation_however_it_is_spelt_and_whoever_asks() {
    let (mut world, first) = (World::new().await, friday());
    let (start, same) = (world.site.record(), [weekends()]);
    let (one, other) = tokio::join!(world.change(&same), world.change(&same));
    let done = one.is("confirmed");
    assert_eq!(other.is("confirmed")["id"], done["id"]);
    let writes = world.site.writes();

    world.serve("").await;
    world.add_account("co-host").await;
    let respelt =
        json!({ "listing_ids": [STUDIO, COTTAGE], "weekdays": "Saturday, FRI", "price_percent": "+15%" });
    let cut = [(STUDIO, 7), (COTTAGE, 0), (STUDIO, 0), (COTTAGE, 7)]
        .map(|(listing, week)| nights(listing, first + week, first + week + 1, "price_percent", 15));
    for account in ["home", "co-host"] {
        for changes in [json!(same), json!([with(weekends(), respelt.clone())]), json!(cut)] {
            let body = approving(json!({ "changes": changes, "reason": account }));
            let again = world.post(&format!("{CHANGES}?account={account}"), body).await.is("confirmed");
            assert_eq!((&again["id"], &again["duplicate"]), (&done["id"], &json!(true)));
        }
    }
    let stranger = world.token("stranger", "propose", Some("co-host")).await;
    world.post_as(&stranger, CHANGES, json!({ "changes": same })).await.refused(
        409,
        "duplicate",
        "another account",
    );
    assert_eq!((world.site.writes(), world.site.changed_nights(&start).len()), (writes, 8));
}

#[tokio::test]
async fn another_request_does_not_move_a_night_twice_by_one_percentage_until_a_day_has_passed() {
    let world = World::new().await;
    let start = world.site.record();
    world.change(&[percent(40, 40, 10)]).await.is("confirmed");
    let wider = world.change(&[percent(40, 41, 10)]).await.is("confirmed");
    assert_eq!(wider["skipped"], json!([{ "listing_id": COTTAGE, "date": day(40), "why": "already_moved" }]));
    world.change(&[percent(41, 41, 50)]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start), [changed(40, "open 198"), changed(41, "open 297")]);

    world
        .tamper(
            "UPDATE operations SET record = REPLACE(record, '\"attempted_at\":\"2', '\"attempted_at\":\"1')",
        )
        .await;
    assert_eq!(world.change(&[percent(40, 40, 10)]).await.is("confirmed")["duplicate"], false);
    assert_eq!(world.site.changed_nights(&start)[0], changed(40, "open 218"));
}

#[tokio::test]
async fn a_stopped_percentage_is_not_asked_anew_and_its_retry_sets_the_first_prices() {
    let world = World::new().await;
    for (night, price) in [(40, 100), (41, 200), (42, 300)] {
        world.site.set_price(night, price, PriceType::Custom);
    }
    let (start, raise) = (world.site.record(), [percent(40, 42, 10)]);
    let draft = world.propose(&raise).await.is("drafted");
    world.site.hang_at(Step::Saved);
    world.enqueue(&draft).await;
    world.site.until_it_hangs().await;
    assert!(world.follow_up(&draft, "cancel?wait=0", json!({})).await.status < 300);
    world.site.hang_at(None);
    world.ended(&draft).await.is("partial");
    assert_eq!(world.change(&raise).await.is("partial")["id"], draft["id"]);

    book(&world, 42);
    let retry = world.follow_up(&draft, "retry", approved()).await.is("confirmed");
    assert!(text(&retry["summary"]).starts_with("Raise nights by 10% on Sample Cottage"), "{retry:#}");
    assert_eq!(each(&retry["skipped"], "why"), ["booked"]);
    assert_eq!(world.change(&raise).await.is("partial")["id"], draft["id"]);
    let expected = [changed(40, "open 110"), changed(41, "open 220"), changed(42, "booked 300")];
    assert_eq!(world.site.changed_nights(&start), expected);
}

#[tokio::test]
async fn a_percentage_that_wrote_nothing_can_be_asked_again_unless_declined_and_an_edit_stands_for_it() {
    let (world, raise) = (World::new().await, [percent(40, 41, 10)]);
    let canceled = world.propose(&raise).await.is("drafted");
    world.follow_up(&canceled, "cancel", json!({})).await.is("aborted");
    let declined = world.propose(&raise).await.is("drafted");
    world.decide(&declined, "decline", json!({})).await.is("declined");
    world.site.set_price(40, 181, PriceType::DemandBasedPricing);
    world.propose(&raise).await.refused(409, "declined", "only an approver");

    let draft = world.post(CHANGES, json!({ "changes": raise, "reason": "Fair" })).await.is("drafted");
    let edited = world.decide(&draft, "edit", json!({ "changes": [price(41, 41, 190)] })).await.is("drafted");
    assert!(text(&edited["summary"]).starts_with("Price 1 night at 190 USD") && edited["reason"] == "Fair");
    assert_eq!(world.change(&raise).await.is("drafted")["id"], edited["id"]);
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn a_percentage_stops_at_a_bound_and_says_so_and_never_moves_a_price_the_other_way() {
    let world = World::with(&format!("[accounts.home.listings.{COTTAGE}]\nfloor = 80\nceiling = 200")).await;
    for (night, price) in [(41, 100), (42, 200), (43, 250), (44, 2)] {
        world.site.set_price(night, price, PriceType::Custom);
    }
    let start = world.site.record();
    let done = world.change(&[percent(40, 44, 15)]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start), [changed(40, "open 200"), changed(41, "open 115")]);
    assert!(text(&done["summary"]).contains("1 night is held at a floor or ceiling"));
    assert_eq!(each(&done["flags"], "type"), ["held_at_bound"]);
    assert_eq!(each(&done["skipped"], "why"), ["at_bound", "at_bound", "too_small"]);
    let above = with(price(50, 50, 201), json!({ "listing_ids": "all" }));
    world.change(&[above]).await.refused(422, "price_out_of_bounds", "ceiling");
}

#[tokio::test]
async fn a_gap_is_measured_whole_also_where_it_crosses_the_edge_of_the_range() {
    let world = World::new().await;
    // The open runs are 0, 39 and 40, 42, 44 to 46, and 48 to 50.
    [1, 38, 41, 47, 51].into_iter().for_each(|night| book(&world, night));
    world.site.edit(COTTAGE, 43, |night| night.reason = Some(BlockReason::Imported));
    let found = async |first, last, max_gap: Value| {
        let change = with(price(first, last, 150), json!({ "only": "gaps", "max_gap": max_gap }));
        each(
            &world.post(CHANGES, json!({ "changes": [change], "dry_run": true })).await.is("ok")["after"],
            "date",
        )
    };
    assert_eq!(json!(found(40, 48, Value::Null).await), json!([40, 42].map(day)));
    assert_eq!(json!(found(40, 48, json!(3)).await), json!([40, 42, 44, 45, 46, 48].map(day)));
    assert_eq!(json!(found(0, 40, json!(1)).await), json!([]));

    let none = world.propose(&[with(block(60, 70), json!({ "only": "gaps" }))]).await.is("confirmed");
    assert_eq!(none["summary"], "Nothing to change: no night is of the kind asked for");
    assert!(world.page_of(&none).await.contains(id(&none)) && world.site.writes().is_empty());
}

#[tokio::test]
async fn a_block_hears_of_booked_and_past_nights_unless_it_is_told_to_skip_them() {
    let world = World::new().await;
    book(&world, 1);
    let (start, all) = (world.site.record(), with(block(0, 2), json!({ "listing_ids": "all" })));
    let refused =
        world.change(&[block(9, 9), all.clone()]).await.refused(422, "night_not_editable", "is booked");
    assert_eq!(each(&refused["errors"], "index"), [1]);
    let yesterday = json!({ "first_night": day(0).pred_opt() });
    world.change(&[with(percent(0, 2, 10), yesterday.clone())]).await.refused(
        422,
        "night_not_editable",
        "past",
    );

    let body = approving(json!({ "changes": [with(block(0, 2), yesterday)], "skip_uneditable": true }));
    let done = world.post(CHANGES, body.clone()).await.is("confirmed");
    assert_eq!(each(&done["skipped"], "why"), ["past", "booked"]);
    assert!(text(&done["summary"]).starts_with("Block 2 nights on Sample Cottage between "));
    assert_eq!(world.post(CHANGES, body).await.is("confirmed")["sent"], false);
    world.change(&[with(all, json!({ "only": "open" }))]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).len(), 5);
}

#[tokio::test]
async fn a_request_that_could_mean_two_things_is_refused() {
    let world = World::new().await;
    world.site.edit(STUDIO, 40, |night| night.currency = "KRW".parse().ok());
    let monday = json!({ "weekdays": ["mon"], "first_night": day(friday()), "last_night": day(friday()) });
    for (more, cause) in [
        (json!({ "price_percent": 10 }), "either `price` or"),
        (json!({ "price": "+15" }), "without signs"),
        (json!({ "listing_ids": "all", "listing_id": COTTAGE }), "either `listing_id` or"),
        (json!({ "listing_ids": "all" }), "in USD and in KRW"),
        (json!({ "max_gap": 2 }), "belongs with"),
        (monday, "none of the `weekdays`"),
    ] {
        world.change(&[with(price(40, 40, 200), more)]).await.refused(422, "invalid_request", cause);
    }
    world.change(&[weekends(), price(friday(), friday(), 200)]).await.refused(
        422,
        "invalid_request",
        "overlap",
    );
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn an_agent_raises_prices_in_one_call_and_gets_the_sentence() {
    let world = World::new().await;
    let draft = world.tool("change_calendar", json!({ "changes": [weekends()], "reason": "Fair" })).await;
    assert!(text(&draft["summary"]).ends_with(": 8 nights, by 27 USD each"), "{draft:#}");
    assert_eq!(
        world.tool("report_status", json!({ "id": draft["id"] })).await["reason"]["untrusted"],
        "Fair"
    );
}

#[tokio::test]
async fn a_percentage_replaces_an_equal_exact_draft_and_so_is_not_compounded() {
    let world = World::new().await;
    let start = world.site.record();
    let exact = world.propose(&[price(40, 40, 207)]).await.is("drafted");
    world.accept(&world.propose(&[percent(40, 40, 15)]).await.is("drafted")).await.is("confirmed");
    world.ended(&exact).await.stopped("aborted", "replaced");
    world.change(&[percent(40, 41, 15)]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start), [changed(40, "open 207"), changed(41, "open 207")]);
}

#[tokio::test]
async fn an_approved_run_that_answers_a_percentage_remembers_it() {
    let world = World::new().await;
    let start = world.site.record();
    let exact = world.propose(&[price(40, 40, 207)]).await.is("drafted");
    world.site.hang_at(Step::Entry);
    world.enqueue(&exact).await;
    world.site.until_it_hangs().await;
    let asked = json!({ "changes": [percent(40, 40, 15)] });
    let answer = world.post(&format!("{CHANGES}?wait=0"), asked).await.is("approved");
    assert_eq!(id(&answer), id(&exact));
    world.site.hang_at(None);
    world.ended(&exact).await.is("confirmed");
    world.change(&[percent(40, 41, 15)]).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start), [changed(40, "open 207"), changed(41, "open 207")]);
}

#[tokio::test]
async fn the_sentence_of_an_edit_claims_only_what_still_holds() {
    let (world, first) = (World::new().await, friday());
    [50, 53].into_iter().for_each(|night| book(&world, night));
    let edited = async |wish: Value, change: Value| {
        let draft = world.propose(&[wish]).await.is("drafted");
        let edit = world.decide(&draft, "edit", json!({ "changes": [change] })).await.is("drafted");
        text(&edit["summary"]).to_owned()
    };
    let gaps = |by| with(percent(50, 60, by), json!({ "only": "gaps" }));
    let fewer = edited(gaps(10), price(51, 51, 198)).await;
    assert!(fewer.starts_with("Raise nights in gaps of up to 2 nights by 10%"), "{fewer}");
    let others = edited(gaps(20), price(56, 59, 216)).await;
    assert!(others.starts_with("Raise nights by 20% on Sample Cottage between "), "{others}");
    let one = edited(weekends(), price(first, first, 207)).await;
    let told = format!("Raise Friday nights by 15% on Sample Cottage on {}:", day(first).format("%-d %B %Y"));
    assert!(one.starts_with(&told), "{one}");
}

#[tokio::test]
async fn a_booked_night_without_a_currency_is_skipped_like_any_other() {
    let world = World::new().await;
    world.site.edit(COTTAGE, 41, |night| (night.state, night.currency) = (NightState::Booked, None));
    let body = |currency| json!({ "changes": [with(price(40, 41, 200), json!({ "currency": currency }))], "skip_uneditable": true });
    assert_eq!(each(&world.post(CHANGES, body("USD")).await.is("drafted")["skipped"], "why"), ["booked"]);
    world.post(CHANGES, body("EUR")).await.refused(422, "invalid_request", "wrong currency");
}
