//! Drafting a reply, and finding that it was asked for before.

use std::ops::ControlFlow::{self, Break, Continue};

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Consent, Failure, Gateway, Link, Result, Submitted,
    retention::PICTURES_REMOVED,
    submission::{Clearance, EqualDraft, check_key, review_first},
    write::Beside,
};
use crate::{
    domain::{
        Account, Caller, Code, Message, MessageId, MessageKind, Operation, Press, Problem, Quote, Reply,
        ReplyText, State, Thread, ThreadId, Work, WritePage, check_nobody_wrote, contact_warning,
    },
    pages::{Need, ThreadPage},
    store::Transaction,
};

/// How many of the thread's last messages a draft keeps, for its approver.
const QUOTED: usize = 4;
/// The warning of a draft that an approver may want to give `replace_draft`.
pub const COMPOSER_WAS_TAKEN: &str = "last time, someone had left text in the site's message box";

const SENDS_ANOTHER: &str = "the guest already has the earlier reply; approving this sends another";
const WRITTEN_MEANWHILE: &str = "a message has come since this text was written; check that it still fits";

/// The message after which nobody may have written when the reply is sent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Basis {
    /// `last_message_id`, or else the thread's last.
    AsRead,
    /// The thread's last, which the approver will see on the card. The writer had read up to this one.
    AsShown(Option<MessageId>),
    /// That of an earlier operation.
    Kept(MessageId),
}

#[derive(Debug, Clone)]
pub struct ReplyRequest {
    pub thread_id: ThreadId,
    pub text: ReplyText,
    /// The last message that the caller has read. If it is newer than a copy of the text, this is a new reply.
    pub last_message_id: Option<MessageId>,
    pub basis: Basis,
    pub dedupe_key: Option<String>,
    /// An operation that an approver retries does not count as a duplicate.
    pub link: Option<Link>,
    /// Without an approval it stays a draft, even if the account waives approval.
    pub draft_only: bool,
    pub manual: bool,
}

impl ReplyRequest {
    /// A plain request for a draft.
    pub fn new(thread_id: ThreadId, text: ReplyText, last_message_id: Option<MessageId>) -> Self {
        Self {
            thread_id,
            text,
            last_message_id,
            basis: Basis::AsRead,
            dedupe_key: None,
            link: None,
            draft_only: true,
            manual: false,
        }
    }

    fn named_basis(&self) -> Option<&MessageId> {
        match &self.basis {
            Basis::AsRead => self.last_message_id.as_ref(),
            Basis::AsShown(_) => None,
            Basis::Kept(basis) => Some(basis),
        }
    }

    /// Whether `sent` answered something earlier than this does. Without the `thread`, whether it may have.
    fn is_newer_than(&self, sent: &Operation, thread: Option<&Thread>) -> bool {
        let (Some(last), Some(reply)) = (&self.last_message_id, sent.reply()) else { return false };
        let marks = [Some(&reply.basis), sent.message_id()];
        let is_earlier = |message: &Message| {
            self.text.has_copy_in(message) || message.id.is_some() && marks.contains(&message.id.as_ref())
        };
        sent.went_through()
            && !marks.contains(&Some(last))
            && thread.is_none_or(|thread| thread.has_moved_on(last, is_earlier))
    }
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
        let began = Utc::now();
        match self.settle_duplicates(caller, account, (&request, None), clearance).await? {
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
        let drafted = self.draft_reply(caller, account, &request, &thread, clearance).await;
        match self.settle_duplicates(caller, account, (&request, Some(&thread)), clearance).await? {
            Break(existing) => Ok(existing),
            Continue(transaction) => {
                // A reply that was pressed during the reading may be missing from it.
                let operation = Operation { created_at: began, ..drafted? };
                self.submit(transaction, operation, (caller, request.link.as_ref()), clearance, head_start)
                    .await
            }
        }
    }

    async fn draft_reply(
        &self,
        caller: &Caller,
        account: &Account,
        request: &ReplyRequest,
        thread: &Thread,
        clearance: Clearance,
    ) -> Result<Operation> {
        let said = thread.messages.iter().filter(|message| message.kind != MessageKind::Card);
        let mut context: Vec<_> = said.rev().take(QUOTED).map(Quote::from).collect();
        context.reverse();
        let basis = request.named_basis().or(thread.landmark()).filter(|basis| thread.holds(basis));
        let basis = basis.ok_or_else(|| {
            Failure::new(Code::InvalidRequest, "`last_message_id` is none of this thread's latest messages")
        })?;
        let replies = self.store.replies_to(&account.site.key(), &request.thread_id).await?;
        let ours = Vec::from_iter(replies.iter().filter_map(Operation::message_id).cloned());
        if clearance == Clearance::Waits {
            // Its card would show a message on which its approval aborts.
            check_nobody_wrote(thread, basis, &ours)?;
        }
        let linked =
            request.link.as_ref().and_then(|link| replies.iter().find(|other| other.id == link.id()));
        let is_retry = matches!(request.link, Some(Link::Retry(_)));
        if let Some(retried) =
            linked.filter(|linked| is_retry && clearance != Clearance::Waits && linked.voided_at.is_none())
        {
            check_nobody_wrote(thread, basis, &ours)
                .and(retried.check_not_answered_by(&replies))
                .map_err(review_first)?;
        }
        // Only what the approver knows to have arrived is sent again over a copy in the thread.
        let repeat = linked.is_some_and(|linked| {
            let was_one =
                linked.reply().is_some_and(|old| old.repeat && request.text.is_like(old.text.as_str()));
            was_one && linked.attempted_at().is_none()
                || is_retry && (linked.went_through() || linked.was_stopped_by(Code::Duplicate))
        });
        let is_behind = matches!(&request.basis, Basis::AsShown(Some(read)) if check_nobody_wrote(thread, read, &ours).is_err());
        let reply = Reply {
            thread_id: request.thread_id.clone(),
            text: request.text.clone(),
            caller_key: request.dedupe_key.clone(),
            guest: thread.guest.clone(),
            reservation_id: thread.reservation_id.clone(),
            basis: basis.clone(),
            replace_draft: false,
            repeat,
            listing_id: thread.listing_id.clone(),
            context,
            new_after: request.last_message_id.clone(),
            since: Default::default(),
        };
        let mut operation = Self::new_draft(caller, account, Work::Reply(reply), vec![Press::default()]);
        let warnings = [
            (linked.is_some_and(|linked| linked.was_stopped_by(Code::DraftInComposer)), COMPOSER_WAS_TAKEN),
            (repeat, SENDS_ANOTHER),
            (is_behind, WRITTEN_MEANWHILE),
        ];
        operation
            .warnings
            .extend(warnings.iter().filter(|(holds, _)| *holds).map(|(_, words)| words.to_string()));
        operation.warnings.extend(contact_warning(&request.text).filter(|_| thread.reservation_id.is_none()));
        operation.manual = request.manual;
        Ok(operation)
    }

    /// Breaks with the operation that this request repeats. Otherwise continues with a transaction
    /// in which the drafts that it supersedes are withdrawn. The `thread` is given once it has been read.
    async fn settle_duplicates(
        &self,
        caller: &Caller,
        account: &Account,
        (request, thread): (&ReplyRequest, Option<&Thread>),
        clearance: Clearance,
    ) -> Result<ControlFlow<Submitted, Transaction>> {
        let (site, now, link) = (account.site.key(), Utc::now(), request.link.as_ref());
        let key = request.text.dedupe_key(&request.thread_id);
        let (mut transaction, mut known) = self.begin_proposal(caller, account, &key, link).await?;
        known.retain(|earlier| !request.is_newer_than(earlier, thread));
        // A key of the caller's own means once, whatever the guest has written since.
        if let Some(key) = request.dedupe_key.as_ref().filter(|own| **own != key) {
            for other in transaction.operations_with_key(key).await? {
                if other.site == site && known.iter().all(|ours| ours.id != other.id) {
                    known.push(other);
                }
            }
        }
        // A request that was carried out is answered by that, whatever has been drafted since.
        known.sort_by_key(|earlier| earlier.state == State::Drafted);
        for mut earlier in known {
            let is_retried = matches!(link, Some(Link::Retry(id)) if *id == earlier.id)
                || link.is_some() && earlier.successor().is_some();
            let is_draft = earlier.state == State::Drafted;
            let draft = is_draft.then(|| EqualDraft::of(&earlier, account, link, clearance));
            let is_apart = is_retried || earlier.reply().is_none() || draft == Some(EqualDraft::LeftAlone);
            if is_apart || !earlier.stands_against_duplicates(now) {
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
            // A draft made before the message that the caller names could only be aborted.
            let wanted =
                request.named_basis().or(request.last_message_id.as_ref().filter(|_| link.is_none()));
            let is_stale = reply.zip(wanted).is_some_and(|(reply, last)| reply.basis != *last);
            let is_outdated = is_draft && (is_stale || earlier.manual != request.manual)
                || draft == Some(EqualDraft::Replaced);
            match reply.map(|reply| reply.text == request.text && !is_outdated) {
                Some(true) => {
                    let clearance = if draft == Some(EqualDraft::Own) { clearance } else { Clearance::Waits };
                    if is_draft {
                        check_none_queued(&mut transaction, &site, &request.thread_id, clearance).await?;
                    }
                    if let Some(key) = &request.dedupe_key {
                        transaction.add_caller_key(key, &earlier.id).await?;
                    }
                    return Ok(Break(self.repeat(transaction, earlier, (caller, link), clearance).await?));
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
        Self::check_not_followed(&mut transaction, link).await?;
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
