//! Answering a repeated `Idempotency-Key` with the operation that it first led to.

use super::{Writes, consent::Submitted};
use crate::{
    domain::{Caller, Code, IdempotencyKey, Operation},
    runtime::{Failure, Result},
    store::Transaction,
};

const LONGEST_KEY: usize = 255;

impl Writes {
    /// Runs `submit`, unless the caller's key was used before: then it replays that request's operation.
    pub async fn once(
        &self,
        caller: &Caller,
        submit: impl Future<Output = Result<Submitted>>,
    ) -> Result<Submitted> {
        let Some(key) = &caller.idempotency_key else { return submit.await };
        check_key("Idempotency-Key", &key.key)?;
        let _alone = self.locks.take(format!("key {} {}", caller.name, key.key)).await;
        if let Some(replayed) = self.replay(caller, key).await? {
            return Ok(replayed);
        }
        match submit.await {
            // Another node may have stored the same request meanwhile.
            Err(failure) => self.replay(caller, key).await?.ok_or(failure),
            submitted => submitted,
        }
    }

    async fn replay(&self, caller: &Caller, key: &IdempotencyKey) -> Result<Option<Submitted>> {
        let Some((first, id)) = self.store.idempotency_key(&caller.name, &key.key).await? else {
            return Ok(None);
        };
        if first != key.request_sha256 {
            return Err(taken());
        }
        Ok(Some(Submitted { operation: self.ledger.load(&id).await?, duplicate: true }))
    }
}

fn taken() -> Failure {
    Failure::new(Code::InvalidRequest, "this Idempotency-Key was first used for another request")
}

/// In the transaction that stores or approves the operation, so that a crash keeps both or neither.
pub async fn keep_key(transaction: &mut Transaction, caller: &Caller, operation: &Operation) -> Result<()> {
    let Some(key) = &caller.idempotency_key else { return Ok(()) };
    transaction.add_idempotency_key(&caller.name, key, &operation.id).await?.then_some(()).ok_or_else(taken)
}

pub(super) fn check_key(name: &str, key: &str) -> Result<()> {
    if (1..=LONGEST_KEY).contains(&key.len()) && !key.contains(char::is_control) {
        return Ok(());
    }
    Err(Failure::new(Code::InvalidRequest, format!("{name} must be 1 to {LONGEST_KEY} bytes of plain text")))
}
