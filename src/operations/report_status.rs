//! Finding operations, changing one, and waiting for its end.

use std::time::Duration;

use super::{Failure, Gateway, Result};
use crate::{
    domain::{AccountName, Caller, Code, Operation, Problem, Scope, State},
    store::Transaction,
};

const DEFAULT_LIMIT: u32 = 50;
const LARGEST_LIMIT: u32 = 1000;
const MAY_SEE: [Scope; 3] = [Scope::Read, Scope::Propose, Scope::Approve];

impl Gateway {
    pub async fn operation(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require_any(&MAY_SEE)?;
        self.expire_overdue().await?;
        self.store
            .operation(id)
            .await?
            .filter(|operation| caller.sees(&operation.account))
            .ok_or_else(no_operation)
    }

    /// Newest first, over every account that the caller sees unless one is named.
    pub async fn operations(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
        state: Option<State>,
        limit: Option<u32>,
    ) -> Result<Vec<Operation>> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(Failure::new(Code::InvalidRequest, format!("`limit` is from 1 to {LARGEST_LIMIT}")));
        }
        self.list(caller, account, state, limit).await
    }

    pub(super) async fn list(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
        state: Option<State>,
        limit: u32,
    ) -> Result<Vec<Operation>> {
        caller.require_any(&MAY_SEE)?;
        if account.is_some() {
            self.choose_account(caller, account).await?;
        }
        self.expire_overdue().await?;
        Ok(self.store.operations(account.or(caller.account.as_ref()), state, limit).await?)
    }

    /// The operation once it has ended, or as it stands after `patience`. A draft is not waited
    /// for. This cannot fail: a caller who hears of an error may write again by another route.
    pub async fn wait_for(&self, mut operation: Operation, patience: Duration) -> Operation {
        let mut changed = self.changed.subscribe();
        let follow = async {
            while matches!(operation.state, State::Approved | State::Attempted) {
                if let Ok(latest) = self.load(&operation.id).await {
                    operation = latest;
                }
                if operation.state.has_ended() || changed.changed().await.is_err() {
                    break;
                }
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
