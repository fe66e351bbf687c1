//! Which press each screenshot belongs to.

use std::collections::BTreeMap;

use super::words::{self, count};
use crate::domain::{Availability, Focus, Operation, Press, Setting, Shot, ShotKind};

/// The pictures of one press, or those of the operation as a whole.
pub struct Scene<'a> {
    pub press: Option<&'a Press>,
    /// Its listings and nights, or its guest.
    pub subject: String,
    pub shots: Vec<&'a Shot>,
    /// The picture before the press, and the one that its verdict rests on.
    pub pair: Option<(&'a Shot, &'a Shot)>,
}

/// What is drawn over a picture.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    /// Its press's nights. Other presses may show in it too, so its pixels would say too much.
    Nights(Focus),
    ChangesSince(&'a Shot),
}

impl Scene<'_> {
    pub fn mark(&self, shot: &Shot) -> Option<Mark<'_>> {
        let before = self.pair.filter(|(_, after)| *after == shot).map(|(before, _)| before);
        shot.focus.map(Mark::Nights).or(before.map(Mark::ChangesSince))
    }

    /// "Price 207".
    pub fn action(&self) -> Option<String> {
        Some(match self.press?.edit.as_ref()?.setting {
            Setting::State(Availability::Blocked) => "Block".into(),
            Setting::State(Availability::Open) => "Open".into(),
            Setting::Price(price) => format!("Price {price}"),
        })
    }
}

/// In the order of the presses. Pictures that cannot be tied to one come last, under the whole run's listings and nights.
pub fn scenes(operation: &Operation) -> Vec<Scene<'_>> {
    let mut by_press = BTreeMap::<usize, Vec<&Shot>>::new();
    for (shot, press) in operation.screenshots.iter().zip(owners(operation)) {
        by_press.entry(press.unwrap_or(usize::MAX)).or_default().push(shot);
    }
    Vec::from_iter(by_press.into_iter().map(|(index, shots)| {
        let press = operation.presses.get(index);
        let settles = |shot: &&Shot| {
            shot.step == ShotKind::After || shot.step == ShotKind::Recheck && operation.doubted_at.is_some()
        };
        // A press that was prepared twice was made on its later reading.
        let before = shots.iter().copied().rfind(|shot| shot.step == ShotKind::Before);
        let pair = before.zip(shots.iter().copied().rfind(settles));
        let pair = pair
            .filter(|(before, after)| press.is_some() && before.removed_at.or(after.removed_at).is_none());
        Scene { press, subject: subject(operation, press), shots, pair }
    }))
}

/// For each screenshot, its press. An older record names none, and has each press's pictures together.
fn owners(operation: &Operation) -> Vec<Option<usize>> {
    let (presses, shots) = (&operation.presses, &operation.screenshots);
    if presses.len() == 1 {
        return vec![Some(0); shots.len()];
    }
    if shots.iter().any(|shot| shot.press.is_some()) {
        return shots.iter().map(|shot| shot.press).collect();
    }
    let (made, mut current) = (Vec::from_iter(presses.iter().map_while(|press| press.attempted_at)), None);
    Vec::from_iter(shots.iter().map(|shot| match shot.step {
        // A press can be prepared twice, so these cannot be counted off.
        ShotKind::Before => Some(*current.insert(made.partition_point(|at| *at < shot.at))),
        ShotKind::BeforePress | ShotKind::Failure => current,
        ShotKind::After => current.take(),
        ShotKind::Recheck | ShotKind::Read | ShotKind::Browser => None,
    }))
}

pub fn subject(operation: &Operation, press: Option<&Press>) -> String {
    let Some(work) = operation.calendar() else {
        return format!(
            "Thread with {}",
            words::guest(operation.reply().and_then(|reply| reply.guest.as_deref()))
        );
    };
    let (listings, nights) = match press.and_then(|press| press.edit.as_ref()) {
        Some(edit) => (Vec::from_iter(edit.listings()), Some(edit.nights)),
        None => (Vec::from_iter(operation.listings()), work.drafted.extent()),
    };
    let name = |id| words::listing(id, &operation.listing_names);
    let listings = match listings[..] {
        [only] => name(only),
        [first, last] => format!("{} and {}", name(first), name(last)),
        [first, .., last] if press.is_some() => {
            format!("{}, from {} to {}", count(listings.len(), "listing"), name(first), name(last))
        }
        _ => count(listings.len(), "listing"),
    };
    format!("{listings} · {}", nights.map(words::nights).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use serde_json::json;

    use super::*;
    use crate::domain::{ShotKind::*, run_samples::*};

    /// Three presses, made at 10, 20 and 30 seconds, with pictures that were taken at these seconds.
    fn run_with(shots: &[(ShotKind, i64, Option<usize>)]) -> Operation {
        let (mut site, at) = (february(), |seconds| NOW + TimeDelta::seconds(seconds));
        let mut run = drafted([1, 3, 5].map(|day| change(day, day, json!({ "price": 120 }))).into(), &site);
        run.approve("owner", false, NOW).unwrap();
        for (index, seconds) in [10, 20, 30].into_iter().enumerate() {
            press(&mut run, &mut site, 1);
            run.presses[index].attempted_at = Some(at(seconds));
        }
        run.screenshots.extend(shots.iter().map(|(step, seconds, press)| {
            let shot =
                json!({ "step": step, "sha256": seconds.to_string(), "at": at(*seconds), "press": press });
            serde_json::from_value::<Shot>(shot).unwrap()
        }));
        run
    }

    fn pairs(run: &Operation) -> Vec<String> {
        Vec::from_iter(scenes(run).iter().map(|Scene { subject, pair, .. }| {
            format!(
                "{subject}: {:?}",
                pair.map(|(before, after)| [before, after].map(|shot| shot.at.timestamp()))
            )
        }))
    }

    #[test]
    fn presses_that_share_a_fresh_load_each_keep_their_own_pair() {
        let shots = [(Before, 18, 1), (Before, 28, 2), (After, 35, 2), (After, 36, 1)];
        assert_eq!(
            pairs(&run_with(&shots.map(|(step, at, press)| (step, at, Some(press))))),
            ["listing 7 · Sun 3 Feb 2030: Some([18, 36])", "listing 7 · Tue 5 Feb 2030: Some([28, 35])"]
        );
    }

    #[test]
    fn in_an_older_record_a_press_that_was_prepared_twice_shifts_no_label() {
        let shots =
            [(Before, 6), (Failure, 7), (Before, 8), (After, 12), (Before, 18), (After, 22), (Recheck, 50)];
        assert_eq!(
            pairs(&run_with(&shots.map(|(step, at)| (step, at, None)))),
            [
                "listing 7 · Fri 1 Feb 2030: Some([8, 12])",
                "listing 7 · Sun 3 Feb 2030: Some([18, 22])",
                "listing 7 · Fri 1 Feb to Tue 5 Feb 2030: None"
            ]
        );
    }
}
