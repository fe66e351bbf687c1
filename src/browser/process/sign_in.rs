//! The window in which a person signs in: an ordinary Chrome that nothing drives or watches.

use std::{path::Path, sync::Arc, time::Duration};

use rustix::process::{Signal, kill_process};
use serde_json::Value;
use tokio::process::Child;

use super::{command, lifeline::Lifeline, profile::Profile};
use crate::browser::{BrowserError, Result};

/// A running service finishes the press that it is making before it gives the profile up.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(180);
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub struct SignInWindow {
    child: Child,
    profile: Profile,
    /// As an earlier Chrome left it.
    old_state: Value,
    _lifeline: Arc<Lifeline>,
}

impl SignInWindow {
    pub(in crate::browser) async fn open(chrome: &Path, profile: Profile, url: &str) -> Result<Self> {
        let held = profile.hold(HANDOVER_PATIENCE).await?;
        let old_state = profile.local_state();
        let child = command::spawn(chrome, &profile, held, &[url], Vec::new())?;
        let lifeline = Lifeline::attach(&child, profile.dir(), Vec::new())
            .map_err(|error| BrowserError::Launch(error.to_string()))?;
        lifeline.interrupt_after_us();
        Ok(Self { child, profile, old_state, _lifeline: lifeline })
    }

    /// Waits until the person closes the window, or closes it for them when `done` resolves.
    pub async fn wait(mut self, done: impl Future<Output = ()>) -> Result<()> {
        let done = async {
            tokio::select! {
                () = done => {}
                () = last_window_closed(&self.profile, &self.old_state) => {}
            }
        };
        let status = tokio::select! {
            status = self.child.wait() => status,
            () = done => {
                if let Some(pid) = command::pid(&self.child) {
                    // SIGINT is Chrome's orderly exit, which saves cookies; SIGTERM is not.
                    let _ = kill_process(pid, Signal::INT);
                }
                self.child.wait().await
            }
        };
        match status {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err(command::early_exit(&self.profile)),
            Err(error) => Err(BrowserError::Launch(error.to_string())),
        }
    }
}

/// On macOS, Chrome goes on running without a window. It lists the profiles that have one, so we wait
/// for this Chrome to list ours and then none. A window that closes within ten seconds is never listed.
async fn last_window_closed(profile: &Profile, old_state: &Value) {
    let mut was_open = false;
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let state = profile.local_state();
        match state["profile"]["last_active_profiles"].as_array() {
            Some(open) if open.is_empty() && was_open => return,
            Some(open) => was_open |= !open.is_empty() && state != *old_state,
            None => {}
        }
    }
}
