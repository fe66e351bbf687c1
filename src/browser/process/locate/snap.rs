//! Ubuntu's Chromium, which is a snap and may open only some folders.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

/// Ubuntu's `chromium-browser` script is under 3 KB.
const SCRIPT_BYTES: u64 = 16 * 1024;

/// Whether `program` is a snap's link to the `snap` command, or a script that runs such a link.
pub fn is_snap(program: &Path) -> bool {
    let mut start = Vec::new();
    File::open(program).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut start)).ok();
    resolved(program).ends_with("snap")
        || start.starts_with(b"#!") && String::from_utf8_lossy(&start).contains("/snap/bin/")
}

/// A snap runs only for a user whose home is in /home. There it sees its own folder and those that are
/// not hidden. Its /tmp is a private one.
pub fn can_open(folder: &Path, home: &Path) -> bool {
    let (folder, home) = (resolved(folder), resolved(home));
    let is_allowed = |inner: &Path| {
        !inner.to_string_lossy().starts_with('.')
            && (!inner.starts_with("snap") || inner.starts_with("snap/chromium"))
    };
    is_a_persons(&home) && folder.strip_prefix(home).is_ok_and(is_allowed)
}

pub fn refusal(program: &Path, folder: &Path, home: &Path) -> String {
    let or_move = match is_a_persons(&resolved(home)) {
        true => format!(
            ". Or keep the snap: stop the gateway, move its data directory (if it has one yet) to {0}, and give \
             every command `--data-dir {0}` or set AIRBNB_GATEWAY_DATA_DIR to that",
            home.join("airbnb-gateway-data").display()
        ),
        false => String::new(),
    };
    format!(
        "{} is a snap, which is not allowed to open {}. Download the .deb package from google.com/chrome and install \
         it with `sudo apt-get install ./google-chrome-stable_current_amd64.deb`. The gateway then uses that, unless \
         --chrome or config.toml names the snap{or_move}",
        program.display(),
        folder.display()
    )
}

fn is_a_persons(home: &Path) -> bool {
    home.starts_with(resolved(Path::new("/home")))
}

/// With the links followed in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let follow = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(follow).unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_opens_only_what_is_not_hidden_in_a_persons_home() {
        for (folder, home, is_open) in [
            ("/home/ana/airbnb-gateway-data/profiles", "/home/ana", true),
            ("/home/ana/work/.gateway", "/home/ana", true),
            ("/home/ana/snap/chromium/common/gateway", "/home/ana", true),
            ("/home/ana/snap/firefox/common", "/home/ana", false),
            ("/home/ana/.local/share/airbnb-gateway", "/home/ana", false),
            ("/home/anabel/gateway", "/home/ana", false),
            ("/tmp/gateway", "/home/ana", false),
            ("/var/lib/airbnb-gateway/profiles", "/var/lib/airbnb-gateway", false),
        ] {
            assert_eq!(can_open(Path::new(folder), Path::new(home)), is_open, "{folder}");
        }
    }

    #[test]
    fn another_folder_is_offered_only_to_a_user_for_whom_the_snap_runs() {
        let advice = |home| refusal(Path::new("/snap/bin/chromium"), Path::new("/data"), Path::new(home));
        assert!(advice("/home/ana").contains("--data-dir /home/ana/airbnb-gateway-data"));
        assert!(!advice("/var/lib/airbnb-gateway").contains("--data-dir"));
    }
}
