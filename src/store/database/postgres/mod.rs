//! Sessions on PostgreSQL, reached directly or through a pooler such as PgBouncer.
//!
//! Each of our connections needs one session of the server to itself. Its settings put a commit on the disk before
//! a press, its prepared statements go by names that every client uses, the migrations hold a lock in it, and the
//! queue listens on it. A pooler that lends sessions out by the transaction is therefore refused.

mod driver;
mod unused;

use sqlx::{Executor, PgConnection, PgPool, Row, postgres::PgConnectOptions, raw_sql};

pub use self::driver::DRIVER;

/// A commit must be on the disk itself before the press that it announces. And a node that freezes while it
/// holds the write lock loses that, before it counts as down.
const SET_UP: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '30s';
    SET client_min_messages = warning;
    SELECT set_config('synchronous_commit', 'on', FALSE) WHERE current_setting('synchronous_commit') = 'off';
    SELECT pg_backend_pid()";
const WHICH_SESSION: &str = "SELECT pg_backend_pid()";

/// PgBouncer refuses a client that asks for `extra_float_digits`. We store no floats.
pub fn for_any_pooler(options: PgConnectOptions) -> PgConnectOptions {
    options.extra_float_digits(None)
}

/// Returns the id of the session that it has set up.
pub async fn set_up(connection: &mut PgConnection) -> sqlx::Result<i32> {
    session_after(connection, SET_UP).await
}

async fn session_of(connection: &mut PgConnection) -> sqlx::Result<i32> {
    session_after(connection, WHICH_SESSION).await
}

/// Prepares no statement, so it is safe in a session that others use.
async fn session_after(connection: &mut PgConnection, script: &'static str) -> sqlx::Result<i32> {
    connection.fetch_all(raw_sql(script)).await?.last().ok_or(sqlx::Error::RowNotFound)?.try_get(0)
}

/// A pooler that lends sessions out gives two clients the same one, or one client different ones. A busy one
/// might pass this by chance, so the driver also checks each transaction.
pub async fn has_own_sessions(pool: &PgPool) -> sqlx::Result<bool> {
    let (mut one, mut other) = (pool.acquire().await?, pool.acquire().await?);
    let mut seen = Vec::new();
    for _ in 0..3 {
        seen.push([session_of(&mut one).await?, session_of(&mut one).await?, session_of(&mut other).await?]);
    }
    let [first, _, second] = seen[0];
    Ok(first != second && seen.iter().all(|round| *round == [first, first, second]))
}
