use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use tempfile::TempDir;

use super::*;

/// A machine in a temporary folder, whose browsers only say their versions.
struct Fake {
    machine: Machine,
    profile: Profile,
    _root: TempDir,
}

impl Fake {
    fn new(platform: Platform) -> Self {
        let root = TempDir::new().unwrap();
        let at = |path| root.path().join(path);
        let path = std::env::join_paths(["snap/bin", "usr/bin", "other/bin"].map(at)).unwrap();
        let profile = Profile::at(&at("ana/.local/share/airbnb-gateway/profiles/home"));
        Self { machine: Machine { platform, path, root: at(""), home: at("ana") }, profile, _root: root }
    }

    /// A link to a file that nobody writes, since a program that has just been written can be too busy to run.
    fn browser(&self, path: &str, version: &str) -> PathBuf {
        let program = self.place(path);
        symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/fake-chrome"), &program).unwrap();
        fs::write(
            format!("{}.version", program.display()),
            format!("Chromium {version} built on Debian 12.1"),
        )
        .unwrap();
        program
    }

    fn app(&self, folder: &str, name: &str, version: &str) -> PathBuf {
        self.browser(&format!("{folder}Applications/{name}.app/Contents/MacOS/{name}"), version)
    }

    /// Ubuntu's link and its script.
    fn snap(&self) -> [PathBuf; 2] {
        let (link, script) = (self.place("snap/bin/chromium"), self.place("usr/bin/chromium-browser"));
        for program in [&self.place("usr/bin/snap"), &script] {
            let text = if *program == script { "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n" } else { "ELF" };
            fs::write(program, text).unwrap();
            fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        }
        symlink(self.place("usr/bin/snap"), &link).unwrap();
        [link, script]
    }

    fn place(&self, path: &str) -> PathBuf {
        let place = self.machine.root.join(path);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        place
    }

    fn was_opened_by(&self, version: &str) {
        fs::create_dir_all(self.profile.dir()).unwrap();
        fs::write(self.profile.dir().join("Last Version"), version).unwrap();
    }

    fn choice(&self, setting: Option<&Path>) -> std::result::Result<PathBuf, String> {
        self.machine.choose(setting, &self.profile).map_err(|error| error.to_string())
    }
}

#[test]
fn a_snap_is_passed_over_and_explained_when_it_is_the_only_one_or_is_named() {
    let fake = Fake::new(Platform::Linux);
    assert!(fake.choice(None).unwrap_err().contains("apt-get install chromium"));
    let snaps = fake.snap();
    let alone = fake.choice(None).unwrap_err();
    assert!(alone.contains("is a snap") && alone.contains("google.com/chrome"), "{alone}");

    let other = fake.browser("other/bin/chromium", "156.0.1.2");
    assert_eq!(fake.choice(None), Ok(other));
    for named in snaps {
        assert!(fake.choice(Some(&named)).unwrap_err().contains("is a snap"));
    }
}

#[test]
fn a_snap_serves_a_folder_that_it_can_open_until_there_is_another_browser() {
    let mut fake = Fake::new(Platform::Linux);
    let [link, _] = fake.snap();
    fake.machine.home = "/home/nobody-here".into();
    fake.profile = Profile::at(Path::new("/home/nobody-here/airbnb-gateway-data/profiles/home"));
    assert_eq!(fake.choice(None), Ok(link));
    let other = fake.browser("other/bin/chrome", "156.0.1.2");
    assert_eq!(fake.choice(None), Ok(other));
}

#[test]
fn on_macos_a_new_profile_keeps_out_of_the_everyday_chrome_and_a_used_one_stays_in_it() {
    let fake = Fake::new(Platform::MacOs);
    assert!(fake.choice(None).unwrap_err().contains("brew install"));
    let everyday = fake.app("", "Google Chrome", "156.0.1.2");
    assert_eq!(fake.choice(None).as_ref(), Ok(&everyday));
    let canary = fake.app("", "Google Chrome Canary", "158.0.1.2");
    assert_eq!(fake.choice(None), Ok(canary));
    let chromium = fake.app("ana/", "Chromium", "150.0.1.2");
    assert_eq!(fake.choice(None), Ok(chromium));

    fake.was_opened_by("156.0.1.2");
    assert_eq!(fake.choice(None), Ok(everyday));
}

#[test]
fn a_profile_stays_with_its_browser_and_passes_to_an_older_one_only_by_name() {
    let fake = Fake::new(Platform::Linux);
    let own = fake.browser("usr/bin/chromium", "156.0.1.2");
    fake.profile.note_browser(&own).unwrap();
    fake.was_opened_by("156.0.1.2");
    let older = fake.browser("usr/bin/google-chrome", "155.0.1.2");
    assert_eq!(fake.choice(None).as_ref(), Ok(&own));

    fs::remove_file(own).unwrap();
    assert!(fake.choice(None).unwrap_err().contains("Install version 156 or later"));
    assert_eq!(fake.choice(Some(&older)).as_ref(), Ok(&older));
    let as_new = fake.browser("other/bin/chrome", "156.0.0.1");
    assert_eq!(fake.choice(None), Ok(as_new));
}

#[test]
fn an_older_browser_is_passed_over_when_the_note_is_missing_or_stale() {
    for is_noted in [false, true] {
        let fake = Fake::new(Platform::Linux);
        let older = fake.browser("usr/bin/google-chrome", "155.0.1.2");
        if is_noted {
            fake.profile.note_browser(&older).unwrap();
        }
        fake.was_opened_by("156.0.1.2");
        assert!(fake.choice(None).unwrap_err().contains("google-chrome is version 155"));
        let newer = fake.browser("usr/bin/chromium", "157.0.1.2");
        assert_eq!(fake.choice(None), Ok(newer));
    }
}

#[test]
fn a_browser_that_tells_no_version_serves_if_it_is_the_only_one_or_the_profiles_own() {
    let fake = Fake::new(Platform::Linux);
    fake.was_opened_by("156.0.1.2");
    let silent = fake.browser("usr/bin/google-chrome", "");
    fs::write(silent.with_extension("version"), "").unwrap();
    assert_eq!(fake.choice(None).as_ref(), Ok(&silent));
    let as_new = fake.browser("usr/bin/chromium", "156.0.1.2");
    assert_eq!(fake.choice(None), Ok(as_new));
    assert_eq!(locate_to_start(Some(&silent), &fake.profile).unwrap(), silent);
    assert_eq!(fake.choice(None), Ok(silent));
}

#[test]
fn a_browser_is_asked_its_version_again_only_after_a_change() {
    let fake = Fake::new(Platform::Linux);
    let own = fake.browser("usr/bin/chromium", "1.0.0.0");
    fake.was_opened_by("156.0.1.2");
    fake.profile.note_checked(&own).unwrap();
    assert_eq!(fake.choice(None), Ok(own));
    fake.was_opened_by("157.0.1.2");
    assert!(fake.choice(None).unwrap_err().contains("Install version 157 or later"));
}
