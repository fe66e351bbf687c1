//! A run's nights for a reader: each old value beside its new one, with nights that are alike told once.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
};

use chrono::NaiveDate;

use crate::domain::{
    Amount, Availability, Change, Currency, Flag, FlagKind, ListingId, Night, NightMap, NightOutcome,
    NightResult, NightState, Nights, Setting,
};

/// What a night has, or is to have, in the fields that a change sets.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Values {
    /// `closed` is a night that a rule or another calendar has closed, and the host has not blocked.
    pub state: Option<&'static str>,
    pub price: Option<Amount>,
    pub is_smart_price: bool,
}

impl Values {
    fn of(night: &Night, settings: &[Setting]) -> Self {
        let mut values = Self::default();
        for setting in settings {
            match setting {
                Setting::Price(_) => {
                    (values.price, values.is_smart_price) = (night.price, night.smart_priced())
                }
                Setting::State(_) => {
                    values.state = Some(match night.state {
                        NightState::Open => "open",
                        NightState::Blocked if night.host_blocked() => "blocked",
                        NightState::Blocked => "closed",
                        NightState::Booked => "booked",
                    });
                }
            }
        }
        values
    }

    fn asked_by(settings: &[Setting]) -> Self {
        settings.iter().fold(Self::default(), |values, setting| match setting {
            Setting::Price(price) => Self { price: Some(*price), ..values },
            Setting::State(Availability::Open) => Self { state: Some("open"), ..values },
            Setting::State(Availability::Blocked) => Self { state: Some("blocked"), ..values },
        })
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.state, self.price) {
            (Some(state), Some(price)) => write!(f, "{state}, {price}"),
            (Some(state), None) => write!(f, "{state}"),
            (None, Some(price)) => write!(f, "{price}"),
            (None, None) => write!(f, "unknown"),
        }
    }
}

/// What a change does to one night. A field that is right already is left out, unless all are.
#[derive(Debug, Clone, PartialEq)]
pub struct Shift {
    pub was: Values,
    pub asked: Values,
    pub currency: Option<Currency>,
    pub is_needless: bool,
    pub flags: Vec<FlagKind>,
    pub outcome: NightOutcome,
    /// What a fresh load showed of a night that was not left as asked, although it was pressed.
    pub seen: Option<Values>,
}

/// Nights of one listing that follow each other, and of which the same is said.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    pub listing_id: ListingId,
    pub nights: Nights,
    pub shift: Shift,
}

/// A run's nights before and after it, with what became of each.
pub struct Comparison<'a> {
    before: &'a NightMap,
    after: &'a NightMap,
    results: HashMap<(&'a ListingId, NaiveDate), &'a NightResult>,
    flags: HashMap<(&'a ListingId, NaiveDate), Vec<FlagKind>>,
}

impl<'a> Comparison<'a> {
    pub fn new(before: &'a NightMap, after: &'a NightMap, results: &'a [NightResult]) -> Self {
        let results = results.iter().map(|night| ((&night.listing_id, night.date), night)).collect();
        Self { before, after, results, flags: HashMap::new() }
    }

    pub fn flagged(mut self, flags: &'a [Flag]) -> Self {
        for flag in flags {
            self.flags.entry((&flag.listing_id, flag.date)).or_default().push(flag.kind);
        }
        self
    }

    /// Every night of `changes`, by listing and then by date.
    pub fn stretches<'c>(&self, changes: impl IntoIterator<Item = &'c Change>) -> Vec<Stretch> {
        let mut nights = BTreeMap::<_, (&Night, Vec<Setting>)>::new();
        for change in changes {
            let named = change.nights().into_iter().flat_map(|all| all.dates());
            for night in named.filter_map(|date| self.before.get(&change.listing_id, date)) {
                let entry = nights.entry((&night.listing_id, night.date)).or_insert((night, Vec::new()));
                entry.1.extend(change.settings());
            }
        }
        let mut stretches = Vec::<Stretch>::new();
        for (night, settings) in nights.into_values() {
            let Some(shift) = self.shift(night, settings) else { continue };
            let alike = stretches
                .last_mut()
                .filter(|last| last.listing_id == night.listing_id && last.shift == shift);
            if !alike.is_some_and(|last| last.nights.extend_to(night.date)) {
                let (listing_id, nights) = (night.listing_id.clone(), Nights::one(night.date));
                stretches.push(Stretch { listing_id, nights, shift });
            }
        }
        stretches
    }

    fn shift(&self, night: &Night, mut settings: Vec<Setting>) -> Option<Shift> {
        let is_needless = settings.iter().all(|setting| setting.needs_no_press(night));
        settings.retain(|setting| is_needless || !setting.needs_no_press(night));
        let result = self.results.get(&(&night.listing_id, night.date))?;
        // Another change may set the night's other field.
        let own = match settings[..] {
            [Setting::State(_)] => result.state_result,
            [Setting::Price(_)] => result.price_result,
            _ => None,
        };
        let outcome = own.unwrap_or(result.result);
        let is_off = matches!(outcome, NightOutcome::Partial | NightOutcome::Unconfirmed);
        let (seen, asked) = (self.after.get(&night.listing_id, night.date), Values::asked_by(&settings));
        Some(Shift {
            was: Values::of(night, &settings),
            asked,
            currency: night.currency.clone(),
            is_needless,
            flags: self.flags.get(&(&night.listing_id, night.date)).cloned().unwrap_or_default(),
            outcome,
            seen: seen.filter(|_| is_off).map(|seen| Values::of(seen, &settings)),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{Operation, run_samples::*};

    fn told(run: &Operation) -> Vec<String> {
        let (effect, results) = (
            work(run).effect(&run.presses, run.state.has_ended()),
            work(run).results(&run.presses, run.state),
        );
        let stretches =
            Comparison::new(&effect.before, &effect.after, &results).stretches(&work(run).changes);
        Vec::from_iter(stretches.iter().map(|Stretch { nights, shift, .. }| {
            let seen = shift.seen.map(|seen| format!(" {seen}")).unwrap_or_default();
            format!("{}: {} > {} {}{seen}", nights.count(), shift.was, shift.asked, shift.outcome)
        }))
    }

    #[test]
    fn no_old_price_is_hidden_in_a_range_and_only_what_changes_is_told() {
        let mut site = february();
        for (date, price) in [(3, 90.0), (5, 120.0)] {
            site.get_mut(&"7".parse().unwrap(), day(date)).unwrap().price = Some(price.try_into().unwrap());
        }
        let changes = [
            change(2, 5, json!({ "price": 120, "state": "open" })),
            change(1, 1, json!({ "price": 120 })),
            change(4, 4, json!({ "state": "blocked" })),
        ];
        assert_eq!(
            told(&drafted(changes[..2].to_vec(), &site)),
            [
                "2: 100 > 120 planned",
                "1: 90 > 120 planned",
                "1: 100 > 120 planned",
                "1: open, 120 > open, 120 already_right"
            ]
        );
        assert_eq!(told(&drafted(changes[2..].to_vec(), &site)), ["1: open > blocked planned"]);
    }

    #[test]
    fn a_stopped_run_tells_its_nights_apart_by_what_became_of_them() {
        let mut site = february();
        let changes = vec![change(1, 3, json!({ "price": 120 })), change(8, 9, json!({ "price": 130 }))];
        let mut run = drafted(changes, &site);
        run.approve("owner", false, NOW).unwrap();
        press(&mut run, &mut site, 1);
        assert_eq!(
            told(&run),
            ["1: 100 > 120 confirmed", "2: 100 > 120 unconfirmed 100", "2: 100 > 130 not_pressed"]
        );
    }
}
