//! What the console shows of a calendar run, and how a stopped one is finished there.

use reqwest::Method;

use super::harness::*;
use crate::domain::NightState;

#[tokio::test]
async fn every_night_of_a_long_run_has_its_old_and_new_price_on_the_card_and_in_the_report() {
    let world = World::new().await;
    world.site.set_price(999, 177, PriceType::Custom);
    let changes =
        [COTTAGE, STUDIO].map(|listing| (1..=1000).map(move |n| nights(listing, n, n, "price", 200 + n % 2)));
    let draft = world.propose(&Vec::from_iter(changes.into_iter().flatten())).await.is("drafted");
    let odd_one = format!("{}</th><td>177</td><td><strong>201</strong>", day(999).format("%a %-d %b %Y"));
    let report = world.page(&format!("/operations/{}/report.html", id(&draft))).await;
    for (page, unfolded) in [(world.page_of(&draft).await, 0), (report, 2)] {
        assert_eq!((page.matches("<th scope=\"row\">").count(), page.matches(&odd_one).count()), (2000, 1));
        assert_eq!(page.matches(" open><summary><strong>").count(), unfolded);
    }
}

#[tokio::test]
async fn the_rest_of_a_run_in_doubt_is_drafted_with_the_hosts_word_and_skips_a_new_booking() {
    let world = World::new().await;
    let start = world.site.record();
    world.site.handle(Handling::Withhold);
    let run =
        world.change(&[price(10, 11, 201), price(20, 20, 202), price(30, 30, 203)]).await.is("unconfirmed");
    world.site.store_withheld();
    world.site.handle(Handling::Store);
    world.site.edit(COTTAGE, 30, |night| night.state = NightState::Booked);
    let page = world.page_of(&run).await;
    let told = [
        "Why it stopped",
        "2 nights that are not confirmed",
        "2 nights are still to do",
        "What do you see",
        "Do the rest",
    ];
    assert!(told.map(|words| page.find(words).expect(words)).is_sorted());

    let rest = world.request(Method::POST, &format!("/console/operations/{}/retry", id(&run)));
    assert_eq!(rest.bearer_auth(&world.owner).body("outcome=happened").send().await.unwrap().status(), 303);
    let run = world.now(&run).await;
    assert_eq!(
        (&run["resolution"]["outcome"], &run["human_action_needed"]),
        (&json!("happened"), &json!(false))
    );
    assert!(!world.page_of(&run).await.contains("Do the rest"));
    let draft = json!({ "id": run["follow_ups"][0]["operation_id"] });
    assert!(world.page_of(&draft).await.contains("1 night skipped: booked"));
    world.accept(&draft).await.is("confirmed");
    assert_eq!(world.site.writes(), [SAVE; 2]);
    let prices =
        [(10, "open 201"), (11, "open 201"), (20, "open 202")].map(|(night, now)| changed(night, now));
    assert_eq!(world.site.changed_nights(&start)[..3], prices);
}

#[tokio::test]
async fn nights_that_were_right_already_are_not_counted_as_done() {
    let world = World::new().await;
    world.site.set_price(10, 201, PriceType::Custom);
    world.site.handle(Handling::Refuse);
    let page = world.page_of(&world.change(&[price(10, 11, 201)]).await.is("failed")).await;
    assert!(page.contains("0 of 1 night ") && page.contains("Try again") && !page.contains("Do the rest"));
}

#[tokio::test]
async fn the_rest_of_a_run_leaves_alone_what_was_finished_and_has_been_changed_since() {
    let world = World::new().await;
    for (night, price) in [(10, 150), (11, 201)] {
        world.site.set_price(night, price, PriceType::Custom);
    }
    let start = world.site.record();
    let run = world.propose(&[price(10, 11, 201), price(20, 20, 202)]).await.is("drafted");
    world.site.hang_at(Step::Saved);
    world.enqueue(&run).await;
    world.site.until_it_hangs().await;
    assert!(world.follow_up(&run, "cancel?wait=0", json!({})).await.status < 300);
    world.site.hang_at(None);
    world.ended(&run).await.is("partial");

    world.site.set_price(10, 150, PriceType::Custom);
    world.follow_up(&run, "retry", approved()).await.refused(409, "basis_changed", &day(10).to_string());
    let canceled = world.follow_up(&run, "retry", json!({})).await.is("drafted");
    assert!(world.follow_up(&canceled, "cancel", json!({})).await.status < 500);
    world.site.set_price(11, 160, PriceType::Custom);
    let again = world.follow_up(&canceled, "retry", json!({})).await.is("drafted");
    assert_eq!(each(&again["skipped"], "date"), [day(11).to_string()]);
    assert!(world.follow_up(&again, "cancel", json!({})).await.status < 500);

    let rest = world.follow_up(&run, "retry", json!({})).await.is("drafted");
    assert_eq!(each(&rest["skipped"], "why"), ["changed", "changed"]);
    world.accept(&rest).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start), [changed(11, "open 160"), changed(20, "open 202")]);
}

#[tokio::test]
async fn the_form_refuses_to_block_a_booked_night_and_a_change_that_skips_every_night_is_a_warning() {
    let world = World::new().await;
    world.site.edit(COTTAGE, 10, |night| night.state = NightState::Booked);
    let send = async |what: &str| {
        let form = format!("listing=home/{COTTAGE}&first_night.0={0}&last_night.0={0}&{what}", day(10));
        let request = world.request(Method::POST, "/console/calendar");
        request.bearer_auth(&world.owner).body(form).send().await.unwrap()
    };
    assert!(send("state.0=blocked").await.text().await.unwrap().contains("is booked"));
    for what in ["price.0=200", "state.0=blocked&skip_uneditable=on"] {
        let sent = send(what).await;
        let address = sent.headers()["location"].to_str().unwrap();
        let page = world.page(address.trim_start_matches("/console")).await;
        assert!(page.contains("notice warn\">Nothing was changed"), "{page}");
        assert!(page.contains("badge warn\">Nothing changed") && !page.contains("badge good"));
    }
}
