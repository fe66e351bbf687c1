//! The stored operations: finding one, changing it, and waiting for its end.

use std::{sync::Arc, time::Duration};

use tokio::sync::watch;

use super::Memory;
use crate::{
    domain::{Caller, Code, Operation, Problem, Scope, State, StepKind, too_late},
    runtime::{Failure, Result, Runtime, Tasks, ThisNode},
    store::{GATEWAY, Store, Transaction, clock},
};

/// Another node cannot wake us.
const POLL: Duration = Duration::from_millis(250);
pub const MAY_SEE: [Scope; 3] = [Scope::Read, Scope::Propose, Scope::Approve];

pub struct Ledger {
    store: Store,
    node: Arc<ThisNode>,
    tasks: Tasks,
    changed: watch::Sender<()>,
    memory: Arc<Memory>,
}

impl Ledger {
    pub fn new(runtime: &Runtime, memory: Arc<Memory>) -> Arc<Self> {
        let Runtime { store, node, tasks, changed, .. } = runtime.clone();
        Arc::new(Self { store, node, tasks, changed, memory })
    }

    pub async fn operation(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require_any(&MAY_SEE)?;
        self.expire_overdue().await?;
        let mut operation = self
            .store
            .operation(id)
            .await?
            .filter(|operation| caller.sees_operation(operation))
            .ok_or_else(no_operation)?;
        self.catch_up(std::slice::from_mut(&mut operation)).await?;
        Ok(operation)
    }

    /// The operation once it has ended, or as it stands after `patience`. What waits for an approver,
    /// for its time, for its account or for an agent's click is not waited for. This cannot fail: a caller who hears of an error may write again by another route.
    pub async fn wait_for(&self, mut operation: Operation, patience: Duration) -> Operation {
        let mut changed = self.changed.subscribe();
        let follow = async {
            while matches!(operation.state, State::Approved | State::Attempted) {
                if let Ok(latest) = self.load(&operation.id).await {
                    operation = latest;
                }
                if operation.state.has_ended()
                    || operation.lends_its_permit()
                    || operation.held_by().is_some()
                    || operation.waits_for_its_time(clock::now())
                {
                    break;
                }
                let longest = if self.node.name().is_some() { POLL } else { patience };
                tokio::time::timeout(longest, changed.changed()).await.ok();
            }
        };
        tokio::time::timeout(patience, self.tasks.unless_stopping(follow)).await.ok();
        operation
    }

    #[cfg(test)]
    pub async fn queued(&self) -> Result<Vec<Operation>> {
        Ok(self.store.queued_operations().await?)
    }

    pub async fn load(&self, id: &str) -> Result<Operation> {
        self.store.operation(id).await?.ok_or_else(no_operation)
    }

    /// Changes the stored operation. `change` returns the step and its detail.
    pub async fn update(
        &self,
        id: &str,
        actor: &str,
        change: impl FnOnce(&mut Operation) -> Result<(StepKind, String), Problem>,
    ) -> Result<Operation> {
        let mut transaction = self.store.begin().await?;
        let mut operation = load_in(&mut transaction, id).await?;
        if actor == GATEWAY {
            transaction.check_holder(&operation.account, self.node.run()).await??;
        }
        let (verified_at, presses) = (operation.verified_at, operation.presses.clone());
        let (step, detail) = change(&mut operation)?;
        transaction.record(&mut operation, actor, step, &detail).await?;
        transaction.commit().await?;
        // The detail stays out of the log: it can quote a guest.
        tracing::info!(operation = id, account = %operation.account, %step, state = %operation.state);
        if operation.verified_at != verified_at {
            let proven = Vec::from_iter(operation.presses.changed_from(&presses).map(|(_, press)| press));
            self.memory.see_proof(&operation, &proven).await;
        }
        self.changed.send_replace(());
        Ok(operation)
    }

    /// Adds to each reply's draft what we have sent to its thread since.
    pub async fn catch_up(&self, operations: &mut [Operation]) -> Result<()> {
        for draft in operations.iter_mut().filter(|operation| operation.state == State::Drafted) {
            if let Some(reply) = draft.reply() {
                let replies = self.store.replies_to(&draft.site, &reply.thread_id).await?;
                draft.catch_up(&replies);
            }
        }
        Ok(())
    }

    pub async fn expire_overdue(&self) -> Result<()> {
        // Most calls find none, and need not wait for the write lock to learn that.
        if !self.store.has_overdue(clock::now()).await? {
            return Ok(());
        }
        let mut transaction = self.store.begin().await?;
        let overdue = transaction.overdue(clock::now()).await?;
        let any = !overdue.is_empty();
        for mut operation in overdue {
            let is_late = operation.send_at().is_some_and(|at| at < operation.expires_at);
            operation.error = is_late.then(too_late).or(operation.error);
            let detail = match operation.lends_its_permit() {
                true => "its permit went unused for ten minutes".into(),
                false if is_late => {
                    format!("it was still {} more than an hour after its time", operation.state)
                }
                false => format!("it stayed {} for 24 hours", operation.state),
            };
            operation.state = State::Expired;
            transaction.record(&mut operation, GATEWAY, StepKind::Became(State::Expired), &detail).await?;
        }
        transaction.commit().await?;
        self.changed.send_if_modified(|()| any);
        Ok(())
    }

    /// As [`Self::update`] by the gateway, for a change that the operation's state may have overtaken.
    pub async fn update_if_open(
        &self,
        id: &str,
        change: impl FnOnce(&mut Operation) -> Result<(StepKind, String), Problem>,
    ) -> Result<()> {
        match self.update(id, GATEWAY, change).await {
            Err(failure) if failure.problem.code != Code::Conflict => Err(failure),
            _ => Ok(()),
        }
    }

    /// Ends an operation between presses. Does nothing to one that has ended or has a press to verify.
    pub async fn abort(&self, id: &str, failure: Failure) -> Result<()> {
        let aborted = self.update_if_open(id, |operation| {
            operation.stop(failure.problem.clone())?;
            operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
            Ok((StepKind::Became(operation.state), failure.problem.detail))
        });
        aborted.await
    }

    /// As [`Self::abort`] on any node, for a reply that no longer fits its schedule.
    pub async fn withdraw(&self, id: &str, actor: &str, why: Problem) -> Result<()> {
        let withdrawn = self.update(id, actor, |operation| {
            operation.stop(why.clone())?;
            Ok((StepKind::Became(operation.state), why.detail))
        });
        match withdrawn.await {
            Err(failure) if failure.problem.code != Code::Conflict => Err(failure),
            _ => Ok(()),
        }
    }

    /// Wakes whoever waits, after a commit that was made elsewhere.
    pub fn note_change(&self) {
        self.changed.send_replace(());
    }
}

pub async fn load_in(transaction: &mut Transaction, id: &str) -> Result<Operation> {
    transaction.operation(id).await?.ok_or_else(no_operation)
}

fn no_operation() -> Failure {
    Failure::new(Code::NotFound, "there is no such operation")
}
