//! Accounts.

use chrono::Utc;
use sqlx::{Row, query, sqlite::SqliteRow};

use super::{Result, Store, column, optional_column, time};
use crate::domain::{Account, AccountName, AccountState, PersonId};

impl Store {
    /// False if the name is taken.
    pub async fn add_account(&self, account: &Account) -> Result<bool> {
        let insert = query(
            "INSERT INTO accounts (name, site_url, timezone, health, health_since, paused)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
        )
        .bind(account.name.as_str())
        .bind(account.site.to_string())
        .bind(account.timezone.name())
        .bind(account.health.to_string())
        .bind(time(account.health_since))
        .bind(account.paused);
        Ok(insert.execute(&self.0).await?.rows_affected() == 1)
    }

    pub async fn accounts(&self) -> Result<Vec<Account>> {
        query("SELECT * FROM accounts ORDER BY name").fetch_all(&self.0).await?.iter().map(account).collect()
    }

    pub async fn account(&self, name: &AccountName) -> Result<Option<Account>> {
        let row = query("SELECT * FROM accounts WHERE name = $1")
            .bind(name.as_str())
            .fetch_optional(&self.0)
            .await?;
        row.as_ref().map(account).transpose()
    }

    pub async fn set_health(&self, name: &AccountName, health: AccountState) -> Result<()> {
        let update = query("UPDATE accounts SET health = $2, health_since = $3 WHERE name = $1");
        update.bind(name.as_str()).bind(health.to_string()).bind(time(Utc::now())).execute(&self.0).await?;
        Ok(())
    }

    pub async fn set_paused(&self, name: &AccountName, paused: bool) -> Result<()> {
        query("UPDATE accounts SET paused = $2 WHERE name = $1")
            .bind(name.as_str())
            .bind(paused)
            .execute(&self.0)
            .await?;
        Ok(())
    }

    /// Remembers `person` unless someone is remembered already, or in their place if `replace`.
    pub async fn remember_person(&self, name: &AccountName, person: &PersonId, replace: bool) -> Result<()> {
        let update = query("UPDATE accounts SET person = $2 WHERE name = $1 AND ($3 OR person IS NULL)");
        update.bind(name.as_str()).bind(person.as_str()).bind(replace).execute(&self.0).await?;
        Ok(())
    }

    /// Its operations and their evidence stay. Tokens limited to it are revoked, so that they
    /// open no later account of the same name.
    pub async fn remove_account(&self, name: &AccountName) -> Result<()> {
        let mut transaction = self.begin().await?;
        query("DELETE FROM accounts WHERE name = $1")
            .bind(name.as_str())
            .execute(&mut *transaction.0)
            .await?;
        query("DELETE FROM listings WHERE account = $1")
            .bind(name.as_str())
            .execute(&mut *transaction.0)
            .await?;
        let revoke = query("UPDATE tokens SET revoked_at = $2 WHERE account = $1 AND revoked_at IS NULL");
        revoke.bind(name.as_str()).bind(time(Utc::now())).execute(&mut *transaction.0).await?;
        transaction.commit().await
    }
}

fn account(row: &SqliteRow) -> Result<Account> {
    Ok(Account {
        name: column(row, "name")?,
        site: column(row, "site_url")?,
        timezone: column(row, "timezone")?,
        health: column(row, "health")?,
        health_since: column(row, "health_since")?,
        paused: row.try_get("paused")?,
        person: optional_column(row, "person")?,
    })
}
