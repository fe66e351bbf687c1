//! The operation that each `Idempotency-Key` led to.

use sqlx::{query, query_as};

use crate::{
    domain::{IdempotencyKey, TokenName},
    store::{Result, Store, Transaction},
};

impl Store {
    /// The hash of the request that first used the key, and its operation's id.
    pub async fn idempotency_key(&self, token: &TokenName, key: &str) -> Result<Option<(String, String)>> {
        let select = query_as(
            "SELECT request_sha256, operation_id FROM idempotency_keys WHERE token = $1 AND key = $2",
        );
        Ok(select.bind(token.as_str()).bind(key).fetch_optional(&self.0).await?)
    }
}

impl Transaction {
    /// False if the token has used the key already.
    pub async fn add_idempotency_key(
        &mut self,
        token: &TokenName,
        IdempotencyKey { key, request_sha256 }: &IdempotencyKey,
        operation: &str,
    ) -> Result<bool> {
        let insert = query(
            "INSERT INTO idempotency_keys (token, key, request_sha256, operation_id) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(token.as_str()).bind(key).bind(request_sha256).bind(operation);
        Ok(insert.execute(&mut *self.0).await?.rows_affected() == 1)
    }
}
