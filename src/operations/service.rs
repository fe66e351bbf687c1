//! Starting and stopping the service.

use std::{collections::HashSet, fs::File, net::SocketAddr, path::Path, time::Duration};

use futures_util::future::join_all;

use super::{Failure, Gateway, Result};
use crate::domain::{Code, Operation, State};

/// Enough for a press that has just been made to be answered and verified.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

impl Gateway {
    /// Takes the data directory and the database, for as long as the returned files live, and goes on with
    /// what the last run left: attempted presses are only verified, and approved work follows them.
    pub async fn resume(&self, address: SocketAddr) -> Result<Vec<File>> {
        let mut serving = vec![self.dir.lock_for_serving()?];
        serving.extend(self.store.file().map(|database| lock_database(&database)).transpose()?);
        if self.node.is_some() {
            self.join(address).await?;
        }
        self.share_revocations().await?;
        self.start_webhooks().await?;
        self.expire_overdue().await?;
        for doubtful in self.own(self.store.unresolved_operations().await?).await? {
            self.recheck_later(&doubtful.id);
        }
        self.prune_regularly();
        self.forget_events_regularly();
        self.start_watchers();
        let queued = self.own(self.store.queued_operations().await?).await?;
        let gateway = self.clone();
        self.tasks.spawn(async move {
            // A node's queue does this by itself.
            let attempted = queued
                .iter()
                .filter(|operation| operation.state == State::Attempted && gateway.node.is_none());
            join_all(attempted.map(|operation| gateway.recover(operation))).await;
            queued.iter().for_each(|operation| gateway.start(operation, None));
        });
        Ok(serving)
    }

    /// Leaves out those of other nodes' accounts.
    async fn own(&self, mut operations: Vec<Operation>) -> Result<Vec<Operation>> {
        let others = self.accounts().await?.into_iter().filter(|account| !self.is_here(account));
        let others = HashSet::<_>::from_iter(others.map(|account| account.name));
        operations.retain(|operation| !others.contains(&operation.account));
        Ok(operations)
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

/// Two data directories can name one database, and each service would take the other's presses
/// for those of a crash.
pub(super) fn lock_database(database: &Path) -> Result<File> {
    let unusable = |why: String| Failure::new(Code::Internal, format!("{}: {why}", database.display()));
    let file =
        File::create(database.with_added_extension("lock")).map_err(|error| unusable(error.to_string()))?;
    file.try_lock().map_err(|_| unusable("another gateway is already serving this database".into()))?;
    Ok(file)
}
