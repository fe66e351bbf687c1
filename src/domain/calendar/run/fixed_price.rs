//! Fixed prices: making one where Smart Pricing shows the same amount, and those that an undo leaves.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Amount, Change, Code, Edit, List, ListingId, NightMap, Nights, Press, PriceBounds, PriceType, Problem,
    Setting,
};

impl Edit {
    /// The site saves only a price that differs from the one it shows.
    pub(super) fn needs_a_detour(&self, live: &NightMap) -> bool {
        matches!(self.setting, Setting::Price(price) if self.among(live).all(|night| night.price == Some(price)))
    }
}

/// Nights that Smart Pricing has at the wanted amount get a press for the next amount that their `bounds`
/// allow, and then their own.
pub fn with_detours(
    presses: List<Press>,
    live: &NightMap,
    bounds: &BTreeMap<ListingId, PriceBounds>,
) -> Result<List<Press>, Problem> {
    let mut all = List::default();
    for press in presses {
        if let Some(edit @ Edit { setting: Setting::Price(price), listing_id, nights, .. }) = &press.edit
            && edit.needs_a_detour(live)
        {
            let bounds = bounds.get(listing_id).copied().unwrap_or_default();
            let near =
                [1.0, -1.0].into_iter().filter_map(|step| Amount::try_from(price.as_f64() + step).ok());
            let Some(detour) = near.into_iter().find(|near| bounds.allow(*near)) else {
                let why = format!(
                    "Smart Pricing has {nights} on listing {listing_id} at {price} already; to fix that price, \
                    another must be saved first, and the floor and ceiling allow none"
                );
                return Err(Problem::new(Code::PriceOutOfBounds, why));
            };
            all.push(Press {
                edit: Some(Edit { setting: Setting::Price(detour), ..edit.clone() }),
                ..Press::default()
            });
        }
        all.push(press);
    }
    Ok(all)
}

/// The press before `index`, if it is that one's detour.
pub fn detour_of(presses: &List<Press>, index: usize) -> Option<&Edit> {
    let (before, edit) =
        presses.get(index.checked_sub(1)?)?.edit.as_ref().zip(presses.get(index)?.edit.as_ref())?;
    let are_prices = [before, edit].iter().all(|edit| matches!(edit.setting, Setting::Price(_)));
    (are_prices && (&before.listing_id, before.nights) == (&edit.listing_id, edit.nights)).then_some(before)
}

/// Nights that had no price of their own, and keep one when their amount is restored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StayFixed(Vec<(ListingId, Nights)>);

impl StayFixed {
    /// Those among the nights that `inverse` restores to how they were `before`.
    pub fn of(inverse: &[Change], before: &NightMap) -> Self {
        let priced = inverse.iter().filter(|change| change.price.is_some());
        let nights = priced.flat_map(|change| {
            change.nights().into_iter().flat_map(|nights| before.within(&change.listing_id, nights))
        });
        let not_fixed = nights.filter(|night| night.price_type != Some(PriceType::Custom));
        Self::in_runs(not_fixed.map(|night| (&night.listing_id, night.date)))
    }

    /// Those that an edit or a retry of the undo still prices.
    pub fn priced_by(&self, changes: &[Change]) -> Self {
        let nights =
            self.0.iter().flat_map(|(listing, nights)| nights.dates().map(move |date| (listing, date)));
        Self::in_runs(nights.filter(|(listing, date)| {
            let mut own =
                changes.iter().filter(|change| change.price.is_some() && change.listing_id == **listing);
            own.any(|change| change.nights().is_ok_and(|nights| nights.contains(*date)))
        }))
    }

    fn in_runs<'a>(nights: impl Iterator<Item = (&'a ListingId, NaiveDate)>) -> Self {
        let mut runs: Vec<(ListingId, Nights)> = Vec::new();
        for (listing, date) in nights {
            let last = runs.last_mut().filter(|(known, _)| known == listing);
            if !last.is_some_and(|(_, run)| run.extend_to(date)) {
                runs.push((listing.clone(), Nights::one(date)));
            }
        }
        Self(runs)
    }

    /// `undo` is what the warning calls the change that restores them.
    pub fn warning(&self, undo: &str) -> Option<String> {
        const MOST_NAMED: usize = 5;
        let (named, others) = self.0.split_at(self.0.len().min(MOST_NAMED));
        let mut runs =
            Vec::from_iter(named.iter().map(|(listing, nights)| format!("{nights} on listing {listing}")));
        let more: usize = others.iter().map(|(_, nights)| nights.count()).sum();
        runs.extend((more > 0).then(|| format!("and {more} more")));
        (!runs.is_empty()).then(|| {
            format!(
                "after {undo} these nights keep a fixed price, at their earlier amount, and do not follow the \
                listing's base price or Smart Pricing: {}",
                runs.join("; ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{NightOutcome, State, run_samples::*};

    fn site() -> NightMap {
        let mut site = february();
        for (n, kind) in [(1, PriceType::DemandBasedPricing), (3, PriceType::Custom)] {
            site.get_mut(&"7".parse().unwrap(), day(n)).unwrap().price_type = Some(kind);
        }
        site
    }

    #[test]
    fn a_price_that_only_smart_pricing_has_is_set_by_way_of_the_next_that_the_bounds_allow() {
        let mut site = site();
        let mut run = drafted(vec![change(1, 3, json!({ "price": 100 }))], &site);
        let prices = |floor: f64, ceiling: f64| {
            let bounds = PriceBounds { floor: floor.try_into().ok(), ceiling: ceiling.try_into().ok() };
            let presses =
                with_detours(run.presses.clone(), &site, &[("7".parse().unwrap(), bounds)].into()).ok()?;
            Some(Vec::from_iter(
                presses.iter().flat_map(|press| &press.edit).map(|edit| json!(edit.setting)["price"].clone()),
            ))
        };
        assert_eq!(
            json!([prices(1.0, 200.0), prices(1.0, 100.0), prices(100.0, 100.0)]),
            json!([[101, 100], [99, 100], null])
        );

        run.presses = with_detours(run.presses, &site, &BTreeMap::new()).unwrap();
        run.sealed_sha256 = Some(run.content_sha256());
        run.approve("host", false, NOW).unwrap();
        for index in 0..2 {
            let edit = run.presses[index].edit.clone().unwrap();
            assert_eq!(edit.check_basis(&work(&run).basis_of(&run.presses, index), &site), Ok(()));
            press(&mut run, &mut site, 1);
            let if_stopped = work(&run).results(&run.presses, State::Partial)[0].result;
            assert_eq!(if_stopped, [NightOutcome::Partial, NightOutcome::Confirmed][index]);
        }
        let effect = work(&run).effect(&run.presses, true);
        assert_eq!((run.state, effect.inverse.len()), (State::Confirmed, 1));
        assert_eq!(effect.after.iter().next().unwrap().custom_price(), 100.0.try_into().ok());
    }

    #[test]
    fn an_undo_names_the_nights_that_had_no_price_of_their_own() {
        let run = drafted(vec![change(1, 4, json!({ "price": 120 }))], &site());
        let warnings = work(&run).effect(&run.presses, false).warnings;
        let named = format!("{} on listing 7; {} on listing 7", Nights::new(day(1), day(2)).unwrap(), day(4));
        assert!(warnings.last().unwrap().ends_with(&named), "{warnings:?}");
    }
}
