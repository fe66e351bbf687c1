//! Screenshots, as callers see them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Caller, Code, Scope, Shot},
    evidence::{Difference, EvidenceError},
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Screenshot {
    /// `before`, `before_press`, `after`, `failure`, `recheck`, `read` or `browser`.
    pub step: String,
    /// Needs a token.
    pub url: String,
    /// Absolute, on the serving machine.
    pub path: String,
    pub sha256: String,
    pub at: DateTime<Utc>,
    /// When retention removed the picture.
    pub removed_at: Option<DateTime<Utc>>,
}

impl Gateway {
    pub fn describe(&self, shot: &Shot) -> Screenshot {
        Screenshot {
            step: shot.step.clone(),
            url: format!("/screenshots/{}", shot.sha256),
            path: self.evidence.path(&shot.sha256).display().to_string(),
            sha256: shot.sha256.clone(),
            at: shot.at,
            removed_at: shot.removed_at,
        }
    }

    pub async fn screenshot(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        let sha256 = self.check_may_see(caller, sha256).await?;
        match (self.evidence.load(&sha256).await, self.store.removal(&sha256).await?) {
            (Err(EvidenceError::Missing), Some((at, reason))) => Err(Failure::new(
                Code::NotFound,
                format!("retention removed this screenshot at {at}: {reason}"),
            )),
            (loaded, _) => Ok(loaded?),
        }
    }

    /// A small JPEG.
    pub async fn thumbnail(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        Ok(self.evidence.thumbnail(&self.check_may_see(caller, sha256).await?).await?)
    }

    pub async fn difference(&self, caller: &Caller, before: &str, after: &str) -> Result<Difference> {
        let (before, after) =
            (self.check_may_see(caller, before).await?, self.check_may_see(caller, after).await?);
        Ok(self.evidence.difference(&before, &after).await?)
    }

    /// Returns the hash as it names the file.
    async fn check_may_see(&self, caller: &Caller, sha256: &str) -> Result<String> {
        caller.require_any(&[Scope::Read, Scope::Approve, Scope::Browser])?;
        let sha256 = sha256.to_ascii_lowercase();
        if !self.store.screenshot_accounts(&sha256).await?.iter().any(|account| caller.sees(account)) {
            return Err(Failure::new(Code::NotFound, "there is no such screenshot"));
        }
        Ok(sha256)
    }
}
