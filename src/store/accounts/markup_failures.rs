//! How many writes in a row have met unknown markup on a page.

use sqlx::{query, query_scalar};

use crate::{
    domain::{AccountName, WritePage},
    store::{Result, Store},
};

impl Store {
    pub async fn markup_failures(&self, account: &AccountName, page: WritePage) -> Result<i64> {
        let select = query_scalar("SELECT in_a_row FROM markup_failures WHERE account = $1 AND page = $2");
        Ok(select.bind(account.as_str()).bind(page.to_string()).fetch_optional(&self.0).await?.unwrap_or(0))
    }

    pub async fn add_markup_failure(&self, account: &AccountName, page: WritePage) -> Result<()> {
        let insert = query(
            "INSERT INTO markup_failures (account, page, in_a_row) VALUES ($1, $2, 1)
             ON CONFLICT (account, page) DO UPDATE SET in_a_row = markup_failures.in_a_row + 1",
        );
        insert.bind(account.as_str()).bind(page.to_string()).execute(&self.0).await?;
        Ok(())
    }

    pub async fn clear_markup_failures(&self, account: &AccountName, page: WritePage) -> Result<()> {
        let delete = query("DELETE FROM markup_failures WHERE account = $1 AND page = $2");
        delete.bind(account.as_str()).bind(page.to_string()).execute(&self.0).await?;
        Ok(())
    }
}
