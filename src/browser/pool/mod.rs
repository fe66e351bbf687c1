//! One Chrome for each profile: started on demand, kept warm, stopped when idle or to make room.

mod stopping;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use backon::{ExponentialBuilder, Retryable};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{
    BrowserError, Loading, Result, Rules, SignInWindow, Tab,
    process::{
        chrome::{Browser, Chrome},
        locate::locate_to_start,
        profile::{Claim, Profile},
    },
};

const LEASES_PER_BROWSER: u32 = 4;
const QUEUE_PATIENCE: Duration = Duration::from_secs(120);
const TENDING: Duration = Duration::from_millis(200);

#[derive(Debug, Clone)]
pub struct PoolConfig {
    pub chrome: Option<PathBuf>,
    pub visible: bool,
    pub max_browsers: usize,
    pub idle: Duration,
}

#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    config: PoolConfig,
    slots: Mutex<HashMap<PathBuf, Arc<Slot>>>,
    room: Arc<Semaphore>,
    /// Cloned by everyone who waits for room, so that its count is theirs.
    waiting: Arc<()>,
    stopping: AtomicBool,
}

struct Slot {
    profile: Profile,
    leases: Arc<Semaphore>,
    running: tokio::sync::Mutex<Option<(Chrome, OwnedSemaphorePermit)>>,
    last_used: Mutex<Instant>,
    /// Set when this very process asked for the profile, to sign in.
    claim: Mutex<Option<Claim>>,
}

/// Keeps a profile's Chrome from being stopped, and opens tabs in it, one at a time.
pub struct Lease {
    pool: Pool,
    slot: Arc<Slot>,
    _permit: OwnedSemaphorePermit,
}

impl Pool {
    pub fn new(config: PoolConfig) -> Self {
        let shared = Arc::new(Shared {
            room: Arc::new(Semaphore::new(config.max_browsers)),
            config,
            slots: Mutex::default(),
            waiting: Arc::default(),
            stopping: AtomicBool::new(false),
        });
        tokio::spawn(stopping::tend(Arc::downgrade(&shared)));
        Self(shared)
    }

    pub async fn lease(&self, profile: &Path) -> Result<Lease> {
        self.lease_turns(profile, 1).await
    }

    /// Waits for the other leases to end, and keeps later ones waiting.
    pub async fn lease_alone(&self, profile: &Path) -> Result<Lease> {
        self.lease_turns(profile, LEASES_PER_BROWSER).await
    }

    async fn lease_turns(&self, profile: &Path, turns: u32) -> Result<Lease> {
        let slot = self.slot(profile);
        if slot.wanted_elsewhere() {
            return Err(BrowserError::SigningIn);
        }
        let permit = take(&slot.leases, turns).await?;
        Ok(Lease { pool: self.clone(), slot, _permit: permit })
    }

    /// Asks every other process for the profile, and keeps them off it until this pool stops.
    pub async fn claim(&self, profile: &Path) -> Result<()> {
        let slot = self.slot(profile);
        let claim = slot.profile.claim().await?;
        *lock(&slot.claim) = Some(claim);
        Ok(())
    }

    /// Closes a claimed profile's Chrome, and gives the profile back.
    pub async fn release(&self, profile: &Path) {
        let slot = self.slot(profile);
        slot.stop().await;
        *lock(&slot.claim) = None;
    }

    /// False also for a Chrome that takes long to start or to stop.
    pub async fn is_running(&self, profile: &Path) -> bool {
        let slot = self.slot(profile);
        let running = tokio::time::timeout(TENDING, slot.running.lock()).await;
        running.is_ok_and(|running| {
            running.as_ref().is_some_and(|(chrome, _)| chrome.browser.connection.is_open())
        })
    }

    /// Opens `url` for a person, on a profile that was claimed.
    pub async fn sign_in_window(&self, profile: &Path, url: &str) -> Result<SignInWindow> {
        let profile = Profile::at(profile);
        SignInWindow::open(&locate_to_start(self.0.config.chrome.as_deref(), &profile)?, profile, url).await
    }

    /// Deletes a profile that was claimed, and with it the sign-in.
    pub async fn delete_profile(&self, profile: &Path) -> Result<()> {
        let _held = Profile::at(profile).hold(QUEUE_PATIENCE).await?;
        std::fs::remove_dir_all(profile).map_err(|error| BrowserError::Launch(error.to_string()))
    }

    /// Closes every Chrome, leased or not, and starts no more.
    pub async fn stop(&self) {
        self.0.stopping.store(true, Ordering::SeqCst);
        self.0.room.close();
        let slots = self.0.slots();
        futures_util::future::join_all(slots.iter().map(|slot| slot.stop())).await;
        slots.iter().for_each(|slot| *lock(&slot.claim) = None);
    }

    fn slot(&self, profile: &Path) -> Arc<Slot> {
        let new = || Slot {
            profile: Profile::at(profile),
            leases: Arc::new(Semaphore::new(LEASES_PER_BROWSER as usize)),
            running: tokio::sync::Mutex::default(),
            last_used: Mutex::new(Instant::now()),
            claim: Mutex::default(),
        };
        lock(&self.0.slots).entry(profile.to_owned()).or_insert_with(|| Arc::new(new())).clone()
    }
}

impl Lease {
    /// Opens a guarded tab, first starting Chrome if it is not running or has died.
    pub async fn tab(&self, rules: Arc<dyn Rules>, loading: Loading) -> Result<Tab> {
        // On a task of its own, so that a caller who gives up halfway leaves no window behind.
        let opening = tokio::spawn(Tab::open(self.browser().await?, rules, loading));
        let opened = opening.await.unwrap_or(Err(BrowserError::Gone));
        if matches!(opened, Err(BrowserError::Timeout(_))) {
            // A Chrome that cannot open a tab is hung; dropping it kills it.
            self.slot.running.lock().await.take();
        }
        opened
    }

    /// Another process has asked for the profile.
    pub fn is_wanted_elsewhere(&self) -> bool {
        self.slot.wanted_elsewhere()
    }

    /// Another profile waits for a Chrome to stop, or someone for this lease.
    pub fn is_in_the_way(&self) -> bool {
        self.pool.0.needs_room() || self.is_awaited()
    }

    /// Someone may be waiting for this very lease to end.
    pub fn is_awaited(&self) -> bool {
        self.slot.leases.available_permits() == 0 || self.is_wanted_elsewhere()
    }

    async fn browser(&self) -> Result<Browser> {
        let shared = &self.pool.0;
        let mut running = self.slot.running.lock().await;
        if shared.stopping.load(Ordering::SeqCst) {
            return Err(BrowserError::Stopping);
        }
        running.take_if(|(chrome, _)| !chrome.browser.connection.is_open());
        if let Some((chrome, _)) = &*running {
            return Ok(chrome.browser.clone());
        }
        let binary = locate_to_start(shared.config.chrome.as_deref(), &self.slot.profile)?;
        let room = {
            let _counted = shared.waiting.clone();
            take(&shared.room, 1).await?
        };
        let chrome = (|| Chrome::launch(&binary, &self.slot.profile, shared.config.visible))
            .retry(ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_times(2))
            .when(|error| matches!(error, BrowserError::Launch(_)))
            .await?;
        Ok(running.insert((chrome, room)).0.browser.clone())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *lock(&self.slot.last_used) = Instant::now();
    }
}

impl Shared {
    /// Longest unused first.
    fn slots(&self) -> Vec<Arc<Slot>> {
        let mut slots: Vec<_> = lock(&self.slots).values().cloned().collect();
        slots.sort_by_cached_key(|slot| *lock(&slot.last_used));
        slots
    }

    fn needs_room(&self) -> bool {
        Arc::strong_count(&self.waiting) > 1 && self.room.available_permits() == 0
    }
}

impl Slot {
    fn wanted_elsewhere(&self) -> bool {
        lock(&self.claim).is_none() && self.profile.is_claimed()
    }

    async fn stop(&self) {
        let mut running = self.running.lock().await;
        if let Some((chrome, _room)) = running.take() {
            chrome.close().await;
        }
    }
}

async fn take(semaphore: &Arc<Semaphore>, permits: u32) -> Result<OwnedSemaphorePermit> {
    tokio::time::timeout(QUEUE_PATIENCE, semaphore.clone().acquire_many_owned(permits))
        .await
        .map_err(|_| BrowserError::Busy)?
        .map_err(|_| BrowserError::Stopping)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no code panics while holding the pool's locks")
}
