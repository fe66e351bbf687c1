//! Starting and stopping the service.

use std::{fs::File, time::Duration};

use futures_util::future::join_all;

use super::{Gateway, Result};
use crate::domain::State;

/// Enough for a press that has just been made to be answered and verified.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

impl Gateway {
    /// Takes the data directory, for as long as the returned file lives, and goes on with what
    /// the last run left: attempted presses are only verified, and approved work follows them.
    pub async fn resume(&self) -> Result<File> {
        let serving = self.dir.lock_for_serving()?;
        self.expire_overdue().await?;
        let queued = self.store.queued_operations().await?;
        let gateway = self.clone();
        self.tasks.spawn(async move {
            let attempted = queued.iter().filter(|operation| operation.state == State::Attempted);
            join_all(attempted.map(|operation| gateway.recover(operation))).await;
            queued.iter().for_each(|operation| gateway.start(operation));
        });
        Ok(serving)
    }

    /// Makes no more presses, and ends every wait for an operation.
    pub fn begin_stopping(&self) {
        self.stopping.cancel();
    }

    /// Lets a verification finish, then closes every Chrome. Unfinished work stays queued.
    pub async fn stop(&self) {
        self.begin_stopping();
        self.tasks.close();
        if tokio::time::timeout(STOP_PATIENCE, self.tasks.wait()).await.is_err() {
            tracing::warn!("stopping with work under way; it goes on at the next start");
        }
        // The store goes first, so that a verification cut short records no verdict.
        self.store.close().await;
        self.pool.stop().await;
    }
}
