//! An operation: one approved write, from its draft to its end. This is the stored record.
//!
//! ```text
//! drafted ──> approved ──> attempted ──> confirmed | unconfirmed | failed | partial
//!    └────────────┴─> declined | expired | aborted        (nothing was written, unless a backup voided it)
//! ```

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Account, AccountName, Baseline, Code, DEDUPE_WINDOW, FollowUp, Hashed, List, ListingId, MessageId, Press,
    PressState, Problem, Shot, Since, Step, Work,
};

/// How long a draft, and then its approval, stays good.
pub const VALIDITY: TimeDelta = TimeDelta::hours(24);
/// How long an approved manual operation lends its permit.
pub const LOAN: TimeDelta = TimeDelta::minutes(10);

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum State {
    Drafted,
    Approved,
    Attempted,
    Confirmed,
    Unconfirmed,
    Failed,
    Partial,
    Declined,
    Expired,
    Aborted,
}

impl State {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Drafted | Self::Approved | Self::Attempted)
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Outcome {
    Happened,
    DidNotHappen,
}

/// A person's word on a doubtful write. It frees the thread, and is never `confirmed`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Resolution {
    pub outcome: Outcome,
    pub note: String,
    pub by: String,
    pub at: DateTime<Utc>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub id: String,
    pub account: AccountName,
    /// See `Site::key`.
    pub site: String,
    pub state: State,
    pub work: Work,
    pub presses: List<Press>,
    pub operator: String,
    pub approved_by: Option<String>,
    pub created_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    /// When a fresh load first showed all of it.
    pub visible_at: Option<DateTime<Utc>>,
    /// When a fresh load was last completed.
    pub verified_at: Option<DateTime<Utc>>,
    pub steps: List<Step>,
    pub screenshots: List<Shot>,
    pub error: Option<Problem>,
    pub resolution: Option<Resolution>,
    /// The operation that this one retries, undoes or edits.
    pub linked_to: Option<String>,
    /// It is an undo, or retries or edits one. An older record does not say, and the store works it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<bool>,
    /// The operations that retried, replaced or undid this one.
    #[serde(default)]
    pub follow_ups: Vec<FollowUp>,
    /// Set to stop before the next press.
    pub canceled_by: Option<String>,
    /// A person approved it, and a token that may not approve canceled it.
    #[serde(default)]
    pub is_overruled: bool,
    /// `content_sha256`, as it was when the draft was stored.
    #[serde(default)]
    pub sealed_sha256: Option<String>,
    /// What the approver should know of the draft.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// When it first ended on a press that was not confirmed.
    #[serde(default)]
    pub doubted_at: Option<DateTime<Utc>>,
    /// When the gateway last rechecked it unasked.
    #[serde(default)]
    pub looked_again_at: Option<DateTime<Utc>>,
    /// Whether the last recheck found all of it as it was approved.
    #[serde(default)]
    pub held_at_recheck: Option<bool>,
    /// When the backup that holds this copy was made, if it was open then.
    #[serde(default)]
    pub voided_at: Option<DateTime<Utc>>,
    /// Its listings' names when it was drafted, as far as they were known.
    #[serde(default)]
    pub listing_names: BTreeMap<ListingId, String>,
    /// An agent does the clicking, in the fallback tab.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    /// Its account was removed, and another has taken the name. The store knows this, and the record does not.
    #[serde(skip)]
    pub of_former_account: bool,
    #[serde(skip)]
    pub hashed: Hashed,
}

impl Operation {
    pub fn draft(
        id: String,
        account: &Account,
        operator: &str,
        work: Work,
        presses: impl Into<List<Press>>,
        now: DateTime<Utc>,
    ) -> Self {
        let draft = Self {
            id,
            account: account.name.clone(),
            site: account.site.key(),
            state: State::Drafted,
            work,
            presses: presses.into(),
            operator: operator.to_owned(),
            approved_by: None,
            created_at: now,
            expires_at: now + VALIDITY,
            visible_at: None,
            verified_at: None,
            steps: List::default(),
            screenshots: List::default(),
            error: None,
            resolution: None,
            linked_to: None,
            undoes: Some(false),
            follow_ups: Vec::new(),
            canceled_by: None,
            is_overruled: false,
            sealed_sha256: None,
            warnings: Vec::new(),
            doubted_at: None,
            looked_again_at: None,
            held_at_recheck: None,
            voided_at: None,
            listing_names: BTreeMap::new(),
            manual: false,
            of_former_account: false,
            hashed: Hashed::default(),
        };
        Self { expires_at: draft.end_of_offer(now), ..draft }
    }

    pub fn is_undo(&self) -> bool {
        self.undoes == Some(true)
    }

    pub fn attempted_at(&self) -> Option<DateTime<Utc>> {
        self.presses.iter().find_map(|press| press.attempted_at)
    }

    /// The message that its reply became, once a fresh load has confirmed that.
    pub fn message_id(&self) -> Option<&MessageId> {
        let confirmed = self.presses.first().filter(|_| self.state == State::Confirmed)?;
        confirmed.reply_sighting()?.message_id.as_ref()
    }

    /// The first press that is not confirmed: the one under way, or the one that ended it all.
    pub fn current_press(&self) -> Option<(usize, &Press)> {
        self.presses.iter().enumerate().find(|(_, press)| press.state != PressState::Confirmed)
    }

    /// Its next press is for the fallback tab's page to make.
    pub fn lends_its_permit(&self) -> bool {
        self.manual
            && matches!(self.state, State::Approved | State::Attempted)
            && self.current_press().is_some_and(|(_, press)| press.state == PressState::Planned)
    }

    /// Something may have been written, and nobody has said whether it was.
    pub fn is_unresolved(&self) -> bool {
        let doubtful = self
            .current_press()
            .is_some_and(|(_, press)| press.state != PressState::Planned && !press.never_left());
        self.resolution.is_none() && (self.state == State::Attempted || doubtful)
    }

    /// Whether the same reply, asked for again now, is this one.
    pub fn stands_against_duplicates(&self, now: DateTime<Utc>) -> bool {
        let sent_at = match &self.resolution {
            Some(resolution) if self.state != State::Confirmed => {
                (resolution.outcome == Outcome::Happened).then_some(resolution.at)
            }
            _ => self.visible_at,
        };
        !self.state.has_ended() || self.is_unresolved() || sent_at.is_some_and(|at| now - at < DEDUPE_WINDOW)
    }

    pub fn has_expired(&self, now: DateTime<Utc>) -> bool {
        now >= self.expires_at
    }

    pub fn require(&self, allowed: &[State], doing: &str) -> Result<(), Problem> {
        if allowed.contains(&self.state) {
            return Ok(());
        }
        Err(Problem::new(
            Code::Conflict,
            format!("operation {} is {}, so it cannot be {doing}", self.id, self.state),
        ))
    }

    pub fn approve(&mut self, by: &str, replace_draft: bool, now: DateTime<Utc>) -> Result<(), Problem> {
        self.require(&[State::Drafted], "approved")?;
        if self.has_expired(now) {
            return Err(Problem::new(Code::Conflict, format!("the draft {} has expired", self.id)));
        }
        self.check_seal()?;
        self.seal();
        if let Work::Reply(reply) = &mut self.work {
            (reply.replace_draft, reply.since) = (replace_draft, Since::default());
        }
        (self.state, self.approved_by) = (State::Approved, Some(by.to_owned()));
        self.expires_at = if self.manual { now + LOAN } else { self.end_of_approval(now) };
        Ok(())
    }

    /// Checks that press `index` is the next, and still wanted.
    pub fn may_press(&self, index: usize, now: DateTime<Utc>) -> Result<(), Problem> {
        self.require(&[State::Approved, State::Attempted], "pressed")?;
        self.check_not_void()?;
        self.check_seal()?;
        if let Some(by) = &self.canceled_by {
            return Err(Problem::new(Code::Canceled, format!("canceled by {by}")));
        }
        if self.has_expired(now) {
            return Err(Problem::new(Code::Conflict, "the approval has expired"));
        }
        match self.next_press() == Some(index) {
            true => Ok(()),
            false => Err(Problem::new(Code::Conflict, "this press has already been made")),
        }
    }

    pub fn attempt(&mut self, index: usize, baseline: Baseline, now: DateTime<Utc>) -> Result<(), Problem> {
        self.may_press(index, now)?;
        self.check_not_early(now)?;
        self.state = State::Attempted;
        let press = &mut self.presses[index];
        (press.state, press.attempted_at, press.baseline) =
            (PressState::Attempted, Some(now), Some(baseline));
        self.introduce(index);
        Ok(())
    }

    /// Ends the operation between presses.
    pub fn stop(&mut self, problem: Problem) -> Result<(), Problem> {
        self.require(&[State::Drafted, State::Approved, State::Attempted], "stopped")?;
        if self.presses.iter().any(|press| press.state == PressState::Attempted) {
            return Err(Problem::new(Code::Conflict, "a press is being verified"));
        }
        self.state = if self.attempted_at().is_some() { State::Partial } else { State::Aborted };
        self.error = Some(problem);
        Ok(())
    }

    pub fn confirm(&mut self, now: DateTime<Utc>) {
        (self.state, self.visible_at, self.verified_at) = (State::Confirmed, Some(now), Some(now));
    }
}
