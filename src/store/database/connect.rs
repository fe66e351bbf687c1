//! Opening a database: how each kind is made durable, and bringing it up to date.

use std::{fmt::Display, path::Path, sync::Once};

use sqlx::{
    AnyPool, Executor, PgPool, any::AnyPoolOptions, migrate::MigrateError, postgres::PgPoolOptions, raw_sql,
    sqlite::SqliteConnectOptions,
};
use url::Url;

use super::postgres;
use crate::store::{Backend, Result, Store, StoreError, Usage};

/// A commit must be on the disk itself before the press that it announces. What is deleted must leave the file.
const SQLITE: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON";

impl Store {
    /// Opens the database at `url`, or else in `file`, creating and migrating it as needed.
    pub async fn open(url: Option<&str>, file: &Path) -> Result<Self> {
        Self::open_as(Usage::Live, url, file).await
    }

    pub async fn open_as(usage: Usage, url: Option<&str>, file: &Path) -> Result<Self> {
        let mut store = Self::connect(url, file).await?;
        store.2 = usage;
        let _turn = store.turn_to_migrate().await;
        sqlx::migrate!().run(&store.0).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => StoreError::Newer,
            error => StoreError::Migration(error),
        })?;
        store.prepare_queue().await?;
        store.prepare_text_index().await?;
        store.index_older_operations().await?;
        if usage == Usage::Live {
            store.link_older_operations().await?;
        }
        Ok(store)
    }

    /// Two processes that start together would both migrate, and sqlx makes them take turns only on PostgreSQL.
    /// The lock is on the folder, since closing a handle to the file would drop SQLite's own locks.
    async fn turn_to_migrate(&self) -> Option<std::fs::File> {
        let Backend::Sqlite(file) = &self.1 else { return None };
        let folder = std::fs::File::open(file.canonicalize().ok()?.parent()?).ok()?;
        tokio::task::spawn_blocking(move || folder.lock().ok().map(|()| folder)).await.ok()?
    }

    /// Whether opening it would take it from the release that wrote it.
    pub async fn has_older_format(url: Option<&str>, file: &Path) -> Result<bool> {
        let store = Self::connect(url, file).await?;
        let listed = match store.is_shared() {
            true => "SELECT 1 WHERE to_regclass('_sqlx_migrations') IS NOT NULL",
            false => "SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations'",
        };
        let format = async {
            if sqlx::query(listed).fetch_optional(&store.0).await?.is_none() {
                return Ok(None);
            }
            let newest = "SELECT version FROM _sqlx_migrations ORDER BY version DESC LIMIT 1";
            sqlx::query_scalar::<_, i64>(newest).fetch_optional(&store.0).await
        };
        let format = format.await;
        store.close().await;
        Ok(format?.is_some_and(|format| sqlx::migrate!().iter().any(|migration| migration.version > format)))
    }

    /// Whether a pooler has begun to share PostgreSQL's sessions since the store was opened.
    pub async fn shares_sessions(&self) -> Result<bool> {
        let Backend::Postgres { queue, .. } = &self.1 else { return Ok(false) };
        Ok(!postgres::has_own_sessions(queue).await?)
    }

    /// Leaves it in the format that it has.
    pub(in crate::store) async fn connect(url: Option<&str>, file: &Path) -> Result<Self> {
        install_drivers();
        let url = url.map_or_else(|| file_url(file), |url| Ok(url.trim().to_owned()))?;
        Ok(match url.split_once(':') {
            Some(("sqlite", rest)) => {
                let file = url.parse::<SqliteConnectOptions>()?.get_filename().to_owned();
                let rest = rest.strip_prefix("//").unwrap_or(rest);
                let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
                Self(
                    sqlite_pool(&format!("sqlite:{path}?mode=rwc&{query}")).await?,
                    Backend::Sqlite(file),
                    Usage::Live,
                    Default::default(),
                )
            }
            Some(("postgres" | "postgresql", _)) => {
                let queue = queue_pool(&url).await?;
                Self(
                    AnyPoolOptions::new().max_connections(6).connect(&url).await.map_err(unopened)?,
                    Backend::Postgres { queue, writing: Default::default() },
                    Usage::Live,
                    Default::default(),
                )
            }
            _ => return Err(StoreError::Unsupported),
        })
    }
}

pub(in crate::store) fn file_url(file: &Path) -> Result<String> {
    let unusable = |why: &dyn Display| StoreError::Unreadable(format!("{}: {why}", file.display()));
    let file = std::path::absolute(file).map_err(|error| unusable(&error))?;
    Ok(format!("sqlite:{}", Url::from_file_path(file).map_err(|()| unusable(&"no file's name"))?.path()))
}

fn install_drivers() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        sqlx::any::install_drivers(&[postgres::DRIVER, sqlx::sqlite::any::DRIVER])
            .expect("nothing else installs drivers");
    });
}

async fn sqlite_pool(url: &str) -> Result<AnyPool> {
    let options = AnyPoolOptions::new().max_connections(1).after_connect(|connection, _| {
        Box::pin(async move { connection.execute(raw_sql(SQLITE)).await.map(drop) })
    });
    options.connect(url).await.map_err(unopened)
}

async fn queue_pool(url: &str) -> Result<PgPool> {
    let options = PgPoolOptions::new()
        .max_connections(4)
        .after_connect(|connection, _| Box::pin(async move { postgres::set_up(connection).await.map(drop) }));
    let pool = options.connect_with(postgres::for_any_pooler(url.parse()?)).await.map_err(unopened)?;
    if postgres::has_own_sessions(&pool).await.map_err(unopened)? {
        Ok(pool)
    } else {
        Err(StoreError::SharedSessions)
    }
}

fn unopened(error: sqlx::Error) -> StoreError {
    match error {
        sqlx::Error::PoolTimedOut => StoreError::Unreachable,
        error => error.into(),
    }
}
