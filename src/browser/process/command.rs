//! Chrome's command line. The sign-in window and the pool share it, so each reads the other's cookies.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    os::fd::OwnedFd,
    path::Path,
    process::Stdio,
    sync::Once,
};

use command_fds::{CommandFdExt, FdMapping};
use tokio::process::{Child, Command};

use super::profile::{Held, Profile};
use crate::browser::{BrowserError, Result};

const LOG: &str = "chrome.log";
pub const CRASH_DUMPS: &str = "Crash Reports";

const FLAGS: [&str; 12] = [
    // A desktop's keyring is not there for a service, and cookies sealed with it would be lost.
    "--password-store=basic",
    "--use-mock-keychain",
    // Keeps session cookies over a restart, in Chrome's own store rather than in a copy of ours.
    "--restore-last-session",
    "--disable-breakpad",
    "--hide-crash-restore-bubble",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--window-size=1600,1000",
];

/// Starts Chrome with `arguments`. `pipes` become its descriptors 3 and up.
pub fn spawn(
    chrome: &Path,
    profile: &Profile,
    held: Held,
    arguments: &[&str],
    pipes: Vec<OwnedFd>,
) -> Result<Child> {
    let failed =
        |error: &dyn std::fmt::Display| BrowserError::Launch(format!("{}: {error}", chrome.display()));
    let mut data_dir = OsString::from("--user-data-dir=");
    data_dir.push(profile.dir());
    let mut command = without_our_secrets(chrome);
    command.arg(data_dir).args(FLAGS);
    // A dump can hold cookies. No flag stops Chromium writing one, by default into the user's own Chromium folder.
    command.env("BREAKPAD_DUMP_LOCATION", profile.dir().join(CRASH_DUMPS));
    if rustix::process::geteuid().is_root() {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| tracing::warn!("running as root, so Chrome runs without its sandbox"));
        command.arg("--no-sandbox");
    }
    let inherited = pipes.into_iter().chain([held.0.into()]);
    let mappings = inherited.zip(3..).map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    command
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(profile.dir().join(LOG)).map_err(|error| failed(&error))?)
        // Ctrl-C must reach only us: we close Chrome so that it saves its cookies.
        .process_group(0)
        .kill_on_drop(true)
        .fd_mappings(mappings.collect())
        .map_err(|error| failed(&error))?
        .spawn()
        .map_err(|error| failed(&error))
}

/// The error for a Chrome that ended at once, with its last words.
pub fn early_exit(profile: &Profile) -> BrowserError {
    let log = std::fs::read_to_string(profile.dir().join(LOG)).unwrap_or_default();
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    BrowserError::Launch(format!(
        "it ended at once, saying: {}",
        lines[lines.len().saturating_sub(3)..].join(" | ")
    ))
}

/// Ends Chrome and its helpers. Does nothing once the child has been waited for.
pub fn kill_group(child: &Child) {
    if let Some(pid) = pid(child) {
        // Fails only if the group has already gone.
        let _ = rustix::process::kill_process_group(pid, rustix::process::Signal::KILL);
    }
}

pub fn pid(child: &Child) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(child.id()?.try_into().ok()?)
}

/// The environment may hold a database's password, or a token.
pub fn without_our_secrets(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in ["AIRBNB_GATEWAY_DATABASE_URL", "AIRBNB_GATEWAY_TOKEN", "PGPASSWORD"] {
        command.env_remove(name);
    }
    command
}
