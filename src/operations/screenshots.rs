//! Screenshots, as callers see them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Caller, Code, NodeName, Scope, Shot},
    evidence::{Difference, Evidence, EvidenceError},
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Screenshot {
    /// `before`, `before_press`, `after`, `failure`, `recheck`, `read` or `browser`.
    pub step: String,
    /// Needs a token.
    pub url: String,
    /// Absolute, on the serving machine, or else on `node`.
    pub path: String,
    /// Among several nodes, the one that keeps the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<NodeName>,
    pub sha256: String,
    pub at: DateTime<Utc>,
    /// When retention removed the picture.
    pub removed_at: Option<DateTime<Utc>>,
}

impl Gateway {
    pub fn describe(&self, shot: &Shot) -> Screenshot {
        let elsewhere =
            shot.kept_on.as_ref().filter(|place| self.node().is_some_and(|own| *own != place.node));
        Screenshot {
            node: shot.kept_on.as_ref().map(|place| place.node.clone()),
            step: shot.step.clone(),
            url: format!("/screenshots/{}", shot.sha256),
            path: elsewhere.map_or_else(
                || self.evidence.path(&shot.sha256).display().to_string(),
                |place| place.path.clone(),
            ),
            sha256: shot.sha256.clone(),
            at: shot.at,
            removed_at: shot.removed_at,
        }
    }

    /// From whichever node keeps it.
    pub async fn screenshot(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        let mut found = self.own_screenshot(caller, sha256).await;
        if found.as_ref().is_err_and(|failure| failure.problem.code == Code::NotFound) {
            let sha256 = self.check_may_see(caller, sha256).await?;
            for node in self.other_keepers(&sha256).await? {
                if found.is_err() {
                    found = self.screenshot_from(&node, caller, &sha256).await;
                }
            }
        }
        found
    }

    pub(super) async fn other_keepers(&self, sha256: &str) -> Result<Vec<NodeName>> {
        let Some(own) = self.node() else { return Ok(Vec::new()) };
        Ok(self.store.screenshot_nodes(sha256).await?.into_iter().filter(|node| node != own).collect())
    }

    pub(super) async fn screenshot_from(
        &self,
        node: &NodeName,
        caller: &Caller,
        sha256: &str,
    ) -> Result<Vec<u8>> {
        let png = self.ask(node, caller, &format!("/screenshots/{sha256}")).await?;
        Ok(Evidence::checked(png.into(), sha256)?)
    }

    pub async fn own_screenshot(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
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
        Ok(Evidence::thumbnail(self.screenshot(caller, sha256).await?).await?)
    }

    pub async fn difference(&self, caller: &Caller, before: &str, after: &str) -> Result<Difference> {
        let (before, after) = (self.screenshot(caller, before).await?, self.screenshot(caller, after).await?);
        Ok(Evidence::difference(before, after).await?)
    }

    /// Returns the hash as it names the file.
    async fn check_may_see(&self, caller: &Caller, sha256: &str) -> Result<String> {
        caller.require_any(&[Scope::Read, Scope::Approve, Scope::Browser])?;
        let sha256 = sha256.to_ascii_lowercase();
        if !self.store.has_screenshot(&sha256, caller.account.as_ref()).await? {
            return Err(Failure::new(Code::NotFound, "there is no such screenshot"));
        }
        Ok(sha256)
    }
}
