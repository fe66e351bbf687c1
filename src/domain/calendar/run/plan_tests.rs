use serde_json::json;

use super::*;
use crate::domain::{
    PriceType, check_changes,
    samples::{blocked, date, night},
};

fn change(first: &str, last: &str, fields: serde_json::Value) -> Change {
    let mut body = json!({ "listing_id": "7", "first_night": first, "last_night": last });
    body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(body).unwrap()
}

fn apply(edits: &[Edit], nights: &mut NightMap) {
    for edit in edits {
        edit.nights
            .dates()
            .for_each(|day| edit.setting.apply(nights.get_mut(&edit.listing_id, day).unwrap()));
    }
}

#[test]
fn nights_that_are_already_right_split_a_change_into_presses() {
    let before =
        vec![night("2030-01-31"), blocked("2030-02-01", BlockReason::Host), night("2030-02-02")].into();
    let edits = plan(&[change("2030-01-31", "2030-02-02", json!({ "state": " Blocked" }))], &before).unwrap();
    let said: Vec<_> = edits.iter().map(ToString::to_string).collect();
    assert_eq!(said, ["block 2030-01-31 on listing 7", "block 2030-02-02 on listing 7"]);
}

#[test]
fn a_night_is_priced_before_it_is_opened() {
    let before = vec![blocked("2030-02-01", BlockReason::Host)].into();
    let edits =
        plan(&[change("2030-02-01", "2030-02-01", json!({ "state": "open", "price": "150" }))], &before)
            .unwrap();
    assert!(matches!(
        edits[..],
        [Edit { setting: Setting::Price(_), .. }, Edit { setting: Setting::State(_), .. }]
    ));
}

#[test]
fn opening_a_night_that_the_host_did_not_close_is_refused_with_the_reason() {
    let before = vec![blocked("2030-02-01", BlockReason::Imported)].into();
    let problem =
        plan(&[change("2030-02-01", "2030-02-01", json!({ "state": "open" }))], &before).unwrap_err();
    assert_eq!(problem.code, Code::NightNotEditable);
    assert!(problem.detail.contains("imported"));
}

#[test]
fn setting_one_field_twice_is_an_overlap_and_two_fields_are_none() {
    let block = change("2030-02-01", "2030-02-03", json!({ "state": "blocked" }));
    let check = |fields| {
        check_changes(&[block.clone(), change("2030-02-03", "2030-02-04", fields)], date("2030-01-01"))
    };
    assert!(check(json!({ "state": "open" })).unwrap_err().detail.contains("2030-02-03"));
    assert_eq!(check(json!({ "price": 90 })), Ok(()));
}

#[test]
fn a_changed_neighbour_spoils_a_right_night() {
    let before: NightMap = vec![night("2030-02-01"), night("2030-02-02")].into();
    let edit =
        &plan(&[change("2030-02-01", "2030-02-01", json!({ "state": "blocked" }))], &before).unwrap()[0];
    let fresh =
        vec![blocked("2030-02-01", BlockReason::Host), blocked("2030-02-02", BlockReason::Host)].into();
    assert_eq!(edit.compare(&before, &fresh).unwrap().wrong, [date("2030-02-02")]);
    assert_eq!(edit.compare(&before, &vec![blocked("2030-02-01", BlockReason::Host)].into()), None);
}

#[test]
fn smart_pricings_drift_changes_no_basis_but_a_new_custom_price_does() {
    let priced = |price: f64, kind| -> NightMap {
        vec![Night { price: price.try_into().ok(), price_type: Some(kind), ..night("2030-02-01") }].into()
    };
    let drafted = priced(100.0, PriceType::DemandBasedPricing);
    let edit = &plan(&[change("2030-02-01", "2030-02-01", json!({ "price": 150 }))], &drafted).unwrap()[0];
    assert_eq!(edit.check_basis(&drafted, &priced(104.0, PriceType::DemandBasedPricing)), Ok(()));
    assert_eq!(
        edit.check_basis(&drafted, &priced(104.0, PriceType::Custom)).unwrap_err().code,
        Code::BasisChanged
    );
}

#[test]
fn any_change_followed_by_its_inverse_restores_every_night() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let days: Vec<_> = date("2030-01-25").iter_days().take(12).map(|day| day.to_string()).collect();
        let mut any_night = |day: &String| Night {
            price: f64::from(random.u8(98..=101)).try_into().ok(),
            ..if random.bool() { night(day) } else { blocked(day, BlockReason::Host) }
        };
        let before: NightMap = days.iter().map(&mut any_night).collect();
        let first = random.usize(..12);
        let fields =
            json!({ "state": random.choice(["open", "blocked"]), "price": random.bool().then_some(100) });
        let edits = plan(&[change(&days[first], &days[random.usize(first..12)], fields)], &before).unwrap();

        let mut nights = before.clone();
        apply(&edits, &mut nights);
        let undo = inverse(
            edits.iter().flat_map(|e| before.within(&e.listing_id, e.nights).map(|n| (n, e.setting))),
        );
        assert!(undo.is_empty() || check_changes(&undo, date("2030-01-01")).is_ok());
        apply(&plan(&undo, &nights).unwrap(), &mut nights);

        let values = |map: &NightMap| map.iter().map(|n| (n.state, n.price)).collect::<Vec<_>>();
        assert_eq!(values(&nights), values(&before));
    }
}
