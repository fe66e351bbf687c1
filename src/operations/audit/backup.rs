//! Backing up the database, and copying one into PostgreSQL.

use std::{fmt::Display, fs::File, path::Path, sync::Arc};

use chrono_tz::Tz;
use tempfile::NamedTempFile;

use crate::{
    domain::{Code, Search},
    runtime::{DataDir, Failure, Result, Runtime, ThisNode, lock_database},
    store::{Contents, Store},
};

pub struct Backups {
    dir: DataDir,
    store: Store,
    node: Arc<ThisNode>,
}

impl Backups {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { dir, store, node, .. } = runtime.clone();
        Arc::new(Self { dir, store, node })
    }

    /// Copies the SQLite store in `file`, or else this directory's, into ours, which must be empty.
    /// Returns how many rows that was, and how many operations were open.
    pub async fn copy_store(&self, file: Option<&Path>) -> Result<(usize, usize)> {
        self.node.require_nodes()?;
        self.node.require_own_name()?;
        let (node, own) = (&self.node.wanted_name, self.dir.database());
        let file = file.unwrap_or(&own);
        let missing = |error| Failure::new(Code::NotFound, format!("{}: {error}", file.display()));
        let file = file.canonicalize().map_err(missing)?;
        let _unserved = (self.dir.lock_for_serving()?, lock_database(&file)?);
        let source = Store::open(None, &file).await?;
        let copied = source.hand_over(&self.store, node).await;
        source.close().await;
        let copied = copied?;
        self.dir.become_node(node)?;
        Ok(copied)
    }

    /// `file` appears whole or not at all, for this user alone, and never in place of another.
    pub async fn back_up(&self, file: &Path) -> Result<Contents> {
        let failed = |why: &dyn Display| Failure::new(Code::Internal, format!("{}: {why}", file.display()));
        let file = std::path::absolute(file).map_err(|error| failed(&error))?;
        let Some(folder) = file.parent().filter(|_| !file.exists()) else {
            return Err(failed(&"this exists already; name a new file"));
        };
        // A mistyped directory opens as a new, empty store.
        if self.store.accounts().await?.is_empty()
            && self.store.tokens().await?.is_empty()
            && self.store.search(&Search::default(), Tz::UTC, 1).await?.is_empty()
        {
            let why =
                format!("there is nothing to back up in {}; check --data-dir", self.dir.path().display());
            return Err(Failure::new(Code::NotFound, why));
        }
        let unfinished = NamedTempFile::new_in(folder).map_err(|error| failed(&error.kind()))?;
        let contents = self.store.back_up(unfinished.path()).await?;
        let keep = || {
            unfinished.as_file().sync_all()?;
            unfinished.persist_noclobber(&file)?;
            File::open(folder)?.sync_all()
        };
        keep().map_err(|error| failed(&error))?;
        Ok(contents)
    }
}
