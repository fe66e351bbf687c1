use super::*;
use serde_json::json;

use crate::domain::{Baseline, NightMap, Setting, Step, changes_key, run_samples::*};

fn two_prices() -> Operation {
    drafted(vec![change(1, 2, json!({ "price": 120 })), change(5, 5, json!({ "price": 130 }))], &february())
}

#[test]
fn content_that_changes_after_the_draft_is_neither_approved_nor_pressed() {
    let alter = |operation: &mut Operation| {
        operation.presses[1].edit.as_mut().unwrap().setting = Setting::Price(13.0.try_into().unwrap());
    };
    let mut draft = two_prices();
    alter(&mut draft);
    assert_eq!(draft.approve("owner", false, NOW).unwrap_err().code, Code::ContentDiffers);

    let mut approved = two_prices();
    approved.approve("owner", false, NOW).unwrap();
    approved.remember_content();
    assert_eq!(approved.may_press(0, NOW), Ok(()));
    assert!(Operation { manual: true, ..approved.clone() }.check_seal().is_err());
    alter(&mut approved);
    assert_eq!(approved.may_press(0, NOW).unwrap_err().code, Code::ContentDiffers);
}

#[test]
fn the_same_nights_are_the_same_proposal_however_they_are_cut_and_ordered() {
    let both = |first, last| change(first, last, json!({ "price": 120, "state": "blocked" }));
    let whole = changes_key(&[both(1, 4)]);
    let cut = [
        change(3, 4, json!({ "price": 120, "currency": "EUR" })),
        change(3, 4, json!({ "state": "blocked" })),
        both(1, 2),
    ];
    assert_eq!(changes_key(&cut), whole);
    for other in [vec![both(1, 5)], vec![both(1, 2), both(4, 4)], vec![change(1, 4, json!({ "price": 120 }))]]
    {
        assert_ne!(changes_key(&other), whole);
    }
}

#[test]
fn a_decline_stands_for_fourteen_days_or_until_an_approver_says_otherwise() {
    let decided = |step: &str, day| {
        let at = NOW + TimeDelta::days(day);
        let steps = vec![Step {
            at,
            step: StepKind::Became(step.parse().unwrap()),
            actor: "owner".into(),
            detail: String::new(),
        }];
        Operation { steps: steps.into(), ..two_prices() }
    };
    let stands = |equal: &[Operation], day| check_not_declined(equal, NOW + TimeDelta::days(day)).is_err();
    assert!(stands(&[decided("drafted", 2), decided("declined", 1), decided("approved", 0)], 14));
    assert!(!stands(&[decided("declined", 1)], 15));
    assert!(!stands(&[decided("approved", 2), decided("declined", 1)], 3));
}

#[test]
fn a_voided_operation_makes_no_further_press_and_does_not_claim_that_none_was_made() {
    let mut waiting = two_prices();
    waiting.approve("owner", false, NOW).unwrap();
    let (mut between, mut pressing) = (waiting.clone(), waiting.clone());
    press(&mut between, &mut february(), 2);
    pressing.attempt(0, Baseline::Nights(NightMap::default()), NOW).unwrap();

    for (mut operation, state) in
        [(two_prices(), State::Expired), (waiting, State::Expired), (between, State::Partial)]
    {
        operation.void(NOW);
        assert_eq!(operation.state, state);
        assert!(operation.escalation().unwrap().what_happened.contains("may have been carried out"));
        assert!(operation.may_have_been_written());
        let nights = operation.calendar().unwrap().results(&operation.presses_as_known(), state);
        assert_eq!(nights.last().unwrap().result, crate::domain::NightOutcome::Unconfirmed);
    }
    pressing.void(NOW);
    assert_eq!(pressing.state, State::Attempted);
    assert_eq!(pressing.may_press(1, NOW).unwrap_err().code, Code::Restored);
}
