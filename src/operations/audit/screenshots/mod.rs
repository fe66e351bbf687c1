//! Showing screenshots to those who may see them.

mod verify;

use std::sync::Arc;

use crate::{
    domain::{Caller, Code, NodeName, Scope, Shot},
    evidence::{Difference, Evidence, EvidenceError},
    operations::Peers,
    runtime::{Failure, Pictures, Result, Runtime, ThisNode},
    store::Store,
    wire::Screenshot,
};

pub struct Screenshots {
    store: Store,
    node: Arc<ThisNode>,
    pictures: Arc<Pictures>,
    peers: Arc<Peers>,
}

impl Screenshots {
    pub fn new(runtime: &Runtime, peers: Arc<Peers>) -> Arc<Self> {
        let Runtime { store, node, pictures, .. } = runtime.clone();
        Arc::new(Self { store, node, pictures, peers })
    }

    pub fn describe(&self, shot: &Shot) -> Screenshot {
        self.pictures.describe(shot)
    }

    /// From whichever node keeps it.
    pub async fn load(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        let mut found = self.load_own(caller, sha256).await;
        if found.as_ref().is_err_and(|failure| failure.problem.code == Code::NotFound) {
            let sha256 = self.check_may_see(caller, sha256).await?;
            for node in self.other_keepers(&sha256).await? {
                if found.is_err() {
                    found = self.load_from(&node, caller, &sha256).await;
                }
            }
        }
        found
    }

    async fn other_keepers(&self, sha256: &str) -> Result<Vec<NodeName>> {
        let Some(own) = self.node.name() else { return Ok(Vec::new()) };
        Ok(self.store.screenshot_nodes(sha256).await?.into_iter().filter(|node| node != own).collect())
    }

    async fn load_from(&self, node: &NodeName, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        let png = self.peers.ask(node, caller, &format!("/screenshots/{sha256}")).await?;
        Ok(Evidence::checked(png.into(), sha256)?)
    }

    pub async fn load_own(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        let sha256 = self.check_may_see(caller, sha256).await?;
        match (self.pictures.files.load(&sha256).await, self.store.removal(&sha256).await?) {
            (Err(EvidenceError::Missing), Some((at, reason))) => Err(Failure::new(
                Code::NotFound,
                format!("retention removed this screenshot at {at}: {reason}"),
            )),
            (loaded, _) => Ok(loaded?),
        }
    }

    /// A small JPEG.
    pub async fn thumbnail(&self, caller: &Caller, sha256: &str) -> Result<Vec<u8>> {
        Ok(Evidence::thumbnail(self.load(caller, sha256).await?).await?)
    }

    pub async fn difference(&self, caller: &Caller, before: &str, after: &str) -> Result<Difference> {
        let (before, after) = (self.load(caller, before).await?, self.load(caller, after).await?);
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
