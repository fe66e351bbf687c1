//! Building the services, starting them and stopping them.

use std::{fs::File, net::SocketAddr, ops::Deref, path::PathBuf, sync::Arc, time::Duration};

use super::{
    Access, AccountAdmin, Alerts, Fallback, Ledger, ListingNames, Memory, Peers, Queue, Reads, Webhooks,
    accounts::live_view::LiveViews,
    audit::{backup::Backups, history::History, retention::Pruner, screenshots::Screenshots},
    cluster::{Nodes, worker::Worker},
    desk::Desk,
    doctor::{Doctor, Mender, Mends, Sittings},
    events::{Events, watcher::Watcher},
    monitor::Monitor,
    report::Reports,
    schedules::{Schedules, scheduler::Scheduler, upcoming::Upcoming},
    templates::Templates,
    timetable::{Timetables, stays::Stays},
    write::{Writes, permits::Permits, press::Presser, recheck::Rechecks, suspension::Suspensions},
};
use crate::{
    runtime::{Accounts, Address, DataDir, Meters, Result, Runtime, Settings, ThisNode, lock_database},
    store::Usage,
};

/// Enough for a press that has just been made to be answered and verified.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

/// The whole service, cheap to clone. Only adapters hold one.
#[derive(Clone)]
pub struct Gateway(Arc<Services>);

pub struct Services {
    pub settings: Arc<Settings>,
    pub node: Arc<ThisNode>,
    pub address: Arc<Address>,
    pub meters: Meters,
    pub accounts: Accounts,
    pub admin: Arc<AccountAdmin>,
    pub access: Arc<Access>,
    pub live_views: Arc<LiveViews>,
    pub reads: Arc<Reads>,
    pub listing_names: Arc<ListingNames>,
    pub templates: Arc<Templates>,
    pub schedules: Arc<Schedules>,
    pub upcoming: Arc<Upcoming>,
    pub scheduler: Arc<Scheduler>,
    pub writes: Arc<Writes>,
    pub rechecks: Arc<Rechecks>,
    pub ledger: Arc<Ledger>,
    pub reports: Arc<Reports>,
    pub history: Arc<History>,
    pub screenshots: Arc<Screenshots>,
    pub pruner: Arc<Pruner>,
    pub backups: Arc<Backups>,
    pub events: Arc<Events>,
    pub fallback: Arc<Fallback>,
    pub doctor: Arc<Doctor>,
    pub mends: Arc<Mends>,
    pub mender: Arc<Mender>,
    pub sittings: Arc<Sittings>,
    pub monitor: Arc<Monitor>,
    pub nodes: Arc<Nodes>,
    pub peers: Arc<Peers>,
    pub desk: Arc<Desk>,
    pub memory: Arc<Memory>,
    pub alerts: Arc<Alerts>,
    pub webhooks: Arc<Webhooks>,
    pub worker: Arc<Worker>,
    queue: Arc<Queue>,
    watcher: Arc<Watcher>,
    runtime: Runtime,
}

impl Deref for Gateway {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}

impl Gateway {
    /// Starts no Chrome and resumes no work.
    pub async fn open(dir: DataDir, settings: Settings, database_url: Option<&str>) -> Result<Self> {
        Ok(Self::on(&Runtime::open(Usage::Live, dir, settings, database_url, None).await?))
    }

    pub fn on(runtime: &Runtime) -> Self {
        Self::with_stays(runtime, None)
    }

    /// Schedules use `stays` in place of the site's reservations, if any are given.
    pub fn with_stays(runtime: &Runtime, stays: Option<Arc<dyn Stays>>) -> Self {
        let memory = Memory::new(runtime);
        let (ledger, access) = (Ledger::new(runtime, memory.clone()), Access::new(runtime));
        let (listing_names, suspensions) = (ListingNames::new(runtime), Suspensions::new(runtime));
        let reads = Reads::new(runtime, listing_names.clone(), memory.clone());
        let presser = Presser::new(runtime, ledger.clone(), suspensions.clone());
        let rechecks = Rechecks::new(runtime, ledger.clone());
        let timetables = Timetables::new(runtime, stays.unwrap_or_else(|| reads.clone()));
        let queue =
            Queue::new(runtime, ledger.clone(), presser.clone(), rechecks.clone(), timetables.clone());
        let fallback = Fallback::new(runtime, Permits::new(runtime, ledger.clone(), presser, queue.clone()));
        let live_views = LiveViews::new(runtime, access.clone(), fallback.clone());
        let admin =
            AccountAdmin::new(runtime, ledger.clone(), memory.clone(), access.clone(), live_views.clone());
        let events = Events::new(runtime, access.clone());
        let (webhooks, alerts) =
            (Webhooks::new(runtime, events.clone()), Alerts::new(runtime, events.clone()));
        let (nodes, peers) = (Nodes::new(runtime), Peers::new(runtime, ledger.clone()));
        let (doctor, mends) = (Doctor::new(runtime, suspensions.clone()), Mends::new(runtime));
        let mender = Mender::new(runtime, doctor.clone(), mends.clone());
        let writes = Writes::new(
            runtime,
            ledger.clone(),
            queue.clone(),
            suspensions,
            listing_names.clone(),
            timetables.clone(),
        );
        let templates = Templates::new(runtime, reads.clone(), timetables.clone());
        let schedules = Schedules::new(runtime, ledger.clone(), templates.clone(), timetables);
        let Runtime { settings, node, address, meters, accounts, .. } = runtime.clone();
        Self(Arc::new(Services {
            upcoming: Upcoming::new(runtime, writes.clone(), schedules.clone()),
            scheduler: Scheduler::new(runtime, writes.clone(), schedules.clone()),
            writes,
            templates,
            schedules,
            reports: Reports::new(runtime),
            history: History::new(runtime, ledger.clone()),
            screenshots: Screenshots::new(runtime, peers.clone()),
            pruner: Pruner::new(runtime),
            backups: Backups::new(runtime),
            sittings: Sittings::new(runtime, doctor.clone(), mender.clone(), mends.clone()),
            monitor: Monitor::new(runtime, admin.clone(), webhooks.clone()),
            desk: Desk::new(runtime, reads.clone(), memory.clone(), peers.clone()),
            worker: Worker::new(
                runtime,
                nodes.clone(),
                queue.clone(),
                webhooks.clone(),
                alerts.clone(),
                fallback.clone(),
            ),
            watcher: Watcher::new(runtime, reads.clone(), memory.clone()),
            runtime: runtime.clone(),
            settings,
            node,
            address,
            meters,
            accounts,
            admin,
            access,
            live_views,
            reads,
            listing_names,
            rechecks,
            ledger,
            events,
            fallback,
            doctor,
            mends,
            mender,
            nodes,
            peers,
            queue,
            webhooks,
            alerts,
            memory,
        }))
    }

    /// Fails, with the command that installs it, if there is no Chrome.
    pub fn check_chrome(&self) -> Result<PathBuf> {
        self.runtime.chromes.locate()
    }

    /// Takes the data directory and the database, for as long as the returned files live, and goes on with
    /// what the last run left.
    pub async fn resume(&self, address: SocketAddr) -> Result<Vec<File>> {
        let mut serving = vec![self.runtime.dir.lock_for_serving()?];
        serving.extend(self.runtime.store.file().map(|database| lock_database(&database)).transpose()?);
        if self.node.name().is_some() {
            self.worker.join(address).await?;
        }
        self.access.share_revocations().await?;
        self.webhooks.start().await?;
        self.alerts.start().await?;
        self.worker.start_lookout();
        self.ledger.expire_overdue().await?;
        self.pruner.start();
        self.events.start_forgetting();
        self.memory.start_forgetting();
        self.mender.start();
        self.watcher.start();
        self.scheduler.start().await?;
        self.queue.resume().await?;
        Ok(serving)
    }

    /// Makes no more presses, and ends every wait for an operation.
    pub fn begin_stopping(&self) {
        self.runtime.tasks.begin_stopping();
    }

    /// Lets a verification finish, then closes every Chrome. Unfinished work stays queued.
    pub async fn stop(&self) {
        if !self.runtime.tasks.stop(STOP_PATIENCE).await {
            tracing::warn!("stopping with work under way; it goes on at the next start");
        }
        // The store goes first, so that a verification cut short records no verdict.
        self.runtime.store.close().await;
        self.runtime.chromes.stop().await;
    }
}
