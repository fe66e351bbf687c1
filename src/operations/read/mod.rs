//! Reading an account's pages.

pub mod calendar;
mod feeds;
pub mod inbox;
pub mod listing_names;
mod reservation_listings;
pub mod reservations;
mod sheet;
pub mod thread;
pub mod today;

use std::sync::Arc;

use chrono::{TimeDelta, Utc};

use self::listing_names::ListingNames;
use super::Memory;
use crate::{
    domain::{Account, AccountName, Caller, Code, Scope},
    runtime::{Accounts, Failure, LivePack, Pacer, Read, Result, Runtime, Sessions, Settings, Sharing},
    store::Store,
};

/// A caller who may read, and the account to read. Only [`Reads`] makes one.
#[derive(Clone)]
pub struct Reader {
    caller: Caller,
    account: Account,
    max_age: Option<TimeDelta>,
    stored_only: bool,
}

impl Reader {
    fn new(caller: &Caller, account: Account) -> Self {
        Self { caller: caller.clone(), account, max_age: None, stored_only: false }
    }

    /// Lets a stored reading answer that is no older than this.
    pub fn content_with(self, seconds: Option<u32>) -> Self {
        Self { max_age: seconds.map(|seconds| TimeDelta::seconds(seconds.into())), ..self }
    }

    /// Has a read fail where it would load a page. Without a `max_age`, a stored reading of any age answers.
    pub fn stored_only(self, stored_only: bool) -> Self {
        Self { stored_only, max_age: self.max_age.or(stored_only.then_some(TimeDelta::MAX)), ..self }
    }

    /// The stored reading, if it will do. None has a picture.
    async fn accept<T>(
        &self,
        screenshot: bool,
        stored: impl Future<Output = Result<Option<Read<T>>>>,
    ) -> Result<Option<Read<T>>> {
        let read = match self.max_age.filter(|_| !screenshot) {
            Some(max_age) => Box::pin(stored).await?.filter(|read| Utc::now() - read.read_at <= max_age),
            None => None,
        };
        if read.is_none() && self.stored_only {
            return Err(Failure::new(Code::NotFound, "no stored reading answers this"));
        }
        Ok(read)
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn account(&self) -> &Account {
        &self.account
    }
}

pub struct Reads {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    pack: Arc<LivePack>,
    sessions: Arc<Sessions>,
    listing_names: Arc<ListingNames>,
    memory: Arc<Memory>,
    pacer: Arc<Pacer>,
    sharing: Sharing,
}

impl Reads {
    pub fn new(runtime: &Runtime, listing_names: Arc<ListingNames>, memory: Arc<Memory>) -> Arc<Self> {
        let Runtime { store, settings, accounts, pack, sessions, pacer, .. } = runtime.clone();
        Arc::new(Self {
            store,
            settings,
            accounts,
            pack,
            sessions,
            listing_names,
            memory,
            pacer,
            sharing: Default::default(),
        })
    }

    pub async fn reader(&self, caller: &Caller, account: Option<&AccountName>) -> Result<Reader> {
        caller.require(Scope::Read)?;
        let account = self.accounts.choose(caller, account).await?;
        self.pacer.note_reader(&account);
        Ok(Reader::new(caller, account))
    }

    /// One for each account that the caller sees.
    pub async fn readers(&self, caller: &Caller) -> Result<Vec<Reader>> {
        caller.require(Scope::Read)?;
        let seen = self.accounts.seen_by(caller).await?.into_iter();
        Ok(seen
            .inspect(|account| self.pacer.note_reader(account))
            .map(|account| Reader::new(caller, account))
            .collect())
    }

    /// For what goes into a draft, which an approver sees even without the `read` scope.
    pub(super) fn reader_for_draft(caller: &Caller, account: &Account) -> Result<Reader> {
        caller.require_sight()?;
        Ok(Reader::new(caller, account.clone()))
    }

    /// For what the gateway reads unasked, once that takes nobody's turn.
    pub(super) async fn idle_reader(&self, account: &Account) -> Reader {
        self.pacer.give_way(account).await;
        Reader::new(&Caller::local(), account.clone())
    }
}
