//! The operation that each `Idempotency-Key` led to.

use sqlx::{query, query_as};

use super::{Result, Store};
use crate::domain::TokenName;

impl Store {
    /// The hash of the request that first used the key, and its operation's id.
    pub async fn idempotency_key(&self, token: &TokenName, key: &str) -> Result<Option<(String, String)>> {
        let select = query_as(
            "SELECT request_sha256, operation_id FROM idempotency_keys WHERE token = $1 AND key = $2",
        );
        Ok(select.bind(token.as_str()).bind(key).fetch_optional(&self.0).await?)
    }

    pub async fn add_idempotency_key(
        &self,
        token: &TokenName,
        key: &str,
        request: &str,
        operation: &str,
    ) -> Result<()> {
        let insert = query(
            "INSERT INTO idempotency_keys (token, key, request_sha256, operation_id) VALUES ($1, $2, $3, $4)",
        );
        insert.bind(token.as_str()).bind(key).bind(request).bind(operation).execute(&self.0).await?;
        Ok(())
    }
}
