//! Screenshots, as callers see them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Failure, Gateway, Result};
use crate::domain::{Caller, Code, Scope, Shot};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Screenshot {
    /// `before`, `before_press`, `after`, `failure`, `recheck` or `read`.
    pub step: String,
    /// Needs a token.
    pub url: String,
    /// Absolute, on the serving machine.
    pub path: String,
    pub sha256: String,
    pub at: DateTime<Utc>,
}

impl Gateway {
    pub fn describe(&self, shot: &Shot) -> Screenshot {
        Screenshot {
            step: shot.step.clone(),
            url: format!("/screenshots/{}", shot.sha256),
            path: self.evidence.path(&shot.sha256).display().to_string(),
            sha256: shot.sha256.clone(),
            at: shot.at,
        }
    }

    pub async fn screenshot(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        caller.require_any(&[Scope::Read, Scope::Approve])?;
        let sha256 = sha256.to_ascii_lowercase();
        if !self.store.screenshot_accounts(&sha256).await?.iter().any(|account| caller.sees(account)) {
            return Err(Failure::new(Code::NotFound, "there is no such screenshot"));
        }
        Ok(self.evidence.load(&sha256).await?)
    }
}
