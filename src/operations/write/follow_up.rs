//! Following up on an operation: edit, resolve, cancel, retry and undo.

use chrono::{DateTime, Utc};

use super::{
    Writes,
    consent::{Consent, Link, Submitted, WAIVED},
    propose::{
        Proposal,
        calendar::ChangeOptions,
        check_may_be_edited, followed,
        reply::{Basis, ReplyRequest},
    },
};
use crate::{
    domain::{
        Caller, ChangeRequest, Code, Fate, MessageId, Operation, Outcome, Problem, ReplyText, Resolution,
        Scope, State, StayFixed, StepKind, Work, check_changes, still_ahead,
    },
    runtime::{Failure, Result},
    store::clock,
};

const LONGEST_NOTE: usize = 2000;

/// What takes the place of a draft's content.
pub enum Amendment {
    Reply { text: ReplyText, last_message_id: Option<MessageId> },
    Calendar(ChangeRequest),
}

impl Writes {
    /// Makes a new, linked draft and withdraws the old one, both or neither.
    pub async fn edit(
        &self,
        caller: &Caller,
        id: &str,
        amendment: Amendment,
        consent: Consent,
    ) -> Result<Submitted> {
        let draft = self.ledger.operation(caller, id).await?;
        if let (Some(occasion), Amendment::Reply { text, .. }) = (draft.occasion(), &amendment) {
            check_may_be_edited(caller, &draft)?;
            return Box::pin(self.redraft_scheduled(caller, (&draft, occasion), Some(text.clone()), consent))
                .await;
        }
        let send_at = draft.send_at().filter(|at| *at > clock::now());
        self.amend(caller, draft, amendment, send_at, consent).await
    }

    /// Puts the same reply, without its time, in the place of one that waits for that.
    pub async fn send_now(&self, caller: &Caller, id: &str, consent: Consent) -> Result<Submitted> {
        let waiting = self.ledger.operation(caller, id).await?;
        let reply = waiting.reply().filter(|reply| reply.occasion.is_none());
        let text =
            reply.ok_or_else(|| Failure::new(Code::InvalidRequest, "that is no plain reply"))?.text.clone();
        self.amend(caller, waiting, Amendment::Reply { text, last_message_id: None }, None, consent).await
    }

    async fn amend(
        &self,
        caller: &Caller,
        draft: Operation,
        amendment: Amendment,
        send_at: Option<DateTime<Utc>>,
        consent: Consent,
    ) -> Result<Submitted> {
        let unanswered = draft.check_unanswered();
        let (account, link) = (self.accounts.of(&draft).await?, Some(Link::Edit(draft.id)));
        match (draft.work, amendment) {
            (Work::Reply(old), Amendment::Reply { text, last_message_id }) => {
                let read = last_message_id.clone().unwrap_or(old.basis.clone());
                let basis = match consent.approval {
                    None => Basis::AsShown(Some(read)),
                    // No card is shown, and whoever edits may have seen no more than the old one.
                    Some(_) if read == old.basis => unanswered.map(|()| Basis::Inherited(read))?,
                    Some(_) => Basis::Inherited(read),
                };
                let request = ReplyRequest {
                    thread_id: old.thread_id,
                    text: text.without_fields()?,
                    last_message_id: last_message_id.or(old.new_after),
                    basis,
                    dedupe_key: old.caller_key,
                    send_at,
                    link,
                    draft_only: true,
                    manual: false,
                };
                self.send_reply(caller, &account, request, consent).await
            }
            (Work::Calendar(_), Amendment::Calendar(changes)) => {
                self.change_calendar(
                    caller,
                    &account,
                    changes,
                    ChangeOptions { link, ..ChangeOptions::default() },
                    consent,
                )
                .await
            }
            _ => Err(Failure::new(
                Code::InvalidRequest,
                "a reply is edited with `text`, and a calendar change with `changes`",
            )),
        }
    }

    /// Records what a person saw, which frees the thread. The state stays: only a fresh load confirms.
    /// The other outcome corrects an earlier word.
    pub async fn resolve(
        &self,
        caller: &Caller,
        id: &str,
        outcome: Outcome,
        note: String,
    ) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        if note.chars().count() > LONGEST_NOTE {
            return Err(Failure::new(
                Code::InvalidRequest,
                format!("the note is longer than {LONGEST_NOTE} characters"),
            ));
        }
        self.ledger.operation(caller, id).await?;
        self.ledger
            .update(id, caller.name.as_str(), |operation| {
                // Work that was never pressed is only dismissed: it must not stand in for a reply that arrived.
                let outcome = if operation.was_never_pressed() { Outcome::DidNotHappen } else { outcome };
                let corrects =
                    operation.resolution.as_ref().is_some_and(|earlier| earlier.outcome != outcome);
                if !operation.state.has_ended() || operation.escalation().is_none() && !corrects {
                    let state = operation
                        .resolution
                        .as_ref()
                        .map_or(operation.state.to_string(), |_| "already resolved".into());
                    return Err(Problem::new(
                        Code::Conflict,
                        format!("operation {id} is {state}, with nothing for a person to resolve"),
                    ));
                }
                let detail = format!("{outcome}: {note}");
                operation.resolution =
                    Some(Resolution { outcome, note, by: caller.name.to_string(), at: clock::now() });
                Ok((if corrects { StepKind::Corrected } else { StepKind::Resolved }, detail))
            })
            .await
    }

    /// Withdraws what is not yet pressed. A press that is under way is still verified.
    pub async fn cancel(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require_any(&[Scope::Propose, Scope::Approve])?;
        self.ledger.operation(caller, id).await?;
        self.ledger
            .update(id, caller.name.as_str(), |operation| {
                operation.require(&[State::Drafted, State::Approved, State::Attempted], "canceled")?;
                operation.canceled_by = Some(caller.name.to_string());
                operation.is_overruled = !caller.has(Scope::Approve)
                    && (operation.occasion().is_some()
                        || operation.approved_by.as_ref().is_some_and(|approver| approver != WAIVED));
                Ok(
                    match operation.stop(Problem::new(Code::Canceled, format!("canceled by {}", caller.name)))
                    {
                        Ok(()) => (StepKind::Became(operation.state), "canceled".into()),
                        Err(_) => (
                            StepKind::Canceled,
                            "the press under way is verified, and no other is made".into(),
                        ),
                    },
                )
            })
            .await
    }

    /// The same request as a new, linked operation, on the page as it is now. A reply may have another `text`.
    pub async fn retry(
        &self,
        caller: &Caller,
        id: &str,
        text: Option<ReplyText>,
        send_again: bool,
        consent: Consent,
    ) -> Result<Submitted> {
        caller.require(Scope::Approve)?;
        let original = self.ended(caller, id).await?;
        if original.was_stopped_by(Code::Replaced) {
            return Err(match original.successor() {
                Some(later) => followed(&original, later),
                None => {
                    Failure::new(Code::Conflict, format!("a newer draft took the place of operation {id}"))
                }
            });
        }
        if let Some(occasion) = original.occasion() {
            return Box::pin(self.redraft_scheduled(caller, (&original, occasion), text, consent)).await;
        }
        // Whoever retries may have last seen it in doubt, before a recheck found it.
        let came_late = original.state == State::Confirmed && original.doubted_at.is_some();
        if came_late && original.reply().is_some() && !send_again {
            let why = format!(
                "the reply of operation {id} has since been found in the thread; \
                 add `send_again` only if the guest should get another"
            );
            return Err(Failure::new(Code::Duplicate, why));
        }
        let account = self.accounts.of(&original).await?;
        let is_unknown = original.voided_at.is_some() && original.resolution.is_none();
        let was_pressed = original.attempted_at().is_some();
        match original.work {
            Work::Reply(reply) => {
                let request = ReplyRequest {
                    thread_id: reply.thread_id,
                    text: text.map_or(Ok(reply.text), ReplyText::without_fields)?,
                    last_message_id: reply.new_after,
                    // With an approval no card is shown. And one that was sent after a backup has moved the thread on.
                    basis: match is_unknown || consent.approval.is_some() {
                        true => Basis::Inherited(reply.basis),
                        false => Basis::AsShown(Some(reply.basis)),
                    },
                    dedupe_key: reply.caller_key,
                    send_at: reply.send_at.filter(|at| *at > clock::now()),
                    link: Some(Link::Retry(original.id)),
                    draft_only: true,
                    manual: false,
                };
                self.send_reply(caller, &account, request, consent).await
            }
            Work::Calendar(_) if text.is_some() => {
                Err(Failure::new(Code::InvalidRequest, "a calendar change has no `text`"))
            }
            Work::Calendar(work) => {
                let options =
                    ChangeOptions { link: Some(Link::Retry(original.id)), ..ChangeOptions::default() };
                // A booking may be what stopped the run. The draft lists what it skips.
                let is_the_rest =
                    consent.approval.is_none() && original.state != State::Confirmed && was_pressed;
                // The exact prices: a percentage is worked out once, for the first draft.
                let request = ChangeRequest {
                    skip_uneditable: work.asked.may_skip || is_the_rest,
                    ..work.changes.clone().into()
                };
                self.change_calendar(caller, &account, request, options, consent).await
            }
        }
    }

    /// The inverse as a new, linked operation, less the nights that have changed since.
    pub async fn undo(&self, caller: &Caller, id: &str, consent: Consent) -> Result<Submitted> {
        let original = self.ended(caller, id).await?;
        let account = self.accounts.of(&original).await?;
        consent.check(caller, &account, &self.settings)?;
        let Work::Calendar(work) = &original.work else {
            return Err(Failure::new(
                Code::Conflict,
                "a reply cannot be undone from here; unsend it on Airbnb",
            ));
        };
        if let Some(undo) = original.undo().filter(|undo| undo.outcome == Fate::Done) {
            return Err(followed(&original, undo));
        }
        let (effect, today) = (work.effect(&original.presses, true), account.today(clock::now()));
        let link = Link::Undo(original.id.clone());
        let proposal = Proposal {
            caller,
            account: &account,
            link: Some(&link),
            clearance: consent.into(),
            manual: false,
        };
        let live = self.read_named_nights(proposal, &still_ahead(&effect.inverse, today).into()).await?;
        let (changes, skipped) = effect.undo(&live.nights, today);
        if changes.is_empty() {
            return Err(Failure::new(
                Code::Conflict,
                "nothing is left to undo: no night still stands as this operation wrote it",
            ));
        }
        check_changes(&changes, today)?;
        if let Err(Problem { code, detail, .. }) =
            changes.iter().try_for_each(|change| self.settings.check_price(&account.name, change))
        {
            let why = format!(
                "an earlier price cannot be restored: {detail}; change the bound, or send the rest of `inverse` as a change"
            );
            return Err(Failure::new(code, why));
        }
        let stay_fixed = StayFixed::of(&changes, &effect.before);
        let mut planned = live.plan(changes)?;
        (planned.work.skipped, planned.work.stay_fixed) = (skipped, stay_fixed);
        self.submit_run(proposal, planned, &[], false).await
    }

    async fn ended(&self, caller: &Caller, id: &str) -> Result<Operation> {
        let operation = self.ledger.operation(caller, id).await?;
        if !operation.state.has_ended() {
            return Err(Failure::new(
                Code::Conflict,
                format!("operation {id} is {}, and has not ended", operation.state),
            ));
        }
        Ok(operation)
    }
}
