//! Remembering what was read, so that it can be looked at and searched without a page load. The write path only
//! tells it what a proof has shown, and never asks it anything.

mod nights;
mod search;
mod stays;
mod threads;

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::sync::{OwnedMutexGuard, watch};

pub use self::{nights::SeenNights, stays::Table, threads::List};
use crate::{
    domain::{Account, AccountName, Operation, Press},
    runtime::{Accounts, Locks, Read, Result, Runtime, Settings, Tasks, ThisNode},
    store::{Store, Transaction},
    wire::Caveats,
};

/// A reading as it is stored.
#[derive(Serialize, Deserialize)]
struct Look<T> {
    read_at: DateTime<Utc>,
    caveats: Caveats,
    value: T,
}

pub struct Memory {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    tasks: Tasks,
    changed: watch::Sender<()>,
    /// Only an account's own node remembers for it, one reading at a time.
    locks: Locks,
}

impl Memory {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, tasks, changed, .. } = runtime.clone();
        Arc::new(Self { store, settings, accounts, node, tasks, changed, locks: Locks::default() })
    }

    /// Takes in what a proof has just shown of these presses.
    pub async fn see_proof(&self, operation: &Operation, proven: &[&Press]) {
        let Some(press) = proven.first() else { return };
        let keep = async {
            let account = self.accounts.of(operation).await?;
            match operation.reply().zip(press.attempted_at) {
                Some((_, at)) if operation.went_through() => self.see_reply(&account, operation, at).await,
                Some(_) => Ok(()),
                None => self.see_presses(&account, operation, proven).await,
            }
        };
        self.remember(&operation.account, keep).await;
    }

    async fn alone(&self, account: &AccountName) -> OwnedMutexGuard<()> {
        self.locks.take(account.to_string()).await
    }

    /// Waits until every reading that has been answered is stored too.
    pub async fn catch_up(&self, account: &AccountName) {
        drop(self.alone(account).await);
    }

    async fn remember(&self, account: &AccountName, keep: impl Future<Output = Result<()>>) {
        let keep = Box::pin(keep);
        self.remember_while(self.alone(account).await, account, keep).await;
    }

    /// The read matters more than the memory of it, so a failure is only logged. What is read while someone else
    /// is signed in is not this account's.
    async fn remember_while(
        &self,
        _alone: OwnedMutexGuard<()>,
        account: &AccountName,
        keep: impl Future<Output = Result<()>>,
    ) {
        let kept = async { if self.store.has_a_stranger(account).await? { Ok(()) } else { keep.await } };
        if let Err(failure) = kept.await {
            tracing::warn!(%account, code = %failure.problem.code, "a reading could not be stored");
        }
    }

    async fn look<T: DeserializeOwned>(&self, account: &Account, subject: &str) -> Result<Option<Read<T>>> {
        let look: Option<Look<T>> = self.store.look(&account.name, subject).await?;
        Ok(look.map(|Look { read_at, caveats, value }| Read { read_at, ..Read::new(value, caveats) }))
    }

    /// Whether the stays and nights of this day are kept.
    pub fn keeps(&self, day: NaiveDate) -> bool {
        day >= self.settings.retention.oldest_reading().date_naive()
    }

    pub fn start_forgetting(self: &Arc<Self>) {
        let memory = self.clone();
        self.tasks.spawn_until_stop(async move {
            loop {
                if let Err(failure) = memory.forget_the_old().await {
                    tracing::warn!(code = %failure.problem.code, "old readings could not be removed");
                }
                tokio::time::sleep(Duration::from_hours(1)).await;
            }
        });
    }

    pub async fn forget_the_old(&self) -> Result<()> {
        let oldest = self.settings.retention.oldest_reading();
        for account in self.accounts.all().await?.iter().filter(|account| self.node.is_here(account)) {
            let (name, _alone) = (&account.name, self.alone(&account.name).await);
            let (threads, mut transaction) =
                (self.store.known_threads(name).await?, self.store.begin().await?);
            for known in threads {
                let mut shorn = known.clone();
                shorn.forget_words_before(oldest);
                if known.seen_on < oldest.date_naive() {
                    transaction.forget_thread(name, &known.row.thread_id).await?;
                } else if shorn != known {
                    transaction.put_threads(name, &[shorn]).await?;
                }
            }
            transaction.forget_before(name, oldest, Utc::now()).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}

impl<T: Serialize> Look<T> {
    fn of<U>(read: &Read<U>, value: T) -> Self {
        Self { read_at: read.read_at, caveats: read.caveats.clone(), value }
    }

    async fn put(&self, transaction: &mut Transaction, account: &Account, subject: &str) -> Result<()> {
        Ok(transaction.put_look(&account.name, subject, (self.read_at, None), self).await?)
    }
}
