//! The record of the fallback tools.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use sqlx::{Row, any::AnyRow, query, query_scalar};
use utoipa::ToSchema;

use crate::{
    domain::{AccountName, TokenName},
    store::{Result, Store, column, optional_column, time},
};

#[derive(Serialize, ToSchema)]
pub struct BrowserCall {
    pub id: String,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub tool: String,
    /// The request's body or query.
    pub input: Value,
    /// `state` or an error's `code`, with `url`, `blocked`, `operation_id` and `screenshot_url`. Null if it never ended.
    pub outcome: Option<Value>,
}

impl Store {
    /// Returns the call's id. That is at least its time in milliseconds, so none is used again after a removal.
    pub async fn add_browser_call(
        &self,
        account: &AccountName,
        actor: &TokenName,
        tool: &str,
        input: &Value,
    ) -> Result<i64> {
        let insert = query_scalar(
            "INSERT INTO browser_calls (id, at, account, actor, tool, input)
             SELECT COALESCE(MAX(id) + 1, $1), $2, $3, $4, $5, $6 FROM browser_calls WHERE id >= $1 RETURNING id",
        );
        let now = Utc::now();
        let insert =
            insert.bind(now.timestamp_millis()).bind(time(now)).bind(account.as_str()).bind(actor.as_str());
        let mut transaction = self.begin().await?;
        let id = insert.bind(tool).bind(input.to_string()).fetch_one(&mut *transaction.0).await?;
        transaction.commit().await.map(|()| id)
    }

    pub async fn end_browser_call(&self, id: i64, outcome: &Value) -> Result<()> {
        let update = query("UPDATE browser_calls SET outcome = $2 WHERE id = $1");
        update.bind(id).bind(outcome.to_string()).execute(&self.0).await?;
        Ok(())
    }

    /// Returns how many went.
    pub async fn remove_browser_calls_before(&self, at: DateTime<Utc>) -> Result<u64> {
        let delete = query("DELETE FROM browser_calls WHERE at < $1").bind(time(at));
        Ok(delete.execute(&self.0).await?.rows_affected())
    }

    /// Newest first.
    pub async fn browser_calls(
        &self,
        account: &AccountName,
        before: i64,
        limit: u16,
    ) -> Result<Vec<BrowserCall>> {
        let select =
            query("SELECT * FROM browser_calls WHERE account = $1 AND id < $2 ORDER BY id DESC LIMIT $3");
        let select = select.bind(account.as_str()).bind(before).bind(i64::from(limit));
        select.fetch_all(&self.0).await?.iter().map(call).collect()
    }
}

fn call(row: &AnyRow) -> Result<BrowserCall> {
    Ok(BrowserCall {
        id: row.try_get::<i64, _>("id")?.to_string(),
        at: column(row, "at")?,
        actor: row.try_get("actor")?,
        tool: row.try_get("tool")?,
        input: column(row, "input")?,
        outcome: optional_column(row, "outcome")?,
    })
}
