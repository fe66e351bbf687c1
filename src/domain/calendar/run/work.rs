//! What a calendar operation found, what it left, and how to go back.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Asked, Availability, Baseline, BlockReason, Change, Code, Day, Flag, List, ListingId, Night, NightMap,
    NightState, Press, PressState, PriceType, Problem, Rows, Setting, StayFixed, detour_of, inverse,
    large_move, merge, plan,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CalendarWork {
    pub changes: Vec<Change>,
    /// Every named night as it stood in the draft: the basis.
    pub drafted: NightMap,
    /// Of an undo: the nights that it leaves alone, because they have changed or passed.
    pub skipped: Vec<(ListingId, NaiveDate)>,
    /// Of an undo: the nights that it cannot hand back to the listing's own pricing.
    #[serde(default)]
    pub stay_fixed: StayFixed,
    /// The nights that the last recheck found changed by something else, as it found them.
    #[serde(default)]
    pub changed_since: NightMap,
    #[serde(default, skip_serializing_if = "Asked::is_empty")]
    pub asked: Asked,
}

/// A calendar operation's nights. Until it ends, presses not yet made count as planned.
pub struct Effect {
    pub before: NightMap,
    pub after: NightMap,
    pub inverse: Vec<Change>,
    pub flags: Vec<Flag>,
    pub warnings: Vec<String>,
}

impl Effect {
    /// The inverse of the nights that still stand as they were written, and the others.
    pub fn undo(&self, live: &NightMap, today: NaiveDate) -> (Vec<Change>, Vec<(ListingId, NaiveDate)>) {
        let (undoable, skipped): (Vec<_>, Vec<_>) =
            named(&self.inverse, &self.before).partition(|(earlier, setting)| {
                let (listing, date) = (&earlier.listing_id, earlier.date);
                self.after.get(listing, date).zip(live.get(listing, date)).is_some_and(|(written, now)| {
                    date >= today && now.state != NightState::Booked && !setting.differs(written, now)
                })
            });
        let skipped = skipped.into_iter().map(|(night, _)| (night.listing_id.clone(), night.date));
        (inverse(undoable), BTreeSet::from_iter(skipped).into_iter().collect())
    }
}

/// `changes` without the nights before `today`.
pub fn still_ahead(changes: &[Change], today: NaiveDate) -> Vec<Change> {
    let ahead = changes.iter().filter(|change| change.last_night.0 >= today);
    ahead.map(|change| Change { first_night: change.first_night.max(Day(today)), ..change.clone() }).collect()
}

/// Each night that `changes` name, with each thing that they set on it.
fn named<'a>(changes: &'a [Change], nights: &'a NightMap) -> impl Iterator<Item = (&'a Night, Setting)> {
    changes.iter().flat_map(move |change| {
        let nights = change.nights().into_iter().flat_map(|range| nights.within(&change.listing_id, range));
        nights.flat_map(|night| change.settings().map(move |setting| (night, setting)))
    })
}

impl CalendarWork {
    pub fn plan(changes: Vec<Change>, live: &NightMap, rows: &Rows) -> Result<(Self, List<Press>), Problem> {
        let presses = merge(plan(&changes, live)?, rows, live)
            .into_iter()
            .map(|edit| Press { edit: Some(edit), ..Press::default() });
        let drafted = named(&changes, live).map(|(night, _)| night.clone()).collect();
        Ok((Self { changes, drafted, ..Self::default() }, presses.collect()))
    }

    /// Each named night as it was drafted, with each thing that is set on it.
    pub fn named(&self) -> impl Iterator<Item = (&Night, Setting)> {
        named(&self.changes, &self.drafted)
    }

    /// The nights as press `index` must find them.
    pub fn basis_of(&self, presses: &List<Press>, index: usize) -> NightMap {
        let edit = presses.get(index).and_then(|press| press.edit.as_ref());
        let nights = edit.into_iter().flat_map(|edit| edit.among(&self.drafted)).cloned();
        let after_detour = |mut night| {
            detour_of(presses, index).inspect(|detour| detour.setting.apply(&mut night));
            night
        };
        nights.map(after_detour).collect()
    }

    /// Whether an equal proposal, drafted at another time, found the same values in the fields that both set.
    pub fn has_the_basis_of(&self, other: &Self) -> bool {
        self.named().all(|(night, setting)| {
            let theirs = other.drafted.get(&night.listing_id, night.date);
            theirs.is_some_and(|theirs| !setting.differs(night, theirs))
        })
    }

    /// The changes that name a night which needed no press.
    pub fn with_unpressed_nights(&self) -> Vec<Change> {
        let has_one = |change: &&Change| {
            named(std::slice::from_ref(*change), &self.drafted)
                .any(|(night, setting)| setting.needs_no_press(night))
        };
        self.changes.iter().filter(has_one).cloned().collect()
    }

    /// Checks that the nights which needed no press still need none: `confirmed` speaks for them too.
    pub fn check_unpressed(&self, live: &NightMap) -> Result<(), Problem> {
        let still_right = |night: &Night, setting: Setting| {
            live.get(&night.listing_id, night.date)
                .is_some_and(|now| setting.holds_for(now) && now.state != NightState::Booked)
        };
        match named(&self.changes, &self.drafted)
            .find(|(night, setting)| setting.needs_no_press(night) && !still_right(night, *setting))
        {
            Some((night, _)) => {
                let why = format!(
                    "{} on listing {} has been changed since the draft was made",
                    night.date, night.listing_id
                );
                Err(Problem::new(Code::BasisChanged, why))
            }
            None => Ok(()),
        }
    }

    pub fn effect(&self, presses: &List<Press>, ended: bool) -> Effect {
        let mut before = self.drafted.clone();
        // Backwards, so that a night pressed twice keeps its reading from before the first press.
        for press in presses.iter().rev() {
            if let (Some(edit), Some(Baseline::Nights(read))) = (&press.edit, &press.baseline) {
                edit.among(read).for_each(|night| before.insert(night.clone()));
            }
        }
        let mut after = before.clone();
        let mut written: Vec<(&Night, Setting)> = Vec::new();
        for (press, edit) in presses.iter().filter_map(|press| Some((press, press.edit.as_ref()?))) {
            for earlier in edit.among(&before) {
                let seen = press
                    .nights_sighting()
                    .and_then(|sighting| sighting.nights.get(&earlier.listing_id, earlier.date));
                let is_written = match (seen, after.get_mut(&earlier.listing_id, earlier.date)) {
                    (Some(seen), Some(night)) => {
                        *night = seen.clone();
                        press.state == PressState::Confirmed
                            || !press.never_left() && edit.setting.differs(earlier, seen)
                    }
                    (None, Some(night)) if !ended => {
                        edit.setting.apply(night);
                        true
                    }
                    // Pressed and never seen: we do not know how the night stands.
                    (None, _) if press.state == PressState::Unconfirmed => {
                        after.remove(&earlier.listing_id, earlier.date);
                        false
                    }
                    _ => false,
                };
                written.extend(is_written.then_some((earlier, edit.setting)));
            }
        }
        // A night whose price was set by way of a detour has been written twice.
        let mut counted = BTreeSet::new();
        written.retain(|(night, setting)| {
            counted.insert((&night.listing_id, night.date, matches!(setting, Setting::Price(_))))
        });
        let flags = named(&self.changes, &before).filter_map(|(night, setting)| match setting {
            Setting::Price(price) => large_move(night, price),
            Setting::State(_) => None,
        });
        let mut flags: Vec<_> = flags.collect();
        let (inverse, mut warnings) =
            (inverse(written.iter().copied()), self.warnings(presses, &written, &after, flags.len()));
        flags.extend(self.asked.held.iter().cloned());
        warnings.extend(self.stay_fixed.warning("this undo"));
        warnings.extend(StayFixed::of(&inverse, &before).warning("an undo"));
        Effect { before, after, inverse, flags, warnings }
    }

    fn warnings(
        &self,
        presses: &List<Press>,
        written: &[(&Night, Setting)],
        after: &NightMap,
        large_moves: usize,
    ) -> Vec<String> {
        let priced = || {
            written
                .iter()
                .filter(|(_, setting)| matches!(setting, Setting::Price(_)))
                .map(|(night, _)| *night)
        };
        let opened = written.iter().filter(|(_, setting)| *setting == Setting::State(Availability::Open));
        let detoured = (0..presses.len()).filter_map(|index| detour_of(presses, index));
        let blocked = Setting::State(Availability::Blocked);
        let unexplained = |night: &Night| night.reason == Some(BlockReason::Unknown);
        let opened_blindly = opened.clone().filter(|(night, _)| night.coarse && unexplained(night));
        let in_a_gap = named(&self.changes, after)
            .filter(|(night, setting)| *setting == Setting::State(Availability::Open) && night.is_in_a_gap());
        let counted = [
            (
                written.iter().filter(|(night, setting)| *setting == blocked && unexplained(night)).count(),
                "closed already, for no known reason: the inverse leaves the block, since opening would lift both",
            ),
            (
                opened_blindly.count(),
                "closed for a reason that this calendar does not give; opening lifts no rule or import",
            ),
            (
                priced().filter(|night| night.coarse && night.price_type == Some(PriceType::Unknown)).count(),
                "perhaps on Smart Pricing, which a fixed price ends",
            ),
            (
                priced().filter(|night| night.smart_priced()).count(),
                "on Smart Pricing, which a fixed price ends",
            ),
            (
                priced().filter(|night| night.price.is_some_and(|price| !price.is_whole())).count(),
                "priced with a fraction, which the inverse cannot restore",
            ),
            (
                opened.filter(|(night, _)| night.still_closed_by.is_some()).count(),
                "closed for another reason too; see `still_closed_by`",
            ),
            (in_a_gap.count(), "open, but in a gap shorter than the minimum stay, which no guest can book"),
            (
                detoured.map(|edit| edit.nights.count()).sum(),
                "at that price only through Smart Pricing. The site saves no unchanged price, so one press moves \
                it by 1 and the next fixes it as asked",
            ),
            (large_moves, "moved in price by more than half; see `flags`"),
            (self.asked.held.len(), "held at a floor or ceiling, short of the percentage; see `flags`"),
            (
                self.changed_since.iter().count(),
                "changed by something else since, as the last recheck found; see `changed_since`",
            ),
        ];
        let said =
            |(count, what)| format!("{count} {} {what}", if count == 1 { "night is" } else { "nights are" });
        let skipped = self.skipped.iter().map(|(listing, date)| {
            format!("{date} on listing {listing} has changed or passed, and is not undone")
        });
        counted.into_iter().filter(|(count, _)| *count > 0).map(said).chain(skipped).collect()
    }
}
