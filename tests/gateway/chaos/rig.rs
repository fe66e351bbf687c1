//! A gateway, or several nodes, that may be killed and restarted under their clients, with a view of its ledger.

use std::{
    cell::{Cell, RefCell},
    fs::File,
    path::PathBuf,
    process::Command,
    time::{Duration, Instant},
};

use backon::{ConstantBuilder, Retryable};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use sqlx::AnyPool;
use tokio::sync::RwLock;

use super::{
    intent::Intent,
    judge::{self, Asked, Finding},
};
use crate::harness::*;

/// An operation that takes longer is stuck.
pub const STUCK: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Victim {
    Gateway,
    Chrome,
    Renderers,
}

pub struct Rig {
    /// Each with its address. `None` while it is down.
    services: Vec<RefCell<Option<(Running, String)>>>,
    /// They are asked in turn.
    asked: Cell<usize>,
    pub accounts: &'static [&'static str],
    pub database: AnyPool,
    pub world: World,
    http: reqwest::Client,
    /// Written while the database restarts, or a frozen gateway may hold its lock.
    database_is_steady: RwLock<()>,
}

/// The database may be restarting, or be held by a frozen gateway.
pub async fn patiently<T, Query: Future<Output = sqlx::Result<T>>>(query: impl FnMut() -> Query) -> T {
    query
        .retry(ConstantBuilder::new().with_delay(Duration::from_millis(100)).with_max_times(900))
        .await
        .unwrap()
}

/// Looks often enough to catch a step of a write, until it `has_come` or the write is `over`.
pub async fn watch(mut has_come: impl AsyncFnMut() -> bool, over: impl Fn() -> bool) -> bool {
    while !over() {
        if has_come().await {
            return true;
        }
        tokio::time::sleep(Duration::from_millis(12)).await;
    }
    false
}

/// The ledger's last row, and its step.
pub async fn last_step(database: &AnyPool) -> (i64, String) {
    let last =
        || sqlx::query_as("SELECT seq, step FROM ledger ORDER BY seq DESC LIMIT 1").fetch_optional(database);
    patiently(last).await.unwrap_or_default()
}

impl Rig {
    pub async fn start(world: World) -> Self {
        Self::with_nodes(world, 1).await
    }

    /// More than one takes a world of that many nodes.
    pub async fn with_nodes(world: World, nodes: usize) -> Self {
        let rig = Self {
            services: Vec::from_iter((0..nodes).map(|_| RefCell::default())),
            asked: Cell::default(),
            accounts: super::run::accounts_for(nodes),
            database: world.database().await,
            world,
            http: http(),
            database_is_steady: RwLock::default(),
        };
        futures_util::future::join_all((0..nodes).map(|node| rig.serve(node))).await;
        rig
    }

    pub fn log(&self) -> PathBuf {
        self.world.dir().join("serve.log")
    }

    fn is_cluster(&self) -> bool {
        self.services.len() > 1
    }

    fn node_of(&self, account: &str) -> usize {
        ACCOUNTS.iter().position(|known| *known == account).unwrap_or(0) % self.services.len()
    }

    fn dir_of(&self, node: usize) -> PathBuf {
        if self.is_cluster() { self.world.node_dir(node) } else { self.world.dir().into() }
    }

    fn binary_of(&self, node: usize) -> Command {
        let mut command = binary(&self.dir_of(node));
        command.envs(self.is_cluster().then_some(("AIRBNB_GATEWAY_NODE", NODES[node])));
        // Chrome's crash handler then names our folder too, and can be told from others'.
        command.env("XDG_CONFIG_HOME", self.world.dir());
        command
    }

    async fn serve(&self, node: usize) {
        let mut command = self.binary_of(node);
        let log = File::options().create(true).append(true).open(self.log()).unwrap();
        command.arg("serve").env("AIRBNB_GATEWAY_LOG", "warn").stderr(log);
        let wrapper = self.world.dir().join(super::relay::WRAPPER);
        command.envs(wrapper.exists().then_some(("AIRBNB_GATEWAY_CHROME", wrapper)));
        // A node does not start while its database restarts.
        let _steady = self.database_is_steady.read().await;
        let started = tokio::task::spawn_blocking(move || Running::server(&mut command)).await.unwrap();
        self.services[node].replace(Some(started));
    }

    /// `kill -9`. The gateway is started again. Tells whether there was anything to kill.
    pub async fn kill(&self, victim: Victim, account: &str) -> bool {
        let node = self.node_of(account);
        if victim == Victim::Gateway {
            let Some((service, _)) = self.services[node].take() else { return false };
            service.kill();
            self.serve(node).await;
            return true;
        }
        // Only our own Chromes have a profile in our temporary folder.
        let mut processes = chromes(&self.dir_of(node).join("profiles").join(account));
        processes.retain(|process| match victim {
            Victim::Chrome => process.pid == process.group,
            _ => process.arguments.contains("--type=renderer"),
        });
        let pids = processes.iter().filter_map(|process| Pid::from_raw(process.pid));
        pids.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count() > 0
    }

    /// Stops the account's node as a stalled machine does. Tells whether it could.
    pub async fn freeze(&self, account: &str, meanwhile: impl Future<Output = ()>) -> bool {
        let Ok(_alone) = self.database_is_steady.try_write() else { return false };
        let service = &self.services[self.node_of(account)];
        let signal = |signal| service.borrow().as_ref().map(|(service, _)| service.signal(signal)).is_some();
        let was_there = signal(Signal::STOP);
        if was_there {
            meanwhile.await;
        }
        signal(Signal::CONT);
        was_there
    }

    pub async fn restart_database(&self) {
        let _alone = self.database_is_steady.write().await;
        tokio::task::spawn_blocking(|| postgres("restart")).await.unwrap();
    }

    /// Runs a command as the account's host, who comes again if it has not helped.
    pub async fn command(&self, account: &str, arguments: &[&str]) {
        let _steady = self.database_is_steady.read().await;
        let mut command = tokio::process::Command::from(self.binary_of(self.node_of(account)));
        command.args(arguments).output().await.unwrap();
    }

    /// Asks until an answer comes, as a client does whose connection broke, or whose node or database is away.
    pub async fn ask(&self, token: &str, path: &str, body: Option<&Value>) -> Value {
        let deadline = Instant::now() + STUCK;
        loop {
            let node = self.asked.replace(self.asked.get() + 1) % self.services.len();
            let url = self.services[node].borrow().as_ref().map(|(_, url)| format!("{url}{path}"));
            if let Some(url) = url {
                let request =
                    body.map_or_else(|| self.http.get(&url), |body| self.http.post(&url).json(body));
                let is_away = |answer: &Value| answer["code"] == "node_down" || answer["code"] == "internal";
                if let Ok(answer) = async { request.bearer_auth(token).send().await?.json().await }.await
                    && !(self.is_cluster() && is_away(&answer))
                {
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

    /// Waits until an operation of `account` takes `step` after row `since`.
    pub async fn reaches(&self, account: &str, step: &str, since: i64) {
        const TAKEN: &str = "SELECT 1 FROM ledger JOIN operations ON id = operation_id
                             WHERE ledger.seq > $1 AND step = $2 AND account = $3";
        let taken = || sqlx::query(TAKEN).bind(since).bind(step).bind(account).fetch_optional(&self.database);
        watch(async || patiently(taken).await.is_some(), || false).await;
    }

    /// How often the operation has taken `step`.
    pub async fn times_taken(&self, id: &str, step: &str) -> i64 {
        const TIMES: &str = "SELECT count(*) FROM ledger WHERE operation_id = $1 AND step = $2";
        patiently(|| sqlx::query_scalar(TIMES).bind(id).bind(step).fetch_one(&self.database)).await
    }

    pub async fn write_count(&self) -> usize {
        let url = format!("{}/__practice/write-count", self.world.site.url);
        self.http.get(url).send().await.unwrap().json().await.unwrap()
    }

    async fn operation(&self, id: &str) -> Value {
        self.ask(&self.world.owner, &format!("/operations/{id}"), None).await
    }

    /// The database names them, since a client may not know.
    pub async fn operations(&self) -> Vec<Value> {
        let ids = || {
            sqlx::query_scalar::<_, String>("SELECT id FROM operations ORDER BY seq")
                .fetch_all(&self.database)
        };
        let mut operations = Vec::new();
        for id in patiently(ids).await {
            operations.push(self.operation(&id).await);
        }
        operations
    }

    /// The intent's operations that were made after row `since`, which moves on past all that were looked at.
    pub async fn new_operations(&self, intent: &Intent, since: &mut i64) -> Vec<Value> {
        const MADE: &str =
            "SELECT seq, id FROM operations WHERE seq > $1 AND coalesce(thread_id, '') = $2 ORDER BY seq";
        let (after, thread, mut own) = (*since, intent.thread().unwrap_or_default(), Vec::new());
        let made =
            || sqlx::query_as::<_, (i64, String)>(MADE).bind(after).bind(thread).fetch_all(&self.database);
        for (row, id) in patiently(made).await {
            own.extend(Some(self.operation(&id).await).filter(|operation| intent.is_behind(operation)));
            *since = row;
        }
        own
    }

    /// The intent's operations, once none is queued or under way.
    pub async fn settled(&self, intent: &Intent, mut since: i64) -> Vec<Value> {
        const OPEN: &str = "SELECT 1 FROM operations WHERE id = $1 AND state IN ('approved', 'attempted')";
        let deadline = Instant::now() + STUCK;
        let mut own = self.new_operations(intent, &mut since).await;
        for operation in own.iter_mut().filter(|operation| judge::is_open(operation)) {
            let id = text(&operation["id"]).to_owned();
            while patiently(|| sqlx::query(OPEN).bind(&id).fetch_optional(&self.database)).await.is_some()
                && Instant::now() < deadline
            {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            *operation = self.operation(&id).await;
        }
        own
    }

    /// Stops the service in good order, and judges the whole run.
    pub async fn verdict(&self, asked: &[Asked]) -> Vec<Finding> {
        let operations = self.operations().await;
        // While every node is there to show its screenshots.
        let evidence = self.world.try_run(&["evidence", "verify"]);
        let services = Vec::from_iter(self.services.iter().map(RefCell::take));
        tokio::task::spawn_blocking(|| drop(services)).await.unwrap();
        let state = self.world.site.state().await;
        let mut findings = judge::judge(asked, &operations, &state);
        // The site's memory and a temporary PostgreSQL do not outlast the run.
        for (name, record) in [("site.json", state), ("operations.json", operations.into())] {
            std::fs::write(self.world.dir().join(name), record.to_string()).unwrap();
        }

        let folder = self.world.dir().to_str().unwrap();
        let strays = || living_processes().into_iter().filter(|process| process.arguments.contains(folder));
        let deadline = Instant::now() + Duration::from_secs(30);
        while strays().next().is_some() && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        findings.extend(strays().map(|process| (judge::STRAY, format!("{process:?}"))));
        let said = String::from_utf8_lossy(&evidence.stdout);
        if !evidence.status.success() || !said.starts_with("Intact") || said.contains("Not checked") {
            findings.push((judge::BROKEN_EVIDENCE, format!("{evidence:?}")));
        }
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
        if id.is_none() {
            println!("The draft was refused: {draft}");
        }
        (Asked::new(intent, id.is_some(), std::slice::from_ref(&draft)), operations)
    }

    /// Does what a host is asked to do about a doubtful write: looks at the site, and says what is there.
    pub async fn resolve(&self, intent: &Intent, operations: &[Value]) {
        for operation in operations.iter().filter(|operation| operation["unresolved"] == true) {
            let state = self.world.site.state_of(if intent.thread().is_some() { 0 } else { 400 }).await;
            let happened = intent.held(&state).contains(&true);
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
