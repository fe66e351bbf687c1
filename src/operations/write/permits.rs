//! A press that an agent makes in the fallback tab. The page's request is held in Chrome while the
//! basis is read again and the attempt is committed, so only the clicking differs from any other press.

use std::sync::Arc;

use super::{press::Presser, queue::Queue};
use crate::{
    domain::{AccountName, Attempt, Code, Operation, StepKind},
    operations::Ledger,
    pages::{fallback::HeldWrite, writing::Pages},
    runtime::{Accounts, Failure, Result, Runtime, Settings, Tasks},
    store::{GATEWAY, Store},
};

const NO_PERMIT: &str = "no approved `manual` operation has lent its permit for it";

pub struct Permits {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    tasks: Tasks,
    ledger: Arc<Ledger>,
    presser: Arc<Presser>,
    queue: Arc<Queue>,
}

impl Permits {
    pub fn new(
        runtime: &Runtime,
        ledger: Arc<Ledger>,
        presser: Arc<Presser>,
        queue: Arc<Queue>,
    ) -> Arc<Self> {
        let Runtime { store, settings, accounts, tasks, .. } = runtime.clone();
        Arc::new(Self { store, settings, accounts, tasks, ledger, presser, queue })
    }

    /// Lets the write leave if it is exactly the next press of an approved manual operation, whose id is
    /// then returned. `tab` is the one that holds it.
    pub async fn lend(&self, account: &AccountName, tab: &dyn Pages, write: HeldWrite) -> Option<String> {
        let cleared = async {
            // A write without a permit waits for nobody. One that follows a press waits for its proof.
            let may_lend = |operation: &Operation| {
                let is_left = operation.presses.last().is_some_and(|last| last.attempted_at.is_none());
                operation.account == *account && operation.manual && is_left
            };
            if !self.store.queued_operations().await?.iter().any(may_lend) {
                return Err(Failure::new(Code::RequestBlocked, NO_PERMIT));
            }
            let turn = self.tasks.unless_stopping(self.queue.take_turn(account)).await;
            let (operation, index) = self.lender(account, &write).await?;
            let attempt = self.commit(&operation, index, tab, &write).await?;
            Ok::<_, Failure>((turn, operation, index, attempt))
        };
        let (turn, operation, index, attempt) = match cleared.await {
            Ok(cleared) => cleared,
            Err(failure) => {
                write.refuse(failure.problem.detail);
                return None;
            }
        };
        let (presser, queue, id) = (self.presser.clone(), self.queue.clone(), operation.id.clone());
        let reaction = write.release(&operation, attempt).await;
        self.tasks.spawn(async move {
            // Whatever fails here, the queue finds the press attempted and verifies it.
            presser.verify_released(&operation, index, reaction).await.ok();
            drop(turn);
            queue.start(&operation);
        });
        Some(id)
    }

    /// A write that differs is noted on each operation that it may have been meant for. Their permits stay lent.
    async fn lender(&self, account: &AccountName, write: &HeldWrite) -> Result<(Operation, usize)> {
        self.ledger.expire_overdue().await?;
        self.settings.check_not_stopped(&self.accounts.get(account).await?)?;
        let mut differing = Vec::new();
        for operation in self.store.queued_operations().await? {
            let is_lent = operation.account == *account && operation.lends_its_permit();
            match (operation.current_press().filter(|_| is_lent), write.compare(&operation)) {
                (Some((index, _)), Some(Ok(()))) => return Ok((operation, index)),
                (Some((_, press)), Some(Err(difference))) => {
                    let wanted = press.edit.as_ref().map_or("its reply".into(), ToString::to_string);
                    differing.push((operation.id, wanted, difference));
                }
                _ => {}
            }
        }
        let mut why = NO_PERMIT.to_owned();
        for (id, wanted, difference) in differing {
            why = format!("{difference}; operation {id} lends its permit only for {wanted}");
            let detail = format!("a request of the fallback tab was blocked, because {difference}");
            self.ledger.update(&id, GATEWAY, |_| Ok((StepKind::Blocked, detail))).await?;
        }
        Err(Failure::new(Code::RequestBlocked, why))
    }

    /// Ends the operation if it can no longer be made.
    async fn commit(
        &self,
        operation: &Operation,
        index: usize,
        tab: &dyn Pages,
        write: &HeldWrite,
    ) -> Result<Attempt> {
        let why = match self.presser.commit_held(operation, index, tab, write).await {
            Ok(Some(attempt)) => return Ok(attempt),
            Ok(None) => "the page gave it up before it could leave; the permit is still lent".into(),
            Err(failure) if failure.problem.code.holds_work() => {
                format!("{failure}; the permit is still lent")
            }
            Err(failure) => {
                let why = format!("operation {} cannot go on: {failure}", operation.id);
                if !self.tasks.is_stopping() {
                    let aborted = self.ledger.abort(&operation.id, failure).await;
                    // A commit whose answer was lost leaves a press to verify.
                    self.queue.start(operation);
                    aborted?;
                }
                why
            }
        };
        Err(Failure::new(Code::RequestBlocked, why))
    }
}
