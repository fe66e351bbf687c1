//! How each account stands.

use chrono::{DateTime, Utc};

use super::AccountAdmin;
use crate::{
    domain::{Account, Caller, Code, TokenName},
    operations::ledger::MAY_SEE,
    runtime::Result,
    store::Backlog,
};

pub struct AccountStatus {
    pub account: Account,
    /// `None` if none of its pages has been loaded since the service started.
    pub checked_at: Option<DateTime<Utc>>,
    pub backlog: Backlog,
    /// Who has its live view open.
    pub signing_in: Option<TokenName>,
    pub node_is_down: bool,
    /// Someone other than its person was signed in at the last look.
    pub has_a_stranger: bool,
}

impl AccountStatus {
    pub fn state(&self) -> String {
        if self.node_is_down { Code::NodeDown.to_string() } else { self.account.state().to_string() }
    }
}

impl AccountAdmin {
    pub async fn statuses(&self, caller: &Caller) -> Result<Vec<AccountStatus>> {
        caller.require_any(&MAY_SEE)?;
        self.ledger.expire_overdue().await?;
        let backlogs = self.store.backlogs().await?;
        let up = Vec::from_iter(
            self.store.nodes().await?.into_iter().filter(|node| node.is_up).map(|node| node.name),
        );
        let status = |account: Account, has_a_stranger| AccountStatus {
            has_a_stranger,
            node_is_down: self.node.name().is_some()
                && account.node.as_ref().is_some_and(|home| !up.contains(home)),
            checked_at: self.sessions.checked_at(&account.name),
            backlog: backlogs.get(&account.name).copied().unwrap_or_default(),
            signing_in: self.live_views.holder(&account.name),
            account,
        };
        let mut statuses = Vec::new();
        for account in self.accounts.seen_by(caller).await? {
            let has_a_stranger = self.store.has_a_stranger(&account.name).await?;
            statuses.push(status(account, has_a_stranger));
        }
        Ok(statuses)
    }
}
