//! Drafting a reply.

use std::ops::ControlFlow::{Break, Continue};

use chrono::{DateTime, Utc};

use super::{Proposal, review_first};
use crate::{
    domain::{
        Account, Caller, Code, MessageId, MessageKind, Operation, Press, Quote, Reply, ReplyText, Thread,
        ThreadId, Work, WritePage, check_nobody_wrote, contact_warning, send_at,
    },
    operations::write::{
        Writes,
        consent::{Clearance, Consent, Link, Submitted},
        idempotency::check_key,
    },
    pages::Need,
    runtime::{Failure, Result},
    store::clock,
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
    Inherited(MessageId),
}

#[derive(Debug, Clone)]
pub struct ReplyRequest {
    pub thread_id: ThreadId,
    pub text: ReplyText,
    /// The last message that the caller has read. If it is newer than a copy of the text, this is a new reply.
    pub last_message_id: Option<MessageId>,
    pub basis: Basis,
    pub dedupe_key: Option<String>,
    pub send_at: Option<DateTime<Utc>>,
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
            send_at: None,
            link: None,
            draft_only: true,
            manual: false,
        }
    }

    /// Has it wait for the time that a caller has given, if any.
    pub fn at(self, given: Option<&str>, account: &Account) -> Result<Self> {
        let send_at = given.map(|given| send_at(given, account.timezone, clock::now())).transpose()?;
        if send_at.is_some() && self.manual {
            return Err(Failure::new(
                Code::InvalidRequest,
                "a `manual` reply is clicked through at once, and has no `send_at`",
            ));
        }
        Ok(Self { send_at, ..self })
    }

    pub(super) fn named_basis(&self) -> Option<&MessageId> {
        match &self.basis {
            Basis::AsRead => self.last_message_id.as_ref(),
            Basis::AsShown(_) => None,
            Basis::Inherited(basis) => Some(basis),
        }
    }
}

impl Writes {
    pub async fn send_reply(
        &self,
        caller: &Caller,
        account: &Account,
        mut request: ReplyRequest,
        consent: Consent,
    ) -> Result<Submitted> {
        consent.check(caller, account, &self.settings)?;
        request.dedupe_key = request.dedupe_key.map(|key| key.trim().to_lowercase());
        request.dedupe_key.iter().try_for_each(|key| check_key("`dedupe_key`", key))?;
        let is_waived = !request.draft_only && self.settings.waives_reply_approval(&account.name);
        let clearance = match consent.into() {
            Clearance::Waits if is_waived => Clearance::Waived,
            clearance => clearance,
        };
        let (id, manual) = (&request.thread_id, request.manual);
        let proposal = Proposal { caller, account, link: request.link.as_ref(), clearance, manual };
        // Equal requests made at once find the first one's operation, and load no page.
        let _alone = self.locks.take(format!("draft {} {id}", account.site.key())).await;
        self.ledger.expire_overdue().await?;
        let began = clock::now();
        // Otherwise it is rolled back: a draft is replaced only once its successor is certain.
        if let Break(existing) = self.settle_duplicates(proposal, &request, None).await? {
            return Ok(existing);
        }
        if !manual {
            self.suspensions.check(&account.name, &[WritePage::Thread]).await?;
        }
        let reading = if request.send_at.is_some() { proposal.without_a_press() } else { proposal };
        let read = self.first_reading(reading, false, |pages| {
            Box::pin(async move {
                let page = pages.thread(id).await?;
                let reading = page.read(Need::Responses, Vec::new()).await?;
                page.keep();
                Ok((reading.value, reading.viewer))
            })
        });
        let (thread, head_start) = read.await?;
        let drafted = self.draft_reply(proposal, &request, &thread).await;
        match self.settle_duplicates(proposal, &request, Some(&thread)).await? {
            Break(existing) => Ok(existing),
            Continue(transaction) => {
                // A reply that was pressed during the reading may be missing from it.
                let operation = Operation { created_at: began, ..drafted? };
                self.submit(transaction, operation, proposal, head_start, &[]).await
            }
        }
    }

    async fn draft_reply(
        &self,
        proposal: Proposal<'_>,
        request: &ReplyRequest,
        thread: &Thread,
    ) -> Result<Operation> {
        let Proposal { account, clearance, .. } = proposal;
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
            context: quotes(thread),
            new_after: request.last_message_id.clone(),
            send_at: request.send_at,
            occasion: None,
            since: Default::default(),
        };
        let mut operation = proposal.draft(Work::Reply(Box::new(reply)), vec![Press::default()]);
        let warnings = [
            (linked.is_some_and(|linked| linked.was_stopped_by(Code::DraftInComposer)), COMPOSER_WAS_TAKEN),
            (repeat, SENDS_ANOTHER),
            (is_behind, WRITTEN_MEANWHILE),
        ];
        operation
            .warnings
            .extend(warnings.iter().filter(|(holds, _)| *holds).map(|(_, words)| words.to_string()));
        operation.warnings.extend(contact_warning(&request.text).filter(|_| thread.reservation_id.is_none()));
        Ok(operation)
    }
}

/// The thread's last messages, oldest first.
pub(super) fn quotes(thread: &Thread) -> Vec<Quote> {
    let said = Vec::from_iter(thread.messages.iter().filter(|message| message.kind != MessageKind::Card));
    said[said.len().saturating_sub(QUOTED)..].iter().copied().map(Quote::from).collect()
}
