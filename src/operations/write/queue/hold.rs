//! Approved work waits for its time, and waits out a pause, a challenge or a sign-out, until it expires.

use std::time::Duration;

use super::Queue;
use crate::{
    domain::{Code, Operation, Problem, State, StepKind},
    runtime::{Failure, Result},
    store::{GATEWAY, clock},
};

/// Another process or node may be the one that puts the account right, and cannot wake us.
const POLL: Duration = Duration::from_secs(1);

impl Queue {
    /// Whatever waits behind it says so too.
    pub(super) async fn hold(&self, operation: &Operation, failure: Failure) -> Result<()> {
        let problem = failure.problem.clone();
        self.note_hold(&operation.id, failure).await?;
        for other in self.store.queued_operations().await? {
            if other.is_behind(operation)
                && other.held_by().is_none()
                && !other.waits_for_its_time(clock::now())
            {
                self.note_hold(&other.id, problem.clone().into()).await?;
            }
        }
        Ok(())
    }

    /// For work that was approved after the work ahead of it had begun to wait.
    pub(super) async fn join_hold(&self, operation: &Operation) -> Result<()> {
        let ahead = self.ahead_of(operation).await?;
        match ahead.iter().find_map(Operation::held_by).filter(|_| operation.held_by().is_none()) {
            Some(problem) => self.note_hold(&operation.id, problem.clone().into()).await,
            None => Ok(()),
        }
    }

    async fn ahead_of(&self, operation: &Operation) -> Result<Vec<Operation>> {
        let mut others = match operation.reply() {
            Some(reply) => self.store.replies_to(&operation.site, &reply.thread_id).await?,
            None => self.store.queued_operations().await?,
        };
        others.retain(|other| operation.is_behind(other));
        Ok(others)
    }

    async fn note_hold(&self, id: &str, failure: Failure) -> Result<()> {
        let held = self.ledger.update_if_open(id, |operation| {
            operation.require(&[State::Approved, State::Attempted], "held")?;
            operation.error = Some(failure.problem.clone());
            operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
            Ok((StepKind::Waiting, failure.problem.detail))
        });
        held.await
    }

    /// Replies to one thread go in the order of their approvals, so a correction follows what it corrects.
    pub(super) async fn is_held(&self, operation: &Operation) -> Result<bool> {
        if operation.has_expired(clock::now()) {
            return Ok(false);
        }
        Ok(operation.waits_for_its_time(clock::now())
            || operation.held_by().is_some()
                && operation.is_still_held(&self.accounts.get(&operation.account).await?)
            || operation.reply().is_some() && !self.ahead_of(operation).await?.is_empty())
    }

    pub(super) async fn end_hold(&self, operation: Operation) -> Result<Operation> {
        if operation.held_by().is_none() || operation.has_expired(clock::now()) {
            return Ok(operation);
        }
        let resumed = self.ledger.update(&operation.id, GATEWAY, |operation| {
            operation.held_by().ok_or_else(|| Problem::new(Code::Conflict, "it ended meanwhile"))?;
            operation.error = None;
            Ok((StepKind::Resumed, "the account can be used again, so the page is read anew".into()))
        });
        resumed.await
    }

    /// Without asking the store, since that may take weeks.
    pub(super) async fn outwait_time(&self, operation: &Operation) {
        if let Some(at) = operation.send_at().filter(|_| operation.state == State::Approved) {
            self.tasks.unless_stopping(clock::sleep_until(at)).await;
        }
    }

    /// Returns when the operation may go on, has ended or has expired, or the service stops.
    pub(super) async fn outwait_hold(&self, id: &str) {
        let is_held = async || self.is_held(&self.ledger.load(id).await?).await;
        let wait = async {
            while is_held().await.unwrap_or(true) {
                tokio::time::sleep(POLL).await;
            }
        };
        self.tasks.unless_stopping(wait).await;
    }
}
