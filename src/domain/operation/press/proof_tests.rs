use serde_json::json;

use super::*;
use crate::domain::{Baseline, NightMap, Nights, Setting, run_samples::*};

const ACCEPTED: Reaction = Reaction::Accepted { message_id: None };

/// A price of its own for each of the first `nights` of February, of which the first is confirmed.
fn begun(nights: u8, site: &mut NightMap) -> Operation {
    let changes = (1..=nights).map(|n| change(n, n, json!({ "price": 200 + u32::from(n) })));
    let mut run = drafted(changes.collect(), site);
    run.approve("owner", false, NOW).unwrap();
    press(&mut run, site, 1);
    run
}

/// Makes the next press on a reading of `read`, and leaves it unproven. The `site` stores it, if there is one.
fn attempt(run: &mut Operation, read: &NightMap, site: Option<&mut NightMap>, reaction: Reaction) {
    let index = run.next_press().unwrap();
    let edit = run.presses[index].edit.clone().unwrap();
    let before = read.within(&edit.listing_id, edit.nights.with_neighbours(day(1))).cloned().collect();
    run.attempt(index, Baseline::Nights(before), NOW).unwrap();
    run.presses[index].reaction = Some(reaction);
    if let Some(site) = site {
        edit.setting.apply(site.get_mut(&edit.listing_id, edit.nights.first()).unwrap());
    }
}

fn prove(run: &mut Operation, presses: Vec<usize>, site: &NightMap) -> Vec<PressState> {
    for index in presses {
        let sighting = run.presses[index].compare(site).map(Sighting::Nights);
        run.judge(index, sighting, NOW);
    }
    run.presses.iter().map(|press| press.state).collect()
}

#[test]
fn the_first_press_is_proven_alone_and_then_twenty_at_most_share_a_proof() {
    let mut site = february();
    let mut first = drafted([1, 5].map(|n| change(n, n, json!({ "price": 150 }))).into(), &site);
    first.approve("owner", false, NOW).unwrap();
    attempt(&mut first, &site, None, ACCEPTED);
    assert_eq!(first.next_press(), None);

    let mut run = begun(25, &mut site);
    let read = site.clone();
    while run.next_press().is_some() {
        attempt(&mut run, &read, Some(&mut site), ACCEPTED);
    }
    let unproven = run.unproven();
    assert_eq!(unproven, Vec::from_iter(1..=SHARED_PROOF));
    assert!(run.may_press(21, NOW).is_err() && run.stop(Problem::new(Code::Canceled, "no")).is_err());
    assert_eq!(prove(&mut run, unproven, &site)[..21], [PressState::Confirmed; 21]);
    assert_eq!((run.state, run.next_press()), (State::Attempted, Some(21)));
}

#[test]
fn any_other_answer_and_a_night_that_is_pressed_again_need_the_proof_first() {
    let refusal = Problem::new(Code::Refused, "no");
    for reaction in
        [Reaction::Unknown("lost".into()), Reaction::Refused(refusal.clone()), Reaction::NeverLeft(refusal)]
    {
        let mut site = february();
        let mut run = begun(4, &mut site);
        attempt(&mut run, &site, None, ACCEPTED);
        attempt(&mut run, &site, None, reaction);
        assert_eq!(run.next_press(), None);
    }
    let mut site = february();
    let mut run = begun(3, &mut site);
    run.presses[2].edit.as_mut().unwrap().nights = Nights::new(day(2), day(3)).unwrap();
    run.sealed_sha256 = None;
    attempt(&mut run, &site, None, ACCEPTED);
    assert_eq!(run.next_press(), None);
}

#[test]
fn each_press_of_a_shared_proof_has_its_own_verdict_and_a_doubt_outweighs_a_refusal() {
    use PressState::*;
    let mut site = february();
    let mut run = begun(6, &mut site);
    let read = site.clone();
    attempt(&mut run, &read, Some(&mut site), ACCEPTED);
    attempt(&mut run, &read, None, ACCEPTED);
    attempt(&mut run, &read, Some(&mut site), ACCEPTED);
    attempt(&mut run, &read, None, Reaction::Refused(Problem::new(Code::Refused, "no")));
    let states = prove(&mut run, vec![1, 2, 3, 4], &site);
    assert_eq!(states, [Confirmed, Confirmed, Unconfirmed, Confirmed, Failed, Planned]);
    assert_eq!((run.state, run.doubted(), run.next_press()), (State::Unconfirmed, vec![2, 4], None));
    assert!(run.is_unresolved() && run.error.as_ref().unwrap().detail.contains("2030-02-03"));

    let late = run.presses[2].edit.clone().unwrap();
    late.setting.apply(site.get_mut(&late.listing_id, day(3)).unwrap());
    prove(&mut run, vec![2], &site);
    assert_eq!((run.state, run.error.unwrap().code), (State::Partial, Code::Refused));
}

#[test]
fn a_neighbour_may_change_only_as_the_press_beside_it_was_approved_to() {
    let mut site = february();
    let mut run = begun(3, &mut site);
    let read = site.clone();
    attempt(&mut run, &read, Some(&mut site), ACCEPTED);
    attempt(&mut run, &read, Some(&mut site), ACCEPTED);
    let blocked = Setting::State(crate::domain::Availability::Blocked);
    blocked.apply(site.get_mut(&"7".parse().unwrap(), day(3)).unwrap());
    assert_eq!(prove(&mut run, vec![1, 2], &site)[1..], [PressState::Unconfirmed; 2]);
}
