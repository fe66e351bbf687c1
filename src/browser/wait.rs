//! The one way to wait: look, pause briefly, look again, until a deadline.

use std::{future::pending, sync::atomic::Ordering::Relaxed, time::Duration};

use serde_json::json;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Script, Tab};

const NEXT_CHANGE: Script = Script(include_str!("scripts/next-change.js"));
const PAUSE: Duration = Duration::from_millis(40);

/// `while wait.again().await { … }` runs at least once, and once more at the deadline.
pub struct Wait {
    deadline: Instant,
    /// When the last look began.
    looked: Option<Instant>,
}

impl Wait {
    pub fn at_most(limit: Duration) -> Self {
        Self { deadline: Instant::now() + limit, looked: None }
    }

    pub fn restart(&mut self, limit: Duration) {
        self.deadline = Instant::now() + limit;
    }

    pub async fn again(&mut self) -> bool {
        self.again_after(pending()).await
    }

    /// Cuts the pause short as soon as the tab's document changes or it gets an answer.
    pub async fn again_in(&mut self, tab: &Tab) -> bool {
        // A page that never rests must still get a third of the time for itself.
        let rested = self.looked.map_or(Instant::now(), |looked| Instant::now() + looked.elapsed() / 2);
        self.again_after(async {
            tab.stirs().await;
            if Instant::now() < rested {
                sleep_until(rested).await;
            }
        })
        .await
    }

    async fn again_after(&mut self, news: impl Future<Output = ()>) -> bool {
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

impl Tab {
    async fn stirs(&self) {
        let seen = self.changes.load(Relaxed);
        let change = async {
            match self.run(NEXT_CHANGE, json!([seen, PAUSE.as_millis()])).await {
                Ok(changes) => self.changes.store(changes, Relaxed),
                // The next look meets the same trouble, and names it.
                Err(_) => pending().await,
            }
        };
        tokio::select! {
            () = change => {}
            () = self.watcher.news.notified() => {}
        }
    }
}
