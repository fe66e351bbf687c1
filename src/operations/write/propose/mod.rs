//! What every new draft goes through, whatever its kind.

pub mod calendar;
mod duplicates;
mod first_reading;
mod relative;
pub mod reply;
pub mod scheduled;

use super::{
    Writes,
    consent::{Clearance, Link, Submitted},
    idempotency::keep_key,
    queue::HeadStart,
};
use crate::{
    domain::{
        Account, Caller, Code, Event, Fate, FollowUp, List, Operation, Press, Problem, Scope, State,
        StepKind, Work, check_not_declined,
    },
    operations::ledger::load_in,
    runtime::{Failure, Result},
    store::{Transaction, clock},
};

const BY_HAND: &str =
    "once this is approved, an agent has ten minutes to click it through; only exactly this can leave Chrome";

/// Who asks for a write, and on what terms.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub caller: &'a Caller,
    pub account: &'a Account,
    pub link: Option<&'a Link>,
    pub clearance: Clearance,
    pub manual: bool,
}

/// What a request does with an equal draft that is waiting. It approves only one that it would itself have made.
#[derive(PartialEq, Eq)]
enum EqualDraft {
    Own,
    /// Another account's, which would go out as that account.
    LeftAlone,
    /// A retry, an undo or an edit, which answers a request that carries no approver's word.
    Shown,
    Replaced,
}

impl Proposal<'_> {
    /// `None` unless `earlier` is a draft.
    fn meets(&self, earlier: &Operation) -> Option<EqualDraft> {
        (earlier.state == State::Drafted).then(|| match (self.link, self.clearance) {
            _ if earlier.account != self.account.name => EqualDraft::LeftAlone,
            _ if earlier.linked_to == self.link.map(Link::id) => EqualDraft::Own,
            (None, Clearance::Waits | Clearance::Waived) => EqualDraft::Shown,
            _ => EqualDraft::Replaced,
        })
    }

    /// Refuses to be answered by an equal operation that the caller may not see, or whose press is an agent's to make.
    fn check_may_share(&self, earlier: &Operation, if_anothers: &str) -> Result<()> {
        if !self.caller.sees_operation(earlier) {
            return Err(Failure::new(Code::Duplicate, if_anothers));
        }
        if earlier.lends_its_permit() && !self.manual {
            return Err(Problem::lent(&earlier.id).into());
        }
        Ok(())
    }

    fn draft(&self, work: Work, presses: impl Into<List<Press>>) -> Operation {
        let id = format!("op_{}", uuid::Uuid::new_v4().simple());
        let draft =
            Operation::draft(id, self.account, self.caller.name.as_str(), work, presses, clock::now());
        let undoes = Some(matches!(self.link, Some(Link::Undo(_))));
        Operation { manual: self.manual, undoes, linked_to: self.link.map(Link::id), ..draft }
    }

    async fn replace(&self, transaction: &mut Transaction, draft: &mut Operation) -> Result<()> {
        draft.stop(Problem::new(Code::Replaced, "a newer draft took its place"))?;
        let step = StepKind::Became(State::Aborted);
        transaction.record(draft, self.caller.name.as_str(), step, "replaced by a newer draft").await?;
        Ok(())
    }

    /// Refuses a retry or an undo of an operation that has had one, in the transaction that would store it.
    async fn check_not_followed(&self, transaction: &mut Transaction) -> Result<()> {
        let Some(link @ (Link::Retry(id) | Link::Undo(id))) = self.link else { return Ok(()) };
        let original = load_in(transaction, id).await?;
        let is_retry = matches!(link, Link::Retry(_));
        for follow_up in [original.undo(), original.successor().filter(|_| is_retry)] {
            if let Some(later) = transaction.in_force(follow_up).await? {
                return Err(followed(&original, &later));
            }
        }
        Ok(())
    }
}

impl Writes {
    /// The transaction that may store a proposal, with the other operations of this site that have
    /// its key, newest first. Refuses what was declined.
    async fn begin(&self, proposal: Proposal<'_>, key: &str) -> Result<(Transaction, Vec<Operation>)> {
        let mut transaction = self.store.begin().await?;
        if let Some(Link::Edit(id)) = proposal.link {
            let mut edited = load_in(&mut transaction, id).await?;
            check_may_be_edited(proposal.caller, &edited)?;
            proposal.replace(&mut transaction, &mut edited).await?;
        }
        let mut equal = transaction.operations_with_key(key).await?;
        equal.retain(|other| other.site == proposal.account.site.key());
        if !proposal.caller.has(Scope::Approve) {
            check_not_declined(&equal, clock::now())?;
        }
        Ok((transaction, equal))
    }

    /// Answers a request with the operation that it repeats, which it clears if that is a draft.
    async fn repeat(
        &self,
        mut transaction: Transaction,
        earlier: Operation,
        Proposal { caller, link, clearance, .. }: Proposal<'_>,
    ) -> Result<Submitted> {
        keep_key(&mut transaction, caller, &earlier).await?;
        if let Some(Link::Edit(id)) = link {
            let mut edited = load_in(&mut transaction, id).await?;
            transaction.follow(&mut edited, &earlier, false, caller.name.as_str()).await?;
        }
        let operation = if earlier.state == State::Drafted {
            self.commit_draft(transaction, earlier, caller, clearance, None).await?
        } else {
            transaction.commit().await?;
            earlier
        };
        Ok(Submitted { operation, duplicate: true })
    }

    /// Stores a new draft, and approves it if it is cleared. It can be found again by each of `keys`.
    async fn submit(
        &self,
        mut transaction: Transaction,
        mut operation: Operation,
        Proposal { caller, link, clearance, .. }: Proposal<'_>,
        head_start: Option<HeadStart>,
        keys: &[String],
    ) -> Result<Submitted> {
        let mut names = transaction.listing_names(&operation.account).await?;
        operation.listing_names =
            operation.listings().into_iter().filter_map(|id| names.remove_entry(id)).collect();
        operation.warnings.extend(operation.manual.then(|| BY_HAND.to_owned()));
        operation.seal();
        let (actor, detail) = (caller.name.as_str(), operation.first_detail());
        transaction.record(&mut operation, actor, StepKind::Became(State::Drafted), &detail).await?;
        keep_key(&mut transaction, caller, &operation).await?;
        for key in keys {
            transaction.add_caller_key(key, &operation.id).await?;
        }
        if operation.calendar().is_some_and(|work| work.changes.is_empty()) {
            operation.confirm(clock::now());
            let step = StepKind::Became(State::Confirmed);
            transaction
                .record(&mut operation, actor, step, "no night is left, so nothing needs approval")
                .await?;
            let operation = self.queue.commit(transaction, operation, None).await?;
            return Ok(Submitted { operation, duplicate: false });
        }
        transaction.link(&operation, matches!(link, Some(Link::Undo(_))), actor).await?;
        if clearance == Clearance::Waits {
            transaction
                .add_event(&Event::approval_pending(&operation, self.address.page_of(&operation)))
                .await?;
        }
        let operation = self.commit_draft(transaction, operation, caller, clearance, head_start).await?;
        Ok(Submitted { operation, duplicate: false })
    }
}

/// An approver may also edit a reply that waits for its time.
pub(super) fn check_may_be_edited(caller: &Caller, operation: &Operation) -> Result<(), Problem> {
    match operation.waits_for_its_time(clock::now()) {
        true => caller.require(Scope::Approve),
        false => operation.require(&[State::Drafted], "edited"),
    }
}

pub(super) fn followed(original: &Operation, later: &FollowUp) -> Failure {
    let is_sent = original.reply().is_some() && later.outcome == Fate::Done;
    let why =
        format!("operation {} has been followed up: {}; go on from that one", original.id, later.told());
    Failure::new(if is_sent { Code::Duplicate } else { Code::Conflict }, why)
}

/// For a retry that carries its approval, and so is shown on no card.
fn review_first(Problem { code, detail, .. }: Problem) -> Failure {
    Failure::new(code, format!("{detail}; retry without the approval, and look at the draft"))
}
