//! Opening a data directory only to look at it: an archive, a mounted snapshot, or one on a full disk.

use std::{fs::OpenOptions, path::Path};

use tempfile::TempDir;

use super::{DataDir, Gateway, Result, data_dir::unusable, files::check_writable};
use crate::store::Store;

pub struct Inspection {
    pub gateway: Gateway,
    _copy: Option<TempDir>,
}

impl Inspection {
    /// SQLite writes beside a file even to read it, and an older format must be migrated. So a database that
    /// cannot be written is read from a private copy in `scratch`, which goes when this is dropped.
    pub async fn open(dir: DataDir, database_url: Option<&str>, scratch: &Path) -> Result<Self> {
        let is_read_only = |folder: &Path| folder.is_dir() && check_writable(folder).is_err();
        let is_unwritable = |file: &Path| {
            file.parent().is_some_and(is_read_only)
                || file.exists() && OpenOptions::new().write(true).open(file).is_err()
        };
        let file = Store::sqlite_file(database_url, &dir.database())?.filter(|file| is_unwritable(file));
        let dir = if file.is_some() || is_read_only(dir.path()) { dir } else { dir.make_private()? };
        let settings = dir.settings()?;
        let Some(file) = file else {
            return Ok(Self { gateway: Gateway::open(dir, settings, database_url).await?, _copy: None });
        };
        let folder = TempDir::new_in(scratch).map_err(|error| {
            unusable(scratch, format!("{}, and a read-only database is read from a copy there", error.kind()))
        })?;
        let url = Store::copy_unwritable(&file, folder.path()).await?;
        Ok(Self { gateway: Gateway::open(dir, settings, Some(&url)).await?, _copy: Some(folder) })
    }
}
