//! Adding, pausing, checking and removing accounts, and signing in to them.

pub mod access;
pub mod live_view;
pub mod status;

use std::sync::Arc;

use chrono::Utc;
use chrono_tz::Tz;

use self::{access::Access, live_view::LiveViews};
use super::{Ledger, Memory};
use crate::{
    domain::{Account, AccountName, AccountState, Caller, Code, NodeName, PersonId, Scope, Site, TokenName},
    pages::sign_in_url,
    runtime::{
        Accounts, Chromes, DataDir, Failure, LivePack, Result, Runtime, Sessions, ThisNode,
        has_watched_display,
    },
    store::Store,
};

pub struct AccountAdmin {
    dir: DataDir,
    store: Store,
    accounts: Accounts,
    node: Arc<ThisNode>,
    pack: Arc<LivePack>,
    chromes: Arc<Chromes>,
    sessions: Arc<Sessions>,
    ledger: Arc<Ledger>,
    memory: Arc<Memory>,
    access: Arc<Access>,
    live_views: Arc<LiveViews>,
}

impl AccountAdmin {
    pub fn new(
        runtime: &Runtime,
        ledger: Arc<Ledger>,
        memory: Arc<Memory>,
        access: Arc<Access>,
        live_views: Arc<LiveViews>,
    ) -> Arc<Self> {
        let Runtime { dir, store, accounts, node, pack, chromes, sessions, .. } = runtime.clone();
        Arc::new(Self {
            dir,
            store,
            accounts,
            node,
            pack,
            chromes,
            sessions,
            ledger,
            memory,
            access,
            live_views,
        })
    }

    /// A real account starts signed out. A practice site may need no sign-in, so it starts ready.
    /// On PostgreSQL it lives on `node`, or else on this one.
    pub async fn add(
        &self,
        name: AccountName,
        site: Site,
        timezone: Tz,
        node: Option<NodeName>,
    ) -> Result<Account> {
        let health = if site.is_practice() { AccountState::Ready } else { AccountState::SignedOut };
        let node = self.node.name().map(|_| node.unwrap_or_else(|| self.node.wanted_name.clone()));
        let account = Account {
            name,
            site,
            timezone,
            health,
            health_since: Utc::now(),
            paused: false,
            person: None,
            node,
        };
        if !self.store.add_account(&account).await? {
            return Err(Failure::new(
                Code::Conflict,
                format!("there is already an account `{}`", account.name),
            ));
        }
        Ok(account)
    }

    /// From the console. Only whoever runs the gateway may point a Chrome at a port of its machine.
    pub async fn add_for(
        &self,
        caller: &Caller,
        name: AccountName,
        site: Site,
        timezone: Tz,
    ) -> Result<Account> {
        caller.require(Scope::Approve)?;
        let why = if caller.account.is_some() {
            "this token is limited to one account, so it cannot add another"
        } else if site.is_practice() && caller.name != TokenName::local() {
            "only a browser that signed in with a link from the gateway's own machine may add a practice site"
        } else {
            return self.add(name, site, timezone, None).await;
        };
        Err(Failure::new(Code::Forbidden, why))
    }

    pub async fn pause(&self, name: &AccountName) -> Result<()> {
        self.accounts.get(name).await?;
        Ok(self.store.set_paused(name, true).await?)
    }

    /// Also a person's word that a challenge is over: the next use checks the sign-in again.
    pub async fn resume(&self, name: &AccountName) -> Result<()> {
        if matches!(
            self.accounts.get(name).await?.health,
            AccountState::Challenged | AccountState::RateLimited
        ) {
            self.store.set_health(name, AccountState::SignedOut).await?;
        }
        Ok(self.store.set_paused(name, false).await?)
    }

    /// Loads a page to see who is signed in.
    pub async fn check(&self, caller: &Caller, name: &AccountName) -> Result<()> {
        caller.require(Scope::Read)?;
        let was_ready = self.accounts.choose(caller, Some(name)).await?.health == AccountState::Ready;
        let mut session = self.sessions.open(name).await?;
        // Any other account has just been checked, to make the session.
        if was_ready {
            let person = session.identify().await?;
            session.require_person(&person).await?;
        }
        Ok(())
    }

    pub async fn set_paused(&self, caller: &Caller, name: &AccountName, paused: bool) -> Result<()> {
        caller.require(Scope::Approve)?;
        self.accounts.choose(caller, Some(name)).await?;
        tracing::info!(account = %name, by = %caller.name, paused);
        // Unlike `account resume`, this says nothing of a challenge, which has a button of its own.
        Ok(self.store.set_paused(name, paused).await?)
    }

    /// Deletes the profile, and with it the sign-in, its mends, its own templates and what was read of it. The ledger and its evidence stay.
    pub async fn remove(&self, name: &AccountName) -> Result<()> {
        let account = self.accounts.get(name).await?;
        if self.store.queued_operations().await?.iter().any(|operation| operation.account == *name) {
            return Err(Failure::new(
                Code::Conflict,
                format!("`{name}` has approved work; let it end, or cancel it"),
            ));
        }
        for draft in self.store.drafts(Some(name)).await? {
            self.ledger.abort(&draft.id, Failure::new(Code::Canceled, "its account was removed")).await?;
        }
        let home = self.node.elsewhere(&account);
        if home.is_none() {
            self.chromes.claim(name).await?;
            self.chromes.delete_profile(name).await?;
            self.dir.delete_mends(name)?;
        }
        self.memory.catch_up(name).await;
        self.store.remove_account(name, home).await?;
        self.access.share_revocations().await
    }

    /// How to sign in, on a machine where nobody would see the window of `sign_in`.
    pub fn steps_without_a_screen(&self, name: &AccountName) -> Option<String> {
        (!has_watched_display()).then(|| {
            format!(
                "Sign in through the console's live view:\n  \
                 1. While `serve` runs, run `airbnb-gateway console` in the way that you ran this command.\n     \
                 With Docker, that is `docker compose exec gateway airbnb-gateway console`.\n  \
                 2. Open the link that it prints. From another computer, first forward the link's port,\n     \
                 as in `ssh -L 3201:127.0.0.1:3201 SERVER`.\n  \
                 3. Under Accounts, find `{name}`, and press \"Sign in to the site\" and then \"Open the live view\"."
            )
        })
    }

    /// Opens an ordinary window on the profile, and checks who is signed in once it has closed.
    /// `prompt` is awaited while the window is open, and closes it by resolving.
    pub async fn sign_in(
        &self,
        name: &AccountName,
        replace_person: bool,
        prompt: impl Future<Output = ()>,
    ) -> Result<PersonId> {
        let account = self.accounts.get(name).await?;
        self.node.check_is_here(&account)?;
        if let Some(steps) = self.steps_without_a_screen(name) {
            let why = format!("there is no screen here on which you could see a sign-in window.\n{steps}");
            return Err(Failure::new(Code::BrowserUnavailable, why));
        }
        self.chromes.claim(name).await?;
        self.chromes
            .sign_in_window(name, &sign_in_url(&self.pack.get(), &account.site))
            .await?
            .wait(prompt)
            .await?;

        self.sessions
            .open_unchecked(account)
            .await?
            .admit(replace_person, "repeat this with --new-person")
            .await
    }
}
