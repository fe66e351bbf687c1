//! The mends that an account keeps: ordinary override files, each with its date and its proof.

use std::{fs, sync::Arc};

use chrono::Utc;
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;

use crate::{
    domain::{AccountName, Code, Event, EventType},
    runtime::{DataDir, Failure, Result, Runtime, files, unusable},
    selectors::{MendFile, Override},
    store::Store,
};

#[derive(Clone, Serialize)]
pub struct KeptMend {
    pub name: String,
    /// Its date and its proof.
    pub seen: String,
    pub overrides: Vec<Override>,
}

pub struct Mends {
    dir: DataDir,
    store: Store,
    changed: watch::Sender<()>,
}

impl Mends {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { dir, store, changed, .. } = runtime.clone();
        Arc::new(Self { dir, store, changed })
    }

    pub fn of(&self, account: &AccountName) -> Result<Vec<KeptMend>> {
        let read = |file: MendFile| {
            Ok(file.read().map(|(overrides, seen)| KeptMend { name: file.name, seen, overrides })?)
        };
        self.dir.mend_files(account)?.into_iter().map(read).collect()
    }

    /// It takes the place of an earlier mend of that name, and is in force from the next request on.
    pub(super) async fn keep(
        &self,
        account: &AccountName,
        name: &str,
        overrides: &[Override],
        proof: &str,
    ) -> Result<()> {
        let file = MendFile::new(&self.dir.overrides(), account.as_str(), name).path;
        let seen = format!("mended on {}: {proof}", Utc::now().date_naive());
        let head = format!(
            "# For the account `{account}` alone. To undo it: airbnb-gateway doctor --account {account} --undo {name}\n"
        );
        let text = overrides.iter().fold(head, |text, each| text + "\n" + &each.written(&seen));
        let write = || fs::create_dir_all(self.dir.overrides()).and_then(|()| files::replace(&file, &text));
        write().map_err(|error| unusable(&file, error))?;
        fs::remove_file(self.undone(account, name).path).ok();
        tracing::info!(%account, name, proof, "a selector was mended");
        let data = json!({ "name": name, "overrides": overrides, "proof": proof });
        self.store.announce(&Event::new(EventType::SelectorsMended, account, data)).await?;
        self.changed.send_replace(());
        Ok(())
    }

    /// Undoes the mend of this name, or with `all` every one. Returns their names.
    pub fn undo(&self, account: &AccountName, name: &str) -> Result<Vec<String>> {
        let (mut kept, name) = (self.dir.mend_files(account)?, name.trim().to_lowercase());
        let names = Vec::from_iter(kept.iter().map(|file| file.name.clone())).join(", ");
        kept.retain(|file| name == "all" || file.name == name);
        if kept.is_empty() && name != "all" {
            let known = if names.is_empty() { "it has none".into() } else { format!("it has {names}") };
            return Err(Failure::new(Code::NotFound, format!("`{account}` has no mend {name:?}; {known}")));
        }
        for file in &kept {
            let set_aside = || {
                fs::create_dir_all(self.dir.profile(account))?;
                fs::copy(&file.path, self.undone(account, &file.name).path)?;
                fs::remove_file(&file.path)
            };
            set_aside().map_err(|error| unusable(&file.path, error))?;
        }
        Ok(kept.into_iter().map(|file| file.name).collect())
    }

    /// What a person has undone does not come back unasked.
    pub(super) fn was_undone(&self, account: &AccountName, name: &str, overrides: &[Override]) -> bool {
        self.undone(account, name)
            .read()
            .is_ok_and(|(undone, _)| overrides.iter().all(|each| undone.contains(each)))
    }

    /// In the account's profile, with which it is deleted.
    fn undone(&self, account: &AccountName, name: &str) -> MendFile {
        MendFile::new(&self.dir.profile(account), "undone", name)
    }
}
