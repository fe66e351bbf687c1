//! The window in which a person signs in: an ordinary Chrome that nothing drives or watches.

use std::{path::Path, sync::Arc, time::Duration};

use rustix::process::{Signal, kill_process};
use tokio::process::Child;

use super::{command, lifeline::Lifeline, profile::Profile};
use crate::browser::{BrowserError, Result};

/// A running service finishes the press that it is making before it gives the profile up.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(180);

pub struct SignInWindow {
    child: Child,
    profile: Profile,
    _lifeline: Arc<Lifeline>,
}

impl SignInWindow {
    pub(in crate::browser) async fn open(chrome: &Path, profile: Profile, url: &str) -> Result<Self> {
        let held = profile.hold(HANDOVER_PATIENCE).await?;
        let child = command::spawn(chrome, &profile, held, &[url], Vec::new())?;
        let lifeline = Lifeline::attach(&child, profile.dir(), Vec::new())
            .map_err(|error| BrowserError::Launch(error.to_string()))?;
        lifeline.interrupt_after_us();
        Ok(Self { child, profile, _lifeline: lifeline })
    }

    /// Waits until the person closes the window, or closes it for them when `done` resolves.
    pub async fn wait(mut self, done: impl Future<Output = ()>) -> Result<()> {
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
