//! Which presses may wait for one fresh load together, and what the verdicts make of their operation.

use chrono::{DateTime, Utc};

use crate::domain::{Code, Operation, Press, PressState, Problem, Reaction, Sighting, State};

/// The most presses that share a proof.
const SHARED_PROOF: usize = 20;

impl Operation {
    /// The presses that were made, and have no verdict yet.
    pub fn unproven(&self) -> Vec<usize> {
        self.presses_that(|state| state == PressState::Attempted)
    }

    /// The presses whose verdict is not `confirmed`.
    pub fn doubted(&self) -> Vec<usize> {
        self.presses_that(|state| matches!(state, PressState::Unconfirmed | PressState::Failed))
    }

    fn presses_that(&self, is_wanted: impl Fn(PressState) -> bool) -> Vec<usize> {
        self.presses
            .iter()
            .enumerate()
            .filter(|(_, press)| is_wanted(press.state))
            .map(|(at, _)| at)
            .collect()
    }

    /// The press that may be made now. The first is proven by itself. A later one need not wait for the
    /// proof of those that the site has accepted, unless it is on one of their nights.
    pub fn next_press(&self) -> Option<usize> {
        let (first, _) = self.current_press()?;
        let waiting =
            self.presses.iter().skip(first).take_while(|press| press.state == PressState::Attempted);
        let next = first + waiting.clone().count();
        let press = self.presses.get(next).filter(|press| press.state == PressState::Planned)?;
        let may_wait = |earlier: &Press| {
            matches!(earlier.reaction, Some(Reaction::Accepted { .. }))
                && earlier
                    .edit
                    .as_ref()
                    .zip(press.edit.as_ref())
                    .is_some_and(|(one, other)| !one.is_within(0, other))
        };
        let may_share = first > 0 && !self.manual && next - first < SHARED_PROOF;
        (next == first || may_share && waiting.into_iter().all(may_wait)).then_some(next)
    }

    /// A proof holds a press to the nights on either side of it, which another that shares it may change.
    pub(in crate::domain::operation) fn introduce(&mut self, index: usize) {
        let Some(edit) = self.presses[index].edit.clone() else { return };
        for earlier in self.unproven().into_iter().filter(|earlier| *earlier != index) {
            if let Some(other) = self.presses[earlier].edit.clone().filter(|other| other.is_within(1, &edit))
            {
                self.presses[earlier].beside.push(edit.clone());
                self.presses[index].beside.push(other);
            }
        }
    }

    /// Judges press `index` by its latest sighting. An operation that had ended makes no more presses.
    pub fn judge(&mut self, index: usize, sighting: Option<Sighting>, now: DateTime<Utc>) {
        if sighting.is_some() {
            (self.presses[index].sighting, self.verified_at) = (sighting, Some(now));
        }
        self.presses[index].state = self.presses[index].verdict().0;
        // Only the last press that was made can have failed, so one that may have been written comes first.
        let doubted = self.doubted().first().copied();
        self.error = doubted.and_then(|first| self.presses[first].verdict().1);
        match doubted {
            Some(first) => {
                self.doubted_at.get_or_insert(now);
                self.state = match self.presses[first].state {
                    PressState::Failed if first > 0 => State::Partial,
                    PressState::Failed => State::Failed,
                    _ => State::Unconfirmed,
                };
            }
            None if self.current_press().is_none() => self.confirm(now),
            None if self.state.has_ended() => {
                let why = "a press showed only later, and those after it were not made";
                (self.state, self.error) = (State::Partial, Some(Problem::new(Code::NotSeen, why)));
            }
            None => {}
        }
    }
}

#[cfg(test)]
#[path = "proof_tests.rs"]
mod tests;
