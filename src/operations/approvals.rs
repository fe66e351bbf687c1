//! Drafts that wait for a person: listing, accepting, declining and expiring them.

use chrono::Utc;

use super::{Consent, Gateway, Result};
use crate::{
    domain::{AccountName, Approval, Caller, Operation, Scope, State},
    store::GATEWAY,
};

impl Gateway {
    /// Oldest first.
    pub async fn pending_approvals(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
    ) -> Result<Vec<Operation>> {
        let mut drafts = self.list(caller, account, Some(State::Drafted), u32::MAX).await?;
        drafts.reverse();
        Ok(drafts)
    }

    pub async fn accept(
        &self,
        caller: &Caller,
        id: &str,
        approval: Approval,
        replace_draft: bool,
    ) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.check_not_stopped(&self.account(&self.operation(caller, id).await?.account).await?)?;
        let mut transaction = self.store.begin().await?;
        let operation = Self::load_in(&mut transaction, id).await?;
        self.commit_draft(transaction, operation, caller, Consent { approval: Some(approval), replace_draft })
            .await
    }

    pub async fn decline(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.operation(caller, id).await?;
        self.update(id, caller.name.as_str(), |operation| {
            operation.require(&[State::Drafted, State::Approved], "declined")?;
            operation.state = State::Declined;
            Ok(("declined".into(), String::new()))
        })
        .await
    }

    pub(super) async fn expire_overdue(&self) -> Result<()> {
        let mut transaction = self.store.begin().await?;
        let overdue = transaction.overdue(Utc::now()).await?;
        let any = !overdue.is_empty();
        for mut operation in overdue {
            let detail = format!("it stayed {} for 24 hours", operation.state);
            operation.state = State::Expired;
            transaction.record(&mut operation, GATEWAY, "expired", &detail).await?;
        }
        transaction.commit().await?;
        self.changed.send_if_modified(|()| any);
        Ok(())
    }
}
