//! What a reading says of itself: what it lacks, what was blocked, and what a person should look into.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a partial reading lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    /// Threads that could belong in the answer.
    Threads,
    /// When threads' last messages were written.
    Times,
    /// Who wrote threads' last messages.
    Senders,
    /// A thread's older messages.
    Messages,
    Prices,
    /// Reservations, or which of them holds a night.
    Stays,
    /// Fields that are null although the site has them.
    Fields,
    /// The check against a listing's iCal feed.
    Feed,
}

/// Every sentence is among the `warnings`, so an adapter that shows those hides nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Caveats {
    pub human_action_needed: bool,
    pub warnings: Vec<String>,
    pub partial: Vec<Lack>,
    pub blocked_requests: Vec<String>,
}

impl Caveats {
    /// For what puts a reading in doubt, and so needs a person.
    pub fn of_doubts(warnings: Vec<String>) -> Self {
        Self { human_action_needed: !warnings.is_empty(), warnings, ..Self::default() }
    }

    pub fn lack(&mut self, what: Lack, why: impl AsRef<str>) {
        self.warnings.push(format!("partial reading: {}", why.as_ref()));
        if !self.lacks(what) {
            self.partial.push(what);
        }
    }

    /// For a fault behind which a waiting guest or a double booking can hide.
    pub fn lack_gravely(&mut self, what: Lack, why: impl AsRef<str>) {
        self.lack(what, why);
        self.human_action_needed = true;
    }

    /// Takes in what another reading says of itself, once.
    pub fn add(&mut self, other: &Self) {
        fn add_new<T: Clone + PartialEq>(own: &mut Vec<T>, others: &[T]) {
            own.extend(Vec::from_iter(others.iter().filter(|each| !own.contains(each)).cloned()));
        }
        self.human_action_needed |= other.human_action_needed;
        add_new(&mut self.warnings, &other.warnings);
        add_new(&mut self.partial, &other.partial);
        add_new(&mut self.blocked_requests, &other.blocked_requests);
    }

    pub fn lacks(&self, what: Lack) -> bool {
        self.partial.contains(&what)
    }
}
