//! The database: accounts, tokens, operations and the ledger. The SQL is kept portable to PostgreSQL.

mod accounts;
mod attempts;
mod backup;
mod bookmarks;
mod browser_calls;
mod events;
mod idempotency;
mod ledger;
mod listings;
mod markup_failures;
mod operations;
mod passes;
mod screenshots;
mod search;
mod templates;
#[cfg(test)]
mod tests;
mod tokens;

use std::{fmt::Display, path::Path, str::FromStr, time::Duration};

use chrono::{DateTime, SecondsFormat, Utc};
use sqlx::{
    Row, Sqlite, SqlitePool,
    migrate::MigrateError,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous},
};

pub use attempts::Mark;
pub use backup::Contents;
pub use bookmarks::Bookmark;
pub use browser_calls::BrowserCall;
pub use ledger::{Audit, Damage, Entry};
pub use passes::Pass;
pub use search::Backlog;
pub use tokens::TokenRecord;

/// The actor of the steps that no token takes. No token can have this name.
pub const GATEWAY: &str = "(gateway)";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the database was written by a newer release of airbnb-gateway; use that release")]
    Newer,
    #[error("the database could not be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("the database holds a value that cannot be read: {0}")]
    Unreadable(String),
    #[error("only sqlite: database addresses are supported")]
    Unsupported,
}

type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
pub struct Store(SqlitePool);

/// Holds the write lock from its start, so what it reads stays true until it commits.
pub struct Transaction(sqlx::Transaction<'static, Sqlite>);

impl Store {
    /// Opens the database at `url`, or else in `file`, creating and migrating it as needed.
    pub async fn open(url: Option<&str>, file: &Path) -> Result<Self> {
        let options = match url {
            Some(url) if url.starts_with("sqlite:") => url.parse()?,
            Some(_) => return Err(StoreError::Unsupported),
            None => SqliteConnectOptions::new().filename(file),
        };
        let options = options
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // A commit must be on the disk itself before the press that it announces.
            .synchronous(SqliteSynchronous::Full)
            .pragma("fullfsync", "ON")
            .busy_timeout(Duration::from_secs(10));
        let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
        sqlx::migrate!().run(&pool).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => StoreError::Newer,
            error => StoreError::Migration(error),
        })?;
        let store = Self(pool);
        store.index_older_operations().await?;
        Ok(store)
    }

    /// There is one connection: make no other call on the store until this ends.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(Transaction(self.0.begin_with("BEGIN IMMEDIATE").await?))
    }

    /// The database's file, by its real path. One in memory has none.
    pub fn file(&self) -> Option<std::path::PathBuf> {
        self.0.connect_options().get_filename().canonicalize().ok()
    }

    /// Fails if the file is damaged.
    pub async fn check(&self) -> Result<()> {
        let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&self.0).await?;
        if verdict == "ok" { Ok(()) } else { Err(StoreError::Unreadable(verdict)) }
    }

    pub async fn close(&self) {
        self.0.close().await;
    }
}

impl Transaction {
    pub async fn commit(self) -> Result<()> {
        Ok(self.0.commit().await?)
    }
}

fn time(at: DateTime<Utc>) -> String {
    at.to_rfc3339_opts(SecondsFormat::Millis, true)
}

fn parsed<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error: T::Err| StoreError::Unreadable(error.to_string()))
}

fn column<T: FromStr<Err: Display>>(row: &SqliteRow, name: &str) -> Result<T> {
    parsed(row.try_get(name)?)
}

fn optional_column<T: FromStr<Err: Display>>(row: &SqliteRow, name: &str) -> Result<Option<T>> {
    row.try_get::<Option<&str>, _>(name)?.map(parsed).transpose()
}
