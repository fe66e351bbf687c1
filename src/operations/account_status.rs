//! How each account stands, and what an approver may do about it from afar.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard},
};

use chrono::{DateTime, Utc};

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Account, AccountName, AccountState, Caller, Code, Scope, TokenName},
    store::Backlog,
};

/// When each account's pages last showed how it stands. Kept in memory, to spare every read a write.
#[derive(Default)]
pub(super) struct Checks(Mutex<HashMap<AccountName, DateTime<Utc>>>);

impl Checks {
    pub fn note(&self, account: &AccountName, failure: Option<&Failure>) {
        let tells = |code| matches!(code, Code::SignedOut | Code::Challenged | Code::RateLimited);
        if failure.is_none_or(|failure| tells(failure.problem.code)) {
            self.all().insert(account.clone(), Utc::now());
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<AccountName, DateTime<Utc>>> {
        self.0.lock().expect("no code panics while noting a check")
    }
}

pub struct AccountStatus {
    pub account: Account,
    /// `None` if none of its pages has been loaded since the service started.
    pub checked_at: Option<DateTime<Utc>>,
    pub backlog: Backlog,
    /// Who has its live view open.
    pub signing_in: Option<TokenName>,
    pub node_is_down: bool,
}

impl AccountStatus {
    pub fn state(&self) -> String {
        if self.node_is_down { Code::NodeDown.to_string() } else { self.account.state().to_string() }
    }
}

impl Gateway {
    pub async fn account_statuses(&self, caller: &Caller) -> Result<Vec<AccountStatus>> {
        caller.require_any(&[Scope::Read, Scope::Propose, Scope::Approve])?;
        self.expire_overdue().await?;
        let backlogs = self.store.backlogs().await?;
        let up = Vec::from_iter(
            self.store.nodes().await?.into_iter().filter(|node| node.is_up).map(|node| node.name),
        );
        let status = |account: Account| AccountStatus {
            node_is_down: self.node.is_some() && account.node.as_ref().is_some_and(|home| !up.contains(home)),
            checked_at: self.checks.all().get(&account.name).copied(),
            backlog: backlogs.get(&account.name).copied().unwrap_or_default(),
            signing_in: self.live_views.holder(&account.name),
            account,
        };
        Ok(self.accounts_of(caller).await?.into_iter().map(status).collect())
    }

    /// Loads a page to see who is signed in.
    pub async fn check_account(&self, caller: &Caller, name: &AccountName) -> Result<()> {
        caller.require(Scope::Read)?;
        let was_ready = self.choose_account(caller, Some(name)).await?.health == AccountState::Ready;
        let mut session = self.session(name).await?;
        // Any other account has just been checked, to make the session.
        if was_ready {
            let person = session.identify().await?;
            session.require_person(&person).await?;
        }
        Ok(())
    }

    pub async fn set_paused(&self, caller: &Caller, name: &AccountName, paused: bool) -> Result<()> {
        caller.require(Scope::Approve)?;
        self.choose_account(caller, Some(name)).await?;
        tracing::info!(account = %name, by = %caller.name, paused);
        // Unlike `account resume`, this says nothing of a challenge, which has a button of its own.
        Ok(self.store.set_paused(name, paused).await?)
    }
}
