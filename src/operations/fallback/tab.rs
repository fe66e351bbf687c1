//! Each account's fallback tab, kept from one call to the next.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{sync::mpsc::UnboundedReceiver, time::Instant};
use tokio_util::sync::CancellationToken;

use super::Fallback;
use crate::{
    browser::Lease,
    domain::{Account, AccountName},
    pages::{
        Purpose,
        fallback::{FallbackPage, HeldWrite, Refs},
    },
    runtime::{Loads, Result},
    store::Bookmark,
};

const TENDING: Duration = Duration::from_millis(500);
/// An agent may be thinking for this long, so its tab does not yet make room for another account.
const THINKING: Duration = Duration::from_secs(45);

pub(super) struct OpenTab {
    pub page: FallbackPage,
    /// Held for the length of a call.
    pub refs: tokio::sync::Mutex<Refs>,
    pub lease: Arc<Lease>,
    /// Held while a write is decided on. It names the operation whose press has left since the last answer.
    pub pressed: tokio::sync::Mutex<Option<String>>,
    pub closed: CancellationToken,
    last_used: Mutex<Instant>,
}

impl OpenTab {
    pub fn touch(&self) {
        *lock(&self.last_used) = Instant::now();
    }

    fn is_done_with(&self, idle_stop: Duration) -> bool {
        let unused = lock(&self.last_used).elapsed();
        let is_wanted_back = unused >= idle_stop
            || self.lease.is_wanted_elsewhere()
            || unused >= THINKING && self.lease.is_in_the_way();
        !self.page.is_open() || is_wanted_back && self.refs.try_lock().is_ok()
    }
}

#[derive(Default)]
pub struct Tabs(Mutex<HashMap<AccountName, Arc<OpenTab>>>);

impl Tabs {
    pub(super) fn of(&self, account: &AccountName) -> Option<Arc<OpenTab>> {
        lock(&self.0).get(account).filter(|tab| tab.page.is_open() && !tab.closed.is_cancelled()).cloned()
    }

    pub fn close(&self, account: &AccountName) {
        if let Some(tab) = lock(&self.0).get(account) {
            tab.closed.cancel();
        }
    }
}

impl Fallback {
    /// The caller holds the account's turn at the fallback tools.
    pub(super) async fn tab(self: &Arc<Self>, account: &Account) -> Result<Arc<OpenTab>> {
        self.sessions.check_may_load(account)?;
        if let Some(tab) = self.tabs.of(&account.name) {
            return Ok(tab);
        }
        let last_ref = self.store.bookmark(&Bookmark::Refs(account.name.clone())).await?;
        let session = self.sessions.open(&account.name).await?;
        let (page, writes) = FallbackPage::of(*session.visit(Purpose::Fallback, Loads::AtOnce).await?);
        let tab = Arc::new(OpenTab {
            page,
            refs: Refs::after(last_ref.unwrap_or_default()).into(),
            lease: session.browser.clone(),
            pressed: None.into(),
            closed: self.tasks.until_stop(),
            last_used: Mutex::new(Instant::now()),
        });
        lock(&self.tabs.0).insert(account.name.clone(), tab.clone());
        self.tasks.spawn(self.clone().keep(account.name.clone(), tab.clone(), writes));
        Ok(tab)
    }

    /// Decides on the tab's writes, one at a time, until it is to be closed.
    async fn keep(
        self: Arc<Self>,
        account: AccountName,
        tab: Arc<OpenTab>,
        mut writes: UnboundedReceiver<HeldWrite>,
    ) {
        while !tab.closed.is_cancelled() && !tab.is_done_with(self.settings.idle_stop) {
            if let Ok(Some(write)) = tokio::time::timeout(TENDING, writes.recv()).await {
                let mut pressed = tab.pressed.lock().await;
                *pressed = self.permits.lend(&account, &tab.page.visit, write).await.or(pressed.take());
            }
        }
        drop(writes);
        tab.closed.cancel();
        lock(&self.tabs.0).retain(|_, other| !Arc::ptr_eq(other, &tab));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no code panics while finding a fallback tab")
}
