//! The messages to come, and what a person does with one: skip it, edit it or send it now.

use std::sync::Arc;

use chrono::TimeDelta;

use super::Schedules;
use crate::{
    domain::{
        Account, Approval, Caller, Code, GRACE, Invalid, Operation, Outcome, Planned, Problem, ReplyText,
        Scope, State, StepKind, UpcomingState,
    },
    operations::{
        Amendment, Consent, Submitted,
        timetable::Timetables,
        write::{Writes, propose::scheduled::Wish},
    },
    runtime::{Failure, Read, Result, Runtime},
    store::{Store, clock},
    wire::{Caveats, Lack, UpcomingBody, UpcomingMessage, UpcomingResult},
};

/// For so long after its time, a message that has ended is still listed.
const STILL_LISTED: TimeDelta = TimeDelta::days(1);

pub struct Upcoming {
    store: Store,
    writes: Arc<Writes>,
    schedules: Arc<Schedules>,
    timetables: Arc<Timetables>,
}

enum Chosen {
    Scheduled(Box<Planned>),
    /// A reply with a `send_at`.
    Reply(Box<Operation>),
}

#[derive(Clone, Copy)]
enum Word<'a> {
    Skip(&'a Caller),
    Keep,
    Edit(&'a ReplyText),
}

impl Upcoming {
    pub fn new(runtime: &Runtime, writes: Arc<Writes>, schedules: Arc<Schedules>) -> Arc<Self> {
        Arc::new(Self {
            store: runtime.store.clone(),
            writes,
            timetables: schedules.timetables.clone(),
            schedules,
        })
    }

    /// The stays are read first, unless their last reading is no older than `max_age`.
    pub async fn read(
        &self,
        caller: &Caller,
        account: &Account,
        max_age: TimeDelta,
    ) -> Result<Read<UpcomingResult>> {
        caller.require_sight()?;
        let followed = self.timetables.follow(account, max_age).await;
        self.timetables.note_change();
        let mut read = self.stored(caller, account).await?;
        if let Err(failure) = followed {
            read.caveats.lack_gravely(Lack::Stays, format!("the stays could not be read now: {failure}"));
        }
        Ok(read)
    }

    /// Loads no page.
    pub async fn stored(&self, caller: &Caller, account: &Account) -> Result<Read<UpcomingResult>> {
        caller.require_sight()?;
        self.schedules.ledger.expire_overdue().await?;
        let (now, stays_read_at, mut caveats) =
            (clock::now(), self.timetables.read_at(account).await?, Caveats::default());
        let mut planned = self.timetables.messages(account).await?;
        planned.retain(|message| {
            let has_ended = matches!(
                message.state,
                UpcomingState::Sent | UpcomingState::Skipped | UpcomingState::Dropped
            );
            !has_ended || now < message.send_at + STILL_LISTED
        });
        let mut replies = self.store.timed_replies(&account.name).await?;
        replies.retain(|reply| reply.occasion().is_none());
        self.schedules.ledger.catch_up(&mut replies).await?;
        let mut messages = Vec::from_iter(
            planned
                .iter()
                .map(|message| scheduled(caller, account, message))
                .chain(replies.iter().filter_map(reply)),
        );
        messages.sort_by_key(|message| message.send_at);
        let made_at =
            self.store.schedules(&account.name).await?.iter().map(|schedule| schedule.created_at).min();
        if made_at.is_some_and(|made_at| now - stays_read_at.unwrap_or(made_at) > GRACE) {
            caveats.lack_gravely(
                Lack::Stays,
                "the stays have not been read for over an hour, so a new booking may be missing",
            );
        }
        caveats.human_action_needed |=
            messages.iter().any(|message| message.state == UpcomingState::NeedsAPerson);
        let read = Read::new(UpcomingResult { messages, stays_read_at }, caveats);
        Ok(Read { read_at: stays_read_at.unwrap_or(read.read_at), ..read })
    }

    async fn choose(&self, caller: &Caller, account: &Account, body: &UpcomingBody) -> Result<Chosen> {
        caller.require(Scope::Approve)?;
        let (schedule, code) = match (&body.schedule, &body.reservation_id, &body.operation_id) {
            (Some(schedule), Some(code), _) => (schedule.clone(), code.to_string()),
            (None, None, Some(id)) => {
                let operation = self.schedules.ledger.operation(caller, id.trim()).await?;
                match operation.occasion() {
                    _ if operation.account != account.name || operation.send_at().is_none() => {
                        return Err(Failure::new(
                            Code::NotFound,
                            format!("that is no timed reply of `{}`", account.name),
                        ));
                    }
                    Some(occasion) => (occasion.schedule.clone(), occasion.reservation_id.clone()),
                    None => return Ok(Chosen::Reply(Box::new(operation))),
                }
            }
            _ => {
                return Err(
                    Invalid("give `schedule` and `reservation_id`, or else `operation_id`".into()).into()
                );
            }
        };
        let message = self.timetables.message(account, &schedule, &code).await?;
        message.occasion.check_is_unsent(message.operation.as_slice())?;
        Ok(Chosen::Scheduled(Box::new(message)))
    }

    /// Stores what a person has said of a message, and returns it as it then stands.
    async fn change(&self, account: &Account, message: &Planned, word: Word<'_>) -> Result<Planned> {
        let (key @ (code, schedule), mut transaction) = (message.key(), self.store.begin().await?);
        let mut operations = transaction.scheduled_for(&account.site.key(), code).await?;
        // Its press may have been committed since it was chosen.
        message.occasion.check_is_unsent(&operations)?;
        match word {
            Word::Skip(by) => {
                let skip = (Some(by.name.to_string()), Some(message.occasion.identity()));
                transaction.owe(&account.name, key, |owed| (owed.skipped_by, owed.identity) = skip).await?;
            }
            Word::Keep => transaction.revive(&account.name, message, None).await?,
            Word::Edit(text) => {
                transaction.revive(&account.name, message, Some(text)).await?;
                operations.retain(|other| {
                    other.account != account.name
                        && !other.state.has_ended()
                        && other.occasion().is_some_and(|its| message.occasion.is_same_as(its))
                });
                for unedited in &mut operations {
                    let why = "it was edited on another account";
                    unedited.stop(Problem::new(Code::Outdated, why))?;
                    let step = StepKind::Became(unedited.state);
                    transaction.record(unedited, Caller::schedule().name.as_str(), step, why).await?;
                }
            }
        }
        transaction.commit().await?;
        self.schedules.ledger.note_change();
        self.timetables.message(account, schedule, code).await
    }

    async fn as_it_stands(
        &self,
        caller: &Caller,
        account: &Account,
        message: &Planned,
    ) -> Result<UpcomingMessage> {
        self.schedules.withdraw_outdated(account).await?;
        let (code, schedule) = message.key();
        Ok(scheduled(caller, account, &self.timetables.message(account, schedule, code).await?))
    }

    pub async fn skip(
        &self,
        caller: &Caller,
        account: &Account,
        body: &UpcomingBody,
    ) -> Result<UpcomingMessage> {
        let message = match self.choose(caller, account, body).await? {
            Chosen::Reply(_) if body.undo => {
                return Err(Invalid("a canceled reply is made again with `retry`".into()).into());
            }
            Chosen::Reply(operation) => {
                return reply(&self.writes.cancel(caller, &operation.id).await?).ok_or_else(no_reply);
            }
            Chosen::Scheduled(message) if body.undo => {
                return self.revive(caller, account, &message, Word::Keep).await;
            }
            Chosen::Scheduled(message) => message,
        };
        if let Some(doubtful) = message.operation.as_ref().filter(|last| last.may_have_been_written()) {
            let why =
                format!("operation {} may have sent it; look at the thread, and resolve that", doubtful.id);
            return Err(Failure::new(Code::Conflict, why));
        }
        let message = self.change(account, &message, Word::Skip(caller)).await?;
        let is_ours = |last: &&Operation| last.account == account.name && !last.of_former_account;
        if let Some(last) = message.operation.as_ref().filter(is_ours)
            && last.state.has_ended()
            && last.escalation().is_some()
        {
            self.writes.resolve(caller, &last.id, Outcome::DidNotHappen, "skipped".into()).await?;
        }
        let skipped = self.as_it_stands(caller, account, &message).await?;
        // Until its operation was withdrawn, it could still be pressed.
        let others = self.store.scheduled_for(&account.site.key(), &[message.key().0]).await?;
        message.occasion.check_is_unsent(&others)?;
        Ok(skipped)
    }

    /// The new text may hold fields. It is a draft again, whoever had approved the old one.
    pub async fn edit(
        &self,
        caller: &Caller,
        account: &Account,
        body: &UpcomingBody,
    ) -> Result<UpcomingMessage> {
        let text = body.text.clone().ok_or_else(|| Invalid("give the new `text`".into()))?;
        match self.choose(caller, account, body).await? {
            Chosen::Reply(operation) => {
                let amendment = Amendment::Reply { text, last_message_id: None };
                let edited = self.writes.edit(caller, &operation.id, amendment, Consent::default()).await?;
                reply(&edited.operation).ok_or_else(no_reply)
            }
            Chosen::Scheduled(message) => {
                self.timetables.timetable(account).await?.fill(text.as_str(), &message.followed)?;
                message.check_not_edited_elsewhere()?;
                self.revive(caller, account, &message, Word::Edit(&text)).await
            }
        }
    }

    /// Takes back a skip, and drafts the message if the scheduler would not do that in time.
    async fn revive(
        &self,
        caller: &Caller,
        account: &Account,
        message: &Planned,
        word: Word<'_>,
    ) -> Result<UpcomingMessage> {
        let message = self.change(account, message, word).await?;
        message.check_not_skipped()?;
        let is_current = message
            .operation
            .as_ref()
            .is_some_and(|last| !last.state.has_ended() && message.check_current(last).is_ok());
        let is_for_later = message.state == UpcomingState::Planned && clock::now() < message.offer_at;
        if !is_current && !is_for_later && !message.is_edited_elsewhere && message.check_can_go().is_ok() {
            match self.writes.draft_scheduled(caller, account, &message, Some(Wish::default())).await {
                // A scheduler was quicker. If it was another account's, whose text is unedited, its operation
                // is withdrawn before the press.
                Err(failure) if failure.problem.code == Code::Conflict => {}
                drafted => drop(drafted?),
            }
        }
        self.as_it_stands(caller, account, &message).await
    }

    /// Without an approval it becomes a draft that goes as soon as it is approved.
    pub async fn send_now(
        &self,
        caller: &Caller,
        account: &Account,
        body: &UpcomingBody,
    ) -> Result<Submitted> {
        let (chosen, approval): (_, Option<Approval>) =
            (self.choose(caller, account, body).await?, body.approval);
        let consent = Consent { approval, replace_draft: false };
        let check_shown = |text: &ReplyText| match &body.text {
            Some(shown) if shown != text => {
                Err(Failure::new(Code::ContentDiffers, "its text has changed since it was shown"))
            }
            _ => Ok(()),
        };
        match chosen {
            Chosen::Reply(operation) => {
                check_shown(&operation.reply().ok_or_else(no_reply)?.text)?;
                self.writes.send_now(caller, &operation.id, consent).await
            }
            Chosen::Scheduled(message) => {
                check_shown(message.check_can_go()?)?;
                let message = match message.check_not_skipped() {
                    Ok(()) => *message,
                    Err(_) => self.change(account, &message, Word::Keep).await?,
                };
                message.check_not_skipped()?;
                check_shown(message.check_can_go()?)?;
                let wish = Wish { consent, at_once: true, repeat: body.send_again };
                self.writes.draft_scheduled(caller, account, &message, Some(wish)).await
            }
        }
    }
}

fn no_reply() -> Failure {
    Failure::new(Code::NotFound, "that is no reply")
}

/// Of another account's operation it tells the state, and the text if that is sent or the caller may see it.
fn scheduled(caller: &Caller, account: &Account, message: &Planned) -> UpcomingMessage {
    let (stay, occasion) = (&message.followed.stay, &message.occasion);
    let operation = message.operation.as_ref().filter(|its| {
        let is_past = its.was_withdrawn() || message.state == UpcomingState::Planned;
        its.account == account.name && !its.of_former_account && !is_past
    });
    let stands_for_it =
        matches!(message.state, UpcomingState::Drafted | UpcomingState::Approved | UpcomingState::Sent);
    let reply = operation.and_then(Operation::reply);
    let text = match message.operation.as_ref().filter(|_| stands_for_it) {
        Some(its) if its.went_through() || caller.sees_operation(its) => {
            its.reply().map(|reply| reply.text.clone())
        }
        Some(_) => None,
        None => message.text.clone().ok().filter(|_| !message.is_edited_elsewhere),
    };
    UpcomingMessage {
        schedule: Some(occasion.schedule.clone()),
        reservation_id: Some(stay.reservation_id.clone()),
        thread_id: reply.map(|reply| reply.thread_id.clone()).or(stay.thread_id.clone()),
        send_at: reply.filter(|_| stands_for_it).and_then(|reply| reply.send_at).unwrap_or(message.send_at),
        text,
        state: message.state,
        operation_id: operation.map(|operation| operation.id.clone()),
        content_sha256: operation.filter(|its| its.state == State::Drafted).map(Operation::content_sha256),
        problem: message.problem.clone(),
        warnings: operation
            .filter(|its| its.state == State::Drafted)
            .map(|its| its.warnings.clone())
            .unwrap_or_default(),
        offered_at: Some(message.offer_at).filter(|_| message.state == UpcomingState::Planned),
        sends_itself: occasion.standing_approval.is_some() && !message.is_edited_elsewhere,
        template: message.source.clone(),
        guest: stay.guest.clone(),
        listing_id: stay.listing_id.clone(),
        check_in: Some(stay.check_in),
        check_out: Some(stay.check_out),
    }
}

fn reply(operation: &Operation) -> Option<UpcomingMessage> {
    let reply = operation.reply()?;
    Some(UpcomingMessage {
        schedule: None,
        reservation_id: reply.reservation_id.clone(),
        thread_id: Some(reply.thread_id.clone()),
        send_at: reply.send_at.unwrap_or(operation.created_at),
        text: Some(reply.text.clone()),
        state: match operation.state {
            State::Drafted => UpcomingState::Drafted,
            State::Approved | State::Attempted => UpcomingState::Approved,
            State::Confirmed => UpcomingState::Sent,
            _ if operation.escalation().is_some() => UpcomingState::NeedsAPerson,
            _ => UpcomingState::Skipped,
        },
        operation_id: Some(operation.id.clone()),
        content_sha256: (operation.state == State::Drafted).then(|| operation.content_sha256()),
        problem: operation.held_by().cloned(),
        warnings: operation.warnings.iter().cloned().chain(reply.since.warning()).collect(),
        offered_at: None,
        sends_itself: false,
        template: None,
        guest: reply.guest.clone(),
        listing_id: reply.listing_id.clone(),
        check_in: None,
        check_out: None,
    })
}
