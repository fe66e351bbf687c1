//! Approved work waits out a pause, a challenge or a sign-out, until it expires.

use std::time::Duration;

use chrono::Utc;

use crate::{
    domain::{Code, Operation, Problem, State},
    operations::{Failure, Gateway, Result},
    store::GATEWAY,
};

/// Another process or node may be the one that puts the account right, and cannot wake us.
const POLL: Duration = Duration::from_secs(1);

impl Gateway {
    pub(super) async fn hold(&self, id: &str, failure: Failure) -> Result<()> {
        let held = self.update(id, GATEWAY, |operation| {
            operation.require(&[State::Approved, State::Attempted], "held")?;
            operation.error = Some(failure.problem.clone());
            operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
            Ok(("waiting".into(), failure.problem.detail))
        });
        match held.await {
            Err(failure) if failure.problem.code != Code::Conflict => Err(failure),
            _ => Ok(()),
        }
    }

    pub(super) async fn is_held(&self, operation: &Operation) -> Result<bool> {
        Ok(operation.held_by().is_some()
            && !operation.has_expired(Utc::now())
            && operation.is_still_held(&self.account(&operation.account).await?))
    }

    pub(super) async fn end_hold(&self, operation: Operation) -> Result<Operation> {
        if operation.held_by().is_none() || operation.has_expired(Utc::now()) {
            return Ok(operation);
        }
        let resumed = self.update(&operation.id, GATEWAY, |operation| {
            operation.held_by().ok_or_else(|| Problem::new(Code::Conflict, "it ended meanwhile"))?;
            operation.error = None;
            Ok(("resumed".into(), "the account can be used again, so the page is read anew".into()))
        });
        resumed.await
    }

    /// Returns when the operation may go on, has ended or has expired, or the service stops.
    pub(super) async fn outwait_hold(&self, id: &str) {
        let is_held = async || self.is_held(&self.load(id).await?).await;
        let wait = async {
            while is_held().await.unwrap_or(true) {
                tokio::time::sleep(POLL).await;
            }
        };
        self.stopping.run_until_cancelled(wait).await;
    }
}
