//! What every new operation goes through: who may ask, the approval, and the queue.

use chrono::Utc;
use sha2::{Digest, Sha256};

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Account, Approval, Caller, Code, Operation, Press, Problem, Scope, State, Work},
    store::Transaction,
};

const LONGEST_QUEUE: i64 = 200;
const LONGEST_KEY: usize = 255;

/// What an approver may add to a request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Consent {
    pub approval: Option<Approval>,
    /// Lets a reply replace what a person left in the composer.
    pub replace_draft: bool,
}

pub struct Submitted {
    pub operation: Operation,
    /// The operation was there already.
    pub duplicate: bool,
}

impl Gateway {
    /// Refuses a write that could not be made, before any page is loaded for it.
    pub(super) fn check_writable(&self, caller: &Caller, account: &Account, consent: Consent) -> Result<()> {
        if consent.approval.is_some() || consent.replace_draft {
            caller.require(Scope::Approve)?;
        }
        caller.require_any(&[Scope::Propose, Scope::Approve])?;
        if consent.replace_draft && consent.approval.is_none() {
            return Err(Failure::new(Code::InvalidRequest, "`replace_draft` belongs with the `approval`"));
        }
        Ok(self.check_not_stopped(account)?)
    }

    pub(super) fn check_not_stopped(&self, account: &Account) -> std::result::Result<(), Problem> {
        if self.settings.read_only {
            return Err(Problem::new(Code::ReadOnly, "the gateway is running read-only"));
        }
        if account.paused {
            let name = &account.name;
            return Err(Problem::new(
                Code::Paused,
                format!("`{name}` is paused; `airbnb-gateway account resume {name}` ends that"),
            ));
        }
        Ok(())
    }

    pub(super) fn new_draft(
        caller: &Caller,
        account: &Account,
        work: Work,
        presses: Vec<Press>,
    ) -> Operation {
        let id = format!("op_{}", uuid::Uuid::new_v4().simple());
        Operation::draft(id, account, caller.name.as_str(), work, presses, Utc::now())
    }

    /// Stores a new draft, and approves it if it came with consent.
    pub(super) async fn submit(
        &self,
        mut transaction: Transaction,
        mut operation: Operation,
        caller: &Caller,
        consent: Consent,
    ) -> Result<Submitted> {
        let detail = match operation.reply() {
            Some(reply) => format!("a reply to thread {}, after message {}", reply.thread_id, reply.basis),
            None => operation.draft_text(),
        };
        transaction.record(&mut operation, caller.name.as_str(), "drafted", &detail).await?;
        Ok(Submitted {
            operation: self.commit_draft(transaction, operation, caller, consent).await?,
            duplicate: false,
        })
    }

    /// Commits, first approving the draft if there is consent. Approved means durably queued.
    pub(super) async fn commit_draft(
        &self,
        mut transaction: Transaction,
        mut operation: Operation,
        caller: &Caller,
        consent: Consent,
    ) -> Result<Operation> {
        if consent.approval.is_some() {
            operation.approve(caller.name.as_str(), consent.replace_draft, Utc::now())?;
            if let Some(reply) = operation.reply()
                && let Some(other) = transaction.unresolved_send(&operation.site, &reply.thread_id).await?
            {
                return Err(Problem::thread_unresolved(&other).into());
            }
            if transaction.queue_length(&operation.account).await? >= LONGEST_QUEUE {
                return Err(Failure::new(
                    Code::Overloaded,
                    format!("this account already has {LONGEST_QUEUE} writes queued"),
                ));
            }
            let detail = if consent.replace_draft {
                "APPROVED, also in place of a draft in the composer"
            } else {
                "APPROVED"
            };
            transaction.record(&mut operation, caller.name.as_str(), "approved", detail).await?;
        }
        // On a task of its own: a caller who hangs up between these two would strand an approval.
        let gateway = self.clone();
        let queue = self.tasks.spawn(async move {
            transaction.commit().await?;
            gateway.changed.send_replace(());
            if operation.state == State::Approved {
                gateway.start(&operation);
            }
            Ok(operation)
        });
        queue.await.map_err(|error| Failure::new(Code::Internal, error.to_string()))?
    }

    /// Runs `submit`, unless `key` was used before: then it replays that request's operation.
    pub async fn once(
        &self,
        caller: &Caller,
        key: Option<&str>,
        request: &str,
        submit: impl Future<Output = Result<Submitted>>,
    ) -> Result<Submitted> {
        let Some(key) = key else { return submit.await };
        check_key("Idempotency-Key", key)?;
        let _alone = self.locks.take(format!("key {} {key}", caller.name)).await;
        let request = hex::encode(Sha256::digest(request));
        match self.store.idempotency_key(&caller.name, key).await? {
            Some((first, id)) if first == request => {
                Ok(Submitted { operation: self.load(&id).await?, duplicate: true })
            }
            Some(_) => Err(Failure::new(
                Code::InvalidRequest,
                "this Idempotency-Key was first used for another request",
            )),
            None => {
                let submitted = submit.await?;
                // The operation exists, so the caller must hear of it whatever happens to the key.
                if let Err(error) =
                    self.store.add_idempotency_key(&caller.name, key, &request, &submitted.operation.id).await
                {
                    tracing::error!(%error, "an Idempotency-Key could not be stored");
                }
                Ok(submitted)
            }
        }
    }
}

pub(super) fn check_key(name: &str, key: &str) -> Result<()> {
    if (1..=LONGEST_KEY).contains(&key.len()) && !key.contains(char::is_control) {
        return Ok(());
    }
    Err(Failure::new(Code::InvalidRequest, format!("{name} must be 1 to {LONGEST_KEY} bytes of plain text")))
}
