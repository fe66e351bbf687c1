//! Work in an account's browser, once the account may be used.

pub mod chromes;
pub mod reading;
pub mod session;
pub mod sharing;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use chrono::{DateTime, Utc};
use tokio::sync::broadcast;

use super::{
    Accounts, Browser, Browsers, Chromes, DataDir, Failure, LivePack, Pacer, Pictures, Result, Session,
    ThisNode,
};
use crate::{
    browser::Lease,
    domain::{Account, AccountName, AccountState, Code},
    store::Store,
};

pub struct Sessions {
    pub(super) dir: DataDir,
    pub(super) store: Store,
    pub(super) accounts: Accounts,
    pub(super) node: Arc<ThisNode>,
    pub(super) pack: Arc<LivePack>,
    pub(super) pacer: Arc<Pacer>,
    pub(super) pictures: Arc<Pictures>,
    pub(super) chromes: Arc<Chromes>,
    pub(super) for_writes: Arc<dyn Browsers>,
    pub(super) page_timeout: Duration,
    /// When each account's pages last showed how it stands. Kept in memory, to spare every read a write.
    pub(super) checks: Mutex<HashMap<AccountName, DateTime<Utc>>>,
    /// Told of each account on which a read had to go by the responses alone.
    pub unknown_markup: broadcast::Sender<AccountName>,
}

impl Sessions {
    pub async fn open(&self, name: &AccountName) -> Result<Session<'_, Lease>> {
        self.open_in(name, self.chromes.lease(name)).await
    }

    pub async fn open_for_write(&self, name: &AccountName) -> Result<Session<'_>> {
        self.open_in(name, self.for_writes.turn(name)).await
    }

    /// Whatever state the account is in.
    pub async fn open_unchecked(&self, account: Account) -> Result<Session<'_, Lease>> {
        let lease = self.chromes.lease(&account.name).await?;
        Ok(self.on(account, lease))
    }

    /// After a sign-out or a rest, a good identity check makes the account ready again.
    async fn open_in<B: Browser + ?Sized>(
        &self,
        name: &AccountName,
        turn: impl Future<Output = Result<Arc<B>>>,
    ) -> Result<Session<'_, B>> {
        if self.node.name().is_some() {
            self.node.check_is_here(&self.accounts.get(name).await?)?;
        }
        // The turn comes first: work that waits out a sign-in must find the account as that left it.
        let browser = turn.await?;
        let account = self.accounts.get(name).await?;
        self.check_may_load(&account)?;
        let mut session = self.on(account, browser);
        if session.account.health != AccountState::Ready {
            session.identify().await?;
        }
        Ok(session)
    }

    pub fn on<B: ?Sized>(&self, account: Account, browser: Arc<B>) -> Session<'_, B> {
        Session {
            sessions: self,
            pack: self.pack.of(&account.name),
            account,
            browser,
            pictures_failures: true,
        }
    }

    /// A challenge stops the account until a person has been, and a rate limit until it has rested.
    pub fn check_may_load(&self, account: &Account) -> Result<()> {
        self.node.check_is_here(account)?;
        let name = &account.name;
        let back_off = self.pacer.pacing(account).map_or(Duration::ZERO, |pacing| pacing.back_off);
        let rested = (Utc::now() - account.health_since).to_std().unwrap_or_default();
        match account.health {
            AccountState::Challenged => {
                let why =
                    format!("the site challenged this account, so it is stopped; {}", call_a_person(name));
                Err(Failure::new(Code::Challenged, why))
            }
            AccountState::RateLimited if rested < back_off => {
                let left = u32::try_from((back_off - rested).as_secs() + 1).unwrap_or(u32::MAX);
                let why = format!("the site limited this account, which rests for {left} more seconds");
                Err(Failure { retry_after_seconds: Some(left), ..Failure::new(Code::RateLimited, why) })
            }
            _ => Ok(()),
        }
    }

    /// `None` if none of its pages has been loaded since the service started.
    pub fn checked_at(&self, account: &AccountName) -> Option<DateTime<Utc>> {
        self.checks().get(account).copied()
    }

    fn checks(&self) -> MutexGuard<'_, HashMap<AccountName, DateTime<Utc>>> {
        self.checks.lock().expect("no code panics while noting a check")
    }
}

fn call_a_person(account: &AccountName) -> String {
    format!(
        "a person must run `airbnb-gateway account login {account}`, or sign in under Accounts in the console"
    )
}
