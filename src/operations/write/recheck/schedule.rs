//! Looking again, unasked, at a write that ended in doubt.

use std::{sync::Arc, time::Duration};

use backon::BackoffBuilder;
use chrono::Utc;

use super::{Asker, Rechecks};
use crate::{
    domain::{AccountState, Code},
    operations::write::until_the_store_returns,
    runtime::Result,
};

/// How often the store is asked whether a person has dealt with a challenge.
const WHILE_CHALLENGED: Duration = Duration::from_secs(5);

impl Rechecks {
    /// Does nothing for an operation that is not in doubt.
    pub fn schedule(self: &Arc<Self>, id: &str) {
        let (rechecks, id) = (self.clone(), id.to_owned());
        self.tasks.spawn_until_stop(async move { rechecks.follow_schedule_through_outages(&id).await });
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
        let _alone = self.schedules.take(id.to_owned()).await;
        loop {
            let operation = self.ledger.load(id).await?;
            let Some(due) = self.settings.next_recheck(&operation) else { return Ok(()) };
            if let Ok(wait) = (due - Utc::now()).to_std() {
                tokio::time::sleep(wait).await;
            } else if self.accounts.of(&operation).await?.health == AccountState::Challenged {
                tokio::time::sleep(WHILE_CHALLENGED).await;
            } else {
                self.recheck_press(&operation, Asker::Schedule).await?;
            }
        }
    }
}
