//! The database: accounts, tokens, operations and the ledger. The same SQL serves SQLite and PostgreSQL.

mod accounts;
pub mod clock;
mod cluster;
mod database;
mod events;
mod operations;
mod readings;
mod schedules;
#[cfg(test)]
mod tests;

use std::{fmt::Display, path::PathBuf, str::FromStr, sync::Arc};

use chrono::{DateTime, SecondsFormat, Utc};
use sqlx::{Any, AnyPool, PgPool, Row, any::AnyRow, migrate::MigrateError};
use tokio::sync::{Mutex, OwnedMutexGuard};

use self::operations::records::Cache;

pub use accounts::{browser_calls::BrowserCall, passes::Pass, tokens::TokenRecord};
pub use cluster::{
    nodes::Node,
    queue::{Job, Shift},
};
pub use database::backup::Contents;
pub use events::{bookmarks::Bookmark, holds::Hold};
pub use operations::{
    attempts::Mark,
    ledger::{Audit, Damage, Entry},
    search::Backlog,
};
pub use readings::{
    calendar::KnownNight,
    texts::{KnownText, Said},
};
#[cfg(test)]
pub use tests::upgrades::write_fixture;

/// The actor of the steps that no token takes. No token can have this name.
pub const GATEWAY: &str = "(gateway)";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
    #[error(
        "the database did not answer in 30 seconds; check --database-url, and that its server is running \
         and has connections to spare"
    )]
    Unreachable,
    #[error(
        "the pooler at --database-url shares PostgreSQL's sessions among its clients, which could lose the record \
         of a press; give this database `pool_mode = session` in PgBouncer, or connect to PostgreSQL directly"
    )]
    SharedSessions,
    #[error("the queue failed: {0}")]
    Queue(String),
    #[error("PostgreSQL cannot hold text with a NUL character")]
    Nul,
    #[error("the database to copy into is not empty: it has rows in `{0}`")]
    NotEmpty(String),
    #[error("the database was written by a newer release of airbnb-gateway; use that release")]
    Newer,
    #[error("the database could not be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("the database holds a value that cannot be read: {0}")]
    Unreadable(String),
    #[error("a database address starts with sqlite: or postgres://")]
    Unsupported,
    #[error("{} cannot be written, and could not be copied to {} to be read: {}", .0.display(), .1.display(), .2)]
    Uncopied(PathBuf, PathBuf, std::io::Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let is_nul =
            error.as_database_error().and_then(|error| error.code()).is_some_and(|code| code == "22021");
        if is_nul { Self::Nul } else { Self::Database(error) }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
pub struct Store(AnyPool, Backend, Usage, Cache);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Live,
    /// A private copy that stands for its original, so its ledger must gain no row.
    Copy,
}

#[derive(Clone)]
enum Backend {
    Sqlite(PathBuf),
    Postgres {
        /// Its own connections, so that its heartbeat never waits behind the write lock.
        queue: PgPool,
        /// One session of ours at a time asks for that lock, so that a frozen node costs the others one timeout.
        writing: Arc<Mutex<()>>,
    },
}

/// Holds the write lock from its start, so what it reads stays true until it commits.
pub struct Transaction(
    sqlx::Transaction<'static, Any>,
    #[expect(dead_code, reason = "only held")] Option<OwnedMutexGuard<()>>,
    Cache,
);

impl Store {
    /// SQLite has one connection: make no other call on the store until this ends.
    pub async fn begin(&self) -> Result<Transaction> {
        let Backend::Postgres { writing, .. } = &self.1 else {
            return Ok(Transaction(self.0.begin_with("BEGIN IMMEDIATE").await?, None, self.3.clone()));
        };
        let turn = tokio::time::timeout(self.0.options().get_acquire_timeout(), writing.clone().lock_owned());
        let turn = turn.await.map_err(|_| StoreError::Unreachable)?;
        // The ledger is one chain, so its writers take turns. Any numbers would do.
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT 1 FROM pg_advisory_xact_lock(3201, 1)";
        Ok(Transaction(self.0.begin_with(begin).await?, Some(turn), self.3.clone()))
    }

    /// One view of everything, without the write lock, so that a running service goes on.
    async fn snapshot(&self) -> Result<sqlx::Transaction<'static, Any>> {
        let begin = match self.1 {
            Backend::Sqlite(_) => "BEGIN",
            Backend::Postgres { .. } => {
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0"
            }
        };
        Ok(self.0.begin_with(begin).await?)
    }

    /// Whether several nodes can serve it.
    pub fn is_shared(&self) -> bool {
        matches!(self.1, Backend::Postgres { .. })
    }

    /// SQLite's file, by its real path. One in memory has none.
    pub fn file(&self) -> Option<PathBuf> {
        let Backend::Sqlite(file) = &self.1 else { return None };
        file.canonicalize().ok()
    }

    /// Fails if SQLite's file is damaged. PostgreSQL looks after its own.
    pub async fn check(&self) -> Result<()> {
        let check = if self.is_shared() { "SELECT 'ok'" } else { "PRAGMA quick_check(1)" };
        let verdict: String = sqlx::query_scalar(check).fetch_one(&self.0).await?;
        if verdict == "ok" { Ok(()) } else { Err(StoreError::Unreadable(verdict)) }
    }

    /// Commits something that changes nothing.
    pub async fn check_writable(&self) -> Result<()> {
        let write = if self.is_shared() { "SELECT txid_current()" } else { "PRAGMA user_version = 0" };
        Ok(sqlx::raw_sql(write).execute(&self.0).await.map(drop)?)
    }

    pub async fn close(&self) {
        self.0.close().await;
        if let Backend::Postgres { queue, .. } = &self.1 {
            queue.close().await;
        }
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

/// `None` for what cannot be read, which is the audit's to name.
fn readable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(StoreError::Unreadable(_)) => Ok(None),
        result => result.map(Some),
    }
}

fn column<T: FromStr<Err: Display>>(row: &AnyRow, name: &str) -> Result<T> {
    parsed(row.try_get(name)?)
}

fn optional_column<T: FromStr<Err: Display>>(row: &AnyRow, name: &str) -> Result<Option<T>> {
    row.try_get::<Option<&str>, _>(name)?.map(parsed).transpose()
}
