//! The console's one-time links and sessions, of which only the hash is kept.

use chrono::{DateTime, Utc};
use sqlx::{query, query_scalar};

use crate::{
    domain::{Caller, TokenName},
    store::{Result, Store, time},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Pass {
    /// Gone once it is used.
    Link,
    Session,
}

impl Store {
    pub async fn add_pass(
        &self,
        kind: Pass,
        sha256: &str,
        holder: &TokenName,
        expires_at: DateTime<Utc>,
    ) -> Result<()> {
        query("DELETE FROM console_passes WHERE expires_at <= $1")
            .bind(time(Utc::now()))
            .execute(&self.0)
            .await?;
        let insert =
            query("INSERT INTO console_passes (sha256, kind, token, expires_at) VALUES ($1, $2, $3, $4)");
        let token = (*holder != TokenName::local()).then(|| holder.as_str());
        insert
            .bind(sha256)
            .bind(kind.to_string())
            .bind(token)
            .bind(time(expires_at))
            .execute(&self.0)
            .await?;
        Ok(())
    }

    /// Whom the pass stands for, unless it has expired or their token is revoked.
    pub async fn use_pass(&self, kind: Pass, sha256: &str) -> Result<Option<Caller>> {
        let find = query_scalar::<_, Option<String>>(match kind {
            Pass::Link => {
                "DELETE FROM console_passes WHERE sha256 = $1 AND kind = $2 AND expires_at > $3 RETURNING token"
            }
            Pass::Session => {
                "SELECT token FROM console_passes WHERE sha256 = $1 AND kind = $2 AND expires_at > $3"
            }
        });
        let found =
            find.bind(sha256).bind(kind.to_string()).bind(time(Utc::now())).fetch_all(&self.0).await?.pop();
        let Some(name) = found else { return Ok(None) };
        self.caller_named(name.as_deref().unwrap_or(TokenName::local().as_str())).await
    }

    /// One, or else all. Returns how many there were.
    pub async fn remove_passes(&self, sha256: Option<&str>) -> Result<u64> {
        let delete = query("DELETE FROM console_passes WHERE $1 IS NULL OR sha256 = $1").bind(sha256);
        Ok(delete.execute(&self.0).await?.rows_affected())
    }
}
