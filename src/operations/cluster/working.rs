//! Serving as a node: taking its name, and working off its jobs.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use url::Url;

use super::identity::name_is_taken;
use crate::{
    domain::{AccountName, AccountState, Code},
    operations::{Failure, Gateway, LocalService, Result, tokens::secret},
    store::{Job, Shift},
};

const PAUSE: Duration = Duration::from_secs(1);
const FIRST_HEARTBEAT: Duration = Duration::from_secs(30);

impl Gateway {
    /// Returns once the other nodes can see that this one is up.
    pub(in crate::operations) async fn join(&self, address: SocketAddr) -> Result<()> {
        let (name, run, url) = (&self.node_name, secret()?, self.own_url(address).await?);
        self.require_own_name()?;
        if !self.store.take_node(name, &self.dir.become_node(name)?, &run, &url).await? {
            return Err(name_is_taken(name));
        }
        let (gateway, webhooks) = (self.clone(), self.webhooks().into_iter().map(|(_, bookmark)| bookmark));
        let shift = Shift {
            node: name.clone(),
            run: self.run.get_or_init(|| run).clone(),
            // A job may wait for its account's pace, and then needs no Chrome.
            slots: 2 * usize::from(self.settings.max_browsers.get()) + webhooks.len(),
            webhooks: webhooks.collect(),
            handle: Arc::new(move |job| Box::pin(gateway.clone().handle(job))),
        };
        self.tasks.spawn(self.clone().work(shift));
        let seen = async {
            while !self.known_node(name).await?.is_up {
                tokio::time::sleep(PAUSE / 20).await;
            }
            Ok(())
        };
        let silent = || Failure::new(Code::Internal, "the queue did not start; the log says why");
        tokio::time::timeout(FIRST_HEARTBEAT, seen).await.map_err(|_| silent())?
    }

    async fn own_url(&self, mut address: SocketAddr) -> Result<Url> {
        if let Some(url) = &self.settings.node_url {
            let why = "`node_url` starts with http:// or https://, and has no path";
            let is_origin = ["http", "https"].contains(&url.scheme()) && url.path() == "/";
            return is_origin.then(|| url.clone()).ok_or_else(|| Failure::new(Code::InvalidRequest, why));
        }
        if address.ip().is_unspecified()
            && let Some(seen) =
                self.store.own_address().await?.filter(|seen| seen.is_ipv4() || address.is_ipv6())
        {
            address.set_ip(seen);
        }
        Ok(LocalService::url_of(address))
    }

    /// The engine ends at any failure of the database, and is started anew.
    async fn work(self, shift: Shift) {
        while !self.stopping.is_cancelled() {
            if let Err(error) = self.store.work(&shift, self.stopping.clone().cancelled_owned()).await {
                tracing::warn!(%error, "waiting for the store");
                self.stopping.run_until_cancelled(tokio::time::sleep(PAUSE)).await;
            }
        }
        self.store.leave_node(&shift.run).await.ok();
    }

    /// Resolves, with the reason, if another process has taken this node's name: one on a copy of the
    /// directory, or one that came after `node forget`. This one can then record nothing, and should end.
    pub async fn replaced(&self) -> Failure {
        let Some(run) = self.run() else { return std::future::pending().await };
        while self.store.speaks_for_a_node(run).await.unwrap_or(true) {
            tokio::time::sleep(PAUSE).await;
        }
        Failure::new(Code::Conflict, "another process has taken this node's name")
    }

    async fn handle(self, job: Job) -> std::result::Result<(), String> {
        let done = match job {
            Job::Press(id) => self.take_queued_turn(&id).await,
            Job::Deliver(webhook) => self.deliver_queued(&webhook).await,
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
        if now.is_some_and(|now| self.is_here(&now) && now.health != AccountState::SignedOut) {
            return Ok(());
        }
        let profile = self.dir.profile(account);
        self.fallback_tabs.close(account);
        self.pool.release(&profile).await;
        Ok(self.pool.delete_profile(&profile).await?)
    }
}
