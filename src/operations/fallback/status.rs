//! What can be told of an account's Chrome without steering it.

use serde::Serialize;
use utoipa::ToSchema;

use super::Fallback;
use crate::{
    domain::{Account, Caller, Code, PersonId, Scope},
    operations::Reader,
    runtime::{Failure, Read, Result},
    store::BrowserCall,
    wire::Caveats,
};

const MOST_CALLS: u16 = 1000;

#[derive(Serialize, ToSchema)]
pub struct BrowserStatus {
    /// Chrome is running.
    pub alive: bool,
    /// As a page has just shown. Null if none could be loaded, which does not mean signed out.
    pub signed_in: Option<bool>,
    /// The site's id of who is signed in.
    pub person: Option<PersonId>,
    /// `ready`, `signed_out`, `challenged`, `rate_limited`, `paused` or `node_down`.
    pub account_state: String,
    /// Why the check did not end well.
    pub code: Option<Code>,
    pub detail: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct FallbackTab {
    pub url: String,
    pub title: String,
}

impl Fallback {
    /// Loads a page, starting Chrome if need be.
    pub async fn status(&self, reader: &Reader) -> Result<Read<BrowserStatus>> {
        let (account, mut person) = (reader.account(), None);
        let checked = async {
            self.sessions.check_may_load(account)?;
            let mut session = self.sessions.open_unchecked(account.clone()).await?;
            let viewer = session.identify().await?;
            session.require_person(person.insert(viewer)).await
        };
        let problem = checked.await.err().map(|failure| failure.problem);
        let code = problem.as_ref().map(|problem| problem.code);
        let detail = problem.map(|problem| problem.detail);
        let warnings = Vec::from_iter(detail.clone().filter(|_| code.is_some_and(Code::needs_a_person)));
        let status = BrowserStatus {
            alive: self.chromes.is_running(&account.name).await,
            signed_in: if person.is_some() {
                Some(true)
            } else {
                (code == Some(Code::SignedOut)).then_some(false)
            },
            account_state: match code {
                Some(down @ Code::NodeDown) => down.to_string(),
                _ => self.accounts.get(&account.name).await?.state().to_string(),
            },
            person,
            code,
            detail,
        };
        Ok(Read::new(status, Caveats::of_doubts(warnings)))
    }

    /// The fallback tab, if it is open. The gateway's own tabs are not for a caller to know of.
    pub async fn open_tabs(&self, caller: &Caller, account: &Account) -> Result<Vec<FallbackTab>> {
        caller.require(Scope::Browser)?;
        self.node.check_is_here(account)?;
        let Some(tab) = self.tabs.of(&account.name) else { return Ok(Vec::new()) };
        let standing = tab.page.standing().await?;
        Ok(vec![FallbackTab { url: standing.url, title: standing.title }])
    }

    pub async fn calls(
        &self,
        caller: &Caller,
        account: &Account,
        before: Option<i64>,
        limit: Option<u16>,
    ) -> Result<Vec<BrowserCall>> {
        caller.require_any(&[Scope::Browser, Scope::Approve])?;
        match limit.unwrap_or(50) {
            limit @ 1..=MOST_CALLS => {
                Ok(self.store.browser_calls(&account.name, before.unwrap_or(i64::MAX), limit).await?)
            }
            _ => Err(Failure::new(Code::InvalidRequest, format!("`limit` is from 1 to {MOST_CALLS}"))),
        }
    }
}
