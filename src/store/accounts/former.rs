//! Keeping a removed account's rows from a later account of the same name.
//!
//! An operation's record is hashed into the ledger, so it keeps the name. The `account` column gets a
//! mark that no name can hold, and every look-up by account then passes the row by.

use sqlx::query;

use crate::{
    domain::AccountName,
    store::{Result, Transaction, database::Sql, parsed},
};

const MARK: &str = " (removed)";

impl Transaction {
    /// For a name that has just been taken: whatever is stored under it is a predecessor's.
    pub(in crate::store) async fn set_aside_rows_of(&mut self, name: &AccountName) -> Result<()> {
        let marked = format!("{name}{MARK}");
        let twice = query(
            "DELETE FROM screenshots WHERE account = $1
             AND sha256 IN (SELECT sha256 FROM screenshots WHERE account = $2)",
        );
        twice.bind(name.as_str()).bind(&marked).execute(&mut *self.0).await?;
        for table in ["operations", "screenshots", "events", "browser_calls"] {
            let mut update = Sql::new(format!("UPDATE {table} SET account = "));
            update.push_bind(marked.clone()).push(" WHERE account = ").push_bind(name.to_string());
            update.build().execute(&mut *self.0).await?;
        }
        self.drop_from_service_events(name).await
    }
}

pub(in crate::store) fn is_former(column: &str) -> bool {
    column.ends_with(MARK)
}

/// The name in an `account` column, with or without the mark.
pub(in crate::store) fn account_name(column: &str) -> Result<AccountName> {
    parsed(column.strip_suffix(MARK).unwrap_or(column))
}
