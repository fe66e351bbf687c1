//! Looking again, unasked, at a write that ended in doubt.

use std::time::Duration;

use backon::BackoffBuilder;
use chrono::{DateTime, Utc};

use super::{recheck::Asker, until_the_store_returns};
use crate::{
    domain::{AccountState, Code, Operation},
    operations::{Gateway, Result},
};

/// How often the store is asked whether a person has dealt with a challenge.
const WHILE_CHALLENGED: Duration = Duration::from_secs(5);

impl Gateway {
    pub(in crate::operations) fn next_recheck(&self, operation: &Operation) -> Option<DateTime<Utc>> {
        operation.next_recheck(&Vec::from_iter(self.settings.rechecks.iter().map(|after| **after)))
    }

    /// Does nothing for an operation that is not in doubt.
    pub(in crate::operations) fn recheck_later(&self, id: &str) {
        let (gateway, id) = (self.clone(), id.to_owned());
        self.tasks.spawn(async move {
            gateway.stopping.run_until_cancelled(gateway.follow_schedule_through_outages(&id)).await;
        });
    }

    async fn follow_schedule_through_outages(&self, id: &str) {
        let mut pauses = until_the_store_returns().build();
        while let Err(code) = self.follow_schedule(id).await.map_err(|failure| failure.problem.code) {
            let Some(pause) = pauses.next().filter(|_| code == Code::Internal) else {
                return tracing::warn!(operation = id, %code, "no more rechecks until the next start");
            };
            tokio::time::sleep(pause).await;
        }
    }

    async fn follow_schedule(&self, id: &str) -> Result<()> {
        let _alone = self.locks.take(format!("rechecks {id}")).await;
        loop {
            let operation = self.load(id).await?;
            let Some(due) = self.next_recheck(&operation) else { return Ok(()) };
            if let Ok(wait) = (due - Utc::now()).to_std() {
                tokio::time::sleep(wait).await;
            } else if self.account_of(&operation).await?.health == AccountState::Challenged {
                tokio::time::sleep(WHILE_CHALLENGED).await;
            } else {
                self.recheck_press(&operation, Asker::Schedule).await?;
            }
        }
    }
}
