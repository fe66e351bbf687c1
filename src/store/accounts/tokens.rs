//! Tokens, of which only the hash is kept.

use chrono::{DateTime, Utc};
use sqlx::{Row, any::AnyRow, query};

use crate::{
    domain::{AccountName, Caller, TokenName},
    store::{Result, Store, column, optional_column, parsed, time},
};

pub struct TokenRecord {
    pub caller: Caller,
    pub sha256: String,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

impl Store {
    /// False if the name is taken.
    pub async fn add_token(&self, caller: &Caller, sha256: &str) -> Result<bool> {
        let scopes: Vec<_> = caller.scopes.iter().map(ToString::to_string).collect();
        let insert = query(
            "INSERT INTO tokens (name, sha256, scopes, account, created_at)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        )
        .bind(caller.name.as_str())
        .bind(sha256)
        .bind(scopes.join(","))
        .bind(caller.account.as_ref().map(AccountName::as_str))
        .bind(time(Utc::now()));
        Ok(insert.execute(&self.0).await?.rows_affected() == 1)
    }

    pub async fn tokens(&self) -> Result<Vec<TokenRecord>> {
        query("SELECT * FROM tokens ORDER BY name").fetch_all(&self.0).await?.iter().map(token).collect()
    }

    pub async fn caller(&self, sha256: &str) -> Result<Option<Caller>> {
        let select = query("SELECT * FROM tokens WHERE sha256 = $1 AND revoked_at IS NULL").bind(sha256);
        select.fetch_optional(&self.0).await?.map(|row| Ok(token(&row)?.caller)).transpose()
    }

    /// Whom a pass stands for, unless their token is revoked.
    pub async fn caller_named(&self, name: &str) -> Result<Option<Caller>> {
        let mut locals = [Caller::local(), Caller::local_agent()].into_iter();
        if let Some(local) = locals.find(|local| local.name.as_str() == name) {
            return Ok(Some(local));
        }
        let select = query("SELECT * FROM tokens WHERE name = $1 AND revoked_at IS NULL").bind(name);
        select.fetch_optional(&self.0).await?.map(|row| Ok(token(&row)?.caller)).transpose()
    }

    /// False if there is no such token. The schedules that it let send by themselves ask again.
    pub async fn revoke_token(&self, name: &TokenName) -> Result<bool> {
        let update = query("UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE name = $1");
        let revoked = update.bind(name.as_str()).bind(time(Utc::now())).execute(&self.0).await?;
        let is_found = revoked.rows_affected() == 1;
        if is_found {
            self.end_standing_approvals(|by| by == name.as_str()).await?;
        }
        Ok(is_found)
    }
}

fn token(row: &AnyRow) -> Result<TokenRecord> {
    let scopes = row.try_get::<&str, _>("scopes")?.split(',').map(parsed).collect::<Result<_>>()?;
    Ok(TokenRecord {
        caller: Caller::new(column(row, "name")?, scopes, optional_column(row, "account")?),
        sha256: row.try_get("sha256")?,
        created_at: column(row, "created_at")?,
        revoked_at: optional_column(row, "revoked_at")?,
    })
}
