//! How a night has changed between two readings, and who changed it.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::domain::{ListingId, Night, NightState, Operation, Outcome, Press, PressState, Setting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NightField {
    State,
    Price,
    MinNights,
}

/// This is a stored record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NightChange {
    pub listing_id: ListingId,
    pub date: NaiveDate,
    pub field: NightField,
    /// A state's name, or a number.
    pub before: Value,
    pub after: Value,
    /// When a reading first showed it. It happened after the reading before.
    pub seen_at: DateTime<Utc>,
    /// An operation's id, or `outside`.
    pub by: String,
}

impl NightChange {
    pub const OUTSIDE: &str = "outside";

    /// What differs, as if from outside. Smart Pricing's drift is left out, and so is all between a source
    /// that tells less and one that tells more.
    pub fn between(then: &Night, now: &Night, seen_at: DateTime<Utc>) -> Vec<Self> {
        let is_priced = [then, now].iter().all(|night| night.state != NightState::Booked)
            && !(then.smart_priced() && now.smart_priced());
        let fields = [
            (NightField::State, json!(then.state), json!(now.state), true),
            (NightField::Price, json!(then.price), json!(now.price), is_priced),
            (NightField::MinNights, json!(then.min_nights), json!(now.min_nights), true),
        ];
        let differs = |(_, before, after, counts): &(_, Value, Value, bool)| {
            *counts && then.coarse == now.coarse && !before.is_null() && !after.is_null() && before != after
        };
        let change = |(field, before, after, _)| {
            let (listing_id, date, by) = (now.listing_id.clone(), now.date, Self::OUTSIDE.into());
            Self { listing_id, date, field, before, after, seen_at, by }
        };
        fields.into_iter().filter(differs).map(change).collect()
    }

    /// Credits it to an operation that pressed just this on the night, and whose press the reading of
    /// `last_read` cannot have shown yet.
    pub fn credit(&mut self, now: &Night, last_read: DateTime<Utc>, operations: &[Operation]) {
        let has_done_it = |operation: &Operation, press: &Press| {
            let said = operation.resolution.as_ref().map(|resolution| resolution.outcome);
            let is_new = match press.state {
                PressState::Planned | PressState::Failed => false,
                PressState::Attempted | PressState::Unconfirmed if said.is_none() => true,
                PressState::Unconfirmed if said == Some(Outcome::DidNotHappen) => false,
                _ => press.attempted_at >= Some(last_read),
            };
            is_new
                && press.edit.as_ref().is_some_and(|edit| {
                    let field = if matches!(edit.setting, Setting::Price(_)) {
                        NightField::Price
                    } else {
                        NightField::State
                    };
                    field == self.field && edit.names(&now.listing_id, now.date) && edit.shows_in(now)
                })
        };
        if let Some(operation) = operations
            .iter()
            .find(|operation| operation.presses.iter().any(|press| has_done_it(operation, press)))
        {
            self.by.clone_from(&operation.id);
        }
    }
}
