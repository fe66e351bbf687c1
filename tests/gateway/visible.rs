//! As real accounts run: signed in by hand, in visible windows. `make test-visible` runs these.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::*;

const SIGN_IN_TITLE: &str = "^Practice site";

/// An X server with no window manager, on which every window opens over the last.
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

    fn windows(&self, title: &str) -> Vec<String> {
        self.xdotool(&["search", "--onlyvisible", "--name", title]).lines().map(str::to_owned).collect()
    }

    /// Plays the person: types an address into the sign-in page, then closes the window or presses Enter.
    async fn sign_in(&self, world: &World, account: &str, close_window: bool) {
        let (mut login, _) =
            Running::start(self.gateway(world).args(["account", "login", account]).stdin(Stdio::piped()));
        eventually("the sign-in page shows", async || !self.windows(SIGN_IN_TITLE).is_empty()).await;
        let window = &self.windows(SIGN_IN_TITLE)[0];
        assert!(
            chromes(world.dir())
                .iter()
                .filter(|process| process.arguments.contains("/login"))
                .all(|process| !process.arguments.contains("remote-debugging"))
        );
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
        if close_window {
            self.xdotool(&["key", "ctrl+shift+w"]);
        } else {
            std::io::Write::write_all(login.0.stdin.as_mut().unwrap(), b"\n").unwrap();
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
    screen.sign_in(&world, "home", true).await;

    world.serve_as(screen.gateway(&world).arg("serve"));
    world.get("/tools/airbnb/listings?account=home").await.is("ok");
    world.get("/tools/airbnb/listings?account=other").await.refused(409, "signed_out", "account login other");
    screen.sign_in(&world, "other", false).await;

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
    assert!(screen.windows("about:blank").len() >= 2, "each account's Chrome is on the screen");

    world.kill();
    world.serve(&[]);
    for account in ["home", "other"] {
        world.get(&format!("/tools/airbnb/listings?account={account}")).await.is("ok");
    }
    world.stop();
    assert_eq!(items(&world.site.state().await["sessions"]).len(), 2);
}
