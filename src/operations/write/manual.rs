//! A press that an agent makes in the fallback tab. The page's request is held in Chrome while the
//! basis is read again and the attempt is committed, so only the clicking differs from any other press.

use chrono::Utc;

use super::{head_start, nights, patience::SITE_ERRORS, press::Stage, reply, tabs::Tabs};
use crate::{
    domain::{AccountName, Attempt, Code, Operation, Work},
    operations::{Failure, Gateway, Result},
    pages::{Visit, calendar::Way, fallback::HeldWrite},
    store::GATEWAY,
};

const NO_PERMIT: &str = "no approved `manual` operation has lent its permit for it";

impl Gateway {
    /// Lets the write leave if it is exactly the next press of an approved manual operation, whose id is
    /// then returned. `tab` is the one that holds it.
    pub(in crate::operations) async fn lend_permit(
        &self,
        account: &AccountName,
        tab: &Visit,
        write: HeldWrite,
    ) -> Option<String> {
        let cleared = async {
            // A write without a permit waits for nobody. One that follows a press waits for its proof.
            let may_lend = |operation: &Operation| {
                let is_left = operation.presses.last().is_some_and(|last| last.attempted_at.is_none());
                operation.account == *account && operation.manual && is_left
            };
            if !self.store.queued_operations().await?.iter().any(may_lend) {
                return Err(Failure::new(Code::RequestBlocked, NO_PERMIT));
            }
            let turn = self.stopping.run_until_cancelled(self.locks.take(head_start::turn(account))).await;
            let (operation, index) = self.lender(account, &write).await?;
            let attempt = self.commit_held(&operation, index, tab, &write).await?;
            Ok::<_, Failure>((turn, operation, index, attempt))
        };
        let (turn, operation, index, attempt) = match cleared.await {
            Ok(cleared) => cleared,
            Err(failure) => {
                write.refuse(failure.problem.detail);
                return None;
            }
        };
        let (gateway, id) = (self.clone(), operation.id.clone());
        let reaction = write.release(&operation, attempt).await;
        self.tasks.spawn(async move {
            let pressed = gateway.update(&operation.id, GATEWAY, |operation| {
                operation.presses[index].reaction = Some(reaction);
                Ok((
                    "pressed".into(),
                    "one request left the fallback tab, checked against the approval".into(),
                ))
            });
            // Whatever fails here, `start` finds the press attempted and verifies it.
            if let Ok(pressed) = pressed.await {
                gateway.verify(&pressed, index).await.ok();
            }
            drop(turn);
            gateway.start(&operation, None);
        });
        Some(id)
    }

    /// A write that differs is noted on each operation that it may have been meant for. Their permits stay lent.
    async fn lender(&self, account: &AccountName, write: &HeldWrite) -> Result<(Operation, usize)> {
        self.expire_overdue().await?;
        self.check_not_stopped(&self.account(account).await?)?;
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
            self.update(&id, GATEWAY, |_| Ok(("blocked".into(), detail))).await?;
        }
        Err(Failure::new(Code::RequestBlocked, why))
    }

    /// Ends the operation if it can no longer be made.
    async fn commit_held(
        &self,
        operation: &Operation,
        index: usize,
        tab: &Visit,
        write: &HeldWrite,
    ) -> Result<Attempt> {
        let committed = async {
            operation.may_press(index, Utc::now())?;
            self.check_prices(operation)?;
            let account = self.account(&operation.account).await?;
            if let Some(reply) = operation.reply() {
                self.pace_send(&account, &reply.thread_id).await;
            }
            let read = || async {
                let (session, Tabs { main: visit, ahead, read_from, .. }) =
                    self.tabs_for(operation, index, Way::Usual, None).await?;
                let stage = Stage { session: &session, visit: &visit, operation };
                let before = match &operation.work {
                    Work::Reply(wanted) => reply::read_again(&stage, wanted).await,
                    Work::Calendar(work) => nights::read_and_record(&stage, ahead, work, index).await,
                };
                let read_from = read_from.good_until(visit.read_since() + session.reading_lifetime());
                Ok((session.end(visit, before).await?, read_from, session))
            };
            let (before, read_from, session) = self.patiently(&operation.id, SITE_ERRORS, read).await?;
            if !write.is_wanted() {
                return Ok(None);
            }
            let stage = Stage { session: &session, visit: tab, operation };
            stage
                .record("prepared", "before_press", "the page's request is exactly what was approved".into())
                .await?;
            self.check_not_stopped(&self.account(&operation.account).await?)?;
            if !write.is_wanted() || self.stopping.is_cancelled() {
                return Ok(None);
            }
            let attempt =
                self.store.commit_attempt(&operation.id, index, before, read_from, self.run()).await??;
            self.changed.send_replace(());
            if let Some(reply) = operation.reply() {
                self.note_send(&account, &reply.thread_id);
            }
            Ok::<_, Failure>(Some(attempt))
        };
        match committed.await {
            Ok(attempt) => attempt.ok_or_else(|| {
                Failure::new(
                    Code::RequestBlocked,
                    "the page gave it up before it could leave; the permit is still lent",
                )
            }),
            Err(Failure { problem, .. }) if problem.code.holds_work() => {
                Err(Failure::new(Code::RequestBlocked, format!("{problem}; the permit is still lent")))
            }
            Err(failure) => {
                let why = format!("operation {} cannot go on: {failure}", operation.id);
                if !self.stopping.is_cancelled() {
                    let aborted = self.abort(&operation.id, failure).await;
                    // A commit whose answer was lost leaves a press to verify.
                    self.start(operation, None);
                    aborted?;
                }
                Err(Failure::new(Code::RequestBlocked, why))
            }
        }
    }

    /// Ends the operation when its ten minutes are up, unless it has ended by then.
    pub(super) fn take_back_later(&self, operation: &Operation) {
        let (gateway, operation) = (self.clone(), operation.clone());
        self.tasks.spawn(async move {
            let due = async {
                while let Ok(left) = (operation.expires_at - Utc::now()).to_std() {
                    tokio::time::sleep(left).await;
                }
            };
            if gateway.stopping.run_until_cancelled(due).await.is_some()
                && let Err(error) = gateway.advance(&operation, None).await
            {
                tracing::warn!(operation = operation.id, code = %error.problem.code, "its lapse could not be stored yet");
            }
        });
    }
}
