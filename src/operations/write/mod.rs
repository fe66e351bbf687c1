//! The write path, the same for a reply and a calendar change. For each press in turn:
//! read again, prepare and read back, commit, press once, verify on a fresh load.

mod manual;
mod nights;
mod patience;
mod press;
mod recheck;
mod recheck_later;
mod reply;
mod verify;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use chrono::Utc;

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Code, Operation, PressState},
    store::GATEWAY,
};

/// How a store that is locked or full is waited out: for about an hour.
fn until_the_store_returns() -> ExponentialBuilder {
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(30)).with_max_times(120)
}

impl Gateway {
    /// Carries an approved operation to its end, on a task that outlives any request.
    pub(super) fn start(&self, operation: &Operation) {
        let (gateway, operation) = (self.clone(), operation.clone());
        if operation.manual {
            self.take_back_later(&operation);
        }
        self.tasks.spawn(async move {
            // One calendar operation at a time joins the account's queue, a press at a time, so a
            // reply waits for one press at most.
            let _lane = match operation.reply().is_some() || operation.manual {
                true => None,
                false => Some(gateway.locks.take(format!("calendar {}", operation.account)).await),
            };
            let advance = || gateway.advance(&operation);
            loop {
                match advance
                    .retry(until_the_store_returns())
                    .when(|_| !gateway.stopping.is_cancelled())
                    .notify(
                        |error, _| tracing::warn!(operation = operation.id, %error, "waiting for the store"),
                    )
                    .await
                {
                    Ok(true) => {}
                    Ok(false) => break gateway.recheck_later(&operation.id),
                    Err(error) => {
                        tracing::error!(operation = operation.id, %error, "left queued until the next start");
                        break;
                    }
                }
            }
        });
    }

    /// Takes the operation's next turn in its account's queue, and tells whether there may be
    /// another. Safe to call again after any error: it goes by the stored state, in which a press
    /// that was committed is never planned again.
    async fn advance(&self, queued: &Operation) -> Result<bool> {
        let _turn = self.locks.take(format!("press {}", queued.account)).await;
        if self.stopping.is_cancelled() {
            return Ok(false);
        }
        self.expire_overdue().await?;
        let operation = self.load(&queued.id).await?;
        let outcome = match operation.current_press() {
            _ if operation.state.has_ended() => return Ok(false),
            Some((index, press)) if press.state == PressState::Attempted => {
                return self.verify(&operation, index).await.map(|()| true);
            }
            _ if self.settings.read_only => return Ok(false),
            Some((index, _)) if operation.manual => match operation.may_press(index, Utc::now()) {
                Ok(()) => return Ok(false),
                Err(problem) => Err(problem.into()),
            },
            Some((index, _)) => self.make_press(&operation, index).await,
            None => self.confirm_unchanged(&operation).await,
        };
        if let Err(failure) = outcome
            && !self.stopping.is_cancelled()
        {
            self.abort(&operation.id, failure).await?;
        }
        Ok(true)
    }

    /// Verifies a press that was under way when the service last stopped.
    pub(super) async fn recover(&self, operation: &Operation) {
        let Some((index, _)) =
            operation.current_press().filter(|(_, press)| press.state == PressState::Attempted)
        else {
            return;
        };
        let _turn = self.locks.take(format!("press {}", operation.account)).await;
        if let Err(error) = self.verify(operation, index).await {
            tracing::error!(operation = operation.id, %error, "its verdict could not be stored yet");
        }
    }

    /// Ends an operation between presses. Does nothing to one that has ended or has a press to verify.
    pub(super) async fn abort(&self, id: &str, failure: Failure) -> Result<()> {
        let aborted = self.update(id, GATEWAY, |operation| {
            operation.stop(failure.problem.clone())?;
            operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
            Ok((operation.state.to_string(), failure.problem.detail))
        });
        match aborted.await {
            Err(failure) if failure.problem.code != Code::Conflict => Err(failure),
            _ => Ok(()),
        }
    }
}
