//! The commit that comes before every press.

use chrono::{DateTime, Utc};
use sqlx::{query, query_scalar};

use crate::{
    domain::{Attempt, Baseline, Code, Operation, Problem, State, StepKind},
    store::{GATEWAY, Result, Store, StoreError, Transaction, clock},
};

/// The ledger's end at the moment when a page began to be read again.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    seq: i64,
    good_until: DateTime<Utc>,
}

impl Mark {
    /// For a reading that is too old to act on after this.
    pub fn good_until(self, good_until: DateTime<Utc>) -> Self {
        Self { good_until, ..self }
    }
}

impl Store {
    pub async fn mark(&self) -> Result<Mark> {
        let seq = query_scalar("SELECT COALESCE(MAX(seq), 0) FROM ledger").fetch_one(&self.0).await?;
        Ok(Mark { seq, good_until: DateTime::<Utc>::MAX_UTC })
    }

    /// Records press `index` as attempted, on disk, if it is still the operation's next, its reading is still
    /// good, and no account has written to its thread or nights since `read_from`.
    /// A node names its `run`, and must still
    /// be the account's.
    pub async fn commit_attempt(
        &self,
        id: &str,
        index: usize,
        baseline: Baseline,
        read_from: Mark,
        run: Option<&str>,
    ) -> Result<std::result::Result<Attempt, Problem>> {
        let mut transaction = self.begin().await?;
        let mut operation = transaction
            .operation(id)
            .await?
            .ok_or_else(|| StoreError::Unreadable(format!("no operation {id}")))?;
        let (is_ours, now) = (transaction.check_holder(&operation.account, run).await?, clock::now());
        if let Err(problem) = is_ours.and_then(|()| operation.attempt(index, baseline, now)) {
            return Ok(Err(problem));
        }
        if now > read_from.good_until {
            let why =
                "the site or this machine is slow: the page's reading was too old by the time of the press";
            return Ok(Err(Problem::new(Code::SiteError, why)));
        }
        if let Some(reply) = operation.reply()
            && let Some(other) = transaction.unresolved_send(&operation.site, &reply.thread_id).await?
        {
            return Ok(Err(Problem::thread_unresolved(&other)));
        }
        if let Some(occasion) = operation.occasion() {
            let others = transaction.scheduled_for(&operation.site, &occasion.reservation_id).await?;
            if let Err(problem) = occasion.check_is_unsent(&others) {
                return Ok(Err(problem));
            }
        }
        let detail = format!("press {} of {}", index + 1, operation.presses.len());
        let seq =
            transaction.record(&mut operation, GATEWAY, StepKind::Became(State::Attempted), &detail).await?;
        for target in operation.targets(index) {
            if let Some(other) = transaction.rival(&operation, &target, read_from).await? {
                return Ok(Err(Problem::new(
                    Code::BasisChanged,
                    format!("operation {other} was writing to the same place meanwhile"),
                )));
            }
            let insert = query(
                "INSERT INTO attempts (site, target, ledger_seq, operation_id) VALUES ($1, $2, $3, $4)",
            );
            insert.bind(&operation.site).bind(target).bind(seq).bind(id).execute(&mut *transaction.0).await?;
        }
        transaction.commit().await?;
        Ok(Ok(Attempt::committed(now)))
    }
}

impl Transaction {
    /// Another operation whose press on `target` our reading may have missed: one made since the
    /// mark, or one that had not yet ended then.
    async fn rival(
        &mut self,
        operation: &Operation,
        target: &str,
        read_from: Mark,
    ) -> Result<Option<String>> {
        let select = query_scalar(
            "SELECT other.id FROM attempts JOIN operations AS other ON other.id = attempts.operation_id
             WHERE attempts.site = $1 AND attempts.target = $2 AND other.id <> $3
               AND NOT EXISTS (
                   SELECT 1 FROM ledger WHERE ledger.operation_id = other.id AND ledger.seq <= $4
                      AND ledger.state NOT IN ('drafted', 'approved', 'attempted'))",
        );
        let select = select.bind(&operation.site).bind(target).bind(&operation.id).bind(read_from.seq);
        Ok(select.fetch_optional(&mut *self.0).await?)
    }
}
