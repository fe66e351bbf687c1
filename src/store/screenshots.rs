//! Which account each screenshot shows.

use sqlx::{query, query_scalar};

use super::{Result, Store, parsed, time};
use crate::domain::{AccountName, Shot};

impl Store {
    pub async fn add_screenshot(&self, account: &AccountName, shot: &Shot) -> Result<()> {
        let insert = query(
            "INSERT INTO screenshots (sha256, account, taken_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        insert.bind(&shot.sha256).bind(account.as_str()).bind(time(shot.at)).execute(&self.0).await?;
        Ok(())
    }

    pub async fn screenshot_accounts(&self, sha256: &str) -> Result<Vec<AccountName>> {
        let names: Vec<String> = query_scalar("SELECT account FROM screenshots WHERE sha256 = $1")
            .bind(sha256)
            .fetch_all(&self.0)
            .await?;
        names.iter().map(|name| parsed(name)).collect()
    }
}
