//! sqlx registers a driver only as a whole `Database`, of which `Any` then uses just the schemes, the options and
//! the backend. These are the other parts, which nothing calls.

use std::borrow::Cow;

use sqlx::{
    Arguments, Column, Connection, Database, Either, Result, Row, SqlStr, Statement, Transaction, Value,
    ValueRef, error::BoxDynError, postgres::PgTypeInfo,
};
use sqlx_core::transaction::TransactionManager;

use super::driver::{Options, Session};

#[derive(Debug)]
pub enum Postgres {}

#[derive(Debug, Clone, Default)]
pub struct Unused;

impl Database for Postgres {
    type Connection = Session;
    type TransactionManager = Unused;
    type Row = Unused;
    type QueryResult = sqlx::postgres::PgQueryResult;
    type Column = Unused;
    type TypeInfo = PgTypeInfo;
    type Value = Unused;
    type ValueRef<'r> = Unused;
    type Arguments = Unused;
    type ArgumentBuffer = Unused;
    type Statement = Unused;

    const NAME: &'static str = sqlx::Postgres::NAME;
    const URL_SCHEMES: &'static [&'static str] = sqlx::Postgres::URL_SCHEMES;
}

macro_rules! never_called {
    ($({ $($signature:tt)+ })+) => {
        $($($signature)+ { unreachable!("`Any` calls only a driver's backend") })+
    };
}

impl Connection for Session {
    type Database = Postgres;
    type Options = Options;

    never_called! {
        { async fn close(self) -> Result<()> }
        { async fn close_hard(self) -> Result<()> }
        { async fn ping(&mut self) -> Result<()> }
        { async fn begin(&mut self) -> Result<Transaction<'_, Postgres>> }
        { async fn flush(&mut self) -> Result<()> }
        { fn shrink_buffers(&mut self) }
        { fn should_flush(&self) -> bool }
    }
}

impl TransactionManager for Unused {
    type Database = Postgres;

    never_called! {
        { async fn begin(_: &mut Session, _: Option<SqlStr>) -> Result<()> }
        { async fn commit(_: &mut Session) -> Result<()> }
        { async fn rollback(_: &mut Session) -> Result<()> }
        { fn start_rollback(_: &mut Session) }
        { fn get_transaction_depth(_: &Session) -> usize }
    }
}

impl Row for Unused {
    type Database = Postgres;

    never_called! {
        { fn columns(&self) -> &[Unused] }
        { fn try_get_raw<I>(&self, _: I) -> Result<<Postgres as Database>::ValueRef<'_>> }
    }
}

impl Column for Unused {
    type Database = Postgres;

    never_called! {
        { fn ordinal(&self) -> usize }
        { fn name(&self) -> &str }
        { fn type_info(&self) -> &PgTypeInfo }
    }
}

impl Value for Unused {
    type Database = Postgres;

    never_called! {
        { fn as_ref(&self) -> <Postgres as Database>::ValueRef<'_> }
        { fn type_info(&self) -> Cow<'_, PgTypeInfo> }
        { fn is_null(&self) -> bool }
    }
}

impl ValueRef<'_> for Unused {
    type Database = Postgres;

    never_called! {
        { fn to_owned(&self) -> Unused }
        { fn type_info(&self) -> Cow<'_, PgTypeInfo> }
        { fn is_null(&self) -> bool }
    }
}

impl Arguments for Unused {
    type Database = Postgres;

    never_called! {
        { fn reserve(&mut self, _: usize, _: usize) }
        { fn add<'t, T: sqlx::Encode<'t, Postgres>>(&mut self, _: T) -> Result<(), BoxDynError> }
        { fn len(&self) -> usize }
    }
}

impl Statement for Unused {
    type Database = Postgres;

    never_called! {
        { fn into_sql(self) -> SqlStr }
        { fn sql(&self) -> &SqlStr }
        { fn parameters(&self) -> Option<Either<&[PgTypeInfo], usize>> }
        { fn columns(&self) -> &[Unused] }
    }

    sqlx_core::impl_statement_query!(Unused);
}
