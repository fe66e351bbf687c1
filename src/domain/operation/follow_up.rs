//! What came after an operation: its retry, the draft that replaced it, or its undo.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{CalendarWork, Code, NightMap, Operation, Outcome, Problem, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FollowUpKind {
    /// By the retry route, or by an equal request.
    Retry,
    Replacement,
    Undo,
}

/// What became of an operation, counting those that retried or replaced it in turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// It is a draft, or under way.
    Open,
    Done,
    /// Some of it was written, or may have been.
    Doubtful,
    NotDone,
    /// It ended as a draft, on which no approver had decided.
    Lapsed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FollowUp {
    pub kind: FollowUpKind,
    pub operation_id: String,
    pub outcome: Fate,
}

impl FollowUpKind {
    /// An undo that was edited may have left some nights as they were, so it is never the whole undo.
    pub fn outcome(self, fate: Fate, was_edited: bool) -> Fate {
        if self == Self::Undo && was_edited && fate == Fate::Done { Fate::Doubtful } else { fate }
    }
}

impl FollowUp {
    /// A sentence about the operation that it follows.
    pub fn told(&self) -> String {
        let became = match self.outcome {
            Fate::Open => "has not ended",
            Fate::Done => "went through",
            Fate::Doubtful => "may have been written, at least in part",
            Fate::NotDone => "wrote nothing",
            Fate::Lapsed => "was never approved",
        };
        format!("its {}, operation {}, {became}", self.kind, self.operation_id)
    }

    /// A word for a list, unless it has left the operation that it follows as it was.
    pub fn mark(&self) -> Option<&'static str> {
        match (self.kind, self.outcome) {
            (FollowUpKind::Retry, outcome) if outcome != Fate::Lapsed => Some("retried"),
            (FollowUpKind::Replacement, _) => Some("replaced"),
            (FollowUpKind::Undo, Fate::Done) => Some("undone"),
            _ => None,
        }
    }

    /// Whether another of its kind could write the same thing twice. An undo goes by the live nights.
    pub fn is_in_force(&self) -> bool {
        matches!(self.outcome, Fate::Open | Fate::Done)
            || self.outcome == Fate::Doubtful && self.kind != FollowUpKind::Undo
    }
}

impl Operation {
    pub fn was_stopped_by(&self, code: Code) -> bool {
        self.error.as_ref().is_some_and(|error| error.code == code)
    }

    /// By a fresh load, or on a person's word.
    pub fn went_through(&self) -> bool {
        self.state == State::Confirmed
            || self.resolution.as_ref().is_some_and(|resolution| resolution.outcome == Outcome::Happened)
    }

    /// Its retry or its replacement. It has at most one, so the tries of one request form a chain.
    pub fn successor(&self) -> Option<&FollowUp> {
        self.follow_ups.iter().find(|next| next.kind != FollowUpKind::Undo)
    }

    pub fn undo(&self) -> Option<&FollowUp> {
        self.follow_ups.iter().find(|next| next.kind == FollowUpKind::Undo)
    }

    /// Whether a later operation has taken over whatever this one left to do.
    pub fn is_taken_over(&self) -> bool {
        self.successor().is_some_and(|next| next.outcome != Fate::Lapsed)
            || self.undo().is_some_and(|undo| undo.outcome == Fate::Done)
    }

    /// Whether a new try becomes its successor. Approved work outlives a draft that lapsed.
    pub fn awaits_a_successor(&self) -> bool {
        self.successor().is_none_or(|next| next.outcome == Fate::Lapsed && self.approved_by.is_some())
    }

    /// A try that is open, or that wrote nothing, changes no fate before its predecessor's: a long
    /// chain would otherwise be rewritten whole at every try.
    pub fn fate(&self) -> Fate {
        let next = self.successor().map(|next| next.outcome);
        match next {
            _ if !self.state.has_ended() => Fate::Open,
            _ if self.went_through() => Fate::Done,
            Some(written @ (Fate::Done | Fate::Doubtful)) => written,
            _ if self.may_have_been_written() || self.state == State::Partial => Fate::Doubtful,
            _ if self.was_stopped_by(Code::Replaced) => next.unwrap_or(Fate::Open),
            _ if self.approved_by.is_none() && self.state != State::Declined => Fate::Lapsed,
            _ => Fate::NotDone,
        }
    }

    /// Checks that a run's `retry` finds no night changed by something else. One that went through is
    /// retried for just that reason.
    pub fn check_retry_finds(&self, retry: &CalendarWork) -> Result<(), Problem> {
        let Some(work) = self.calendar().filter(|_| !self.went_through()) else { return Ok(()) };
        let left = work.effect(&self.presses, true).after;
        let finished_and_changed = work.changed_in(&retry.drafted, &self.presses, self.state);
        let changed = retry.named().find(|(now, setting)| {
            let is_as_in = |nights: &NightMap| {
                nights.get(&now.listing_id, now.date).is_some_and(|then| !setting.differs(then, now))
            };
            finished_and_changed.get(&now.listing_id, now.date).is_some()
                || !(setting.holds_for(now) || is_as_in(&work.drafted) || is_as_in(&left))
        });
        changed.map_or(Ok(()), |(night, _)| {
            let why = format!("{} on listing {} has been changed since", night.date, night.listing_id);
            Err(Problem::new(Code::BasisChanged, why))
        })
    }

    /// Notes `later` as its undo, or else as its successor.
    pub fn follow_with(&mut self, later: &Self, is_undo: bool) -> FollowUp {
        let kind = match is_undo {
            true => FollowUpKind::Undo,
            false if self.was_stopped_by(Code::Replaced) => FollowUpKind::Replacement,
            false => FollowUpKind::Retry,
        };
        let follow_up = FollowUp { kind, operation_id: later.id.clone(), outcome: later.fate() };
        self.follow_ups.retain(|other| other.kind != kind);
        self.follow_ups.push(follow_up.clone());
        follow_up
    }
}

pub fn follow_up_tag(later: &str) -> String {
    format!("followed-by:{later}")
}
