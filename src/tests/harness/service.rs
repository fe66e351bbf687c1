//! The gateway on temporary data, on a runtime of its own so that it can be ended as by `kill -9`.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::{AnyConnection, Connection, Executor};
use tempfile::TempDir;
use tokio::net::TcpListener;

use super::Site;
use crate::{
    api, console,
    domain::Caller,
    mcp,
    operations::Gateway,
    runtime::{DataDir, Runtime, Settings},
    store::{
        Usage,
        clock::{self, shift::Shift},
    },
};

pub struct World {
    service: Option<Service>,
    pub site: Site,
    pub url: String,
    /// Holds `read,propose,approve`.
    pub owner: String,
    /// Holds `read,propose`.
    pub agent: String,
    /// On SQLite there is none.
    pub postgres: Option<String>,
    folder: TempDir,
}

/// The next test on this thread gets the real time.
impl Drop for World {
    fn drop(&mut self) {
        Shift::default().adopt();
    }
}

struct Service {
    threads: Option<tokio::runtime::Runtime>,
    gateway: Gateway,
    locks: Vec<File>,
}

impl Drop for Service {
    fn drop(&mut self) {
        let threads = self.threads.take();
        std::thread::spawn(|| drop(threads)).join().unwrap();
        // Closing is not enough while another test's child process has a copy of the descriptor.
        self.locks.iter().for_each(|lock| lock.unlock().unwrap());
    }
}

/// An empty database, under `make test-cluster`.
pub fn new_postgres() -> Option<String> {
    std::env::var_os("TEST_POSTGRES")?;
    let made =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres")).arg("new").output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    Some(String::from_utf8(made.stdout).unwrap().trim().to_owned())
}

impl World {
    /// One account, `home`.
    pub async fn new() -> Self {
        Self::with("").await
    }

    pub async fn with(settings: &str) -> Self {
        let mut world = Self {
            service: None,
            site: Site::sample(),
            url: String::new(),
            owner: String::new(),
            agent: String::new(),
            postgres: new_postgres(),
            folder: TempDir::new().unwrap(),
        };
        world.serve(settings).await;
        world.add_account("home").await;
        world.owner = world.token("owner", "read,propose,approve", None).await;
        world.agent = world.token("agent", "read,propose", None).await;
        world
    }

    pub fn dir(&self) -> &Path {
        self.folder.path()
    }

    pub fn gateway(&self) -> &Gateway {
        &self.service.as_ref().unwrap().gateway
    }

    /// A gateway on the same data that does not serve, as a command opens one.
    pub fn open(&self, settings: &str) -> impl Future<Output = Gateway> + use<> {
        let mut settings: Settings = toml::from_str(settings).unwrap();
        // Whatever asks for the real Chrome fails.
        settings.chrome = Some(self.dir().join("no-chrome"));
        settings.verify_after = vec![std::time::Duration::from_millis(1).into()];
        let (dir, url) = (DataDir::at(Some(self.dir())).unwrap(), self.postgres.clone());
        let site = Arc::new(self.site.clone());
        async move {
            let runtime = Runtime::open(Usage::Live, dir, settings, url.as_deref(), Some(site.clone())).await;
            Gateway::with_stays(&runtime.unwrap(), Some(site))
        }
    }

    /// Stops the service in good order, if it is running, and starts it with this `config.toml`.
    pub async fn serve(&mut self, settings: &str) {
        self.stop().await;
        let (shift, mut threads) = (Shift::here(), tokio::runtime::Builder::new_multi_thread());
        let threads =
            threads.worker_threads(2).on_thread_start(move || shift.adopt()).enable_all().build().unwrap();
        let gateway = self.open(settings);
        let started = threads.spawn(async {
            let (gateway, listener) = (gateway.await, TcpListener::bind("127.0.0.1:0").await.unwrap());
            let address = listener.local_addr().unwrap();
            let locks = gateway.resume(address).await.unwrap();
            let routers = [mcp::router, console::router, api::router].map(|router| router(gateway.clone()));
            let router = routers.into_iter().reduce(axum::Router::merge).unwrap();
            tokio::spawn(api::serve(listener, router, std::future::pending()));
            (gateway, locks, address)
        });
        let (gateway, locks, address) = started.await.unwrap();
        self.url = format!("http://{address}");
        self.service = Some(Service { threads: Some(threads), gateway, locks });
    }

    pub async fn stop(&mut self) {
        if let Some(service) = self.service.take() {
            service.gateway.stop().await;
        }
    }

    /// Drops every task where it stands.
    pub fn kill(&mut self) {
        self.service = None;
    }

    pub fn is_serving(&self) -> bool {
        self.service.is_some()
    }

    /// Only forward of the real time, by which the rest of the gateway goes.
    pub fn set_clock(&self, now: DateTime<Utc>) {
        Shift::here().set_to(now);
    }

    pub async fn back_up(&self) -> PathBuf {
        let backup = self.dir().join("backup.db");
        self.gateway().backups.back_up(&backup).await.unwrap();
        backup
    }

    /// As docs/backup.md has it.
    pub async fn restore(&mut self, backup: &Path) {
        self.stop().await;
        self.postgres = new_postgres();
        if self.postgres.is_some() {
            self.open("").await.backups.copy_store(Some(backup)).await.unwrap();
        } else {
            for name in ["gateway.db", "gateway.db-wal", "gateway.db-shm"] {
                fs::remove_file(self.dir().join(name)).ok();
            }
            fs::copy(backup, self.dir().join("gateway.db")).unwrap();
        }
        self.serve("").await;
    }

    /// Nothing connects to its address.
    pub async fn add_account(&self, name: &str) {
        let (name, site) = (name.parse().unwrap(), "http://127.0.0.1:1".parse().unwrap());
        self.gateway().admin.add(name, site, chrono_tz::UTC, None).await.unwrap();
    }

    pub async fn token(&self, name: &str, scopes: &str, account: Option<&str>) -> String {
        let scopes = scopes.split(',').map(|scope| scope.parse().unwrap()).collect();
        let caller = Caller::new(name.parse().unwrap(), scopes, account.map(|name| name.parse().unwrap()));
        self.gateway().access.create_token(caller).await.unwrap()
    }

    pub async fn pause(&self) {
        self.gateway().admin.pause(&"home".parse().unwrap()).await.unwrap();
    }

    pub async fn resume(&self) {
        self.gateway().admin.resume(&"home".parse().unwrap()).await.unwrap();
    }

    pub async fn account_state(&self) -> String {
        self.gateway().admin.statuses(&Caller::local()).await.unwrap()[0].state()
    }

    /// What `evidence verify` finds wrong, a line for each thing.
    pub async fn damage(&self) -> String {
        let (audit, _) = self.gateway().screenshots.verify_evidence().await.unwrap();
        audit.damage.iter().map(|damage| format!("{}: {}\n", damage.operation_id, damage.what)).collect()
    }

    async fn database(&self) -> AnyConnection {
        let file = format!("sqlite:{}", self.dir().join("gateway.db").display());
        AnyConnection::connect(self.postgres.as_ref().unwrap_or(&file)).await.unwrap()
    }

    /// Changes the database behind the gateway's back.
    pub async fn tamper(&self, statement: &'static str) {
        assert!(self.database().await.execute(statement).await.unwrap().rows_affected() > 0, "{statement}");
    }

    /// The data of the stored events whose type starts with this.
    pub async fn events(&self, kind: &str) -> Vec<Value> {
        let select =
            sqlx::query_scalar::<_, String>("SELECT data FROM events WHERE type LIKE $1 ORDER BY id");
        let found = select.bind(format!("{kind}%")).fetch_all(&mut self.database().await).await.unwrap();
        found.iter().map(|data| serde_json::from_str(data).unwrap()).collect()
    }

    /// Whether any approved operation has yet to end, other than those that wait for their time.
    pub async fn has_work_due(&self) -> bool {
        let queued = self.gateway().ledger.queued().await.unwrap();
        queued.iter().any(|operation| !operation.waits_for_its_time(clock::now()))
    }
}
