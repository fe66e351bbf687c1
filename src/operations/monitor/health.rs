//! Whether the service could keep a record of a write right now.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tokio::time::timeout;

use super::Monitor;
use crate::runtime::files::check_writable;

const PATIENCE: Duration = Duration::from_secs(5);
/// Anyone may ask, and the database's check is a commit, so a success stands for this long.
const TRUSTED: Duration = Duration::from_secs(1);

impl Monitor {
    /// What is wrong, in words that name no path, address or account.
    pub async fn health_problems(&self) -> Vec<String> {
        let database = self.store.file().and_then(|file| file.parent().map(Path::to_owned));
        let folders = [
            ("the data directory", Some(self.dir.path().to_owned())),
            ("the screenshots' folder", Some(self.dir.screenshots()).filter(|folder| folder.exists())),
            ("the database's folder", database),
        ];
        let check = |(name, folder): (&str, Option<PathBuf>)| {
            check_writable(&folder?).err().map(|error| format!("{name} cannot be written: {}", error.kind()))
        };
        let disk =
            timeout(PATIENCE, tokio::task::spawn_blocking(move || folders.into_iter().find_map(check)));
        let (disk, database) = tokio::join!(disk, timeout(PATIENCE, self.check_database()));
        let disk = disk.ok().and_then(Result::ok).unwrap_or_else(|| Some("the disk does not answer".into()));
        let database = database.unwrap_or(Some("the database does not answer"));
        disk.into_iter().chain(database.map(str::to_owned)).collect()
    }

    async fn check_database(&self) -> Option<&'static str> {
        let mut last = self.last_commit.lock().await;
        if last.is_none_or(|at| at.elapsed() >= TRUSTED) {
            if let Err(error) = self.store.check_writable().await {
                tracing::error!(%error, "the database takes no writes");
                return Some("the database takes no writes");
            }
            *last = Some(Instant::now());
        }
        None
    }
}
