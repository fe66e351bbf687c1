//! Copies of the store. Of two that hold the same approval, only one may ever press it.

use std::path::Path;

use chrono::{DateTime, Utc};
use sqlx::{query, query_scalar};

use crate::{
    domain::{NodeName, StepKind},
    store::{GATEWAY, Result, Store, clock},
};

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
    /// It is a SQLite file, also of PostgreSQL.
    pub async fn back_up(&self, file: &Path) -> Result<Contents> {
        let began = clock::now();
        if !self.is_shared() {
            query("VACUUM INTO $1").bind(file.to_string_lossy().as_ref()).execute(&self.0).await?;
        }
        let copy = Self::open(None, file).await?;
        let contents = async {
            if self.is_shared() {
                self.copy_into(&copy, None).await?.0.commit().await?;
            }
            copy.seal(began).await
        };
        let contents = contents.await;
        copy.close().await;
        contents
    }

    /// Copies all of this store into `target`, where its open work goes on, and voids that work here.
    /// Returns how many rows were copied, and how many operations were open.
    pub async fn hand_over(&self, target: &Self, node: &NodeName) -> Result<(usize, usize)> {
        let (copy, rows) = self.copy_into(target, Some(node)).await?;
        // In this order a crash can lose an approval, but not double it.
        let open = self.void_open_operations("it was open when the store was copied to PostgreSQL").await?;
        self.begin_blank(clock::now()).await?;
        copy.commit().await.map(|()| (rows, open))
    }

    async fn void_open_operations(&self, why: &str) -> Result<usize> {
        let mut open = self.drafts(None).await?;
        open.extend(self.queued_operations().await?);
        let mut transaction = self.begin().await?;
        for operation in &mut open {
            operation.void(clock::now());
            transaction.record(operation, GATEWAY, StepKind::Voided, why).await?;
        }
        transaction.commit().await.map(|()| open.len())
    }

    async fn seal(&self, began: DateTime<Utc>) -> Result<Contents> {
        let voided = self.void_open_operations("it was open when this backup was made").await?;
        self.begin_blank(began).await?;
        // A browser that was signed out since must not come back with a restore.
        self.remove_passes(None).await?;
        // So that the one file is all of it.
        query("PRAGMA journal_mode = DELETE").execute(&self.0).await?;
        Ok(Contents {
            accounts: self.accounts().await?.len(),
            tokens: self.tokens().await?.len(),
            operations: query_scalar("SELECT COUNT(*) FROM operations").fetch_one(&self.0).await?,
            voided,
        })
    }
}
