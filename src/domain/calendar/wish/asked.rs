//! What an operation remembers of its request, beside the exact changes that were approved.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem::discriminant,
};

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Amount, CalendarWork, DEDUPE_WINDOW, Flag, ListingId, Night, Operation, Percent, Setting, Wish,
};

/// None of it is part of what an approval covers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Asked {
    /// The wishes that described their nights or prices.
    pub wishes: Vec<Wish>,
    pub reason: Option<String>,
    /// A retry may skip what can no longer be changed.
    pub may_skip: bool,
    pub skipped: Vec<Skipped>,
    /// The nights whose percentage stopped at a floor or a ceiling.
    pub held: Vec<Flag>,
}

/// A night that was asked for and is left as it is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    pub listing_id: ListingId,
    pub date: NaiveDate,
    pub why: Why,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    Past,
    Booked,
    /// By a rule or an import, or by someone whom the calendar does not name.
    Closed,
    NoPrice,
    /// Its floor or ceiling leaves the percentage no room.
    AtBound,
    /// The percentage rounds to the price that it has.
    TooSmall,
    /// Another request has moved it by the same percentage within 24 hours.
    AlreadyMoved,
    /// Of an undo or a retry: it has changed or passed since the earlier run.
    Changed,
}

impl Why {
    /// It follows "the night is".
    pub fn told(self) -> &'static str {
        match self {
            Self::Past => "in the past",
            Self::Booked => "booked",
            Self::Closed => "closed by something else",
            Self::NoPrice => "without a price",
            Self::AtBound => "at or past a floor or ceiling",
            Self::TooSmall => "the same after rounding",
            Self::AlreadyMoved => "already moved by that percentage",
            Self::Changed => "changed or past",
        }
    }
}

impl Asked {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_relative(&self) -> bool {
        self.percentages().next().is_some()
    }

    /// Whether it remembers each percentage that `other` asks for.
    pub fn has_the_percentages_of(&self, other: &Self) -> bool {
        other.percentages().all(|theirs| self.percentages().any(|own| own == theirs))
    }

    fn percentages(&self) -> impl Iterator<Item = Percent> {
        self.wishes.iter().filter_map(|wish| wish.price_percent)
    }
}

impl CalendarWork {
    /// Those that it changes, or would have but for a skip.
    pub fn listings(&self) -> BTreeSet<&ListingId> {
        let skipped = self.asked.skipped.iter().map(|night| &night.listing_id);
        self.changes.iter().map(|change| &change.listing_id).chain(skipped).collect()
    }

    pub fn all_skipped(&self) -> Vec<Skipped> {
        let not_undone =
            |(id, date): &(ListingId, _)| Skipped { listing_id: id.clone(), date: *date, why: Why::Changed };
        self.skipped.iter().map(not_undone).chain(self.asked.skipped.iter().cloned()).collect()
    }

    /// Takes over what still holds of the request that it retries or edits.
    pub fn inherit(&mut self, earlier: &Self) {
        self.stay_fixed = earlier.stay_fixed.priced_by(&self.changes);
        self.asked.reason = self.asked.reason.take().or(earlier.asked.reason.clone());
        if !self.asked.wishes.is_empty() {
            return;
        }
        let prices = |work: &Self| {
            let priced = work.named().filter(|(_, setting)| matches!(setting, Setting::Price(_)));
            HashMap::<_, _>::from_iter(
                priced.map(|(night, price)| ((night.listing_id.clone(), night.date), price)),
            )
        };
        let (then, now) = (prices(earlier), prices(self));
        let is_still_held = |flag: &&Flag| {
            let night = (flag.listing_id.clone(), flag.date);
            then.get(&night) == now.get(&night)
        };
        self.asked.held = earlier.asked.held.iter().filter(is_still_held).cloned().collect();
        let fields = |work: &Self| {
            let named = work.named();
            HashSet::<_>::from_iter(
                named.map(|(night, set)| (night.listing_id.clone(), night.date, discriminant(&set))),
            )
        };
        self.asked.wishes = earlier.asked.wishes.clone();
        // Nobody has checked that an added night is open, or in a gap.
        if !fields(self).is_subset(&fields(earlier)) {
            self.asked.wishes.iter_mut().for_each(|wish| (wish.only, wish.max_gap) = (None, None));
        }
    }
}

impl Operation {
    /// Whether asking for its percentage again could come on top of it: it is open, or it pressed within
    /// 24 hours, or may have.
    pub fn could_compound(&self, now: DateTime<Utc>) -> bool {
        let pressed = self.presses.iter().filter_map(|press| press.attempted_at);
        // After a backup it may have been approved, and then pressed for a day.
        let unknown = self.is_unknown_since_backup().then(|| self.expires_at + DEDUPE_WINDOW);
        !self.state.has_ended() || pressed.chain(unknown).any(|at| now - at < DEDUPE_WINDOW)
    }
}

/// The nights that percentages have lately been pressed on, each with its price from before.
#[derive(Default)]
pub struct Moved(HashMap<(ListingId, NaiveDate, Percent), Option<Amount>>);

impl Moved {
    /// `operations` come newest first.
    pub fn by(operations: &[Operation], now: DateTime<Utc>) -> Self {
        let mut moved = HashMap::new();
        for operation in operations {
            let Some(work) = operation.calendar() else { continue };
            let lately = operation
                .presses
                .iter()
                .filter(|press| press.attempted_at.is_some_and(|at| now - at < DEDUPE_WINDOW));
            let edits = lately.filter_map(|press| press.edit.as_ref());
            let prices = edits.filter(|edit| matches!(edit.setting, Setting::Price(_)));
            for Night { listing_id, date, price, .. } in prices.flat_map(|edit| edit.among(&work.drafted)) {
                let wishes = work.asked.wishes.iter().filter(|wish| wish.covers(listing_id, *date));
                for percent in wishes.filter_map(|wish| wish.price_percent) {
                    moved.entry((listing_id.clone(), *date, percent)).or_insert(*price);
                }
            }
        }
        Self(moved)
    }

    /// A night that is back at its earlier price, as after an undo, can be moved again.
    pub fn has(&self, night: &Night, percent: Percent) -> bool {
        let earlier = self.0.get(&(night.listing_id.clone(), night.date, percent));
        earlier.is_some_and(|earlier| *earlier != night.price)
    }
}
