//! Which account and which operations each screenshot belongs to, and which have been removed.

use chrono::{DateTime, Utc};
use sqlx::{query, query_as, query_scalar};

use crate::{
    domain::{AccountName, NodeName, Shot, picture_tag},
    store::{Result, Store, Transaction, parsed, time},
};

impl Store {
    pub async fn add_screenshot(&self, account: &AccountName, shot: &Shot) -> Result<()> {
        let insert = query(
            "INSERT INTO screenshots (sha256, account, taken_at, node) VALUES ($1, $2, $3, $4)
             ON CONFLICT (sha256, account) DO UPDATE SET node = $4",
        );
        let node = shot.kept_on.as_ref().map(|place| place.node.as_str());
        insert
            .bind(&shot.sha256)
            .bind(account.as_str())
            .bind(time(shot.at))
            .bind(node)
            .execute(&self.0)
            .await?;
        Ok(())
    }

    /// Whether it was taken at all, or for `account` if one is given.
    pub async fn has_screenshot(&self, sha256: &str, account: Option<&AccountName>) -> Result<bool> {
        let select = query("SELECT 1 FROM screenshots WHERE sha256 = $1 AND ($2 IS NULL OR account = $2)");
        let select = select.bind(sha256).bind(account.map(AccountName::as_str));
        Ok(select.fetch_optional(&self.0).await?.is_some())
    }

    /// The nodes that took it.
    pub async fn screenshot_nodes(&self, sha256: &str) -> Result<Vec<NodeName>> {
        let select =
            query_scalar("SELECT DISTINCT node FROM screenshots WHERE sha256 = $1 AND node IS NOT NULL");
        let names: Vec<String> = select.bind(sha256).fetch_all(&self.0).await?;
        names.iter().map(|name| parsed(name)).collect()
    }

    /// When and why retention removed it, if it did.
    pub async fn removal(&self, sha256: &str) -> Result<Option<(String, String)>> {
        let select = query_as("SELECT removed_at, reason FROM removed_screenshots WHERE sha256 = $1");
        Ok(select.bind(sha256).fetch_optional(&self.0).await?)
    }
}

impl Transaction {
    /// The ids of the ended operations that hold the picture. Equal pictures are one file.
    pub async fn operations_showing(&mut self, sha256: &str) -> Result<Vec<String>> {
        let select = query_scalar(
            "SELECT id FROM operations WHERE seq IN (SELECT seq FROM operation_tags WHERE tag = $1)",
        );
        Ok(select.bind(picture_tag(sha256)).fetch_all(&mut *self.0).await?)
    }

    pub async fn add_removal(&mut self, sha256: &str, at: DateTime<Utc>, reason: &str) -> Result<()> {
        let insert = query(
            "INSERT INTO removed_screenshots (sha256, removed_at, reason) VALUES ($1, $2, $3)
             ON CONFLICT (sha256) DO UPDATE SET removed_at = $2, reason = $3",
        );
        insert.bind(sha256).bind(time(at)).bind(reason).execute(&mut *self.0).await?;
        Ok(())
    }
}
