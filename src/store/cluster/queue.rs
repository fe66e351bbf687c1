//! The nodes' queue, which is graphile_worker's. A job holds only ids, and may arrive twice.

use std::{collections::HashSet, fmt, sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::future::BoxFuture;
use graphile_worker::{
    IntoTaskHandlerResult, TaskHandler, WorkerContext, WorkerOptions, WorkerRecoveryConfig, WorkerUtils,
    worker_utils::types::CleanupTask,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::{AnyConnection, PgPool, query, query_scalar};

use crate::{
    domain::{AccountName, NodeName, Operation},
    store::{Backend, Bookmark, Result, Store, StoreError, Transaction, time},
};

const HEARTBEAT: Duration = Duration::from_secs(2);
/// After this long without a heartbeat a node is down, and its jobs are put back.
const SILENCE: Duration = Duration::from_secs(15);
/// A job that waited behind another starts at the next look.
const POLL: Duration = Duration::from_millis(400);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// One turn of this operation: some presses and their proof, or only the proof.
    Press(String),
    /// The next events for the webhook or the alerts with this bookmark.
    Deliver(String),
    /// The account has left the node.
    DeleteProfile(AccountName),
}

type Handle = dyn Fn(Job) -> BoxFuture<'static, std::result::Result<(), String>> + Send + Sync;

/// What one node works on.
pub struct Shift {
    pub node: NodeName,
    pub run: String,
    /// Its webhooks and alerts.
    pub subscribers: Vec<Bookmark>,
    /// Jobs at a time.
    pub slots: usize,
    /// After an error the job comes again, later each time.
    pub handle: Arc<Handle>,
}

#[derive(Clone)]
struct Handler(Arc<Handle>);

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handler")
    }
}

impl TaskHandler for Job {
    const IDENTIFIER: &'static str = "airbnb_gateway";

    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        let Handler(handle) = context.get_ext::<Handler>().expect("each worker is given one").clone();
        handle(self).await
    }
}

impl Store {
    pub(in crate::store) async fn prepare_queue(&self) -> Result<()> {
        if self.is_shared() { self.utils()?.migrate().await.map_err(failed) } else { Ok(()) }
    }

    pub(in crate::store) async fn living_workers(&self) -> Result<HashSet<String>> {
        let workers = self.utils()?.list_active_workers(SILENCE).await.map_err(failed)?;
        Ok(workers.into_iter().filter(|worker| !worker.is_stale).map(|worker| worker.worker_id).collect())
    }

    /// Works until `stop` resolves or the database fails. Jobs under way are then dropped, and come again.
    pub async fn work(&self, shift: &Shift, stop: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let recovery = WorkerRecoveryConfig::default()
            .heartbeat_interval(HEARTBEAT)
            .sweep_interval(SILENCE / 3)
            .sweep_threshold(SILENCE)
            .recovery_delay(Duration::ZERO);
        let options = WorkerOptions::default()
            .pg_pool(self.queue()?.clone())
            .concurrency(shift.slots)
            .poll_interval(POLL)
            .worker_recovery(recovery)
            .listen_os_shutdown_signals(false)
            .shutdown_signal(stop)
            .shutdown_grace_period(Duration::from_secs(1))
            .shutdown_interrupted_job_retry_delay(Duration::ZERO)
            .add_extension(Handler(shift.handle.clone()))
            .define_job::<Job>();
        let flags = shift.subscribers.iter().map(ToString::to_string).chain([flag(&shift.node)]);
        let worker = flags.fold(options, |options, flag| options.add_accepted_flag(&flag));
        let worker = worker.init().await.map_err(failed)?;

        // The node's last worker is known to be gone, so its jobs need not wait for the sweep.
        let last = query_scalar("SELECT worker_id FROM nodes WHERE run_id = $1 AND worker_id IS NOT NULL");
        if let Some::<String>(last) = last.bind(&shift.run).fetch_optional(&self.0).await? {
            self.utils()?.force_unlock_workers(&[&last]).await.map_err(failed)?;
        }
        self.utils()?.cleanup(&[CleanupTask::DeletePermanentlyFailedJobs]).await.map_err(failed)?;
        let update = query("UPDATE nodes SET worker_id = $2 WHERE run_id = $1");
        update.bind(&shift.run).bind(worker.worker_id().as_str()).execute(&self.0).await?;
        worker.run().await.map_err(failed)
    }

    pub async fn enqueue_turn(&self, operation: &Operation) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.enqueue_turn(operation).await?;
        transaction.commit().await
    }

    /// Whether a job that goes before any run waits in the account's queue.
    pub async fn has_urgent_job(&self, account: &AccountName) -> Result<bool> {
        if !self.is_shared() {
            return Ok(false);
        }
        let select = query(
            "SELECT 1 FROM graphile_worker.jobs WHERE queue_name = $1 AND priority < 1 AND run_at <= now()",
        );
        Ok(select.bind(queue(account)).fetch_optional(&self.0).await?.is_some())
    }

    /// For any one of the nodes that have the webhook.
    pub async fn enqueue_delivery(&self, webhook: &Bookmark) -> Result<()> {
        let (name, mut connection) = (webhook.to_string(), self.0.acquire().await?);
        let place = Place { queue: name.clone(), flag: name.clone(), priority: 0, since: Utc::now() };
        place.add(&mut connection, Job::Deliver(name)).await
    }

    fn queue(&self) -> Result<&PgPool> {
        let Backend::Postgres { queue: pool, .. } = &self.1 else {
            return Err(failed("it needs PostgreSQL"));
        };
        Ok(pool)
    }

    fn utils(&self) -> Result<WorkerUtils> {
        Ok(WorkerUtils::new(self.queue()?.clone(), "graphile_worker"))
    }
}

impl Transaction {
    /// In its account's queue, on its account's node. Replies go first, and otherwise the earliest approval,
    /// so a reply waits for one press of a run, and no two runs mingle.
    pub async fn enqueue_turn(&mut self, operation: &Operation) -> Result<()> {
        let Some(node) = self.account(&operation.account).await?.and_then(|account| account.node) else {
            return Ok(());
        };
        let (priority, since) = (operation.is_a_run().into(), operation.in_line_since().min(Utc::now()));
        let place = Place { queue: queue(&operation.account), flag: flag(&node), priority, since };
        place.add(&mut self.0, Job::Press(operation.id.clone())).await
    }

    /// It follows the press that is under way.
    pub async fn enqueue_profile_deletion(&mut self, account: &AccountName, node: &NodeName) -> Result<()> {
        let place = Place { queue: queue(account), flag: flag(node), priority: -1, since: Utc::now() };
        place.add(&mut self.0, Job::DeleteProfile(account.clone())).await
    }
}

struct Place {
    /// Its jobs run one at a time.
    queue: String,
    /// Only a node that accepts this takes the job.
    flag: String,
    priority: i32,
    since: DateTime<Utc>,
}

impl Place {
    /// Through the engine's SQL, so that it can be part of our transaction.
    async fn add(self, connection: &mut AnyConnection, job: Job) -> Result<()> {
        // A press has no key: replacing a job that was put back would lose it to the end of its first run.
        let key = matches!(job, Job::Deliver(_)).then(|| self.queue.clone());
        let add = query(
            "SELECT 1 FROM graphile_worker.add_job($1, $2::json, queue_name => $3, flags => ARRAY[$4],
                 priority => $5, run_at => $6::timestamptz, job_key => $7, max_attempts => 32000)",
        );
        let add = add.bind(Job::IDENTIFIER).bind(json!(job).to_string()).bind(self.queue).bind(self.flag);
        // The time only orders the jobs. It lies well back, since the database's clock may be behind ours.
        add.bind(self.priority)
            .bind(time(self.since - TimeDelta::hours(1)))
            .bind(key)
            .execute(connection)
            .await?;
        Ok(())
    }
}

fn queue(account: &AccountName) -> String {
    format!("account {account}")
}

fn flag(node: &NodeName) -> String {
    format!("node {node}")
}

fn failed(error: impl fmt::Display) -> StoreError {
    StoreError::Queue(error.to_string())
}
