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
