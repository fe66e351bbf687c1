//! From a calendar change to presses, and from what was written back to its inverse.

use std::collections::HashMap;

use crate::domain::{
    Availability, BlockReason, Change, Code, Day, Edit, Fault, ListingId, Night, NightMap, NightState,
    Nights, Problem, Setting, faults,
};

/// The presses that carry out `changes` on nights that stand as `before`. Nights that are
/// already right get none.
pub fn plan(changes: &[Change], before: &NightMap) -> Result<Vec<Edit>, Problem> {
    let mut wanted = Vec::new();
    for change in changes {
        for night in before.within(&change.listing_id, change.nights()?) {
            check_night(change, night)?;
            wanted.extend(
                change
                    .settings()
                    .filter(|setting| !setting.needs_no_press(night))
                    .map(|setting| (night, setting)),
            );
        }
    }
    Ok(join(wanted))
}

/// Each change that these nights do not allow, with its first cause.
pub fn unplannable(changes: &[Change], before: &NightMap) -> Vec<Fault> {
    faults(changes, |change| {
        before.within(&change.listing_id, change.nights()?).try_for_each(|night| check_night(change, night))
    })
}

fn check_night(change: &Change, night: &Night) -> Result<(), Problem> {
    let (date, listing) = (night.date, &night.listing_id);
    let not_editable =
        |why: &str| Err(Problem::new(Code::NightNotEditable, format!("{date} on listing {listing} {why}")));
    match (night.state, night.reason, change.state) {
        (NightState::Booked, ..) => not_editable("is booked"),
        (_, Some(reason), Some(Availability::Open)) if !night.host_blocked() => not_editable(&format!(
            "is not blocked by the host, so opening it would change nothing (reason: {reason})"
        )),
        (_, Some(BlockReason::Unknown), Some(Availability::Blocked)) if night.coarse => not_editable(
            "is closed already, and this calendar does not say by whom, so a block of your own could not be \
             proven; leave that night out",
        ),
        _ if change.price.is_some() && night.price.is_none() => {
            not_editable("shows no price, so a new one could not be proven")
        }
        _ => Ok(()),
    }?;
    // Last, since a night that cannot be changed may show no currency, and can be skipped.
    if let Some(currency) =
        change.currency.as_ref().filter(|currency| night.currency.as_ref() != Some(currency))
    {
        let actual = night.currency.as_ref().map_or("an unknown currency".into(), ToString::to_string);
        return Err(Problem::new(
            Code::InvalidRequest,
            format!("wrong currency: listing {listing} is priced in {actual}, not {currency}"),
        ));
    }
    Ok(())
}

/// Joins consecutive nights that get the same setting.
fn join(mut wanted: Vec<(&Night, Setting)>) -> Vec<Edit> {
    wanted.sort_by_key(|(night, setting)| (&night.listing_id, setting.turn(), night.date));
    let mut edits: Vec<Edit> = Vec::new();
    for (night, setting) in wanted {
        let open =
            edits.last_mut().filter(|edit| edit.listing_id == night.listing_id && edit.setting == setting);
        if !open.is_some_and(|edit| edit.nights.extend_to(night.date)) {
            edits.push(Edit::new(night.listing_id.clone(), Nights::one(night.date), setting));
        }
    }
    edits
}

/// The changes that give each of `written` (an earlier night, and what was set on it) its own
/// earlier value. What cannot be restored is left out: a price with a fraction, and a night that was
/// closed for no known reason, which opening would put on sale.
pub fn inverse<'a>(written: impl IntoIterator<Item = (&'a Night, Setting)>) -> Vec<Change> {
    let earlier = written.into_iter().filter_map(|(night, setting)| Some((night, setting.value_in(night)?)));
    let settable = earlier.filter(|(night, setting)| match setting {
        Setting::Price(price) => price.is_whole(),
        Setting::State(Availability::Open) => night.reason != Some(BlockReason::Unknown),
        Setting::State(Availability::Blocked) => true,
    });
    let wanted: Vec<_> = settable.collect();
    let currencies: HashMap<_, _> =
        wanted.iter().filter_map(|(night, _)| Some((&night.listing_id, night.currency.as_ref()?))).collect();
    let currency = |listing: &ListingId| currencies.get(listing).copied().cloned();
    let change = |edit: Edit| {
        let (state, price, currency) = match edit.setting {
            Setting::State(state) => (Some(state), None, None),
            Setting::Price(price) => (None, Some(price), currency(&edit.listing_id)),
        };
        let (first_night, last_night) = (Day(edit.nights.first()), Day(edit.nights.last()));
        Change { listing_id: edit.listing_id, first_night, last_night, state, price, currency }
    };
    join(wanted.clone()).into_iter().map(change).collect()
}

#[cfg(test)]
#[path = "plan_tests.rs"]
mod tests;
