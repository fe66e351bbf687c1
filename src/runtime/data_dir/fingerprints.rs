//! How an account's controls last looked. The file lies in its Chrome profile, and is deleted with it.

use std::{collections::BTreeMap, fs, path::PathBuf};

use super::{DataDir, files};
use crate::{
    domain::AccountName,
    pages::mend::{Control, Fingerprint, Memory},
};

pub struct Fingerprints(PathBuf);

impl Fingerprints {
    pub fn of(dir: &DataDir, account: &AccountName) -> Self {
        Self(dir.profile(account).join("gateway-controls.json"))
    }

    /// They only help to rank candidates, so a file that cannot be read counts as none.
    fn all(&self) -> BTreeMap<Control, Fingerprint> {
        fs::read(&self.0).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}

impl Memory for Fingerprints {
    fn recall(&self, control: Control) -> Option<Fingerprint> {
        self.all().remove(&control)
    }

    fn remember(&self, control: Control, fingerprint: Fingerprint) {
        let mut all = self.all();
        if all.insert(control, fingerprint.clone()) != Some(fingerprint)
            && let Err(error) = files::replace(&self.0, &serde_json::json!(all).to_string())
        {
            tracing::warn!(%error, "a control's fingerprint could not be saved");
        }
    }
}
