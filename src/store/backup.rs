//! A copy of the database in which nothing is left to be pressed.

use std::path::Path;

use chrono::Utc;
use sqlx::{query, query_scalar};

use super::{GATEWAY, Result, Store};

/// What a backup holds.
pub struct Contents {
    pub accounts: usize,
    pub tokens: usize,
    pub operations: i64,
    /// Drafts and approvals that were open, and are void in the copy.
    pub voided: usize,
}

impl Store {
    /// Writes one snapshot into `file`, which must be empty, without holding up a running service.
    pub async fn back_up(&self, file: &Path) -> Result<Contents> {
        query("VACUUM INTO $1").bind(file.to_string_lossy()).execute(&self.0).await?;
        let copy = Self::open(None, file).await?;
        let contents = copy.void_open_operations().await;
        copy.close().await;
        contents
    }

    async fn void_open_operations(&self) -> Result<Contents> {
        let mut open = self.drafts(None).await?;
        open.extend(self.queued_operations().await?);
        let mut transaction = self.begin().await?;
        for operation in &mut open {
            operation.void(Utc::now());
            transaction.record(operation, GATEWAY, "voided", "it was open when this backup was made").await?;
        }
        transaction.commit().await?;
        // A browser that was signed out since must not come back with a restore.
        self.remove_passes(None).await?;
        // So that the one file is all of it.
        query("PRAGMA journal_mode = DELETE").execute(&self.0).await?;
        Ok(Contents {
            accounts: self.accounts().await?.len(),
            tokens: self.tokens().await?.len(),
            operations: query_scalar("SELECT COUNT(*) FROM operations").fetch_one(&self.0).await?,
            voided: open.len(),
        })
    }
}
