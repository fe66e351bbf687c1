//! Keeping a percentage from coming on top of itself.
//!
//! A relative request leaves its key on the operation that answered it, and the key of the day on which it was
//! drafted. The first finds the same request again. The second finds the nights that any request has moved.

use chrono::{DateTime, Days, Utc};

use super::{EqualDraft, Proposal};
use crate::{
    domain::{Account, Asked, Moved, Operation, Scope, StepKind, Work, check_not_declined},
    operations::write::{
        Writes,
        consent::{Clearance, Submitted},
    },
    runtime::Result,
    store::Transaction,
};

/// A draft lasts a day, and so does its approval. Its last press then counts for one more.
const DAYS_IN_FORCE: u64 = 3;

pub fn day_key(drafted: DateTime<Utc>) -> String {
    format!("percentages {}", drafted.date_naive())
}

impl Proposal<'_> {
    /// The first operation of the request with one of these `keys` that could compound, or else the retry or
    /// the edit that has taken its place. One that wrote nothing, and never will, stands in nobody's way.
    pub(super) async fn first_asked(
        &self,
        transaction: &mut Transaction,
        keys: &[String],
    ) -> Result<Option<Operation>> {
        let (mut asked, now) = (Vec::new(), Utc::now());
        for key in keys {
            asked.extend(transaction.operations_with_key(key).await?);
        }
        asked.retain(|earlier| earlier.site == self.account.site.key() && earlier.calendar().is_some());
        asked.sort_by_key(|earlier| earlier.created_at);
        for first in &asked {
            let mut next = Some(first.clone());
            while let Some(earlier) = next.take() {
                if earlier.could_compound(now) {
                    return Ok(Some(earlier));
                }
                if let Some(later) = earlier.successor() {
                    next = transaction.operation(&later.operation_id).await?;
                    next = next.filter(|later| later.created_at > earlier.created_at);
                }
            }
        }
        if !self.caller.has(Scope::Approve) {
            check_not_declined(&asked, now)?;
        }
        Ok(None)
    }

    /// `approved` sets exactly the prices that were `asked` for as a percentage, and so has to remember that.
    pub(super) async fn leave_percentages(
        &self,
        transaction: &mut Transaction,
        approved: &mut Operation,
        asked: &Asked,
    ) -> Result<()> {
        if let Work::Calendar(work) = &mut approved.work {
            work.asked.wishes.extend(asked.wishes.iter().cloned());
        }
        let detail = "a request for a percentage came to the same prices, and this run answers it";
        transaction.record(approved, self.caller.name.as_str(), StepKind::FollowedUp, detail).await?;
        Ok(transaction.add_caller_key(&day_key(Utc::now()), &approved.id).await?)
    }
}

impl Writes {
    /// An approval that comes with the request holds only for a draft that the request itself made.
    pub(super) async fn repeat_relative(
        &self,
        transaction: Transaction,
        first: Operation,
        proposal: Proposal<'_>,
    ) -> Result<Submitted> {
        proposal
            .check_may_share(&first, "another account has made or drafted this change within 24 hours")?;
        let is_own = proposal.meets(&first) == Some(EqualDraft::Own) && first.manual == proposal.manual;
        let clearance = if is_own { proposal.clearance } else { Clearance::Waits };
        self.repeat(transaction, first, Proposal { clearance, ..proposal }).await
    }

    /// Asked after the nights were read, so that it knows of every press that the reading can show.
    pub(super) async fn lately_moved(&self, account: &Account) -> Result<Moved> {
        let (mut operations, now) = (Vec::new(), Utc::now());
        for back in 0..=DAYS_IN_FORCE {
            operations.extend(self.store.operations_with_key(&day_key(now - Days::new(back))).await?);
        }
        operations.retain(|operation| operation.site == account.site.key());
        Ok(Moved::by(&operations, now))
    }
}
