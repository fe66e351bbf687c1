//! Finding an operation, changing it, and waiting for its end.

use std::time::Duration;

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Caller, Code, Operation, Problem, Scope, State},
    store::{GATEWAY, Transaction},
};

/// Another node cannot wake us.
const POLL: Duration = Duration::from_millis(250);
pub(super) const MAY_SEE: [Scope; 3] = [Scope::Read, Scope::Propose, Scope::Approve];

impl Gateway {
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
    /// for its account or for an agent's click is not waited for. This cannot fail: a caller who hears of an error may write again by another route.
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
                {
                    break;
                }
                let longest = if self.node.is_some() { POLL } else { patience };
                tokio::time::timeout(longest, changed.changed()).await.ok();
            }
        };
        tokio::time::timeout(patience, self.stopping.run_until_cancelled(follow)).await.ok();
        operation
    }

    pub(super) async fn load(&self, id: &str) -> Result<Operation> {
        self.store.operation(id).await?.ok_or_else(no_operation)
    }

    pub(super) async fn load_in(transaction: &mut Transaction, id: &str) -> Result<Operation> {
        transaction.operation(id).await?.ok_or_else(no_operation)
    }

    /// Changes the stored operation. `change` returns the step's name and its detail.
    pub(super) async fn update(
        &self,
        id: &str,
        actor: &str,
        change: impl FnOnce(&mut Operation) -> std::result::Result<(String, String), Problem>,
    ) -> Result<Operation> {
        let mut transaction = self.store.begin().await?;
        let mut operation = Self::load_in(&mut transaction, id).await?;
        if actor == GATEWAY {
            transaction.check_holder(&operation.account, self.run()).await??;
        }
        let (step, detail) = change(&mut operation)?;
        transaction.record(&mut operation, actor, &step, &detail).await?;
        transaction.commit().await?;
        // The detail stays out of the log: it can quote a guest.
        tracing::info!(operation = id, account = %operation.account, step, state = %operation.state);
        self.changed.send_replace(());
        Ok(operation)
    }
}

fn no_operation() -> Failure {
    Failure::new(Code::NotFound, "there is no such operation")
}
