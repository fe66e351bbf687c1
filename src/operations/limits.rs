//! How much may wait for one account.

use std::num::NonZeroU16;

use serde::Deserialize;

use super::{Failure, Gateway, Result, submission::Clearance};
use crate::{
    domain::{AccountName, Code},
    store::Transaction,
};

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub queued_writes: NonZeroU16,
    pub pending_drafts: NonZeroU16,
}

impl Default for Limits {
    fn default() -> Self {
        let count = |n| NonZeroU16::new(n).expect("a count above zero");
        Self { queued_writes: count(200), pending_drafts: count(500) }
    }
}

impl Gateway {
    /// Refuses one more draft, or if it is cleared one more write, than the account may have waiting.
    pub(super) async fn check_room(
        &self,
        transaction: &mut Transaction,
        account: &AccountName,
        clearance: Clearance,
    ) -> Result<()> {
        let limits = &self.settings.limits;
        let (waiting, most, what) = match clearance {
            Clearance::Waits => (
                transaction.draft_count(account).await?,
                limits.pending_drafts,
                "drafts waiting for approval",
            ),
            _ => (transaction.queue_length(account).await?, limits.queued_writes, "writes queued"),
        };
        if waiting >= most.get().into() {
            return Err(Failure::new(Code::Overloaded, format!("this account already has {most} {what}")));
        }
        Ok(())
    }
}
