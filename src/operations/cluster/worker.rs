//! Serving as a node: taking its name, and working off its jobs.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use url::Url;

use super::{Nodes, lookout::Lookout};
use crate::{
    domain::{AccountName, AccountState, Code},
    operations::{Alerts, Fallback, Queue, Webhooks},
    runtime::{
        Chromes, DataDir, Failure, LocalService, Result, Runtime, Settings, Tasks, ThisNode, name_is_taken,
        secret,
    },
    store::{Job, Shift, Store, StoreError},
};

const PAUSE: Duration = Duration::from_secs(1);
const FIRST_HEARTBEAT: Duration = Duration::from_secs(30);

pub struct Worker {
    dir: DataDir,
    store: Store,
    settings: Arc<Settings>,
    node: Arc<ThisNode>,
    chromes: Arc<Chromes>,
    tasks: Tasks,
    nodes: Arc<Nodes>,
    queue: Arc<Queue>,
    webhooks: Arc<Webhooks>,
    alerts: Arc<Alerts>,
    fallback: Arc<Fallback>,
}

impl Worker {
    pub fn new(
        runtime: &Runtime,
        nodes: Arc<Nodes>,
        queue: Arc<Queue>,
        webhooks: Arc<Webhooks>,
        alerts: Arc<Alerts>,
        fallback: Arc<Fallback>,
    ) -> Arc<Self> {
        let Runtime { dir, store, settings, node, chromes, tasks, .. } = runtime.clone();
        Arc::new(Self {
            dir,
            store,
            settings,
            node,
            chromes,
            tasks,
            nodes,
            queue,
            webhooks,
            alerts,
            fallback,
        })
    }

    /// Returns once the other nodes can see that this one is up.
    pub async fn join(self: &Arc<Self>, address: SocketAddr) -> Result<()> {
        let (name, run, url) = (&self.node.wanted_name, secret()?, self.own_url(address).await?);
        self.node.require_own_name()?;
        if !self.store.take_node(name, &self.dir.become_node(name)?, &run, &url).await? {
            return Err(name_is_taken(name));
        }
        let (worker, alerts) =
            (self.clone(), self.settings.bookmarked_alerts().into_iter().map(|(_, bookmark)| bookmark));
        let subscribers = Vec::from_iter(
            self.settings.bookmarked_webhooks().into_iter().map(|(_, bookmark)| bookmark).chain(alerts),
        );
        let shift = Shift {
            node: name.clone(),
            run: self.node.begin_run(run).to_owned(),
            // A job may wait for its account's pace, and then needs no Chrome.
            slots: 2 * usize::from(self.settings.max_browsers.get()) + subscribers.len(),
            subscribers,
            handle: Arc::new(move |job| Box::pin(worker.clone().handle(job))),
        };
        self.tasks.spawn(self.clone().work(shift));
        let seen = async {
            while !self.nodes.known(name).await?.is_up {
                tokio::time::sleep(PAUSE / 20).await;
            }
            Ok(())
        };
        let silent = || Failure::new(Code::Internal, "the queue did not start; the log says why");
        tokio::time::timeout(FIRST_HEARTBEAT, seen).await.map_err(|_| silent())?
    }

    pub fn start_lookout(&self) {
        if let Some(name) = self.node.name() {
            self.tasks.spawn_until_stop(Lookout::new(self.store.clone(), name.clone()).watch());
        }
    }

    async fn own_url(&self, mut address: SocketAddr) -> Result<Url> {
        if let Some(url) = &self.settings.node_url {
            let why = "`node_url` starts with http:// or https://, and has no path";
            let is_origin = ["http", "https"].contains(&url.scheme()) && url.path() == "/";
            return is_origin.then(|| url.clone()).ok_or_else(|| Failure::new(Code::InvalidRequest, why));
        }
        if address.ip().is_unspecified()
            && let Some(own) = self.store.own_address(address.ip()).await?
        {
            address.set_ip(own);
        }
        Ok(LocalService::url_of(address))
    }

    /// The engine ends at any failure of the database, and is started anew.
    async fn work(self: Arc<Self>, shift: Shift) {
        while !self.tasks.is_stopping() {
            if let Err(error) = self.store.work(&shift, self.tasks.until_stop().cancelled_owned()).await {
                tracing::warn!(%error, "waiting for the store");
                self.tasks.unless_stopping(tokio::time::sleep(PAUSE)).await;
            }
        }
        self.store.leave_node(&shift.run).await.ok();
    }

    /// Resolves, with the reason, once this process can record nothing and should end. Either a pooler has
    /// changed its mode, or another process has taken this node's name: one on a copy of the directory, or one
    /// that came after `node forget`.
    pub async fn unfit(&self) -> Failure {
        let Some(run) = self.node.run() else { return std::future::pending().await };
        loop {
            let is_replaced = !self.store.speaks_for_a_node(run).await.unwrap_or(true);
            // This goes first, since no answer from a shared session can be trusted.
            if self.store.shares_sessions().await.unwrap_or(false) {
                return StoreError::SharedSessions.into();
            }
            if is_replaced {
                return Failure::new(Code::Conflict, "another process has taken this node's name");
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn handle(self: Arc<Self>, job: Job) -> Result<(), String> {
        let done = match job {
            Job::Press(id) => self.queue.run_job(&id).await,
            Job::Deliver(name) => {
                self.webhooks.deliver_queued(&name).await.and(self.alerts.deliver_next(&name).await)
            }
            Job::DeleteProfile(account) => self.delete_profile(&account).await,
        };
        done.map_err(|failure| {
            tracing::warn!(code = %failure.problem.code, "a job failed, and comes again");
            failure.problem.code.to_string()
        })
    }

    async fn delete_profile(&self, account: &AccountName) -> Result<()> {
        // It may have come back, and been signed in to, before this node ran again.
        let now = self.store.account(account).await?;
        if now.is_some_and(|now| self.node.is_here(&now) && now.health != AccountState::SignedOut) {
            return Ok(());
        }
        self.fallback.close_tab(account);
        self.chromes.release(account).await;
        self.dir.delete_mends(account)?;
        self.chromes.delete_profile(account).await
    }
}
