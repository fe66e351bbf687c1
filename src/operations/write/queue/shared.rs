//! The queue's side on PostgreSQL: each turn is a job that the account's node takes.

use std::sync::Arc;

use backon::Retryable;

use super::{Next, Queue};
use crate::{domain::Operation, operations::write::until_the_store_returns, runtime::Result};

impl Queue {
    pub(super) fn enqueue_later(self: &Arc<Self>, operation: Operation) {
        let queue = self.clone();
        self.tasks.spawn_until_stop(async move {
            queue.outwait_time(&operation).await;
            queue.join_hold(&operation).await.ok();
            queue.outwait_hold(&operation.id).await;
            if let Err(error) =
                (|| queue.store.enqueue_turn(&operation)).retry(until_the_store_returns()).await
            {
                tracing::error!(operation = operation.id, %error, "left until the next start");
            }
        });
    }

    /// Whatever a stop leaves open is queued again at the next start.
    pub async fn run_job(self: &Arc<Self>, id: &str) -> Result<()> {
        let (queue, operation) = (self.clone(), self.ledger.load(id).await?);
        if operation.manual && !operation.state.has_ended() {
            self.take_back_later(&operation);
        }
        // On a task of its own: the engine drops its jobs when the database fails, and a press must end
        // in good order. The job that comes again waits for the account's turn.
        let turn = self.tasks.detached(async move {
            // A job that was put back has lost its place, and a later press must not blur its proof.
            for other in queue.store.attempted_operations(&operation.account).await? {
                if other.id != operation.id {
                    queue.recover(&other).await;
                }
            }
            queue.advance(&operation, None).await
        });
        let next = turn.await?;
        let operation = self.ledger.load(id).await?;
        if operation.state.has_ended() {
            self.rechecks.schedule(id);
        } else if matches!(next, Next::Turn(_)) {
            self.store.enqueue_turn(&operation).await?;
        } else if matches!(next, Next::Held) {
            self.enqueue_later(operation);
        }
        Ok(())
    }
}
