//! Waiting for a tab to change.

use std::{future::pending, sync::atomic::Ordering::Relaxed, time::Duration};

use serde_json::json;
use tokio::time::{Instant, sleep_until, timeout};

use super::{Tab, element::Script};
use crate::browser::{Wait, wait::PAUSE};

const NEXT_CHANGE: Script = Script(include_str!("../scripts/next-change.js"));
/// A page draws an answer in a few steps, and each is looked at without delay.
const LONGEST_CHASE: usize = 4;
const START: Duration = Duration::from_millis(150);

impl Wait {
    /// Cuts the pause short as soon as the tab's document changes or it gets an answer.
    pub async fn again_in(&mut self, tab: &Tab) -> bool {
        let rested = self.looked.map_or(Instant::now(), |looked| Instant::now() + looked.elapsed() / 2);
        let (chased, mut chases) = (self.chased, false);
        let pause = async {
            tab.next_change().await;
            chases = Instant::now() < rested;
            // A page that never rests must still get a third of the time for itself.
            if chases && chased >= LONGEST_CHASE {
                sleep_until(rested).await;
            }
        };
        let again = self.again_after(pause).await;
        self.chased = if chases { chased + 1 } else { 0 };
        again
    }
}

impl Tab {
    /// Leaves a new page alone for a moment, until it has asked for something to show. A look would delay that.
    pub async fn let_start(&self) {
        let asks = async {
            while !self.watcher.traffic().has_asked() {
                self.watcher.news.notified().await;
            }
        };
        timeout(START, asks).await.ok();
    }

    async fn next_change(&self) {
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
