//! Keeping a window's requests away from service workers, which can answer from a cache and whose
//! own requests escape the tab's interception.
//!
//! A window that bypasses them also loses Chrome's memory cache, and loads every script again. So
//! it does that only for its first tab, and for good once the profile is known to have one.

use std::sync::{Mutex, MutexGuard};

use chromiumoxide_cdp::cdp::browser_protocol::network::SetBypassServiceWorkerParams;
use serde_json::{Value, json};

use crate::browser::{
    Result,
    protocol::{Connection, Untyped, items},
};

/// Whether any has been registered. Commands are sent under its lock, so that the last one is right.
#[derive(Default)]
pub struct ServiceWorkers(Mutex<bool>);

impl ServiceWorkers {
    /// Chrome then tells of those that are stored, and of each new one.
    pub async fn follow(&self, page: &Connection) -> Result<()> {
        tokio::try_join!(
            page.call(SetBypassServiceWorkerParams::new(true)),
            page.call(Untyped("ServiceWorker.enable", json!({})))
        )?;
        Ok(())
    }

    pub fn hear(&self, page: &Connection, method: &str, event: &Value) {
        if method == "ServiceWorker.workerRegistrationUpdated" && !items(&event["registrations"]).is_empty() {
            let mut exist = self.exist();
            *exist = true;
            page.notify(SetBypassServiceWorkerParams::new(true));
        }
    }

    pub fn stop_bypassing_if_none(&self, page: &Connection) {
        let exist = self.exist();
        page.notify(SetBypassServiceWorkerParams::new(*exist));
    }

    fn exist(&self) -> MutexGuard<'_, bool> {
        self.0.lock().expect("no code panics while noting a worker")
    }
}
