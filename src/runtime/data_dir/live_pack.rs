//! The selector pack in force, read again whenever an override file changes.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use crate::{
    runtime::{DataDir, Result},
    selectors::{Pack, override_files},
};

/// Each override file, with its time and size.
type Stamp = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

pub struct LivePack {
    dir: DataDir,
    loaded: Mutex<(Stamp, Arc<Pack>)>,
}

impl LivePack {
    pub fn load(dir: &DataDir) -> Result<Self> {
        Ok(Self { loaded: Mutex::new((stamp(dir), Arc::new(dir.pack()?))), dir: dir.clone() })
    }

    /// A file that is half saved must not abort approved work, so a bad one leaves the last good pack in force.
    pub fn get(&self) -> Arc<Pack> {
        let (now, mut loaded) =
            (stamp(&self.dir), self.loaded.lock().expect("loading a pack does not panic"));
        if now != loaded.0 {
            loaded.0 = now;
            match self.dir.pack() {
                Ok(pack) => {
                    tracing::info!("the selector overrides have changed, and are in force");
                    loaded.1 = Arc::new(pack);
                }
                Err(error) => tracing::error!("the earlier selectors stay in force: {error}"),
            }
        }
        loaded.1.clone()
    }
}

fn stamp(dir: &DataDir) -> Stamp {
    let of = |file: &PathBuf| {
        fs::metadata(file).ok().and_then(|facts| Some((facts.modified().ok()?, facts.len())))
    };
    let files = override_files(&dir.overrides()).unwrap_or_default();
    files.into_iter().map(|file| (file.clone(), of(&file))).collect()
}
