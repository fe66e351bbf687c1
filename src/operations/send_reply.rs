//! Drafting a reply, and finding that it was asked for before.

use std::ops::ControlFlow::{self, Break, Continue};

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Consent, Failure, Gateway, Link, Result, Submitted,
    retention::PICTURES_REMOVED,
    submission::{Clearance, check_key},
    write::Beside,
};
use crate::{
    domain::{
        Account, Caller, Code, MessageId, MessageKind, Operation, Press, Problem, Quote, Reply, ReplyText,
        State, Thread, ThreadId, Work, WritePage, contact_warning,
    },
    pages::{Need, ThreadPage},
    store::Transaction,
};

/// How many of the thread's last messages a draft keeps, for its approver.
const QUOTED: usize = 4;
/// The warning of a draft that an approver may want to give `replace_draft`.
pub const COMPOSER_WAS_TAKEN: &str = "last time, someone had left text in the site's message box";

#[derive(Debug, Clone)]
pub struct ReplyRequest {
    pub thread_id: ThreadId,
    pub text: ReplyText,
    pub last_message_id: Option<MessageId>,
    pub dedupe_key: Option<String>,
    /// An operation that an approver retries does not count as a duplicate.
    pub link: Option<Link>,
    /// Without an approval it stays a draft, even if the account waives approval.
    pub draft_only: bool,
    pub manual: bool,
}

#[derive(Serialize, ToSchema)]
pub struct DedupeResult {
    /// It was sent in the last 24 hours, or may have been and is unresolved.
    pub already_sent: bool,
    pub last_state: Option<State>,
    pub last_at: Option<DateTime<Utc>>,
    pub operation_id: Option<String>,
}

impl Gateway {
    pub async fn send_reply(
        &self,
        caller: &Caller,
        account: &Account,
        mut request: ReplyRequest,
        consent: Consent,
    ) -> Result<Submitted> {
        self.check_writable(caller, account, consent)?;
        request.dedupe_key = request.dedupe_key.map(|key| key.trim().to_lowercase());
        request.dedupe_key.iter().try_for_each(|key| check_key("`dedupe_key`", key))?;
        let is_waived = !request.draft_only && self.settings.waives_reply_approval(&account.name);
        let clearance = match consent.into() {
            Clearance::Waits if is_waived => Clearance::Waived,
            clearance => clearance,
        };
        // Equal requests made at once find the first one's operation, and load no page.
        let _alone = self.locks.take(format!("draft {} {}", account.site.key(), request.thread_id)).await;
        self.expire_overdue().await?;
        match self.settle_duplicates(caller, account, &request, clearance).await? {
            Break(existing) => return Ok(existing),
            // Rolled back: a draft is replaced only once its successor is certain.
            Continue(transaction) => drop(transaction),
        }
        if !request.manual {
            self.check_not_suspended(&account.name, &[WritePage::Thread]).await?;
        }
        let (id, follows) = (&request.thread_id, clearance != Clearance::Waits && !request.manual);
        let read = self.read_for_draft(account, follows.then(Beside::default), |session, visit| {
            Box::pin(async move {
                let reading = ThreadPage::open(visit, id).await?.read(Need::Responses).await?;
                session.warnings(reading.viewer.as_ref(), Vec::new()).await?;
                Ok((reading.value, None))
            })
        });
        let (thread, head_start) = read.await?;
        let operation = self.draft_reply(caller, account, &request, thread).await?;
        match self.settle_duplicates(caller, account, &request, clearance).await? {
            Break(existing) => Ok(existing),
            Continue(transaction) => self.submit(transaction, operation, caller, clearance, head_start).await,
        }
    }

    async fn draft_reply(
        &self,
        caller: &Caller,
        account: &Account,
        request: &ReplyRequest,
        thread: Thread,
    ) -> Result<Operation> {
        let warning = contact_warning(&request.text).filter(|_| thread.reservation_id.is_none());
        let said = thread.messages.iter().filter(|message| message.kind != MessageKind::Card);
        let mut context: Vec<_> = said.rev().take(QUOTED).map(Quote::from).collect();
        context.reverse();
        let basis = match &request.last_message_id {
            Some(wanted) => thread.holds(wanted).then(|| wanted.clone()),
            None => thread.landmark().cloned(),
        };
        let unknown = || {
            Failure::new(Code::InvalidRequest, "`last_message_id` is none of this thread's latest messages")
        };
        let reply = Reply {
            thread_id: request.thread_id.clone(),
            text: request.text.clone(),
            caller_key: request.dedupe_key.clone(),
            guest: thread.guest,
            reservation_id: thread.reservation_id,
            basis: basis.ok_or_else(unknown)?,
            replace_draft: false,
            repeat: false,
            listing_id: thread.listing_id,
            context,
        };
        let mut operation = Self::new_draft(caller, account, Work::Reply(reply), vec![Press::default()]);
        if let (Some(Link::Retry(original)), Work::Reply(reply)) = (&request.link, &mut operation.work) {
            // Only what the approver knows to have arrived is sent again over a copy in the thread.
            let original = self.load(original).await?;
            let stopped_by = |code| original.error.as_ref().is_some_and(|error| error.code == code);
            reply.repeat = original.stands_against_duplicates(Utc::now()) || stopped_by(Code::Duplicate);
            operation
                .warnings
                .extend(stopped_by(Code::DraftInComposer).then(|| COMPOSER_WAS_TAKEN.to_owned()));
            let warning = "the guest already has the earlier reply; approving this sends another";
            operation.warnings.extend(reply.repeat.then(|| warning.to_owned()));
        }
        (operation.linked_to, operation.manual) = (request.link.as_ref().map(Link::id), request.manual);
        operation.warnings.extend(warning);
        Ok(operation)
    }

    /// Breaks with the operation that this request repeats. Otherwise continues with a transaction
    /// in which the drafts that it supersedes are withdrawn.
    async fn settle_duplicates(
        &self,
        caller: &Caller,
        account: &Account,
        request: &ReplyRequest,
        clearance: Clearance,
    ) -> Result<ControlFlow<Submitted, Transaction>> {
        let (site, now) = (account.site.key(), Utc::now());
        let key = request.text.dedupe_key(&request.thread_id);
        let (mut transaction, mut known) =
            self.begin_proposal(caller, account, &key, request.link.as_ref()).await?;
        if let Some(key) = &request.dedupe_key {
            for other in transaction.operations_with_key(key).await? {
                if other.site == site && known.iter().all(|ours| ours.id != other.id) {
                    known.push(other);
                }
            }
        }
        for mut earlier in known {
            let is_retried = matches!(&request.link, Some(Link::Retry(id)) if *id == earlier.id);
            if is_retried || earlier.reply().is_none() || !earlier.stands_against_duplicates(now) {
                continue;
            }
            if !caller.sees_operation(&earlier) {
                let why = "another account already has this reply, sent or waiting";
                return Err(Failure::new(Code::Duplicate, why));
            }
            if earlier.lends_its_permit() && !request.manual {
                return Err(Problem::lent(&earlier.id).into());
            }
            let reply = earlier.reply().filter(|reply| reply.thread_id == request.thread_id);
            let is_draft = earlier.state == State::Drafted;
            // A draft made before the message that the caller names could only be aborted.
            let is_stale = is_draft
                && reply
                    .zip(request.last_message_id.as_ref())
                    .is_some_and(|(reply, last)| reply.basis != *last);
            let is_outdated = is_stale || is_draft && earlier.manual != request.manual;
            match reply.map(|reply| reply.text == request.text && !is_outdated) {
                Some(true) => {
                    // A waiver sends nothing from another account, and no draft that is a retry or an edit.
                    let needs_a_person = earlier.account != account.name || earlier.linked_to.is_some();
                    let clearance = match clearance {
                        Clearance::Waived if needs_a_person => Clearance::Waits,
                        clearance => clearance,
                    };
                    if is_draft {
                        check_none_queued(&mut transaction, &site, &request.thread_id, clearance).await?;
                    }
                    if let Some(key) = &request.dedupe_key {
                        transaction.add_caller_key(key, &earlier.id).await?;
                    }
                    return Ok(Break(self.repeat(transaction, earlier, caller, clearance).await?));
                }
                Some(false) if is_draft => Self::replace(&mut transaction, &mut earlier, caller).await?,
                _ => {
                    let why = format!(
                        "operation {0} ({1}) has the same dedupe key but not the same text; once it has ended, \
                         an approver can send this one with POST /operations/{0}/retry and `text`",
                        earlier.id, earlier.state
                    );
                    return Err(Failure::new(Code::Duplicate, why));
                }
            }
        }
        if let Some(other) = transaction.unresolved_send(&site, &request.thread_id).await? {
            return Err(Problem::thread_unresolved(&other).into());
        }
        check_none_queued(&mut transaction, &site, &request.thread_id, clearance).await?;
        self.check_room(&mut transaction, &account.name, clearance).await?;
        Ok(Continue(transaction))
    }

    /// Looks across the accounts of the site, but names an operation only to a caller who sees it.
    pub async fn dedupe_check(&self, caller: &Caller, account: &Account, key: &str) -> Result<DedupeResult> {
        self.expire_overdue().await?;
        let mut known = self.store.operations_with_key(&key.trim().to_lowercase()).await?;
        known.retain(|operation| operation.site == account.site.key());
        let sent = known.iter().find(|operation| {
            operation.attempted_at().is_some() && operation.stands_against_duplicates(Utc::now())
                || operation.is_unknown_since_backup()
        });
        let last = sent.or(known.first());
        Ok(DedupeResult {
            already_sent: sent.is_some(),
            last_state: last.map(|operation| operation.state),
            last_at: last.and_then(|operation| {
                Some(operation.steps.iter().rfind(|step| step.step != PICTURES_REMOVED)?.at)
            }),
            operation_id: last
                .filter(|operation| caller.sees_operation(operation))
                .map(|operation| operation.id.clone()),
        })
    }
}

/// A caller who grew tired of waiting for one reply may only have reworded it.
async fn check_none_queued(
    transaction: &mut Transaction,
    site: &str,
    thread: &ThreadId,
    clearance: Clearance,
) -> Result<()> {
    if clearance != Clearance::Waits
        && let Some(other) = transaction.queued_send(site, thread).await?
    {
        let why = format!(
            "the reply of operation {other} is about to go to this thread; wait for its end, or cancel it"
        );
        return Err(Failure::new(Code::ThreadUnresolved, why));
    }
    Ok(())
}
