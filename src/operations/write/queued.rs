//! The write path on a node: each turn is a job of the shared queue.

use backon::Retryable;

use super::{Next, until_the_store_returns};
use crate::{
    domain::{AccountName, Code, Operation},
    operations::{Failure, Gateway, Result},
};

impl Gateway {
    pub(super) fn enqueue_later(&self, operation: Operation) {
        let gateway = self.clone();
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            gateway.join_hold(&operation).await.ok();
            gateway.outwait_hold(&operation.id).await;
            if let Err(error) =
                (|| gateway.store.enqueue_turn(&operation)).retry(until_the_store_returns()).await
            {
                tracing::error!(operation = operation.id, %error, "left until the next start");
            }
        }));
    }

    /// Whatever a stop leaves open is queued again at the next start.
    pub(in crate::operations) async fn take_queued_turn(&self, id: &str) -> Result<()> {
        let (gateway, operation) = (self.clone(), self.load(id).await?);
        if operation.manual && !operation.state.has_ended() {
            self.take_back_later(&operation);
        }
        // On a task of its own: the engine drops its jobs when the database fails, and a press must end
        // in good order. The job that comes again waits for the account's turn.
        let turn = self.tasks.spawn(async move {
            // A job that was put back has lost its place, and a later press must not blur its proof.
            for other in gateway.store.attempted_operations(&operation.account).await? {
                if other.id != operation.id {
                    gateway.recover(&other).await;
                }
            }
            gateway.advance(&operation, None).await
        });
        let next = turn.await.map_err(|error| Failure::new(Code::Internal, error.to_string()))??;
        let operation = self.load(id).await?;
        if operation.state.has_ended() {
            self.recheck_later(id);
        } else if matches!(next, Next::Turn(_)) {
            self.store.enqueue_turn(&operation).await?;
        } else if matches!(next, Next::Held) {
            self.enqueue_later(operation);
        }
        Ok(())
    }

    pub(super) async fn holds(&self, account: &AccountName) -> Result<bool> {
        Ok(self.node.is_none() || self.store.begin().await?.check_holder(account, self.run()).await?.is_ok())
    }
}
