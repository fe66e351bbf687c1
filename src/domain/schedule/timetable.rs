//! What each schedule owes to each stay, and how that stands.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Days, NaiveDate, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::domain::{
    Account, Anchor, Code, Facts, FollowedStay, GRACE, Identity, ListingId, Noticed, Occasion, Operation,
    Particulars, Problem, ReplyText, Schedule, ScheduleName, State, Template, TemplateName, TimeOfDay, Trip,
    too_late,
};

/// For so long after its time and its stay, a message is still looked at.
const AFTERMATH: TimeDelta = TimeDelta::days(2);
const STALE_EDIT: &str = "its text was edited before the stay's dates, its listing or that listing's facts changed; \
    check the text, and save it again";

/// A message that a schedule owes: it ends sent, skipped, dropped or raised. This is a stored record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Owed {
    pub skipped_by: Option<String>,
    /// In place of the template.
    pub text: Option<String>,
    /// What a person was last told of it.
    pub raised: Option<Problem>,
    /// It has ended, and is no longer looked at.
    pub is_over: bool,
    /// The [`Planned::circumstances`] in which `text` was written. It may spell out a door code or a date.
    #[serde(default)]
    pub written_for: Option<String>,
    /// What it was when it was last skipped or edited, which holds for every message that is the same.
    #[serde(default)]
    pub identity: Option<Identity>,
}

impl Owed {
    /// `schedule` is the name that it is stored under.
    pub fn is_for(&self, schedule: &ScheduleName, other: &Identity) -> bool {
        *schedule == other.schedule || self.identity.as_ref().is_some_and(|its| its.is_same_as(other))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UpcomingState {
    /// It has no operation yet.
    Planned,
    Drafted,
    Approved,
    Sent,
    Skipped,
    /// Its stay is canceled.
    Dropped,
    /// It does not go unless a person acts.
    NeedsAPerson,
}

/// All that one account's messages are worked out from.
pub struct Timetable {
    pub account: Account,
    pub schedules: Vec<Schedule>,
    pub templates: BTreeMap<TemplateName, Template>,
    pub facts: BTreeMap<ListingId, Facts>,
    pub stays: Vec<FollowedStay>,
    /// By the stay's code. A skip of the same message by another schedule or account of the site is in here too.
    pub owed: BTreeMap<(String, ScheduleName), Owed>,
    /// The messages to which another account of the site has given a text.
    pub edited_elsewhere: BTreeSet<(String, ScheduleName)>,
}

/// One schedule's message to one stay.
#[derive(Debug, Clone)]
pub struct Planned {
    pub occasion: Occasion,
    pub followed: FollowedStay,
    pub send_at: DateTime<Utc>,
    /// When it is drafted.
    pub offer_at: DateTime<Utc>,
    /// The template, or the text that a person gave in its place.
    pub source: Option<String>,
    pub text: Result<ReplyText, Problem>,
    /// `None` until it has been stored.
    pub owed: Option<Owed>,
    pub state: UpcomingState,
    /// Why it cannot go, as far as is known.
    pub problem: Option<Problem>,
    /// The one that sent it, or else the latest, on any account.
    pub operation: Option<Operation>,
    /// A hash of its stay's listing, that listing's facts, and its stay's dates.
    pub circumstances: String,
    /// It is left to the account on which a person gave it a text.
    pub is_edited_elsewhere: bool,
    /// The listing decides whether it is owed, and is not known.
    lacks_its_listing: bool,
}

impl Timetable {
    /// In the order of their times. Each must [`Planned::settle`] before its state is known.
    pub fn messages(&self) -> Vec<Planned> {
        let pairs =
            self.schedules.iter().flat_map(|schedule| self.stays.iter().map(move |stay| (schedule, stay)));
        let mut messages = Vec::from_iter(pairs.filter_map(|(schedule, stay)| self.message(schedule, stay)));
        // A last-minute guest is thanked first.
        messages.sort_by_key(|message| (message.send_at, message.occasion.anchor != Anchor::Booked));
        messages
    }

    fn message(&self, schedule: &Schedule, followed: &FollowedStay) -> Option<Planned> {
        let (stay, zone) = (&followed.stay, self.account.timezone);
        let (day, noticed) = followed.anchor(schedule.anchor)?;
        let key = (stay.reservation_id.clone(), schedule.name.clone());
        let (due, owed) = (schedule.due(day, zone), self.owed.get(&key));
        let is_owed = match owed {
            Some(owed) => !owed.is_over,
            None => {
                !stay.is_called_off()
                    && (due >= schedule.changed_at || self.came_later(schedule, noticed, stay.booked_on))
            }
        };
        if !is_owed || !schedule.may_cover(stay.listing_id.as_ref()) {
            return None;
        }
        // A booking or a move that comes after the message's time gets it at once, if it still makes sense.
        let today = self.account.today(noticed.at);
        let is_before_arrival = schedule.anchor == Anchor::CheckIn && today <= stay.check_in;
        let is_still_apt = is_before_arrival || today == self.account.today(due);
        let send_at = if is_still_apt { due.max(noticed.at) } else { due };
        // One alert a day offers them all, at least a day ahead.
        let offered = self.schedules.iter().filter(|other| other.anchor != Anchor::Booked);
        let offer_time = offered.map(|other| other.time).fold(TimeOfDay::MORNING, Ord::min);
        let (template, edited) =
            (self.templates.get(&schedule.template), owed.and_then(|owed| owed.text.as_ref()));
        let source = edited.cloned().or(template.map(|template| template.as_str().to_owned()));
        let standing_approval = schedule.approval_for(template).filter(|_| edited.is_none()).cloned();
        let facts = stay.listing_id.as_ref().and_then(|id| self.facts.get(id));
        let circumstances = json!([stay.listing_id, facts, stay.check_in, stay.check_out]);
        let circumstances = hex::encode(Sha256::digest(circumstances.to_string()));
        let is_stale =
            edited.is_some() && owed.is_some_and(|owed| owed.written_for.as_ref() != Some(&circumstances));
        Some(Planned {
            occasion: Occasion {
                schedule: schedule.name.clone(),
                template: schedule.template.clone(),
                anchor: schedule.anchor,
                due,
                reservation_id: stay.reservation_id.clone(),
                listing_id: stay.listing_id.clone(),
                check_in: stay.check_in,
                check_out: stay.check_out,
                booked_on: stay.booked_on,
                standing_approval,
            },
            followed: followed.clone(),
            send_at,
            offer_at: offer_time.on(self.account.today(send_at) - Days::new(1), zone),
            text: match &source {
                Some(_) if is_stale => Err(Problem::new(Code::ContentDiffers, STALE_EDIT)),
                Some(source) => self.fill(source, followed),
                None => {
                    Err(Problem::new(Code::NotFound, format!("there is no template `{}`", schedule.template)))
                }
            },
            source,
            owed: owed.cloned(),
            state: UpcomingState::Planned,
            problem: None,
            operation: None,
            circumstances,
            is_edited_elsewhere: edited.is_none() && self.edited_elsewhere.contains(&key),
            lacks_its_listing: schedule.listing_ids.is_some() && stay.listing_id.is_none(),
        })
    }

    /// Whether the stay was booked or moved while the schedule was there.
    fn came_later(&self, schedule: &Schedule, noticed: Noticed, booked_on: Option<NaiveDate>) -> bool {
        noticed.at > schedule.changed_at
            && (noticed.after >= Some(schedule.created_at)
                || booked_on > Some(self.account.today(schedule.created_at)))
    }

    /// What the other schedules would say to the same stay.
    pub fn other_texts(&self, message: &Planned) -> Vec<ReplyText> {
        let others = self.schedules.iter().filter(|other| other.name != message.occasion.schedule);
        let templates = others.filter_map(|other| self.templates.get(&other.template));
        templates.filter_map(|template| self.fill(template.as_str(), &message.followed).ok()).collect()
    }

    /// A text whose braces hold no fields is taken as it is.
    pub fn fill(&self, source: &str, FollowedStay { stay, .. }: &FollowedStay) -> Result<ReplyText, Problem> {
        let Ok(template) = source.parse::<Template>() else {
            return Ok(source.parse::<ReplyText>()?.without_fields()?);
        };
        template.fill(&Particulars {
            guest: stay.guest.clone(),
            listing: stay.listing_name.clone(),
            reservation_id: Some(stay.reservation_id.clone()),
            trip: Trip {
                status: stay.status,
                check_in: Some(stay.check_in),
                check_out: Some(stay.check_out),
            },
            facts: stay.listing_id.as_ref().and_then(|id| self.facts.get(id)).cloned().unwrap_or_default(),
        })
    }
}

impl Planned {
    /// Its stay's code, and its schedule.
    pub fn key(&self) -> (&str, &ScheduleName) {
        (&self.occasion.reservation_id, &self.occasion.schedule)
    }

    pub fn raised(&self) -> Option<&Problem> {
        self.owed.as_ref()?.raised.as_ref()
    }

    /// `operations` are every account's for its stay, newest first.
    pub fn settle(&mut self, operations: &[Operation], now: DateTime<Utc>) {
        let mut its = operations
            .iter()
            .filter(|other| other.occasion().is_some_and(|its| self.occasion.is_same_as(its)));
        self.operation = its.clone().find(|other| other.went_through()).or(its.next()).cloned();
        (self.state, self.problem) = self.standing(now);
    }

    fn standing(&self, now: DateTime<Utc>) -> (UpcomingState, Option<Problem>) {
        use UpcomingState::*;
        match &self.operation {
            Some(sent) if sent.went_through() => return (Sent, None),
            Some(open) if open.state == State::Attempted => return (Approved, None),
            Some(doubtful) if doubtful.may_have_been_written() => {
                return (NeedsAPerson, doubtful.error.clone());
            }
            _ if self.followed.stay.is_called_off() => return (Dropped, None),
            _ if self.is_skipped() => return (Skipped, None),
            Some(open) if !open.state.has_ended() => {
                return (if open.state == State::Drafted { Drafted } else { Approved }, open.error.clone());
            }
            Some(ended) if !self.may_follow(ended, now) => {
                return match ended.escalation() {
                    Some(_) => (NeedsAPerson, ended.error.clone()),
                    // A person has seen that its press was lost, which does not say that it is unwanted.
                    None if ended.attempted_at().is_some() && !ended.is_taken_over() => {
                        (NeedsAPerson, ended.error.clone())
                    }
                    None => (Skipped, None),
                };
            }
            _ => {}
        }
        let raised = self.raised().cloned();
        let problem = (raised.clone().filter(|raised| raised.code == Code::Duplicate))
            .or(self.check_can_go().err())
            .or((now > self.send_at + GRACE).then(too_late));
        match problem {
            Some(problem) if now >= self.offer_at => (NeedsAPerson, Some(problem)),
            // It is tried again, but a person should know.
            None if now >= self.offer_at
                && raised.as_ref().is_some_and(|raised| raised.code != Code::MissingFact) =>
            {
                (NeedsAPerson, raised)
            }
            problem => (Planned, problem),
        }
    }

    fn is_skipped(&self) -> bool {
        self.owed.as_ref().is_some_and(|owed| owed.skipped_by.is_some())
    }

    /// For a message whose own account has taken its skip back.
    pub fn check_not_skipped(&self) -> Result<(), Problem> {
        match self.is_skipped() {
            true => Err(Problem::new(Code::Conflict, "this message has been skipped on another account")),
            false => Ok(()),
        }
    }

    pub fn check_not_edited_elsewhere(&self) -> Result<(), Problem> {
        match self.is_edited_elsewhere {
            true => Err(Problem::new(
                Code::Conflict,
                "this message has been edited on another account, which sends it",
            )),
            false => Ok(()),
        }
    }

    /// Whether it is drafted anew, without a person's word, after an operation that sent nothing.
    fn may_follow(&self, ended: &Operation, now: DateTime<Utc>) -> bool {
        let was_decided =
            ended.state == State::Declined || ended.canceled_by.is_some() || ended.is_taken_over();
        let has_moved_ahead =
            ended.occasion().is_some_and(|its| its.due != self.occasion.due) && self.send_at > now;
        // Canceled by nobody, its account was removed.
        ended.was_withdrawn()
            || ended.was_stopped_by(Code::Restored) && ended.resolution.is_some() && !was_decided
            || !was_decided
                && ended.was_never_pressed()
                && (has_moved_ahead || ended.was_stopped_by(Code::Canceled))
    }

    /// Whatever the time is.
    pub fn check_can_go(&self) -> Result<&ReplyText, Problem> {
        self.followed.check_goes_ahead()?;
        if self.lacks_its_listing {
            let why = format!(
                "the site does not say which listing the stay {} is at",
                self.occasion.reservation_id
            );
            return Err(Problem::new(Code::StayUnsure, why));
        }
        self.text.as_ref().map_err(Clone::clone)
    }

    /// Whether the gateway should draft it now.
    pub fn is_due_a_draft(&self, now: DateTime<Utc>) -> bool {
        self.lacks_an_operation(now)
            && !self.is_edited_elsewhere
            && (self.offer_at..=self.send_at + GRACE).contains(&now)
            && self.check_can_go().is_ok()
            && self.problem.as_ref().is_none_or(|problem| problem.code != Code::Duplicate)
    }

    /// Whether there is something to draft or to raise.
    pub fn needs_a_look(&self, now: DateTime<Utc>) -> bool {
        let is_news =
            self.problem.as_ref().map(|problem| problem.code) != self.raised().map(|raised| raised.code);
        self.is_due_a_draft(now) || now >= self.offer_at && self.lacks_an_operation(now) && is_news
    }

    /// It is to go, and no operation stands for it.
    pub fn lacks_an_operation(&self, now: DateTime<Utc>) -> bool {
        matches!(self.state, UpcomingState::Planned | UpcomingState::NeedsAPerson)
            && self.operation.as_ref().is_none_or(|last| last.state.has_ended() && self.may_follow(last, now))
    }

    pub fn is_over(&self, now: DateTime<Utc>) -> bool {
        let has_ended =
            matches!(self.state, UpcomingState::Sent | UpcomingState::Skipped | UpcomingState::Dropped);
        has_ended
            && self.send_at + AFTERMATH < now
            && self.occasion.check_out < (now - AFTERMATH).date_naive()
    }

    /// Checks that an open operation is still the one that would be made now.
    pub fn check_current(&self, open: &Operation) -> Result<(), Problem> {
        let (Some(reply), Some(then)) = (open.reply(), open.occasion()) else { return Ok(()) };
        let is_plain_draft = open.state == State::Drafted && reply.send_at == Some(then.due) && !reply.repeat;
        let why = match (&then.standing_approval, &self.occasion.standing_approval) {
            _ if self.followed.stay.is_called_off() => return self.followed.check_goes_ahead(),
            _ if self.is_skipped() => "it was skipped",
            _ if self.is_edited_elsewhere => "it was edited on another account",
            (Some(_), None) => "its schedule no longer sends it by itself",
            (None, Some(_)) if is_plain_draft => "its schedule now sends it by itself",
            _ => return self.check_is_as_in(open),
        };
        Err(Problem::new(Code::Outdated, why))
    }

    /// Checks that its stay, its time and its text are still those of `earlier`.
    pub fn check_is_as_in(&self, earlier: &Operation) -> Result<(), Problem> {
        let (Some(reply), Some(then)) = (earlier.reply(), earlier.occasion()) else { return Ok(()) };
        let stay = |its: &Occasion| (its.check_in, its.check_out, its.listing_id.clone());
        let why = match &self.text {
            _ if stay(then) != stay(&self.occasion) => "its stay has changed",
            _ if then.due != self.occasion.due => "its schedule has changed",
            Ok(text) if *text == reply.text => return Ok(()),
            _ => "its text has changed",
        };
        Err(Problem::new(Code::Outdated, why))
    }
}
