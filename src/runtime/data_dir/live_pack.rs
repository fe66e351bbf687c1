//! The selector pack in force, read again whenever an override file changes.

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use crate::{
    domain::AccountName,
    runtime::{DataDir, Result},
    selectors::{Pack, PackError, override_files},
};

/// Each override file, with its time and size.
type Stamp = Vec<(PathBuf, Option<(SystemTime, u64)>)>;
type Loaded = (Stamp, Arc<Pack>);

pub struct LivePack {
    dir: DataDir,
    common: Mutex<Loaded>,
    /// For the accounts that have mends of their own.
    mended: Mutex<HashMap<AccountName, Loaded>>,
}

impl LivePack {
    pub fn load(dir: &DataDir) -> Result<Self> {
        let common = (stamp(&common_files(dir)), Arc::new(dir.pack()?));
        Ok(Self { common: Mutex::new(common), mended: Mutex::default(), dir: dir.clone() })
    }

    /// Without any account's mends.
    pub fn get(&self) -> Arc<Pack> {
        let (files, mut loaded) = (common_files(&self.dir), self.common.lock().expect(NO_PANIC));
        refreshed(&mut loaded, stamp(&files), || Pack::with_overrides(&self.dir.overrides()))
    }

    pub fn of(&self, account: &AccountName) -> Arc<Pack> {
        let (common, own) = (self.get(), self.dir.mend_files(account).unwrap_or_default());
        if own.is_empty() {
            return common;
        }
        let own = Vec::from_iter(own.into_iter().map(|file| file.path));
        let now = [self.common.lock().expect(NO_PANIC).0.clone(), stamp(&own)].concat();
        let mut mended = self.mended.lock().expect(NO_PANIC);
        let loaded = mended.entry(account.clone()).or_insert_with(|| (Stamp::new(), common.clone()));
        refreshed(loaded, now, || common.with_files(&own))
    }
}

const NO_PANIC: &str = "loading a pack does not panic";

/// A file that is half saved must not abort approved work, so a bad one leaves the last good pack in force.
fn refreshed(loaded: &mut Loaded, now: Stamp, load: impl FnOnce() -> Result<Pack, PackError>) -> Arc<Pack> {
    if now != loaded.0 {
        loaded.0 = now;
        match load() {
            Ok(pack) => {
                tracing::info!("the selector overrides have changed, and are in force");
                loaded.1 = Arc::new(pack);
            }
            Err(error) => tracing::error!("the earlier selectors stay in force: {error}"),
        }
    }
    loaded.1.clone()
}

fn common_files(dir: &DataDir) -> Vec<PathBuf> {
    override_files(&dir.overrides()).unwrap_or_default()
}

fn stamp(files: &[PathBuf]) -> Stamp {
    let of = |file: &PathBuf| {
        fs::metadata(file).ok().and_then(|facts| Some((facts.modified().ok()?, facts.len())))
    };
    files.iter().map(|file| (file.clone(), of(file))).collect()
}
