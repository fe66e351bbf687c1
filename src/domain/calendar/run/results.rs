//! What became of each night of a calendar run, and how far the run has come.

use std::{
    collections::{BTreeMap, HashMap},
    mem::discriminant,
};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    CalendarWork, List, ListingId, Night, NightMap, NightState, Press, PressState, Setting, State,
};

/// Of a night's two fields, the later of these speaks for the night.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NightOutcome {
    AlreadyRight,
    Confirmed,
    Planned,
    NotPressed,
    Failed,
    /// One of the night's presses was confirmed, and another failed or was not made.
    Partial,
    Attempted,
    Unconfirmed,
}

impl NightOutcome {
    pub fn is_done(self) -> bool {
        self <= Self::Confirmed
    }

    fn of(press: &Press, listing: &ListingId, date: NaiveDate, ended: bool) -> Self {
        let seen = press.nights_sighting().and_then(|sighting| sighting.nights.get(listing, date));
        let is_seen = || press.edit.as_ref().zip(seen).is_some_and(|(edit, night)| edit.shows_in(night));
        match press.state {
            PressState::Planned if ended => Self::NotPressed,
            PressState::Planned => Self::Planned,
            PressState::Attempted => Self::Attempted,
            PressState::Confirmed => Self::Confirmed,
            PressState::Unconfirmed if is_seen() => Self::Confirmed,
            PressState::Unconfirmed => Self::Unconfirmed,
            PressState::Failed => Self::Failed,
        }
    }

    fn with(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Confirmed, Self::NotPressed | Self::Failed) => Self::Partial,
            (_, later) => later,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NightResult {
    pub listing_id: ListingId,
    pub date: NaiveDate,
    pub result: NightOutcome,
    /// Null if the run does not set this night's state.
    pub state_result: Option<NightOutcome>,
    /// Null if the run does not set this night's price.
    pub price_result: Option<NightOutcome>,
}

impl NightResult {
    fn field(&mut self, setting: Setting) -> &mut Option<NightOutcome> {
        match setting {
            Setting::State(_) => &mut self.state_result,
            Setting::Price(_) => &mut self.price_result,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub presses: usize,
    pub presses_confirmed: usize,
    pub nights: usize,
    /// Confirmed, or already right.
    pub nights_done: usize,
}

impl Progress {
    pub fn of(presses: &List<Press>, results: &[NightResult]) -> Self {
        Self {
            presses: presses.len(),
            presses_confirmed: presses.iter().filter(|press| press.state == PressState::Confirmed).count(),
            nights: results.len(),
            nights_done: results.iter().filter(|night| night.result.is_done()).count(),
        }
    }
}

impl CalendarWork {
    /// One for each named night, by listing and then by date.
    pub fn results(&self, presses: &List<Press>, state: State) -> Vec<NightResult> {
        self.results_by_night(presses, state).into_values().collect()
    }

    fn results_by_night(
        &self,
        presses: &List<Press>,
        state: State,
    ) -> BTreeMap<(&ListingId, NaiveDate), NightResult> {
        // A run that never began may have stopped over one of the nights that were right.
        let never_began = matches!(state, State::Aborted | State::Declined | State::Expired);
        let unpressed = if never_began { NightOutcome::NotPressed } else { NightOutcome::AlreadyRight };
        let mut pressed = HashMap::new();
        for (press, edit) in presses.iter().filter_map(|press| Some((press, press.edit.as_ref()?))) {
            for (listing, date) in edit.places() {
                let outcome = NightOutcome::of(press, listing, date, state.has_ended());
                // A price that is set by way of a detour has two presses.
                let so_far = pressed.entry((listing, date, discriminant(&edit.setting))).or_insert(outcome);
                *so_far = so_far.with(outcome);
            }
        }
        let mut results = BTreeMap::new();
        for (Night { listing_id, date, .. }, setting) in self.named() {
            let outcome =
                pressed.get(&(listing_id, *date, discriminant(&setting))).copied().unwrap_or(unpressed);
            let night = results.entry((listing_id, *date)).or_insert_with(|| NightResult {
                listing_id: listing_id.clone(),
                date: *date,
                result: outcome,
                state_result: None,
                price_result: None,
            });
            (*night.field(setting), night.result) = (Some(outcome), night.result.with(outcome));
        }
        results
    }

    /// The nights that the run left as asked and `live` shows otherwise. A booking ends a night's
    /// price and its being open in the ordinary way, so only one over a block counts.
    pub fn changed_in(&self, live: &NightMap, presses: &List<Press>, state: State) -> NightMap {
        let (mut results, after) = (self.results_by_night(presses, state), self.effect(presses, true).after);
        let changed = self.named().filter_map(|(Night { listing_id, date, .. }, setting)| {
            results.get_mut(&(listing_id, *date))?.field(setting).filter(|outcome| outcome.is_done())?;
            let (left, now) = after.get(listing_id, *date).zip(live.get(listing_id, *date))?;
            let is_sold = now.state == NightState::Booked && matches!(setting, Setting::Price(_));
            (setting.differs(left, now) && !is_sold).then(|| now.clone())
        });
        changed.collect()
    }
}

#[cfg(test)]
#[path = "results_tests.rs"]
mod tests;
