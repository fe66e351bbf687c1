//! The write path, the same for a reply and a calendar change. For each press in turn:
//! read again, prepare and read back, commit, press once, verify on a fresh load.

mod head_start;
mod hold;
mod manual;
mod nights;
mod patience;
mod press;
mod queued;
mod recheck;
mod recheck_later;
mod reply;
mod tabs;
mod verify;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use chrono::Utc;

pub(super) use self::{head_start::HeadStart, tabs::Beside};
use self::{
    head_start::{lane, turn},
    tabs::Tabs,
};
use super::{Failure, Gateway, Result};
use crate::{
    domain::{Code, Operation, PressState},
    store::GATEWAY,
};

/// What is left of an operation after a turn.
enum Next {
    Nothing,
    /// A turn, once its account can be used again.
    Held,
    /// With the next press's tabs, if the proof of the last has loaded them.
    Turn(Option<Box<Tabs>>),
}

/// How a store that is locked or full is waited out: for about an hour.
fn until_the_store_returns() -> ExponentialBuilder {
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(30)).with_max_times(120)
}

impl Gateway {
    /// Carries an approved operation to its end, on a task that outlives any request.
    pub(super) fn start(&self, operation: &Operation, mut head_start: Option<HeadStart>) {
        let (gateway, operation) = (self.clone(), operation.clone());
        if self.node.is_some() {
            return self.enqueue_later(operation);
        }
        if operation.manual {
            self.take_back_later(&operation);
        }
        self.tasks.spawn(async move {
            // If the store fails here, it only does not say that it waits.
            gateway.join_hold(&operation).await.ok();
            // One calendar operation at a time joins the account's queue, a press at a time, so a
            // reply waits for one press at most.
            let _lane = match head_start.as_mut().and_then(|start| start.lane.take()) {
                None if operation.calendar().is_some() && !operation.manual => {
                    Some(gateway.locks.take(lane(&operation.account)).await)
                }
                held => held,
            };
            loop {
                match (|| gateway.advance(&operation, head_start.take()))
                    .retry(until_the_store_returns())
                    .when(|_| !gateway.stopping.is_cancelled())
                    .notify(
                        |error, _| tracing::warn!(operation = operation.id, %error, "waiting for the store"),
                    )
                    .await
                {
                    // Whoever waited goes first, and may change what the tabs have read.
                    Ok(Next::Turn(tabs)) => {
                        head_start = tabs.and_then(|tabs| {
                            let turn = gateway.locks.try_take(turn(&operation.account))?;
                            Some(HeadStart { turn, lane: None, tabs: *tabs })
                        });
                    }
                    Ok(Next::Held) => gateway.outwait_hold(&operation.id).await,
                    Ok(Next::Nothing) => break gateway.recheck_later(&operation.id),
                    Err(error) => {
                        tracing::error!(operation = operation.id, %error, "left queued until the next start");
                        break;
                    }
                }
            }
        });
    }

    /// Takes the operation's next turn in its account's queue. Safe to call again after any error:
    /// it goes by the stored state, in which a press that was committed is never planned again.
    async fn advance(&self, queued: &Operation, head_start: Option<HeadStart>) -> Result<Next> {
        let (_turn, tabs) = match head_start {
            Some(HeadStart { turn, tabs, .. }) => (turn, Some(tabs)),
            None => (self.locks.take(turn(&queued.account)).await, None),
        };
        if self.stopping.is_cancelled() || !self.holds(&queued.account).await? {
            return Ok(Next::Nothing);
        }
        self.expire_overdue().await?;
        let operation = self.load(&queued.id).await?;
        if self.is_held(&operation).await? {
            return Ok(Next::Held);
        }
        let operation = self.end_hold(operation).await?;
        let outcome = match operation.current_press() {
            _ if operation.state.has_ended() => return Ok(Next::Nothing),
            Some((index, press)) if press.state == PressState::Attempted => {
                return self.verify(&operation, index).await.map(|()| Next::Turn(None));
            }
            _ if self.settings.read_only => return Ok(Next::Nothing),
            Some((index, _)) if operation.manual => match operation.may_press(index, Utc::now()) {
                Ok(()) => return Ok(Next::Nothing),
                Err(problem) => Err(problem.into()),
            },
            Some((index, _)) => self.make_press(&operation, index, tabs).await,
            None => self.confirm_unchanged(&operation, tabs).await.map(|()| None),
        };
        match outcome {
            Ok(tabs) => return Ok(Next::Turn(tabs.map(Box::new))),
            Err(_) if self.stopping.is_cancelled() => {}
            Err(failure) if failure.problem.code.holds_work() => self.hold(&operation, failure).await?,
            Err(failure) => self.abort(&operation.id, failure).await?,
        }
        Ok(Next::Turn(None))
    }

    /// Verifies a press that was under way when the service last stopped.
    pub(super) async fn recover(&self, operation: &Operation) {
        if operation.current_press().is_none_or(|(_, press)| press.state != PressState::Attempted) {
            return;
        }
        if let Err(error) = self.advance(operation, None).await {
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
