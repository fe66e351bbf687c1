//! Finding Chrome on this machine.

use std::path::{Path, PathBuf};

use crate::browser::{BrowserError, Result};

const ON_PATH: [&str; 5] =
    ["google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome"];

const USUAL_PLACES: [&str; 6] = [
    "/opt/google/chrome/chrome",
    "/usr/bin/google-chrome",
    "/usr/bin/chromium",
    "/usr/lib/chromium/chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const HOW_TO_INSTALL: &str = if cfg!(target_os = "macos") {
    "Install it with `brew install --cask google-chrome`"
} else {
    "Install it with `sudo apt-get install chromium` (Debian), `sudo dnf install chromium` (Fedora) \
     or the package from google.com/chrome (Ubuntu)"
};

/// The Chrome that `setting` names, or else the first on PATH or in a usual place.
pub fn locate(setting: Option<&Path>) -> Result<PathBuf> {
    let missing = |what: String| {
        BrowserError::NotInstalled(format!("{what}. {HOW_TO_INSTALL}, or name it with --chrome"))
    };
    if let Some(named) = setting {
        return which::which(named)
            .map_err(|_| missing(format!("there is no Chrome at {}", named.display())));
    }
    let in_home = USUAL_PLACES
        .iter()
        .filter(|place| place.starts_with("/Applications"))
        .filter_map(|place| Some(dirs::home_dir()?.join(&place[1..])));
    ON_PATH
        .iter()
        .chain(&USUAL_PLACES)
        .map(PathBuf::from)
        .chain(in_home)
        .find_map(|candidate| which::which(candidate).ok())
        .ok_or_else(|| missing("Chrome was not found".into()))
}
