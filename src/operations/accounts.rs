//! Accounts and signing in.

use chrono::Utc;
use chrono_tz::Tz;

use super::{Failure, Gateway, Result, has_display, session::Session};
use crate::{
    domain::{Account, AccountName, AccountState, Caller, Code, NodeName, Operation, PersonId, Site},
    pages::sign_in_url,
};

impl Gateway {
    /// A real account starts signed out. A practice site may need no sign-in, so it starts ready.
    /// On PostgreSQL it lives on `node`, or else on this one.
    pub async fn add_account(
        &self,
        name: AccountName,
        site: Site,
        timezone: Tz,
        node: Option<NodeName>,
    ) -> Result<Account> {
        let health = if site.is_practice() { AccountState::Ready } else { AccountState::SignedOut };
        let node = self.node().map(|_| node.unwrap_or_else(|| self.node_name.clone()));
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

    pub async fn accounts(&self) -> Result<Vec<Account>> {
        Ok(self.store.accounts().await?)
    }

    pub async fn accounts_of(&self, caller: &Caller) -> Result<Vec<Account>> {
        let mut seen = self.accounts().await?;
        seen.retain(|account| caller.sees(&account.name));
        Ok(seen)
    }

    pub async fn account(&self, name: &AccountName) -> Result<Account> {
        self.store.account(name).await?.ok_or_else(|| no_account(name))
    }

    /// Never a later account of the same name, which may be another person's.
    pub(super) async fn account_of(&self, operation: &Operation) -> Result<Account> {
        if operation.of_former_account {
            let name = &operation.account;
            let why = format!("this operation is of an earlier account `{name}`, which was removed");
            return Err(Failure::new(Code::NotFound, why));
        }
        self.account(&operation.account).await
    }

    /// The named account, or else the only one that the caller sees.
    pub async fn choose_account(&self, caller: &Caller, name: Option<&AccountName>) -> Result<Account> {
        if let Some(name) = name {
            return self
                .store
                .account(name)
                .await?
                .filter(|_| caller.sees(name))
                .ok_or_else(|| no_account(name));
        }
        let mut seen = self.accounts_of(caller).await?;
        let names: Vec<_> = seen.iter().map(|account| account.name.to_string()).collect();
        match names.len() {
            0 => Err(Failure::new(
                Code::NotFound,
                "there is no account yet; run `airbnb-gateway account add NAME`",
            )),
            1 => Ok(seen.swap_remove(0)),
            _ => Err(Failure::new(
                Code::InvalidRequest,
                format!("add ?account= with one of: {}", names.join(", ")),
            )),
        }
    }

    pub async fn pause_account(&self, name: &AccountName) -> Result<()> {
        self.account(name).await?;
        Ok(self.store.set_paused(name, true).await?)
    }

    /// Also a person's word that a challenge is over: the next use checks the sign-in again.
    pub async fn resume_account(&self, name: &AccountName) -> Result<()> {
        if matches!(self.account(name).await?.health, AccountState::Challenged | AccountState::RateLimited) {
            self.store.set_health(name, AccountState::SignedOut).await?;
        }
        Ok(self.store.set_paused(name, false).await?)
    }

    /// Deletes the profile, and with it the sign-in, and its own templates. The ledger and its evidence stay.
    pub async fn remove_account(&self, name: &AccountName) -> Result<()> {
        let account = self.account(name).await?;
        if self.store.queued_operations().await?.iter().any(|operation| operation.account == *name) {
            return Err(Failure::new(
                Code::Conflict,
                format!("`{name}` has approved work; let it end, or cancel it"),
            ));
        }
        for draft in self.store.drafts(Some(name)).await? {
            self.abort(&draft.id, Failure::new(Code::Canceled, "its account was removed")).await?;
        }
        let home = self.elsewhere(&account);
        if home.is_none() {
            let profile = self.dir.profile(name);
            self.pool.claim(&profile).await?;
            self.pool.delete_profile(&profile).await?;
        }
        self.store.remove_account(name, home).await?;
        self.share_revocations().await
    }

    /// Opens an ordinary window on the profile, and checks who is signed in once it has closed.
    /// `prompt` is awaited while the window is open, and closes it by resolving.
    pub async fn sign_in(
        &self,
        name: &AccountName,
        replace_person: bool,
        prompt: impl Future<Output = ()>,
    ) -> Result<PersonId> {
        let account = self.account(name).await?;
        self.check_is_here(&account)?;
        if !has_display() {
            let why = "signing in needs a screen, and DISPLAY is not set; run this on the desktop, or sign in under Accounts in the console (`airbnb-gateway console`)";
            return Err(Failure::new(Code::BrowserUnavailable, why));
        }
        let profile = self.dir.profile(name);
        self.pool.claim(&profile).await?;
        self.pool
            .sign_in_window(&profile, &sign_in_url(&self.pack.get(), &account.site))
            .await?
            .wait(prompt)
            .await?;

        self.admit(self.unchecked_session(account).await?, replace_person, "repeat this with --new-person")
            .await
    }

    /// Checks who a person has signed in as, and remembers them. `otherwise` says how to accept a stranger.
    pub(super) async fn admit(
        &self,
        mut session: Session<'_>,
        replace_person: bool,
        otherwise: &str,
    ) -> Result<PersonId> {
        let person = session.identify().await?;
        let Account { name, person: remembered, .. } = &session.account;
        if let Some(remembered) =
            remembered.as_ref().filter(|remembered| **remembered != person && !replace_person)
        {
            let why = format!(
                "person {person} is signed in, but `{name}` belongs to person {remembered}, so it makes no writes; \
                 sign in as them, or {otherwise}"
            );
            return Err(Failure::new(Code::WrongPerson, why));
        }
        self.store.remember_person(name, &person, true).await?;
        self.store.set_health(name, AccountState::Ready).await?;
        Ok(person)
    }
}

pub(super) fn no_account(name: &AccountName) -> Failure {
    Failure::new(Code::NotFound, format!("there is no account `{name}`"))
}
