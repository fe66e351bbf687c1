//! Our driver for sqlx's `Any`. The stock one takes only what an address can say, and no address can leave out
//! `extra_float_digits`. This one wraps the same connection, and begins a transaction only in its own session.

use std::{str::FromStr, time::Duration};

use futures_util::{future::BoxFuture, stream::BoxStream};
use log::LevelFilter;
use sqlx::{
    Any, ConnectOptions, Describe, Either, Error, PgConnection, Result, SqlStr,
    any::{AnyArguments, AnyConnectOptions, AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo},
    migrate::Migrate,
    postgres::PgConnectOptions,
};
use sqlx_core::any::{AnyConnectionBackend, driver::AnyDriver};
use url::Url;

use super::{for_any_pooler, session_of, set_up, unused::Postgres};
use crate::store::StoreError;

pub const DRIVER: AnyDriver = AnyDriver::without_migrate::<Postgres>();

#[derive(Debug, Clone)]
pub struct Options(PgConnectOptions);

#[derive(Debug)]
pub struct Session {
    connection: PgConnection,
    /// The server's process that was set up for it.
    id: i32,
}

impl TryFrom<&AnyConnectOptions> for Options {
    type Error = Error;

    fn try_from(options: &AnyConnectOptions) -> Result<Self> {
        Self::from_url(&options.database_url)
    }
}

impl FromStr for Options {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self> {
        Self::from_url(&url.parse().map_err(Error::config)?)
    }
}

impl ConnectOptions for Options {
    type Connection = Session;

    fn from_url(url: &Url) -> Result<Self> {
        PgConnectOptions::from_url(url).map(for_any_pooler).map(Self)
    }

    async fn connect(&self) -> Result<Session> {
        let mut connection = self.0.connect().await?;
        Ok(Session { id: set_up(&mut connection).await?, connection })
    }

    fn log_statements(self, level: LevelFilter) -> Self {
        Self(self.0.log_statements(level))
    }

    fn log_slow_statements(self, level: LevelFilter, duration: Duration) -> Self {
        Self(self.0.log_slow_statements(level, duration))
    }
}

impl AnyConnectionBackend for Session {
    /// A pooler's mode can be changed under a running service.
    fn begin(&mut self, statement: Option<SqlStr>) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            self.connection.begin(statement).await?;
            if session_of(&mut self.connection).await? == self.id {
                return Ok(());
            }
            self.connection.rollback().await?;
            Err(Error::config(StoreError::SharedSessions))
        })
    }

    fn name(&self) -> &str {
        self.connection.name()
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, Result<()>> {
        Box::new(self.connection).close()
    }

    fn close_hard(self: Box<Self>) -> BoxFuture<'static, Result<()>> {
        Box::new(self.connection).close_hard()
    }

    fn ping(&mut self) -> BoxFuture<'_, Result<()>> {
        self.connection.ping()
    }

    fn commit(&mut self) -> BoxFuture<'_, Result<()>> {
        self.connection.commit()
    }

    fn rollback(&mut self) -> BoxFuture<'_, Result<()>> {
        self.connection.rollback()
    }

    fn start_rollback(&mut self) {
        self.connection.start_rollback();
    }

    fn get_transaction_depth(&self) -> usize {
        self.connection.get_transaction_depth()
    }

    fn shrink_buffers(&mut self) {
        self.connection.shrink_buffers();
    }

    fn flush(&mut self) -> BoxFuture<'_, Result<()>> {
        self.connection.flush()
    }

    fn should_flush(&self) -> bool {
        self.connection.should_flush()
    }

    fn as_migrate(&mut self) -> Result<&mut (dyn Migrate + Send + 'static)> {
        self.connection.as_migrate()
    }

    fn fetch_many(
        &mut self,
        query: SqlStr,
        persistent: bool,
        arguments: Option<AnyArguments>,
    ) -> BoxStream<'_, Result<Either<AnyQueryResult, AnyRow>>> {
        self.connection.fetch_many(query, persistent, arguments)
    }

    fn fetch_optional(
        &mut self,
        query: SqlStr,
        persistent: bool,
        arguments: Option<AnyArguments>,
    ) -> BoxFuture<'_, Result<Option<AnyRow>>> {
        self.connection.fetch_optional(query, persistent, arguments)
    }

    fn prepare_with<'c, 'q: 'c>(
        &'c mut self,
        sql: SqlStr,
        parameters: &[AnyTypeInfo],
    ) -> BoxFuture<'c, Result<AnyStatement>> {
        self.connection.prepare_with(sql, parameters)
    }

    fn describe(&mut self, sql: SqlStr) -> BoxFuture<'_, Result<Describe<Any>>> {
        self.connection.describe(sql)
    }
}
