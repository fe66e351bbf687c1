//! Accounts.

pub(super) mod browser_calls;
pub(super) mod former;
mod listings;
mod markup_failures;
pub(super) mod passes;
mod templates;
pub(super) mod tokens;

use chrono::Utc;
use sqlx::{
    Any, Row,
    any::{AnyArguments, AnyRow},
    query,
    query::Query,
};

use crate::{
    domain::{Account, AccountName, AccountState, Event, NodeName, PersonId},
    store::{Result, Store, Transaction, column, optional_column, time},
};

/// sqlx cannot pass on SQLite's booleans as they are.
macro_rules! accounts {
    ($rest:literal) => {
        concat!(
            "SELECT name, site_url, timezone, health, health_since, CASE WHEN paused THEN 1 ELSE 0 END AS paused,
                    person, node FROM accounts ",
            $rest
        )
    };
}

const BY_NAME: &str = accounts!("WHERE name = $1");

type Statement<'a> = Query<'a, Any, AnyArguments>;

impl Store {
    /// False if the name is taken.
    pub async fn add_account(&self, account: &Account) -> Result<bool> {
        let insert = query(
            "INSERT INTO accounts (name, site_url, timezone, health, health_since, paused, node)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(account.name.as_str())
        .bind(account.site.to_string())
        .bind(account.timezone.name())
        .bind(account.health.to_string())
        .bind(time(account.health_since))
        .bind(account.paused)
        .bind(account.node.as_ref().map(NodeName::as_str));
        let mut transaction = self.begin().await?;
        if transaction.account(&account.name).await?.is_some() {
            return Ok(false);
        }
        transaction.set_aside_rows_of(&account.name).await?;
        transaction.change_account(&account.name, insert).await?;
        transaction.commit().await.map(|()| true)
    }

    pub async fn accounts(&self) -> Result<Vec<Account>> {
        query(accounts!("ORDER BY name")).fetch_all(&self.0).await?.iter().map(account).collect()
    }

    pub async fn account(&self, name: &AccountName) -> Result<Option<Account>> {
        let row = query(BY_NAME).bind(name.as_str()).fetch_optional(&self.0).await?;
        row.as_ref().map(account).transpose()
    }

    pub async fn set_health(&self, name: &AccountName, health: AccountState) -> Result<()> {
        let update = query("UPDATE accounts SET health = $2, health_since = $3 WHERE name = $1");
        let update = update.bind(name.as_str()).bind(health.to_string()).bind(time(Utc::now()));
        self.change_account(name, update).await
    }

    pub async fn set_paused(&self, name: &AccountName, paused: bool) -> Result<()> {
        let update =
            query("UPDATE accounts SET paused = $2 WHERE name = $1").bind(name.as_str()).bind(paused);
        self.change_account(name, update).await
    }

    async fn change_account(&self, name: &AccountName, change: Statement<'_>) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.change_account(name, change).await?;
        transaction.commit().await
    }

    /// Remembers `person` unless someone is remembered already, or in their place if `replace`.
    pub async fn remember_person(&self, name: &AccountName, person: &PersonId, replace: bool) -> Result<()> {
        let update = query(
            "UPDATE accounts SET person = $2 WHERE name = $1 AND (person IS NULL OR $3 AND person <> $2)",
        );
        let (update, mut transaction) =
            (update.bind(name.as_str()).bind(person.as_str()).bind(replace), self.begin().await?);
        let had_a_person = transaction.account(name).await?.is_some_and(|account| account.person.is_some());
        if update.execute(&mut *transaction.0).await?.rows_affected() == 1 {
            transaction.forget_watching(name).await?;
            if had_a_person {
                transaction.forget_readings(name).await?;
                transaction.stop_following(name).await?;
            }
        }
        transaction.commit().await
    }

    /// What was read of it goes. Its operations and their evidence stay. Tokens limited to it are revoked, so that they
    /// open no later account of the same name. `profile_on` is a node that is yet to delete its profile.
    pub async fn remove_account(&self, name: &AccountName, profile_on: Option<&NodeName>) -> Result<()> {
        let mut transaction = self.begin().await?;
        if let Some(node) = profile_on {
            transaction.enqueue_profile_deletion(name, node).await?;
        }
        transaction
            .change_account(name, query("DELETE FROM accounts WHERE name = $1").bind(name.as_str()))
            .await?;
        transaction.forget_watching(name).await?;
        transaction.forget_readings(name).await?;
        transaction.forget_schedules(name).await?;
        for forget in [
            "DELETE FROM listings WHERE account = $1",
            "DELETE FROM markup_failures WHERE account = $1",
            "DELETE FROM reply_templates WHERE account = $1",
            "UPDATE reply_templates SET sole_account = NULL WHERE sole_account = $1",
        ] {
            query(forget).bind(name.as_str()).execute(&mut *transaction.0).await?;
        }
        let revoke = query("UPDATE tokens SET revoked_at = $2 WHERE account = $1 AND revoked_at IS NULL");
        revoke.bind(name.as_str()).bind(time(Utc::now())).execute(&mut *transaction.0).await?;
        transaction.commit().await
    }
}

impl Transaction {
    pub async fn account(&mut self, name: &AccountName) -> Result<Option<Account>> {
        let row = query(BY_NAME).bind(name.as_str()).fetch_optional(&mut *self.0).await?;
        row.as_ref().map(account).transpose()
    }

    /// Its sign-in stays behind.
    pub async fn move_account(&mut self, name: &AccountName, to: &NodeName) -> Result<()> {
        let update = query("UPDATE accounts SET node = $2, health = $3, health_since = $4 WHERE name = $1");
        let update = update.bind(name.as_str()).bind(to.as_str()).bind(AccountState::SignedOut.to_string());
        self.change_account(name, update.bind(time(Utc::now()))).await.map(drop)
    }

    /// Whether the account then stands otherwise, which is an event.
    async fn change_account(&mut self, name: &AccountName, change: Statement<'_>) -> Result<bool> {
        let before = self.account_event(name).await?;
        change.execute(&mut *self.0).await?;
        let after = self.account_event(name).await?;
        if after != before {
            self.add_event(&after).await?;
        }
        Ok(after != before)
    }

    async fn account_event(&mut self, name: &AccountName) -> Result<Event> {
        Ok(Event::account_changed(name, self.account(name).await?.as_ref()))
    }
}

fn account(row: &AnyRow) -> Result<Account> {
    Ok(Account {
        name: column(row, "name")?,
        site: column(row, "site_url")?,
        timezone: column(row, "timezone")?,
        health: column(row, "health")?,
        health_since: column(row, "health_since")?,
        paused: row.try_get::<i64, _>("paused")? == 1,
        node: optional_column(row, "node")?,
        person: optional_column(row, "person")?,
    })
}
