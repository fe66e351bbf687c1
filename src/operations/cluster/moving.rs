//! Giving an account to another node.

use super::Nodes;
use crate::{
    domain::{AccountName, Code, NodeName, State, StepKind, TokenName},
    runtime::{Failure, Result, no_account},
};

/// In place of the name of whoever cancels. No token can have it.
const MOVE: &str = "(a move to another node)";

impl Nodes {
    /// The old node deletes the profile when it can. What it has attempted is verified, and goes no further.
    pub async fn move_account(&self, name: &AccountName, to: &NodeName) -> Result<()> {
        self.known(to).await?;
        let mut transaction = self.store.begin().await?;
        let account = transaction.account(name).await?.ok_or_else(|| no_account(name))?;
        if account.node.as_ref() == Some(to) {
            return Err(Failure::new(Code::Conflict, format!("`{name}` already lives on node `{to}`")));
        }
        transaction.move_account(name, to).await?;
        let mut unfinished = transaction.queued_operations().await?;
        unfinished.extend(transaction.unresolved_operations().await?);
        for mut operation in unfinished.into_iter().filter(|operation| operation.account == *name) {
            if operation.state == State::Attempted {
                operation.canceled_by = Some(MOVE.into());
                let detail = format!("node `{to}` verifies the press under way, and makes no other");
                transaction
                    .record(&mut operation, TokenName::local().as_str(), StepKind::Moved, &detail)
                    .await?;
            }
            transaction.enqueue_turn(&operation).await?;
        }
        if let Some(old) = &account.node {
            transaction.enqueue_profile_deletion(name, old).await?;
        }
        Ok(transaction.commit().await?)
    }
}
