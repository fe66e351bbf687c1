//! A profile folder, and the two locks on it. Both are `flock`s, so they die with their holder.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::{Value, json};

use super::platform::Platform;
use crate::browser::{BrowserError, Result, Wait};

/// Holds the path of the browser that we last started on the profile.
const BROWSER_NOTE: &str = "gateway.browser";
/// Says which browser was last found new enough for the profile, so that it need not be asked again.
const CHECK_NOTE: &str = "gateway.browser-checked";

#[derive(Debug, Clone)]
pub struct Profile(PathBuf);

/// The right to run Chrome on a profile. Chrome inherits it, so that after we are killed nobody
/// starts a second Chrome while ours is still saving.
pub struct Held(pub File);

/// A person's request for the profile. A pool that sees one gives the profile up.
pub struct Claim(#[expect(dead_code, reason = "held for its lock")] File);

impl Profile {
    pub fn at(dir: &Path) -> Self {
        Self(dir.to_owned())
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    pub async fn hold(&self, patience: Duration) -> Result<Held> {
        let file = self.lock("gateway.lock", patience).await?.ok_or(BrowserError::ProfileHeld)?;
        self.tidy().map_err(|error| self.unusable(error))?;
        Ok(Held(file))
    }

    pub async fn claim(&self) -> Result<Claim> {
        // A pool that is only looking holds the file for an instant.
        self.lock("sign-in.lock", Duration::from_secs(2)).await?.map(Claim).ok_or(BrowserError::SigningIn)
    }

    pub fn is_claimed(&self) -> bool {
        File::open(self.0.join("sign-in.lock")).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    pub fn browser(&self) -> Option<PathBuf> {
        fs::read_to_string(self.0.join(BROWSER_NOTE)).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    pub fn note_browser(&self, chrome: &Path) -> Result<()> {
        if self.browser().as_deref() == Some(chrome) {
            return Ok(());
        }
        let path = chrome.to_string_lossy();
        self.create(BROWSER_NOTE)?.write_all(path.as_bytes()).map_err(|error| self.unusable(error))
    }

    /// Whether `chrome` was found new enough, and neither it nor the profile's version has changed since.
    pub fn has_checked(&self, chrome: &Path) -> bool {
        self.check_of(chrome).is_some_and(|check| {
            fs::read_to_string(self.0.join(CHECK_NOTE)).is_ok_and(|noted| noted == check)
        })
    }

    pub fn note_checked(&self, chrome: &Path) -> Result<()> {
        let Some(check) = self.check_of(chrome) else { return Ok(()) };
        self.create(CHECK_NOTE)?.write_all(check.as_bytes()).map_err(|error| self.unusable(error))
    }

    fn check_of(&self, chrome: &Path) -> Option<String> {
        Some(format!("{} {} {}", self.last_version()?, fs::metadata(chrome).ok()?.mtime(), chrome.display()))
    }

    /// The major version of the Chrome that last opened it, as that Chrome wrote it down.
    pub fn last_version(&self) -> Option<u32> {
        fs::read_to_string(self.0.join("Last Version")).ok()?.split('.').next()?.parse().ok()
    }

    /// What Chrome keeps about itself. It saves a change within ten seconds, in one step.
    pub fn local_state(&self) -> Value {
        let stored = fs::read(self.0.join("Local State")).ok();
        stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn create(&self, name: &str) -> Result<File> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(self.0.join("Default"))
            .and_then(|()| File::create(self.0.join(name)))
            .map_err(|error| self.unusable(error))
    }

    async fn lock(&self, name: &str, patience: Duration) -> Result<Option<File>> {
        let file = self.create(name)?;
        let mut wait = Wait::at_most(patience);
        while wait.again().await {
            if file.try_lock().is_ok() {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn tidy(&self) -> io::Result<()> {
        // Our lock shows that Chrome's own is stale, which Chrome cannot tell once the machine's
        // name has changed.
        for name in ["SingletonLock", "SingletonSocket", "SingletonCookie"] {
            absent_is_fine(fs::remove_file(self.0.join(name)))?;
        }
        // We restore the last session for its cookies. Its tabs would come back unguarded, also whenever
        // a window opens after the last has closed. A file in their folder's place keeps them from being saved.
        for folder in ["Default/Sessions", "Default/Sessions_Encrypted"].map(|name| self.0.join(name)) {
            if folder.is_dir() {
                fs::remove_dir_all(&folder)?;
            }
            File::create(folder)?;
        }
        let file = self.0.join("Default/Preferences");
        let stored = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut preferences = Value::Object(stored.unwrap_or_default());
        // Chrome must not offer to keep the password that a person types.
        preferences["credentials_enable_service"] = false.into();
        preferences["credentials_enable_autosignin"] = false.into();
        if Platform::HERE.can_be_windowless() {
            preferences["session"] = json!({ "restore_on_startup": 1 });
        }
        fs::write(file, preferences.to_string())
    }

    fn unusable(&self, error: io::Error) -> BrowserError {
        BrowserError::Launch(format!("{}: {error}", self.0.display()))
    }
}

fn absent_is_fine(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
