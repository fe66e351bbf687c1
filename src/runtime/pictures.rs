//! Keeping a screenshot, and saying where it is.

use std::sync::Arc;

use chrono::Utc;

use super::{Result, ThisNode};
use crate::{
    domain::{AccountName, KeptOn, Shot, ShotKind},
    evidence::Evidence,
    store::Store,
    wire::Screenshot,
};

pub struct Pictures {
    pub files: Evidence,
    pub(super) store: Store,
    pub(super) node: Arc<ThisNode>,
}

impl Pictures {
    pub async fn keep(&self, account: &AccountName, png: Vec<u8>, step: ShotKind) -> Result<Shot> {
        let sha256 = self.files.save(png).await?;
        let kept_on = self.node.name().map(|node| KeptOn { node: node.clone(), path: self.path(&sha256) });
        let shot = Shot { step, sha256, at: Utc::now(), removed_at: None, kept_on, press: None, focus: None };
        self.store.add_screenshot(account, &shot).await?;
        Ok(shot)
    }

    pub fn describe(&self, shot: &Shot) -> Screenshot {
        let elsewhere = shot.kept_on.as_ref().filter(|place| self.node.is_another(&place.node));
        Screenshot {
            node: shot.kept_on.as_ref().map(|place| place.node.clone()),
            step: shot.step,
            press: shot.press,
            focus: shot.focus,
            url: format!("/screenshots/{}", shot.sha256),
            path: elsewhere.map_or_else(|| self.path(&shot.sha256), |place| place.path.clone()),
            sha256: shot.sha256.clone(),
            at: shot.at,
            removed_at: shot.removed_at,
        }
    }

    fn path(&self, sha256: &str) -> String {
        self.files.path(sha256).display().to_string()
    }
}
