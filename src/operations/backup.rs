//! Backing up the database.

use std::{fmt::Display, fs::File, path::Path};

use chrono_tz::Tz;
use tempfile::NamedTempFile;

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Code, Search},
    store::Contents,
};

impl Gateway {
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
