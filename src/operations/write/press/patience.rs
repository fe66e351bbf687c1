//! Approved work outlasts a browser that is busy or has crashed. Only steps that write nothing are repeated.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use chrono::Utc;

use super::Presser;
use crate::{
    domain::{Code, PressState},
    runtime::Result,
};

const CRASHES: usize = 6;
const WHILE_BUSY: Duration = Duration::from_secs(1);

/// How often a site's error is tried again before a press. After one, the later looks do that.
pub(super) const SITE_ERRORS: usize = 2;

impl Presser {
    /// Runs `steps` of operation `id` until they succeed, or fail for a reason that will not pass.
    pub(super) async fn patiently<T, Steps: Future<Output = Result<T>>>(
        &self,
        id: &str,
        site_errors: usize,
        steps: impl Fn() -> Steps,
    ) -> Result<T> {
        let pauses = |times| {
            ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(times).build()
        };
        let (mut after_a_crash, mut after_an_error) = (pauses(CRASHES), pauses(site_errors));
        loop {
            let failure = match steps().await {
                Ok(done) => return Ok(done),
                Err(failure) => failure,
            };
            let pause = match failure.problem.code {
                _ if failure.busy => Some(WHILE_BUSY),
                Code::Overloaded => Some(WHILE_BUSY),
                Code::BrowserUnavailable => after_a_crash.next(),
                Code::SiteError => after_an_error.next(),
                _ => None,
            };
            let Some(pause) = pause else { return Err(failure) };
            tracing::debug!(operation = id, code = %failure.problem.code, "trying again");
            if self.tasks.unless_stopping(tokio::time::sleep(pause)).await.is_none() {
                return Err(failure);
            }
            self.ledger.expire_overdue().await?;
            let operation = self.ledger.load(id).await?;
            if operation.state.has_ended() || operation.has_expired(Utc::now()) {
                return Err(failure);
            }
            if let Some((index, press)) = operation.current_press()
                && press.state == PressState::Planned
            {
                operation.may_press(index, Utc::now())?;
            }
        }
    }
}
