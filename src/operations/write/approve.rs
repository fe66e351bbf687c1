//! Approving and declining drafts. Approved means durably queued.

use super::{
    Writes,
    consent::{Clearance, WAIVED},
    idempotency::keep_key,
    kinds::kind_of,
    queue::HeadStart,
};
use crate::{
    domain::{AccountName, Approval, Caller, Code, Operation, Problem, Scope, State, StepKind},
    operations::ledger::load_in,
    runtime::{Failure, Result},
    store::{Transaction, clock},
};

const MOST_AT_ONCE: usize = 100;

/// What an approver may say with the word.
#[derive(Clone, Copy)]
pub struct Acceptance<'a> {
    pub replace_draft: bool,
    /// Sends a reply although its thread has been answered since the draft was made.
    pub also: bool,
    /// That of the draft which the approver was shown.
    pub content_sha256: Option<&'a str>,
}

impl Writes {
    pub async fn accept(
        &self,
        caller: &Caller,
        id: &str,
        _: Approval,
        Acceptance { replace_draft, also, content_sha256 }: Acceptance<'_>,
    ) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.settings
            .check_not_stopped(&self.accounts.of(&self.ledger.operation(caller, id).await?).await?)?;
        let mut transaction = self.store.begin().await?;
        let operation = load_in(&mut transaction, id).await?;
        content_sha256.map_or(Ok(()), |shown| operation.check_content(shown))?;
        keep_key(&mut transaction, caller, &operation).await?;
        self.commit_draft(transaction, operation, caller, Clearance::Approved { replace_draft, also }, None)
            .await
    }

    /// Approves each draft for its own content, in order. One that is refused holds up no other.
    pub async fn accept_several(
        &self,
        caller: &Caller,
        drafts: &[(&str, Option<&str>)],
        approval: Approval,
    ) -> Result<Vec<Result<Operation>>> {
        caller.require(Scope::Approve)?;
        if !(1..=MOST_AT_ONCE).contains(&drafts.len()) {
            return Err(Failure::new(
                Code::InvalidRequest,
                format!("choose from 1 to {MOST_AT_ONCE} drafts"),
            ));
        }
        // A key names one operation, and a repeat approves none twice anyway.
        let (mut caller, mut results) = (caller.clone(), Vec::new());
        caller.idempotency_key = None;
        for &(id, content_sha256) in drafts {
            let terms = Acceptance { replace_draft: false, also: false, content_sha256 };
            results.push(Box::pin(self.accept(&caller, id, approval, terms)).await);
        }
        Ok(results)
    }

    pub async fn decline(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.ledger.operation(caller, id).await?;
        self.ledger
            .update(id, caller.name.as_str(), |operation| {
                operation.require(&[State::Drafted, State::Approved], "declined")?;
                operation.state = State::Declined;
                Ok((StepKind::Became(State::Declined), String::new()))
            })
            .await
    }

    /// Commits, first approving the draft if it is cleared.
    pub(super) async fn commit_draft(
        &self,
        mut transaction: Transaction,
        mut operation: Operation,
        caller: &Caller,
        clearance: Clearance,
        head_start: Option<HeadStart>,
    ) -> Result<Operation> {
        let name = caller.name.as_str();
        if let Some(reply) = operation.reply() {
            let replies = transaction.replies_to(&operation.site, &reply.thread_id).await?;
            operation.catch_up(&replies);
        }
        let standing =
            operation.occasion().and_then(|occasion| occasion.standing_approval.clone()).map(|given| {
                let day = given.at.format("%F");
                (
                    given.by,
                    format!(
                        "its schedule sends by itself, as allowed on {day} for the template {}",
                        given.template_sha256
                    ),
                )
            });
        let approval = match clearance {
            Clearance::Standing => standing.as_ref().map(|(by, detail)| (&by[..], false, false, &detail[..])),
            Clearance::Waits => None,
            Clearance::Approved { replace_draft: false, also } => Some((name, false, also, "APPROVED")),
            Clearance::Approved { replace_draft: true, also } => {
                Some((name, true, also, "APPROVED, also in place of a draft in the composer"))
            }
            Clearance::Waived => {
                Some((WAIVED, false, false, "config.toml waives approval for this account's replies"))
            }
        };
        if let Some((by, replace_draft, also, detail)) = approval {
            let detail = match operation.check_unanswered() {
                Ok(()) => detail.to_owned(),
                Err(_) if also => format!("{detail}, though the thread has been answered since"),
                Err(problem) => return Err(problem.into()),
            };
            operation.approve(by, replace_draft, clock::now())?;
            kind_of(&operation).check_settings(&self.settings, &operation.account)?;
            if let Some(reply) = operation.reply().filter(|reply| reply.send_at.is_none())
                && let Some(other) = transaction.unresolved_send(&operation.site, &reply.thread_id).await?
            {
                return Err(Problem::thread_unresolved(&other).into());
            }
            let most = self.settings.limits.pending_drafts;
            if !operation.waits_for_its_time(clock::now()) {
                self.check_room(&mut transaction, &operation.account, clearance).await?;
            } else if transaction.timed_count(&operation.account).await? >= most.get().into() {
                let why = format!("this account already has {most} replies waiting for their time");
                return Err(Failure::new(Code::Overloaded, why));
            }
            let detail = format!("{detail}; content {}", operation.content_sha256());
            transaction.record(&mut operation, name, StepKind::Became(State::Approved), &detail).await?;
        }
        self.queue.commit(transaction, operation, head_start).await
    }

    /// Refuses one more draft, or if it is cleared one more write, than the account may have waiting.
    pub(super) async fn check_room(
        &self,
        transaction: &mut Transaction,
        account: &AccountName,
        clearance: Clearance,
    ) -> Result<()> {
        let limits = &self.settings.limits;
        let (waiting, most, what) = match clearance {
            Clearance::Waits => (
                transaction.draft_count(account).await?,
                limits.pending_drafts,
                "drafts waiting for approval",
            ),
            _ => (transaction.queue_length(account).await?, limits.queued_writes, "writes queued"),
        };
        if waiting >= most.get().into() {
            return Err(Failure::new(Code::Overloaded, format!("this account already has {most} {what}")));
        }
        Ok(())
    }
}
