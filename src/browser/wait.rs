//! The one way to wait: look, pause briefly, look again, until a deadline.

use std::{future::pending, time::Duration};

use tokio::time::{Instant, sleep};

pub const PAUSE: Duration = Duration::from_millis(40);

/// `while wait.again().await { … }` runs at least once, and once more at the deadline.
pub struct Wait {
    deadline: Instant,
    /// When the last look began.
    pub(super) looked: Option<Instant>,
    /// How many looks in a row have found the page changed again as soon as they ended.
    pub(super) chased: usize,
}

impl Wait {
    pub fn at_most(limit: Duration) -> Self {
        Self { deadline: Instant::now() + limit, looked: None, chased: 0 }
    }

    pub fn restart(&mut self, limit: Duration) {
        self.deadline = Instant::now() + limit;
    }

    pub async fn again(&mut self) -> bool {
        self.again_after(pending()).await
    }

    pub(super) async fn again_after(&mut self, news: impl Future<Output = ()>) -> bool {
        if self.looked.is_some() {
            if Instant::now() >= self.deadline {
                return false;
            }
            tokio::select! {
                () = news => {}
                () = sleep(PAUSE) => {}
            }
        }
        self.looked = Some(Instant::now());
        true
    }
}
