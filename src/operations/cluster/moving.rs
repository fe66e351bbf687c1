//! Giving an account to another node.

use chrono::{TimeDelta, Utc};

use crate::{
    domain::{AccountName, Attempt, Code, NodeName, Operation, State, TokenName},
    operations::{Failure, Gateway, Result, accounts::no_account},
};

/// In place of the name of whoever cancels. No token can have it.
const MOVE: &str = "(a move to another node)";
const MOVED: &str = "moved";
/// How long after a press began its request may still leave Chrome, and reach the site.
const ON_ITS_WAY: TimeDelta = TimeDelta::seconds(20);

impl Gateway {
    /// The old node deletes the profile when it can. What it has attempted is verified, and goes no further.
    pub async fn move_account(&self, name: &AccountName, to: &NodeName) -> Result<()> {
        self.known_node(to).await?;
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
                transaction.record(&mut operation, TokenName::local().as_str(), MOVED, &detail).await?;
            }
            transaction.enqueue_turn(&operation).await?;
        }
        if let Some(old) = &account.node {
            transaction.enqueue_profile_deletion(name, old).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The old node may only be slow, so its press is not looked for while it can still be made.
    pub(in crate::operations) async fn outwait_old_node(&self, operation: &Operation, index: usize) {
        let at = operation.presses[index]
            .attempted_at
            .filter(|_| operation.steps.iter().any(|step| step.step == MOVED));
        if let Some(Ok(left)) = at.map(|at| (at + Attempt::LIFETIME + ON_ITS_WAY - Utc::now()).to_std()) {
            self.stopping.run_until_cancelled(tokio::time::sleep(left)).await;
        }
    }
}
