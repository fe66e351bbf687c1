//! Each account's line of approved work, in which one press is made at a time. On SQLite a task waits
//! for each operation's turns; on PostgreSQL the turns are jobs, in `shared`.

mod hold;
mod shared;

use std::sync::Arc;

use backon::Retryable;
use chrono::Utc;
use futures_util::future::join_all;
use tokio::sync::OwnedMutexGuard;

use super::{open_tab::OpenTab, press::Presser, recheck::Rechecks, until_the_store_returns};
use crate::{
    domain::{AccountName, Operation, PressState, State},
    operations::{Ledger, timetable::Timetables},
    runtime::{Accounts, Locks, Result, Runtime, Settings, Tasks, ThisNode},
    store::{Store, Transaction},
};

/// An account's turn to press.
pub struct Turn {
    press: OwnedMutexGuard<()>,
    /// Its turn for a whole run.
    run: Option<OwnedMutexGuard<()>>,
}

impl Turn {
    /// Whoever waits for it holds its lock too.
    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(OwnedMutexGuard::mutex(&self.press)) > 1
    }
}

/// A turn, with the page that was loaded during it.
pub struct HeadStart {
    pub turn: Turn,
    pub tab: OpenTab,
}

/// What is left of an operation after a turn.
enum Next {
    Nothing,
    /// A turn, once its account can be used again.
    Held,
    /// With the next press's tab, if the proof of the last has loaded it.
    Turn(Option<Box<OpenTab>>),
}

pub struct Queue {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    tasks: Tasks,
    ledger: Arc<Ledger>,
    presser: Arc<Presser>,
    rechecks: Arc<Rechecks>,
    timetables: Arc<Timetables>,
    presses: Locks,
    runs: Locks,
}

impl Queue {
    pub fn new(
        runtime: &Runtime,
        ledger: Arc<Ledger>,
        presser: Arc<Presser>,
        rechecks: Arc<Rechecks>,
        timetables: Arc<Timetables>,
    ) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, tasks, .. } = runtime.clone();
        Arc::new(Self {
            store,
            settings,
            accounts,
            node,
            tasks,
            ledger,
            presser,
            rechecks,
            timetables,
            presses: Default::default(),
            runs: Default::default(),
        })
    }

    fn is_shared(&self) -> bool {
        self.store.is_shared()
    }

    /// Commits a draft's transaction, and queues the operation if that has approved it.
    pub async fn commit(
        self: &Arc<Self>,
        mut transaction: Transaction,
        operation: Operation,
        head_start: Option<HeadStart>,
    ) -> Result<Operation> {
        let (queue, is_approved) = (self.clone(), operation.state == State::Approved);
        if is_approved && self.is_shared() {
            transaction.enqueue_turn(&operation).await?;
        }
        // A caller who hung up between these two would strand an approval.
        let queued = self.tasks.detached(async move {
            transaction.commit().await?;
            queue.ledger.note_change();
            if is_approved && !queue.is_shared() {
                queue.carry_out(&operation, head_start);
            }
            Ok(operation)
        });
        queued.await
    }

    /// Goes on with what the last run left: attempted presses are only verified, and approved work follows them.
    pub async fn resume(self: &Arc<Self>) -> Result<()> {
        let mut elsewhere = self.accounts.all().await?;
        elsewhere.retain(|account| !self.node.is_here(account));
        let is_ours = |operation: &Operation| elsewhere.iter().all(|other| other.name != operation.account);
        for doubtful in self.store.unresolved_operations().await?.into_iter().filter(is_ours) {
            self.rechecks.schedule(&doubtful.id);
        }
        let queued = Vec::from_iter(self.store.queued_operations().await?.into_iter().filter(is_ours));
        let queue = self.clone();
        self.tasks.spawn(async move {
            // A job does this by itself.
            if !queue.is_shared() {
                join_all(queued.iter().map(|operation| queue.recover(operation))).await;
            }
            queued.iter().for_each(|operation| queue.start(operation));
        });
        Ok(())
    }

    /// Carries an open operation on to its end.
    pub fn start(self: &Arc<Self>, operation: &Operation) {
        if self.is_shared() { self.enqueue_later(operation.clone()) } else { self.carry_out(operation, None) }
    }

    pub async fn take_turn(&self, account: &AccountName) -> Turn {
        Turn { press: self.presses.take(account.to_string()).await, run: None }
    }

    /// The account's turn, if nobody has or awaits it. Where jobs give the turns there is none to take.
    pub fn free_turn(&self, account: &AccountName, begins_a_run: bool) -> Option<Turn> {
        if self.is_shared() {
            return None;
        }
        let run = if begins_a_run { Some(self.runs.try_take(account.to_string())?) } else { None };
        Some(Turn { press: self.presses.try_take(account.to_string())?, run })
    }

    /// On a task that outlives any request.
    fn carry_out(self: &Arc<Self>, operation: &Operation, mut head_start: Option<HeadStart>) {
        if operation.manual {
            self.take_back_later(operation);
        }
        let (queue, operation) = (self.clone(), operation.clone());
        self.tasks.spawn(async move {
            queue.outwait_time(&operation).await;
            // If the store fails here, it only does not say that it waits.
            queue.join_hold(&operation).await.ok();
            // One run at a time joins the account's line, and ends its turn when a reply waits.
            let _run = match head_start.as_mut().and_then(|start| start.turn.run.take()) {
                None if operation.is_a_run() && !operation.manual => {
                    Some(queue.runs.take(operation.account.to_string()).await)
                }
                held => held,
            };
            loop {
                let next = (|| queue.advance(&operation, head_start.take()))
                    .retry(until_the_store_returns())
                    .when(|_| !queue.tasks.is_stopping())
                    .notify(|error, _| tracing::warn!(operation = operation.id, %error, "waiting for the store"));
                match next.await {
                    // Whoever waited goes first, and may change what the tab has read.
                    Ok(Next::Turn(tab)) => {
                        head_start = tab.and_then(|tab| {
                            Some(HeadStart { turn: queue.free_turn(&operation.account, false)?, tab: *tab })
                        });
                    }
                    Ok(Next::Held) => queue.outwait_hold(&operation.id).await,
                    Ok(Next::Nothing) => break queue.rechecks.schedule(&operation.id),
                    Err(error) => {
                        break tracing::error!(operation = operation.id, %error, "left queued until the next start");
                    }
                }
            }
        });
    }

    /// Takes the operation's next turn in its account's queue. Safe to call again after any error:
    /// it goes by the stored state, in which a press that was committed is never planned again.
    async fn advance(&self, queued: &Operation, head_start: Option<HeadStart>) -> Result<Next> {
        let (turn, tab) = match head_start {
            Some(HeadStart { turn, tab }) => (turn, Some(tab)),
            None => (self.take_turn(&queued.account).await, None),
        };
        if self.tasks.is_stopping() || !self.is_ours(&queued.account).await? {
            return Ok(Next::Nothing);
        }
        self.ledger.expire_overdue().await?;
        let operation = self.ledger.load(&queued.id).await?;
        if self.is_held(&operation).await? {
            return Ok(Next::Held);
        }
        let operation = self.end_hold(operation).await?;
        let outcome = match operation.current_press() {
            _ if operation.state.has_ended() => return Ok(Next::Nothing),
            Some((_, press)) if press.state == PressState::Attempted => {
                return self.presser.verify(&operation).await.map(|()| Next::Turn(None));
            }
            _ if self.settings.read_only => return Ok(Next::Nothing),
            Some((index, _)) if operation.manual => match operation.may_press(index, Utc::now()) {
                Ok(()) => return Ok(Next::Nothing),
                Err(problem) => Err(problem.into()),
            },
            Some((index, _)) => match Box::pin(self.timetables.check_before_press(&operation)).await {
                Ok(()) => self.presser.press(&operation, index, tab, &|| turn.is_awaited()).await,
                Err(failure) => Err(failure),
            },
            None => self.presser.confirm_unchanged(&operation, tab).await.map(|()| None),
        };
        match outcome {
            // Among jobs the next turn is another one, which the tab would not reach.
            Ok(Some(tab)) if self.is_shared() => tab.pages.leave(),
            Ok(tab) => return Ok(Next::Turn(tab.map(Box::new))),
            Err(_) if self.tasks.is_stopping() => {}
            Err(failure) if failure.problem.code.holds_work() => self.hold(&operation, failure).await?,
            Err(failure) => {
                self.ledger.abort(&operation.id, failure).await?;
                // A scheduled message may have to be drafted anew.
                operation.occasion().inspect(|_| self.timetables.note_change());
            }
        }
        Ok(Next::Turn(None))
    }

    /// Verifies the presses that were under way when the service last stopped.
    async fn recover(&self, operation: &Operation) {
        if operation.current_press().is_none_or(|(_, press)| press.state != PressState::Attempted) {
            return;
        }
        if let Err(error) = self.advance(operation, None).await {
            tracing::error!(operation = operation.id, %error, "its verdict could not be stored yet");
        }
    }

    /// Whether this process still speaks for the account's node.
    async fn is_ours(&self, account: &AccountName) -> Result<bool> {
        Ok(!self.is_shared()
            || self.store.begin().await?.check_holder(account, self.node.run()).await?.is_ok())
    }

    /// Ends a manual operation when its ten minutes are up, unless it has ended by then.
    fn take_back_later(self: &Arc<Self>, operation: &Operation) {
        let (queue, operation) = (self.clone(), operation.clone());
        self.tasks.spawn(async move {
            let due = async {
                while let Ok(left) = (operation.expires_at - Utc::now()).to_std() {
                    tokio::time::sleep(left).await;
                }
            };
            if queue.tasks.unless_stopping(due).await.is_some()
                && let Err(error) = queue.advance(&operation, None).await
            {
                tracing::warn!(operation = operation.id, code = %error.problem.code, "its lapse could not be stored yet");
            }
        });
    }
}
