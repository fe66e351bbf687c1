//! The one way to wait: look, pause briefly, look again, until a deadline.

use std::time::Duration;

use tokio::time::Instant;

const PAUSE: Duration = Duration::from_millis(40);

/// `while wait.again().await { … }` runs at least once, and once more at the deadline.
pub struct Wait {
    deadline: Instant,
    started: bool,
}

impl Wait {
    pub fn at_most(limit: Duration) -> Self {
        Self { deadline: Instant::now() + limit, started: false }
    }

    pub fn restart(&mut self, limit: Duration) {
        self.deadline = Instant::now() + limit;
    }

    pub async fn again(&mut self) -> bool {
        if !std::mem::replace(&mut self.started, true) {
            return true;
        }
        if Instant::now() >= self.deadline {
            return false;
        }
        tokio::time::sleep(PAUSE).await;
        true
    }
}
