//! As real accounts run: signed in by hand, in visible windows. `make test-visible` runs these.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use serde_json::json;

use crate::harness::*;

const SIGN_IN_TITLE: &str = "^Practice site";
const NOTICE_TITLE: &str = "^airbnb-gateway is at work";

#[derive(PartialEq)]
enum Ending {
    CloseWindow,
    /// As on macOS, where Chrome goes on running.
    CloseWindowOfLastingChrome,
    PressEnter,
}

/// An X server. Until it has a window manager, every window opens over the last.
struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn new() -> Self {
        let (server, number) = Running::start(
            Command::new("Xvfb")
                .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"])
                .stderr(Stdio::null()),
        );
        Self { display: format!(":{number}"), _server: server }
    }

    fn gateway(&self, world: &World) -> Command {
        let mut command = binary(world.dir());
        command.env("DISPLAY", &self.display).env_remove("AIRBNB_GATEWAY_WINDOW");
        command
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(arguments).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn start(&self, program: &str, arguments: &[&str], home: &Path) -> Running {
        let mut command = Command::new(program);
        command.args(arguments).env("DISPLAY", &self.display).env("HOME", home).current_dir(home);
        Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// A window manager that gives the keyboard to any window that asks, and a terminal that has it.
    /// The terminal writes each line that is typed to `home`/typed.
    async fn desktop(&self, home: &Path) -> [Running; 2] {
        let manager = self.start("openbox", &[], home);
        eventually("the window manager runs", async || self.has_manager()).await;
        let terminal = self.start("xterm", &["-T", "host", "-e", "sh", "-c", "cat > typed"], home);
        eventually("the terminal has the keyboard", async || {
            // Openbox can overlook a window that opens while it starts, until something else happens.
            self.xdotool(&["search", "--name", "^host$", "windowmap", "windowactivate"]);
            self.focused() == "host"
        })
        .await;
        [terminal, manager]
    }

    fn has_manager(&self) -> bool {
        self.xdotool(&["get_num_desktops"]).parse::<u8>().is_ok_and(|desktops| desktops > 0)
    }

    fn focused(&self) -> String {
        self.xdotool(&["getwindowfocus", "getwindowname"])
    }

    fn windows(&self, title: &str) -> Vec<String> {
        self.xdotool(&["search", "--onlyvisible", "--name", title]).lines().map(str::to_owned).collect()
    }

    /// Plays the person: types an address into the sign-in page, then closes the window or presses Enter.
    async fn sign_in(&self, world: &World, account: &str, ending: Ending) {
        let mut command = self.gateway(world);
        command.args(["account", "login", account]).stdin(Stdio::piped());
        if ending == Ending::CloseWindowOfLastingChrome {
            let lasting = world.dir().join("lasting-chrome");
            let script =
                format!("#!/bin/sh\nexec '{}' --keep-alive-for-test \"$@\"\n", chrome_binary().display());
            fs::write(&lasting, script).unwrap();
            fs::set_permissions(&lasting, fs::Permissions::from_mode(0o700)).unwrap();
            command.arg("--chrome").arg(lasting);
        }
        let (mut login, _) = Running::start(&mut command);
        eventually("the sign-in page shows", async || !self.windows(SIGN_IN_TITLE).is_empty()).await;
        let window = &self.windows(SIGN_IN_TITLE)[0];
        assert!(
            chromes(world.dir())
                .iter()
                .filter(|process| process.arguments.contains("/login"))
                .all(|process| !process.arguments.contains("remote-debugging"))
        );
        if self.has_manager() {
            eventually("it has the keyboard", async || self.focused().starts_with("Practice site")).await;
        }
        let sessions = items(&world.site.state().await["sessions"]).len();
        // A window takes keys a moment after it shows, so the person types until it has worked.
        eventually("the site has a new session", async || {
            if items(&world.site.state().await["sessions"]).len() > sessions {
                return true;
            }
            self.xdotool(&[
                "windowfocus",
                "--sync",
                window,
                "mousemove",
                "--window",
                window,
                "800",
                "500",
                "key",
                "ctrl+a",
            ]);
            self.xdotool(&["type", &format!("{account}@example.com\n")]);
            false
        })
        .await;
        eventually("the page has moved on", async || self.windows(SIGN_IN_TITLE).is_empty()).await;
        if ending == Ending::CloseWindowOfLastingChrome {
            // No person signs in faster than Chrome notes that it has a window.
            let state = world.dir().join(format!("profiles/{account}/Local State"));
            let noted = r#""last_active_profiles":["Default"]"#;
            eventually("Chrome has noted its window", async || {
                fs::read_to_string(&state).is_ok_and(|state| state.contains(noted))
            })
            .await;
            assert!(login.0.try_wait().unwrap().is_none());
        }
        if ending == Ending::PressEnter {
            std::io::Write::write_all(login.0.stdin.as_mut().unwrap(), b"\n").unwrap();
        } else {
            self.xdotool(&["key", "ctrl+shift+w"]);
        }
        eventually("the command has ended", async || login.0.try_wait().unwrap().is_some()).await;
        assert!(login.0.wait().unwrap().success());
    }
}

#[tokio::test]
#[ignore = "needs Xvfb and xdotool"]
async fn accounts_signed_in_by_hand_write_in_overlapping_windows_and_stay_signed_in() {
    let screen = Screen::new();
    let mut world = World::unserved(&[], "");
    world.add_account("other");
    screen.sign_in(&world, "home", Ending::CloseWindow).await;

    world.serve_as(screen.gateway(&world).arg("serve"));
    world.get("/tools/airbnb/listings?account=home").await.is("ok");
    world.get("/tools/airbnb/listings?account=other").await.refused(409, "signed_out", "account login other");
    screen.sign_in(&world, "other", Ending::PressEnter).await;

    let start = world.site.state().await;
    let reply = json!({ "thread_id": world.site.thread_id(0).await, "text": "Olá 🎉\n\n東京", "approval": "APPROVED" });
    let block = json!({ "changes": [nights(COTTAGE, 200, 201, "state", "blocked")], "approval": "APPROVED" });
    let (send, change) = (format!("{MESSAGES}/send?account=home"), format!("{CHANGES}?account=other"));
    let (sent, blocked, read) = tokio::join!(
        world.post(&send, reply),
        world.post(&change, block),
        world.get("/tools/airbnb/calendar?account=other")
    );
    sent.is("confirmed");
    blocked.is("confirmed");
    read.is("ok");
    assert_eq!(
        (world.site.copies("Olá 🎉\n\n東京").await, world.site.changed_nights(&start).await.len()),
        (1, 2)
    );
    assert!(screen.windows(NOTICE_TITLE).len() >= 2, "each account's Chrome is on the screen");

    world.kill();
    world.serve(&[]);
    for account in ["home", "other"] {
        world.get(&format!("/tools/airbnb/listings?account={account}")).await.is("ok");
    }
    world.stop();
    assert_eq!(items(&world.site.state().await["sessions"]).len(), 2);
}

#[tokio::test]
#[ignore = "needs Xvfb, xdotool, openbox and xterm"]
async fn the_host_keeps_the_keyboard_while_chrome_starts_reads_and_writes() {
    let screen = Screen::new();
    let mut world = World::unserved(&["--signed-in"], "");
    let _desktop = screen.desktop(world.dir()).await;
    world.serve_as(screen.gateway(&world).arg("serve"));
    let (start, thread) = (world.site.state().await, world.site.thread_id(0).await);

    let is_done = AtomicBool::new(false);
    let typing = async {
        let mut typed = String::new();
        while !is_done.load(Relaxed) {
            let line = format!("line {}\n", typed.len());
            screen.xdotool(&["type", &line]);
            typed += &line;
            assert_eq!(screen.focused(), "host");
            // The pace of the typing, during which the other half of the test runs.
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        typed
    };
    let work = async {
        world.get(MESSAGES).await.is("ok");
        world.send(&thread, "Only our words").await.is("confirmed");
        let [window] = &screen.windows(NOTICE_TITLE)[..] else { panic!("Chrome has one window") };
        screen.xdotool(&["windowminimize", "--sync", window]);
        world.change(&[nights(COTTAGE, 200, 201, "state", "blocked")]).await.is("confirmed");
        assert!(screen.windows(NOTICE_TITLE).is_empty(), "it stays minimised");
        is_done.store(true, Relaxed);
    };
    let (typed, ()) = tokio::join!(typing, work);
    let received = || fs::read_to_string(world.dir().join("typed")).unwrap();
    eventually("the terminal has every key", async || received() == typed).await;
    assert_eq!(
        (world.site.copies("Only our words").await, world.site.changed_nights(&start).await.len()),
        (1, 2)
    );

    let window = screen.xdotool(&["search", "--name", NOTICE_TITLE]);
    screen.xdotool(&["windowactivate", "--sync", &window, "key", "ctrl+shift+w"]);
    eventually("the host has closed Chrome's window", async || screen.focused() == "host").await;
    world.send(&thread, "In a new window").await.is("confirmed");
    assert_eq!((screen.focused().as_str(), screen.windows(NOTICE_TITLE).len()), ("host", 1));

    // A read leaves a spare tab, which would show in the notice's place.
    world.get("/tools/airbnb/listings").await.is("ok");
    let window = screen.xdotool(&["search", "--name", NOTICE_TITLE]);
    screen.xdotool(&["windowactivate", "--sync", &window, "key", "ctrl+w"]);
    eventually("the window has closed with the notice's tab", async || screen.focused() == "host").await;
    world.send(&thread, "Behind a new notice").await.is("confirmed");
    assert_eq!((screen.focused().as_str(), screen.windows(NOTICE_TITLE).len()), ("host", 1));
    assert_eq!(world.site.copies("Behind a new notice").await, 1);
    world.stop();
}

#[tokio::test]
#[ignore = "needs Xvfb, xdotool, openbox and xterm"]
async fn the_sign_in_window_takes_the_keyboard_and_closing_it_is_enough_where_chrome_lives_on() {
    let screen = Screen::new();
    let mut world = World::unserved(&[], "");
    let _desktop = screen.desktop(world.dir()).await;
    screen.sign_in(&world, "home", Ending::CloseWindowOfLastingChrome).await;
    world.serve(&[]);
    world.get("/tools/airbnb/listings").await.is("ok");
}
