//! Opening a data directory only to look at it: an archive, a mounted snapshot, or one on a full disk.

use std::{fs::OpenOptions, path::Path};

use tempfile::TempDir;

use crate::{
    domain::Code,
    operations::Gateway,
    runtime::{DataDir, Failure, Result, Runtime, files::check_writable, unusable},
    store::{Store, Usage},
};

pub struct Inspection {
    pub gateway: Gateway,
    _copy: Option<TempDir>,
}

impl Inspection {
    /// SQLite writes beside a file even to read it, and an older format must be migrated. So a database that
    /// cannot be written, or has such a format, is read from a private copy in `scratch`, which goes when this is dropped.
    pub async fn open(dir: DataDir, database_url: Option<&str>, scratch: &Path) -> Result<Self> {
        let is_read_only = |folder: &Path| folder.is_dir() && check_writable(folder).is_err();
        let is_unwritable = |file: &Path| {
            file.parent().is_some_and(is_read_only)
                || file.exists() && OpenOptions::new().write(true).open(file).is_err()
        };
        let file = Store::sqlite_file(database_url, &dir.database())?;
        let is_fixed = file.as_deref().is_some_and(is_unwritable);
        let dir = if is_fixed || is_read_only(dir.path()) { dir } else { dir.make_private()? };
        let settings = dir.settings()?;
        if !is_fixed && !Store::has_older_format(database_url, &dir.database()).await? {
            return Ok(Self { gateway: Gateway::open(dir, settings, database_url).await?, _copy: None });
        }
        let Some(file) = file else {
            let why = "the database has an older format, which this command leaves alone; \
                       run it with the release that wrote the database, or start `serve` to migrate that";
            return Err(Failure::new(Code::Conflict, why));
        };
        let folder = TempDir::new_in(scratch).map_err(|error| {
            unusable(
                scratch,
                format!("{}, and a read-only or older database is read from a copy there", error.kind()),
            )
        })?;
        let url = Store::copy_unwritable(&file, folder.path()).await?;
        Ok(Self {
            gateway: Gateway::on(&Runtime::open(Usage::Copy, dir, settings, Some(&url), None).await?),
            _copy: Some(folder),
        })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::TryStreamExt;

    use super::*;
    use crate::{
        domain::{Caller, Search},
        operations::{LedgerFormat, SearchRequest},
        store::write_fixture,
    };

    async fn exported_rows(gateway: &Gateway, account: Option<&str>) -> Result<usize> {
        let search = Search { account: account.map(|name| name.parse().unwrap()), ..Search::default() };
        let request = SearchRequest { search, ..SearchRequest::default() };
        let pieces = gateway.history.export(&Caller::local(), request, LedgerFormat::Jsonl).await?;
        Ok(String::from_utf8(pieces.try_concat().await?).unwrap().lines().count())
    }

    /// A store of format 7 with 21 rows in its ledger, and `more` run on it.
    async fn older(more: &str) -> TempDir {
        let folder = TempDir::new().unwrap();
        write_fixture(&folder.path().join("gateway.db"), 7, more).await;
        folder
    }

    #[tokio::test]
    async fn an_older_store_keeps_its_format_and_its_copy_gains_no_row() {
        let linked = "UPDATE operations SET record = json_set(record, '$.linked_to',
            (SELECT id FROM operations WHERE seq = 8)) WHERE seq = 15;";
        let overdue = "UPDATE operations SET state = 'drafted', expires_at = '2020-01-01T00:00:00.000Z',
            record = json_set(record, '$.state', 'drafted', '$.expires_at', '2020-01-01T00:00:00Z') WHERE seq = 1;";
        for more in [linked, overdue] {
            let (folder, scratch) = (older(more).await, TempDir::new().unwrap());
            let dir = || DataDir::at(Some(folder.path())).unwrap();
            let inspection = Inspection::open(dir(), None, scratch.path()).await.unwrap();
            assert_eq!(exported_rows(&inspection.gateway, None).await.unwrap(), 21);
            assert_eq!(
                inspection
                    .gateway
                    .backups
                    .back_up(&scratch.path().join("backup.db"))
                    .await
                    .unwrap()
                    .operations,
                3
            );
            assert!(Store::has_older_format(None, &dir().database()).await.unwrap());

            let live = Gateway::open(dir(), dir().settings().unwrap(), None).await.unwrap();
            assert!(exported_rows(&live, None).await.unwrap() > 21, "{more}");
            assert!(!Store::has_older_format(None, &dir().database()).await.unwrap());
        }
    }

    #[tokio::test]
    async fn a_removed_accounts_rows_are_exported_by_its_name() {
        let (folder, scratch) = (older("DELETE FROM accounts;").await, TempDir::new().unwrap());
        let dir = DataDir::at(Some(folder.path())).unwrap();
        let inspection = Inspection::open(dir, None, scratch.path()).await.unwrap();
        assert_eq!(exported_rows(&inspection.gateway, Some("practice")).await.unwrap(), 21);
        assert!(exported_rows(&inspection.gateway, Some("mistyped")).await.is_err());
    }
}
