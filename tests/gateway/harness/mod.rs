//! A practice site and a gateway on temporary data. A test that leaves a Chrome behind fails.

#[path = "../../../src/tests/harness/answers.rs"]
mod answers;
pub mod console;
mod database;
mod hands;
mod messages;
mod nodes;
mod process;
mod site;

use std::{
    path::Path,
    process::{Command, Output},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use answers::PATIENCE;
pub use answers::{Answer, day, each, eventually, items, nights, text};
pub use console::Session;
pub use database::{new_postgres, postgres, use_postgres};
pub use hands::Hands;
pub use nodes::{ACCOUNTS, NODES};
pub use process::{Running, binary, chrome_binary, chromes, living_processes};
pub use site::{SEND, Site, UNTIL_RELEASED};

pub const COTTAGE: &str = "1284467390215573841";
pub const STUDIO: &str = "41730211";
pub const MESSAGES: &str = "/tools/airbnb/messages";
pub const CHANGES: &str = "/tools/airbnb/calendar/changes";

/// For tests that wait for something that never comes.
pub const IMPATIENT: &str = "page_timeout = \"8s\"";
/// Leaves the gateway its own waits between the looks for a write. Other worlds look once more, at once.
pub const USUAL_WAITS: &str = "# verify_after is left as it is";

pub struct World {
    service: Option<Running>,
    pub site: Site,
    pub url: String,
    /// Holds `read,propose,approve`.
    pub owner: String,
    /// Holds `read,propose`.
    pub agent: String,
    folder: TempDir,
}

impl World {
    /// One account, `home`, on a site that needs no sign-in.
    pub fn new() -> Self {
        Self::with(&["--signed-in"], "")
    }

    pub fn with(site_flags: &[&str], settings: &str) -> Self {
        let mut world = Self::unserved(site_flags, settings);
        world.serve(&[]);
        world
    }

    /// On SQLite, or under `make test-cluster` as the one node of a PostgreSQL.
    pub fn unserved(site_flags: &[&str], settings: &str) -> Self {
        Self::on(new_postgres(), site_flags, settings)
    }

    /// For a test of SQLite's own files, locks or triggers.
    pub fn on_sqlite() -> Self {
        let mut world = Self::on(None, &["--signed-in"], "");
        world.serve(&[]);
        world
    }

    pub fn on(postgres: Option<String>, site_flags: &[&str], settings: &str) -> Self {
        let folder = TempDir::new().unwrap();
        postgres.inspect(|url| use_postgres(folder.path(), url));
        write_settings(folder.path(), settings);
        let site = Site::start(folder.path(), site_flags);
        let mut world = Self {
            service: None,
            site,
            url: String::new(),
            owner: String::new(),
            agent: String::new(),
            folder,
        };
        world.add_account("home");
        world.owner = world.run(&["token", "create", "owner", "--scope", "read,propose,approve"]);
        world.agent = world.run(&["token", "create", "agent", "--scope", "read,propose"]);
        world
    }

    pub fn dir(&self) -> &Path {
        self.folder.path()
    }

    /// Whether its folder outlasts it.
    pub fn keep_folder(&mut self, keep: bool) {
        self.folder.disable_cleanup(keep);
    }

    pub fn add_account(&self, name: &str) {
        self.run(&["account", "add", name, "--site-url", &self.site.url, "--timezone", "UTC"]);
    }

    pub fn serve(&mut self, flags: &[&str]) {
        self.serve_as(binary(self.dir()).arg("serve").args(flags));
    }

    /// Stops the service in good order, if it is running, and starts `command` in its place.
    pub fn serve_as(&mut self, command: &mut Command) {
        self.service = None;
        let (service, url) = Running::server(command);
        (self.service, self.url) = (Some(service), url);
    }

    /// Starts the service again with another `config.toml`.
    pub fn configure(&mut self, settings: &str) {
        write_settings(self.dir(), settings);
        self.serve(&[]);
    }

    pub fn stop(&mut self) {
        self.service = None;
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        self.service.as_ref().unwrap().signal(signal);
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        self.service.take().unwrap().kill();
    }

    pub fn try_run(&self, arguments: &[&str]) -> Output {
        binary(self.dir()).args(arguments).output().unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.try_run(arguments);
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// The STATE column of `account list`.
    pub fn account_state(&self, name: &str) -> String {
        let list = self.run(&["account", "list"]);
        list.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()).unwrap().to_owned()
    }

    pub async fn get_as(&self, token: &str, path: &str) -> Answer {
        Answer::to(http().get(format!("{}{path}", self.url)).bearer_auth(token)).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.get_as(&self.owner, path).await
    }

    pub async fn post_as(&self, token: &str, path: &str, body: Value) -> Answer {
        // A slow machine must not turn an ended operation into a 202.
        let wait = if path.contains("wait=") { None } else { Some([("wait", "600")]) };
        Answer::to(http().post(format!("{}{path}", self.url)).query(&wait).bearer_auth(token).json(&body))
            .await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.post_as(&self.owner, path, body).await
    }

    pub async fn send(&self, thread: &str, text: &str) -> Answer {
        self.post(
            &format!("{MESSAGES}/send"),
            json!({ "thread_id": thread, "text": text, "approval": "APPROVED" }),
        )
        .await
    }

    pub async fn draft(&self, thread: &str, text: &str) -> Answer {
        self.post_as(&self.agent, &format!("{MESSAGES}/send"), json!({ "thread_id": thread, "text": text }))
            .await
    }

    pub async fn change(&self, changes: &[Value]) -> Answer {
        self.post(CHANGES, json!({ "changes": changes, "approval": "APPROVED" })).await
    }

    pub async fn accept(&self, operation: &Value) -> Answer {
        self.post(&format!("/approvals/{}/accept", text(&operation["id"])), json!({ "approval": "APPROVED" }))
            .await
    }

    pub async fn follow_up(&self, operation: &Value, action: &str, body: Value) -> Answer {
        self.post(&format!("/operations/{}/{action}", text(&operation["id"])), body).await
    }

    /// The operation, once it is neither approved nor attempted.
    pub async fn ended(&self, operation: &Value) -> Answer {
        let now = async || self.get(&format!("/operations/{}", text(&operation["id"]))).await;
        eventually("the operation has ended", async || {
            !["approved", "attempted"].contains(&text(&now().await.body["state"]))
        })
        .await;
        now().await
    }
}

fn write_settings(data_dir: &Path, settings: &str) {
    let quick = if settings.contains("verify_after") { "" } else { "verify_after = [\"0s\"]\n" };
    // Its page loads would race a test that counts them, or that wants its markup to stay unknown.
    let unmended = if settings.contains("mend_reads") { "" } else { "mend_reads = false\n" };
    std::fs::write(data_dir.join("config.toml"), format!("{quick}{unmended}{settings}")).unwrap();
}

impl Drop for World {
    fn drop(&mut self) {
        self.service = None;
        let deadline = Instant::now() + PATIENCE;
        while !std::thread::panicking() && !chromes(self.dir()).is_empty() {
            assert!(Instant::now() < deadline, "Chrome outlived the service: {:?}", chromes(self.dir()));
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

pub fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

/// The warnings that are not there to explain `partial`.
#[track_caller]
pub fn doubts(read: &Value) -> Vec<&str> {
    items(&read["warnings"]).iter().map(text).filter(|said| !said.starts_with("partial reading")).collect()
}
