//! Waiting for a tab to change.

use std::{future::pending, sync::atomic::Ordering::Relaxed};

use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::{Tab, element::Script};
use crate::browser::{Wait, wait::PAUSE};

const NEXT_CHANGE: Script = Script(include_str!("../scripts/next-change.js"));

impl Wait {
    /// Cuts the pause short as soon as the tab's document changes or it gets an answer.
    pub async fn again_in(&mut self, tab: &Tab) -> bool {
        // A page that never rests must still get a third of the time for itself.
        let rested = self.looked.map_or(Instant::now(), |looked| Instant::now() + looked.elapsed() / 2);
        self.again_after(async {
            tab.next_change().await;
            if Instant::now() < rested {
                sleep_until(rested).await;
            }
        })
        .await
    }
}

impl Tab {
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
