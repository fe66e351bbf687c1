//! Choosing a Chrome on this machine. A profile stays with the one that it began in, since an older
//! browser may discard a newer one's cookies, and with them the sign-in.

mod snap;
#[cfg(test)]
mod tests;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Stdio,
};

use super::{command::without_our_secrets, platform::Platform, profile::Profile};
use crate::browser::{BrowserError, Result};

const ON_PATH: [&str; 5] =
    ["google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome"];

const LINUX_PLACES: [&str; 4] =
    ["opt/google/chrome/chrome", "usr/bin/google-chrome", "usr/bin/chromium", "usr/lib/chromium/chromium"];

const EVERYDAY_APP: &str = "Google Chrome";
const USUAL_APPS: [&str; 2] = [EVERYDAY_APP, "Chromium"];
const FURTHER_APPS: [&str; 3] = ["Google Chrome for Testing", "Google Chrome Beta", "Google Chrome Canary"];

/// The Chrome that `setting` names, or else the best one for `profile`.
pub fn locate(setting: Option<&Path>, profile: &Path) -> Result<PathBuf> {
    let machine = Machine {
        platform: Platform::HERE,
        path: std::env::var_os("PATH").unwrap_or_default(),
        root: "/".into(),
        home: dirs::home_dir().unwrap_or_else(|| "/".into()),
    };
    machine.choose(setting, &Profile::at(profile))
}

/// As `locate`, for a Chrome that is about to start. It is noted in the profile.
pub fn locate_to_start(setting: Option<&Path>, profile: &Profile) -> Result<PathBuf> {
    let chrome = locate(setting, profile.dir())?;
    profile.note_browser(&chrome)?;
    if setting.is_none() {
        profile.note_checked(&chrome)?;
    }
    Ok(chrome)
}

struct Machine {
    platform: Platform,
    path: OsString,
    root: PathBuf,
    home: PathBuf,
}

impl Machine {
    fn choose(&self, setting: Option<&Path>, profile: &Profile) -> Result<PathBuf> {
        let mut found = match setting {
            Some(named) => self.find(named).take(1).collect(),
            None => self.installed(),
        };
        let last_version = profile.last_version().filter(|_| setting.is_none());
        let own = last_version.and(profile.browser());
        match &own {
            Some(own) => found = self.find(own).chain(found).collect(),
            // A used profile without a note began in the first that is found.
            None if last_version.is_some() => {}
            None => found.sort_by_key(|chrome| self.is_second_best(chrome)),
        }
        let Some(first) = found.first().cloned() else { return Err(self.missing(setting)) };
        found.retain(|chrome| !snap::is_snap(chrome) || snap::can_open(profile.dir(), &self.home));
        if found.is_empty() {
            return Err(BrowserError::NotInstalled(snap::refusal(&first, profile.dir(), &self.home)));
        }
        let Some(needed) = last_version else { return Ok(found.remove(0)) };
        let mut older = None;
        for chrome in &found {
            if profile.has_checked(chrome) {
                return Ok(chrome.clone());
            }
            match version_of(chrome) {
                Some(version) if version < needed => older = older.or(Some((chrome, version))),
                None if own.as_ref() != Some(chrome) => {}
                _ => return Ok(chrome.clone()),
            }
        }
        // One browser is often found under several names. If none tells its version, there is nothing to go by.
        let Some((older, version)) = older else { return Ok(found[0].clone()) };
        Err(BrowserError::NotInstalled(format!(
            "this account's profile was last opened by version {needed} of Chrome, and {} is version {version}. \
             An older browser could lose its sign-in. Install version {needed} or later, or name the older one \
             with --chrome and be ready to sign in again",
            older.display()
        )))
    }

    fn installed(&self) -> Vec<PathBuf> {
        let apps = |names: &'static [&'static str]| {
            [&self.root, &self.home].into_iter().flat_map(move |folder| {
                names
                    .iter()
                    .map(move |app| folder.join(format!("Applications/{app}.app/Contents/MacOS/{app}")))
            })
        };
        let places = match self.platform {
            Platform::Linux => Vec::from(LINUX_PLACES.map(|place| self.root.join(place))),
            Platform::MacOs => apps(&USUAL_APPS).chain(apps(&FURTHER_APPS)).collect(),
        };
        ON_PATH.map(PathBuf::from).iter().chain(&places).flat_map(|name| self.find(name)).collect()
    }

    fn find(&self, name: &Path) -> std::vec::IntoIter<PathBuf> {
        let here = std::env::current_dir().unwrap_or_default();
        Vec::from_iter(which::which_in_all(name, Some(&self.path), here).into_iter().flatten()).into_iter()
    }

    /// macOS hands a person's links to any running copy of their browser, which may be ours.
    fn is_second_best(&self, chrome: &Path) -> bool {
        match self.platform {
            Platform::Linux => snap::is_snap(chrome),
            Platform::MacOs => [EVERYDAY_APP, "google-chrome-stable", "google-chrome", "chrome"]
                .iter()
                .any(|name| chrome.ends_with(name)),
        }
    }

    fn missing(&self, setting: Option<&Path>) -> BrowserError {
        let what = setting.map_or("Chrome was not found".into(), |named| {
            format!("there is no Chrome at {}", named.display())
        });
        let how = match self.platform {
            Platform::MacOs => "`brew install --cask google-chrome`",
            Platform::Linux => {
                "`sudo apt-get install chromium` (Debian), `sudo dnf install chromium` (Fedora) \
                 or the package from google.com/chrome (Ubuntu)"
            }
        };
        BrowserError::NotInstalled(format!("{what}. Install it with {how}, or name it with --chrome"))
    }
}

/// The 156 of "Chromium 156.0.8078.159".
fn version_of(chrome: &Path) -> Option<u32> {
    let said =
        without_our_secrets(chrome).into_std().arg("--version").stdin(Stdio::null()).output().ok()?.stdout;
    String::from_utf8_lossy(&said).split_whitespace().find_map(|word| word.split_once('.')?.0.parse().ok())
}
