//! Each account's Chrome, and the seam at which a test puts something else in its place.

use std::{path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;

use crate::{
    browser::{self, Lease, Pool, SignInWindow},
    domain::{AccountName, Site},
    pages::{Pace, Purpose, Visit, mend::Memory, writing::Pages},
    runtime::{DataDir, Result, Settings},
    selectors::Pack,
};

/// Where writes get their turns at a browser.
#[async_trait]
pub trait Browsers: Send + Sync {
    async fn turn(&self, account: &AccountName) -> Result<Arc<dyn Browser>>;
}

/// One turn at an account's browser.
#[async_trait]
pub trait Browser: Send + Sync {
    /// A tab that takes nothing from a cache.
    async fn fresh_tab(&self, setup: TabSetup) -> Result<Box<dyn Pages>>;
    /// Whether other work waits for this browser.
    fn is_awaited(&self) -> bool;
}

pub struct TabSetup {
    pub(super) pack: Arc<Pack>,
    pub(super) site: Site,
    pub(super) patience: Duration,
    pub(super) pace: Pace,
    pub(super) memory: Box<dyn Memory>,
}

impl TabSetup {
    pub(super) async fn open(self, lease: &Lease, purpose: Purpose) -> Result<Box<Visit>> {
        let Self { pack, site, patience, pace, memory } = self;
        Ok(Box::new(Visit::begin(lease, pack, site, purpose, patience, pace, memory).await?))
    }
}

pub struct Chromes {
    pool: Pool,
    dir: DataDir,
    chrome: Option<PathBuf>,
}

impl Chromes {
    pub fn new(dir: DataDir, settings: &Settings) -> Self {
        Self { pool: Pool::new(settings.pool()), dir, chrome: settings.chrome.clone() }
    }

    /// Fails, with the command that installs it, if there is no Chrome that could open a new profile.
    pub fn locate(&self) -> Result<PathBuf> {
        Ok(browser::locate(self.chrome.as_deref(), &self.dir.profiles())?)
    }

    pub async fn lease(&self, account: &AccountName) -> Result<Arc<Lease>> {
        Ok(Arc::new(self.pool.lease(&self.dir.profile(account)).await?))
    }

    /// All of the account's turns, so that its other work waits.
    pub async fn lease_alone(&self, account: &AccountName) -> Result<Arc<Lease>> {
        Ok(Arc::new(self.pool.lease_alone(&self.dir.profile(account)).await?))
    }

    /// Asks a running service for the account's profile.
    pub async fn claim(&self, account: &AccountName) -> Result<()> {
        Ok(self.pool.claim(&self.dir.profile(account)).await?)
    }

    pub async fn release(&self, account: &AccountName) {
        self.pool.release(&self.dir.profile(account)).await;
    }

    pub async fn is_running(&self, account: &AccountName) -> bool {
        self.pool.is_running(&self.dir.profile(account)).await
    }

    pub async fn sign_in_window(&self, account: &AccountName, url: &str) -> Result<SignInWindow> {
        Ok(self.pool.sign_in_window(&self.dir.profile(account), url).await?)
    }

    pub async fn delete_profile(&self, account: &AccountName) -> Result<()> {
        Ok(self.pool.delete_profile(&self.dir.profile(account)).await?)
    }

    pub async fn stop(&self) {
        self.pool.stop().await;
    }
}

#[async_trait]
impl Browsers for Chromes {
    async fn turn(&self, account: &AccountName) -> Result<Arc<dyn Browser>> {
        Ok(self.lease(account).await?)
    }
}

#[async_trait]
impl Browser for Lease {
    async fn fresh_tab(&self, setup: TabSetup) -> Result<Box<dyn Pages>> {
        Ok(setup.open(self, Purpose::Fresh).await?)
    }

    fn is_awaited(&self) -> bool {
        Self::is_awaited(self)
    }
}
