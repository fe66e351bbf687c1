//! The service's own tasks, and its stop.

use std::time::Duration;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Failure, Result};
use crate::domain::Code;

#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stopping: CancellationToken,
}

impl Tasks {
    /// A stop waits for this to end.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(work);
    }

    /// A stop drops this where it stands.
    pub fn spawn_until_stop(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Runs `work` to its end, even if whoever waits for it hangs up.
    pub async fn detached<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.tracker.spawn(work).await.map_err(|error| Failure::new(Code::Internal, error.to_string()))?
    }

    pub async fn unless_stopping<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.stopping.run_until_cancelled(work).await
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    /// A token that the stop cancels too.
    pub fn until_stop(&self) -> CancellationToken {
        self.stopping.child_token()
    }

    pub fn begin_stopping(&self) {
        self.stopping.cancel();
    }

    /// Whether every task ended in time.
    pub async fn stop(&self, patience: Duration) -> bool {
        self.begin_stopping();
        self.tracker.close();
        tokio::time::timeout(patience, self.tracker.wait()).await.is_ok()
    }
}
