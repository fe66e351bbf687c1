//! A gateway that may be killed and restarted under its clients, with a view of its ledger.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    fs::File,
    path::PathBuf,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use sqlx::SqlitePool;

use super::{
    intent::Intent,
    judge::{self, Asked, Finding},
};
use crate::harness::*;

/// An operation that takes longer is stuck.
const STUCK: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Victim {
    Gateway,
    Chrome,
    Renderers,
}

pub struct Rig {
    /// With its address. `None` while it is down.
    service: RefCell<Option<(Running, String)>>,
    pub database: SqlitePool,
    pub world: World,
    http: reqwest::Client,
}

/// The ledger's last row, and its step.
pub async fn last_step(database: &SqlitePool) -> (i64, String) {
    let last = sqlx::query_as("SELECT seq, step FROM ledger ORDER BY seq DESC LIMIT 1");
    last.fetch_optional(database).await.unwrap().unwrap_or_default()
}

impl Rig {
    pub async fn start(world: World) -> Self {
        let database = world.database().await;
        let rig = Self { service: RefCell::default(), database, world, http: http() };
        rig.serve().await;
        rig
    }

    pub fn log(&self) -> PathBuf {
        self.world.dir().join("serve.log")
    }

    async fn serve(&self) {
        let mut command = binary(self.world.dir());
        let log = File::options().create(true).append(true).open(self.log()).unwrap();
        // Chrome's crash handler then names our folder too, and can be told from others'.
        command
            .arg("serve")
            .env("XDG_CONFIG_HOME", self.world.dir())
            .env("AIRBNB_GATEWAY_LOG", "warn")
            .stderr(log);
        let wrapper = self.world.dir().join(super::relay::WRAPPER);
        command.envs(wrapper.exists().then_some(("AIRBNB_GATEWAY_CHROME", wrapper)));
        let started = tokio::task::spawn_blocking(move || Running::server(&mut command)).await.unwrap();
        self.service.replace(Some(started));
    }

    /// `kill -9`. The gateway is started again. Tells whether there was anything to kill.
    pub async fn kill(&self, victim: Victim, account: &str) -> bool {
        if victim == Victim::Gateway {
            let Some((mut service, _)) = self.service.take() else { return false };
            service.0.kill().unwrap();
            service.0.wait().unwrap();
            self.serve().await;
            return true;
        }
        // Only our own Chromes have a profile in our temporary folder.
        let mut processes = chromes(&self.world.dir().join("profiles").join(account));
        processes.retain(|process| match victim {
            Victim::Chrome => process.pid == process.group,
            _ => process.arguments.contains("--type=renderer"),
        });
        let pids = processes.iter().filter_map(|process| Pid::from_raw(process.pid));
        pids.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count() > 0
    }

    /// Asks until an answer comes, as a client does whose connection broke.
    pub async fn ask(&self, token: &str, path: &str, body: Option<&Value>) -> Value {
        let deadline = Instant::now() + STUCK;
        loop {
            let url = self.service.borrow().as_ref().map(|(_, url)| format!("{url}{path}"));
            if let Some(url) = url {
                let request =
                    body.map_or_else(|| self.http.get(&url), |body| self.http.post(&url).json(body));
                if let Ok(answer) = async { request.bearer_auth(token).send().await?.json().await }.await {
                    return answer;
                }
            }
            assert!(Instant::now() < deadline, "no answer to {path}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub async fn last_step(&self) -> (i64, String) {
        last_step(&self.database).await
    }

    /// Waits until an operation of `account` takes `step` after row `since`, unless `over` first.
    pub async fn reaches(&self, account: &str, step: &str, since: i64, over: impl Fn() -> bool) -> bool {
        const TAKEN: &str = "SELECT EXISTS (SELECT 1 FROM ledger JOIN operations ON id = operation_id
                             WHERE ledger.seq > $1 AND step = $2 AND account = $3)";
        let mut pace = tokio::time::interval(Duration::from_millis(15));
        pace.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !over() {
            if sqlx::query_scalar(TAKEN)
                .bind(since)
                .bind(step)
                .bind(account)
                .fetch_one(&self.database)
                .await
                .unwrap()
            {
                return true;
            }
            pace.tick().await;
        }
        false
    }

    /// Waits until the site gets its next write, unless `over` first.
    pub async fn write_arrives(&self, over: impl Fn() -> bool) -> bool {
        let url = format!("{}/__practice/write-count", self.world.site.url);
        let count = async || self.http.get(&url).send().await.unwrap().json::<usize>().await.unwrap();
        let (before, mut pace) = (count().await, tokio::time::interval(Duration::from_millis(10)));
        pace.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !over() {
            if count().await > before {
                return true;
            }
            pace.tick().await;
        }
        false
    }

    /// The operations made after row `since`. The database names them, since a client may not know.
    pub async fn operations(&self, since: i64) -> Vec<Value> {
        let ids = sqlx::query_scalar::<_, String>("SELECT id FROM operations WHERE seq > $1 ORDER BY seq")
            .bind(since);
        let mut operations = Vec::new();
        for id in ids.fetch_all(&self.database).await.unwrap() {
            operations.push(self.ask(&self.world.owner, &format!("/operations/{id}"), None).await);
        }
        operations
    }

    /// The intent's operations, once none is queued or under way.
    pub async fn settled(&self, intent: &Intent, since: i64) -> Vec<Value> {
        const OPEN: &str = "SELECT state IN ('approved', 'attempted') FROM operations WHERE id = $1";
        let deadline = Instant::now() + STUCK;
        let mut own = self.operations(since).await;
        own.retain(|operation| intent.is_behind(operation));
        for operation in &mut own {
            let id = text(&operation["id"]).to_owned();
            while sqlx::query_scalar(OPEN).bind(&id).fetch_one(&self.database).await.unwrap()
                && Instant::now() < deadline
            {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            *operation = self.ask(&self.world.owner, &format!("/operations/{id}"), None).await;
        }
        own
    }

    /// Stops the service in good order, and judges the whole run.
    pub async fn verdict(&self, asked: &[Asked]) -> Vec<Finding> {
        let operations = self.operations(0).await;
        let service = self.service.take();
        tokio::task::spawn_blocking(|| drop(service)).await.unwrap();
        let mut findings = judge::judge(asked, &operations, &self.world.site.state().await);

        let folder = self.world.dir().to_str().unwrap();
        let strays = || living_processes().into_iter().filter(|process| process.arguments.contains(folder));
        let deadline = Instant::now() + Duration::from_secs(30);
        while strays().next().is_some() && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        findings.extend(strays().map(|process| (judge::STRAY, format!("{process:?}"))));
        assert!(self.world.run(&["evidence", "verify"]).starts_with("Intact"));
        findings
    }

    /// Drafts, approves and follows one intent on the account `home`.
    pub async fn write(&self, intent: Intent) -> (Asked, Vec<Value>) {
        let (since, (path, body)) = (self.last_step().await.0, intent.request());
        let draft = self.ask(&self.world.agent, &path, Some(&body)).await;
        let id = draft["id"].as_str().filter(|_| draft["state"] == "drafted");
        if let Some(id) = id {
            let approval = serde_json::json!({ "approval": "APPROVED" });
            self.ask(&self.world.owner, &format!("/approvals/{id}/accept?wait=0"), Some(&approval)).await;
        }
        let operations = self.settled(&intent, since).await;
        self.resolve(&intent, &operations).await;
        let told_of = BTreeSet::from_iter(id.map(str::to_owned));
        (Asked { intent, approved: id.is_some(), told_of }, operations)
    }

    /// Does what a host is asked to do about a doubtful write: looks at the site, and says what is there.
    pub async fn resolve(&self, intent: &Intent, operations: &[Value]) {
        for operation in operations.iter().filter(|operation| operation["unresolved"] == true) {
            let happened = intent.held(&self.world.site.state().await).contains(&true);
            let body = serde_json::json!({ "outcome": if happened { "happened" } else { "did_not_happen" } });
            self.ask(
                &self.world.owner,
                &format!("/operations/{}/resolve", text(&operation["id"])),
                Some(&body),
            )
            .await;
        }
    }
}
