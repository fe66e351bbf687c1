//! Events. Each is stored in the transaction of the change that it tells of.

pub(super) mod bookmarks;
pub(super) mod holds;

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::{Row, any::AnyRow, query, query_scalar};

use crate::{
    domain::{AccountName, Event, StoredEvent},
    store::{
        Result, Store, Transaction,
        accounts::former::{account_name, is_former},
        column, time,
    },
};

/// In the `account` column of an event of the service itself.
const NO_ACCOUNT: &str = "";
const LAST: &str = "SELECT COALESCE(MAX(id), 0) FROM events";

impl Store {
    pub async fn last_event(&self) -> Result<i64> {
        Ok(query_scalar(LAST).fetch_one(&self.0).await?)
    }

    /// The next few, oldest first.
    pub async fn events_after(&self, id: i64) -> Result<Vec<StoredEvent>> {
        let select = query("SELECT * FROM events WHERE id > $1 ORDER BY id LIMIT 200").bind(id);
        select.fetch_all(&self.0).await?.iter().map(stored).collect()
    }

    pub async fn count_events_after(&self, id: i64) -> Result<i64> {
        Ok(query_scalar("SELECT COUNT(*) FROM events WHERE id > $1").bind(id).fetch_one(&self.0).await?)
    }

    /// For an event that goes with no change of the store.
    pub async fn announce(&self, event: &Event) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.add_event(event).await?;
        transaction.commit().await
    }

    pub async fn remove_events_before(&self, at: DateTime<Utc>) -> Result<()> {
        query("DELETE FROM events WHERE id < $1").bind(at.timestamp_millis()).execute(&self.0).await?;
        Ok(())
    }
}

impl Transaction {
    pub async fn add_event(&mut self, event: &Event) -> Result<()> {
        let (last, now): (i64, _) = (query_scalar(LAST).fetch_one(&mut *self.0).await?, Utc::now());
        query("INSERT INTO events (id, at, type, account, data) VALUES ($1, $2, $3, $4, $5)")
            .bind(now.timestamp_millis().max(last + 1))
            .bind(time(now))
            .bind(event.kind.to_string())
            .bind(event.account.as_ref().map_or(NO_ACCOUNT, AccountName::as_str))
            .bind(event.data.to_string())
            .execute(&mut *self.0)
            .await?;
        Ok(())
    }

    /// Takes the name out of the `accounts` that the events of the service itself list.
    pub(in crate::store) async fn drop_from_service_events(&mut self, name: &AccountName) -> Result<()> {
        let select = query("SELECT * FROM events WHERE account = $1").bind(NO_ACCOUNT);
        for row in select.fetch_all(&mut *self.0).await? {
            let StoredEvent { id, mut event, .. } = stored(&row)?;
            let Some(Value::Array(listed)) = event.data.get_mut("accounts") else { continue };
            listed.retain(|listed| listed.as_str() != Some(name.as_str()));
            let update = query("UPDATE events SET data = $2 WHERE id = $1");
            update.bind(id).bind(event.data.to_string()).execute(&mut *self.0).await?;
        }
        Ok(())
    }
}

fn stored(row: &AnyRow) -> Result<StoredEvent> {
    let account: &str = row.try_get("account")?;
    let name = (account != NO_ACCOUNT).then(|| account_name(account)).transpose()?;
    let event = Event { kind: column(row, "type")?, account: name, data: column(row, "data")? };
    Ok(StoredEvent {
        id: row.try_get("id")?,
        at: column(row, "at")?,
        event,
        of_former_account: is_former(account),
    })
}
