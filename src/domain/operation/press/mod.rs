//! One press of Send or Save, and the rule that judges it.

mod proof;
mod recheck;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::domain::{Code, Edit, MessageId, NightMap, NightsSighting, PersonId, Problem, ReplySighting};

/// Proof that `attempted` is on disk. The function that presses consumes it, and only the
/// store's commit makes one, so no press can come before its record or happen twice.
#[derive(Debug)]
#[must_use]
pub struct Attempt(DateTime<Utc>);

impl Attempt {
    /// How soon after its commit a press must begin.
    pub const LIFETIME: TimeDelta = TimeDelta::seconds(15);

    /// For the store alone; a test holds everyone else to that.
    pub fn committed(at: DateTime<Utc>) -> Self {
        Self(at)
    }

    /// A process that was frozen may wake after another has judged the press as not seen.
    pub fn spend(self, now: DateTime<Utc>) -> Result<(), Problem> {
        if now - self.0 < Self::LIFETIME {
            return Ok(());
        }
        let why = "the gateway was held up after it recorded the attempt, so nothing left Chrome";
        Err(Problem::new(Code::RequestBlocked, why))
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PressState {
    #[default]
    Planned,
    Attempted,
    Confirmed,
    Unconfirmed,
    Failed,
}

/// What stood on the page just before the press.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Baseline {
    Thread {
        last_message: MessageId,
        sender: PersonId,
        /// Before a scheduled message: when the guest wrote what nobody had answered.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unanswered: Vec<DateTime<Utc>>,
    },
    /// The edit's nights and their neighbours.
    Nights(NightMap),
}

/// What followed the press. None of it proves that anything was stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reaction {
    Accepted {
        message_id: Option<MessageId>,
    },
    Refused(Problem),
    /// The write certainly never left Chrome.
    NeverLeft(Problem),
    Unknown(String),
}

/// What a completed fresh load showed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sighting {
    Reply(ReplySighting),
    Nights(NightsSighting),
}

impl Sighting {
    pub fn confirms(&self) -> bool {
        match self {
            Self::Reply(reply) => reply.copies > 0,
            Self::Nights(nights) => nights.wrong.is_empty(),
        }
    }

    fn shows_no_trace(&self) -> bool {
        match self {
            Self::Reply(reply) => reply.copies == 0,
            Self::Nights(nights) => nights.untouched,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Press {
    /// `None` for a reply.
    pub edit: Option<Edit>,
    pub state: PressState,
    pub attempted_at: Option<DateTime<Utc>>,
    pub baseline: Option<Baseline>,
    /// `None` if we stopped before it could be recorded.
    pub reaction: Option<Reaction>,
    pub sighting: Option<Sighting>,
    /// The edits on the nights next to its own, of the presses with which it shares its proof.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<Edit>,
}

impl Press {
    /// Their edits in words.
    pub fn listed<'a>(presses: impl IntoIterator<Item = &'a Self>) -> String {
        let edits = presses.into_iter().filter_map(|press| press.edit.as_ref());
        edits.map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }

    pub fn never_left(&self) -> bool {
        matches!(self.reaction, Some(Reaction::NeverLeft(_)))
    }

    pub fn reply_sighting(&self) -> Option<&ReplySighting> {
        match &self.sighting {
            Some(Sighting::Reply(sighting)) => Some(sighting),
            _ => None,
        }
    }

    pub fn nights_sighting(&self) -> Option<&NightsSighting> {
        match &self.sighting {
            Some(Sighting::Nights(sighting)) => Some(sighting),
            _ => None,
        }
    }

    /// Compares a fresh reading with the one before the press. `None` if that cannot tell.
    pub fn compare(&self, fresh: &NightMap) -> Option<NightsSighting> {
        self.edit.as_ref()?.compare(&self.but_for_itself(fresh)?, fresh)
    }

    /// Each night of a sighting that is not as approved, in words.
    pub fn faults(&self, sighting: &NightsSighting) -> Vec<(NaiveDate, String)> {
        match (&self.edit, self.but_for_itself(&sighting.nights)) {
            (Some(edit), Some(before)) => edit.faults(&before, &sighting.nights).collect(),
            _ => Vec::new(),
        }
    }

    /// Its baseline, with as much as `fresh` shows of the edits beside it.
    fn but_for_itself(&self, fresh: &NightMap) -> Option<NightMap> {
        let Some(Baseline::Nights(mut before)) = self.baseline.clone() else { return None };
        for edit in &self.beside {
            for now in edit.among(fresh).filter(|now| edit.setting.holds_for(now)) {
                before
                    .get_mut(&now.listing_id, now.date)
                    .into_iter()
                    .for_each(|then| edit.setting.apply(then));
            }
        }
        Some(before)
    }

    /// Confirmed is seen. Failed is refused and not there, or never sent. All else is unconfirmed.
    pub fn verdict(&self) -> (PressState, Option<Problem>) {
        let sighting = self.sighting.as_ref();
        match &self.reaction {
            _ if sighting.is_some_and(Sighting::confirms) => (PressState::Confirmed, None),
            Some(Reaction::NeverLeft(problem)) => (PressState::Failed, Some(problem.clone())),
            Some(Reaction::Refused(problem)) if sighting.is_some_and(Sighting::shows_no_trace) => {
                (PressState::Failed, Some(problem.clone()))
            }
            _ => (PressState::Unconfirmed, Some(Problem::new(Code::NotSeen, self.doubt()))),
        }
    }

    fn doubt(&self) -> String {
        let reaction = match &self.reaction {
            Some(Reaction::Accepted { .. }) => "the site answered success",
            Some(Reaction::Refused(problem) | Reaction::NeverLeft(problem)) => &problem.detail,
            Some(Reaction::Unknown(what)) => what,
            None => "the service stopped around the press",
        };
        match &self.sighting {
            None => format!("{reaction}, and no fresh load of the page completed"),
            Some(Sighting::Reply(_)) => {
                format!("{reaction}, and fresh loads of the thread do not show the reply")
            }
            Some(Sighting::Nights(sighting)) => {
                let dates = Vec::from_iter(self.faults(sighting).into_iter().map(|(_, words)| words));
                format!(
                    "{reaction}, and on fresh loads these nights are not as approved: {}",
                    dates.join(", ")
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{PressState::*, *};

    #[test]
    fn only_a_sighting_confirms_and_only_a_refusal_fails() {
        let problem = || Problem::new(Code::Refused, "no");
        let accepted = || Some(Reaction::Accepted { message_id: None });
        let cases = [
            (accepted(), Some(1), Confirmed),
            (accepted(), Some(0), Unconfirmed),
            (accepted(), None, Unconfirmed),
            (Some(Reaction::Refused(problem())), Some(1), Confirmed),
            (Some(Reaction::Refused(problem())), Some(0), Failed),
            (Some(Reaction::Refused(problem())), None, Unconfirmed),
            (Some(Reaction::NeverLeft(problem())), None, Failed),
            (Some(Reaction::Unknown("timed out".into())), Some(0), Unconfirmed),
            (None, Some(0), Unconfirmed),
            (None, Some(2), Confirmed),
        ];
        for (reaction, copies, expected) in cases {
            let sighting = copies
                .map(|copies| Sighting::Reply(ReplySighting { copies, message_id: None, altered_to: None }));
            let press = Press { reaction, sighting, ..Press::default() };
            assert_eq!(press.verdict().0, expected, "{press:?}");
        }
    }
}
