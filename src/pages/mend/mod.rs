//! Finding again what the site has changed. A candidate counts only once it is proven: rows and cells against
//! the page's own responses, and a control by a trial that commits nothing.
//!
//! This folder holds the means. Each page's own `mend` says what must be on it.

mod contest;
mod control;
mod derive;
mod reading;
mod reservations;
mod sketch;
#[cfg(test)]
mod tests;
mod trial;

use std::{collections::BTreeSet, sync::Arc};

pub use self::control::{Control, Fingerprint, Memory};
pub(super) use self::{
    contest::{Entrant, Finder, contest},
    derive::Wanted,
    reading::{Part, Proof, mend_part},
    reservations::reservations,
    sketch::{Sketch, gist, paired},
    trial::{Touch, mend_button, try_out},
};
use super::Visit;
use crate::selectors::{Override, Pack};

/// What one look over an account's pages has found to mend so far.
#[derive(Default)]
pub struct Mending {
    /// Nothing is typed or selected, so no control is looked for.
    pub only_reads: bool,
    pub mends: Vec<Mend>,
    /// The names of those to which a person has said no. Nothing is built on them.
    declined: BTreeSet<String>,
    /// Guests' and listings' names, which no selector may hold.
    pub(super) private: Vec<String>,
    /// The grid's panel blocks and opens nights, so a listing's own calendar need not.
    pub(super) has_panel: bool,
}

/// One thing that the pack no longer finds.
#[derive(Clone)]
pub struct Mend {
    /// Its first entry.
    pub name: String,
    /// In a host's words, such as "the inbox's rows".
    pub what: &'static str,
    /// Nothing is pressed, typed in or aimed by it.
    pub is_only_read: bool,
    pub finding: Finding,
}

#[derive(Clone)]
pub enum Finding {
    Proven { overrides: Vec<Override>, proof: String },
    Control(Candidates),
    Missing(String),
}

#[derive(Clone)]
pub struct Candidates {
    pub control: Control,
    /// The first is proven, and no other comes near it. Otherwise a person must choose.
    pub is_proven: bool,
    /// The likeliest first. The first has passed its trial.
    pub all: Vec<Candidate>,
    /// The viewport, as a PNG.
    pub picture: Vec<u8>,
}

#[derive(Clone)]
pub struct Candidate {
    pub name: String,
    /// In the viewport.
    pub centre: (f64, f64),
    pub size: (f64, f64),
    /// The overrides that find it, or why it cannot be the control.
    pub overrides: Result<Vec<Override>, &'static str>,
}

impl Mending {
    pub fn of_reads() -> Self {
        Self { only_reads: true, ..Self::default() }
    }

    pub fn declining(declined: BTreeSet<String>) -> Self {
        Self { declined, ..Self::default() }
    }

    /// Records a mend as missing if a person has said no to it, and tells whether they have.
    fn is_declined(&mut self, name: &str, what: &'static str) -> bool {
        let is_declined = self.declined.contains(name);
        if is_declined {
            self.give_up(name, what, "you said that what was found is not it");
        }
        is_declined
    }

    /// Records something that could not be found.
    pub fn give_up(&mut self, name: &str, what: &'static str, why: impl Into<String>) {
        let finding = Finding::Missing(why.into());
        self.mends.push(Mend { name: name.into(), what, is_only_read: false, finding });
    }
}

impl Visit {
    /// With whatever has been proven in this tab.
    pub fn pack(&self) -> Arc<Pack> {
        self.pack.clone()
    }

    /// Looks with these overrides from now on. Returns the pack that it had, unless they are not valid.
    fn try_with(&mut self, overrides: &[Override]) -> Option<Arc<Pack>> {
        let tried = Arc::new(self.pack.with(overrides).ok()?);
        Some(std::mem::replace(&mut self.pack, tried))
    }
}
