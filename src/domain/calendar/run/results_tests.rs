use serde_json::json;

use super::{NightOutcome::*, *};
use crate::domain::{Change, Code, Day, Operation, Problem, run_samples::*, samples::night};

fn outcomes(run: &Operation) -> Vec<NightOutcome> {
    work(run).results(&run.presses, run.state).iter().map(|night| night.result).collect()
}

/// Blocks day 1, then prices days 1 to 3, and day 5. Day 4 is right already.
fn approved() -> Operation {
    let changes = vec![
        change(1, 1, json!({ "state": "blocked" })),
        change(1, 3, json!({ "price": 120 })),
        change(4, 4, json!({ "price": 100 })),
        change(5, 5, json!({ "price": 130 })),
    ];
    let mut run = drafted(changes, &february());
    run.approve("owner", false, NOW).unwrap();
    run
}

#[test]
fn a_save_that_stored_only_some_nights_ends_the_run_and_each_night_says_how_it_stands() {
    let (mut run, mut site) = (approved(), february());
    assert_eq!(outcomes(&run), [Planned, Planned, Planned, AlreadyRight, Planned]);
    press(&mut run, &mut site, 1);
    press(&mut run, &mut site, 2);
    assert_eq!(outcomes(&run), [Confirmed, Confirmed, Unconfirmed, AlreadyRight, NotPressed]);
    assert_eq!(
        Progress::of(&run.presses, &work(&run).results(&run.presses, run.state)),
        Progress { presses: 3, presses_confirmed: 1, nights: 5, nights_done: 3 }
    );
}

#[test]
fn a_night_that_got_one_of_its_two_fields_is_partial_and_an_aborted_run_vouches_for_none() {
    let (mut run, mut aborted) = (approved(), approved());
    press(&mut run, &mut february(), 1);
    for run in [&mut run, &mut aborted] {
        run.stop(Problem::new(Code::Canceled, "canceled")).unwrap();
    }
    assert_eq!(outcomes(&run), [Partial, NotPressed, NotPressed, AlreadyRight, NotPressed]);
    assert_eq!(outcomes(&aborted), [NotPressed; 5]);
}

#[test]
fn only_a_field_that_the_run_left_as_asked_can_have_changed_since() {
    let (mut run, mut site) = (approved(), february());
    press(&mut run, &mut site, 1);
    press(&mut run, &mut site, 3);
    run.stop(Problem::new(Code::Canceled, "canceled")).unwrap();
    let listing = "7".parse().unwrap();
    for repriced in [2, 4, 5] {
        Setting::Price(90.0.try_into().unwrap()).apply(site.get_mut(&listing, day(repriced)).unwrap());
    }
    site.insert(Night { state: NightState::Booked, price: None, ..night("2030-02-03") });
    let changed = work(&run).changed_in(&site, &run.presses, run.state);
    assert_eq!(Vec::from_iter(changed.iter().map(|night| night.date)), [day(2), day(4)]);
}

/// Work that grew with the square of the nights would take minutes here.
#[test]
fn the_largest_run_with_a_press_for_every_night_is_planned_and_reported() {
    let listings = (100..140).map(|id: u32| id.to_string().parse::<ListingId>().unwrap());
    let nights = listings.flat_map(|listing_id| {
        let dates = day(1).iter_days().take(500);
        dates.map(move |date| Night { listing_id: listing_id.clone(), date, ..night("2030-02-01") })
    });
    let site: NightMap = nights.collect();
    let prices = [110, 120].map(|price| change(1, 1, json!({ "price": price })));
    let changes = site.iter().zip(prices.iter().cycle()).map(|(night, price)| Change {
        listing_id: night.listing_id.clone(),
        first_night: Day(night.date),
        last_night: Day(night.date),
        ..price.clone()
    });
    let run = drafted(changes.collect(), &site);
    assert_eq!((run.presses.len(), outcomes(&run).len()), (20_000, 20_000));
    assert_eq!(work(&run).effect(&run.presses, false).inverse.len(), 40);
}
