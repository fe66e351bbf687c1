//! Reading an account's pages.

pub mod calendar;
mod feeds;
pub mod inbox;
pub mod listing_names;
mod reservation_listings;
pub mod reservations;
pub mod thread;

use std::sync::Arc;

use self::listing_names::ListingNames;
use crate::{
    domain::{Account, AccountName, Caller, Scope},
    runtime::{Accounts, LivePack, Result, Runtime, Sessions, Settings, Sharing},
    store::Store,
};

/// A caller who may read, and the account to read. Only [`Reads`] makes one.
pub struct Reader {
    caller: Caller,
    account: Account,
}

impl Reader {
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
    sharing: Sharing,
}

impl Reads {
    pub fn new(runtime: &Runtime, listing_names: Arc<ListingNames>) -> Arc<Self> {
        let Runtime { store, settings, accounts, pack, sessions, .. } = runtime.clone();
        Arc::new(Self {
            store,
            settings,
            accounts,
            pack,
            sessions,
            listing_names,
            sharing: Default::default(),
        })
    }

    pub async fn reader(&self, caller: &Caller, account: Option<&AccountName>) -> Result<Reader> {
        caller.require(Scope::Read)?;
        Ok(Reader { account: self.accounts.choose(caller, account).await?, caller: caller.clone() })
    }

    /// One for each account that the caller sees.
    pub async fn readers(&self, caller: &Caller) -> Result<Vec<Reader>> {
        caller.require(Scope::Read)?;
        let seen = self.accounts.seen_by(caller).await?.into_iter();
        Ok(seen.map(|account| Reader { caller: caller.clone(), account }).collect())
    }

    /// For what goes into a draft, which an approver sees even without the `read` scope.
    pub(super) fn reader_for_draft(caller: &Caller, account: &Account) -> Result<Reader> {
        caller.require_sight()?;
        Ok(Reader { account: account.clone(), caller: caller.clone() })
    }
}
