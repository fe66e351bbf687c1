//! What was read from the site. It is for looking at, and no write rests on it.

pub(super) mod calendar;
pub(super) mod texts;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use sqlx::{Row, query};

use crate::{
    domain::{AccountName, KnownThread, ThreadId},
    store::{Result, Store, Transaction, database::Sql, time},
};

/// Rows to a statement.
const BATCH: usize = 200;
const TABLES: [&str; 6] =
    ["looks", "known_threads", "known_texts", "known_stays", "known_nights", "night_changes"];

/// The start of a statement about one account's rows.
fn of_account(start: &str, account: &AccountName) -> Sql {
    let mut sql = Sql::new(format!("{start} WHERE account = "));
    sql.push_bind(account.to_string());
    sql
}

impl Store {
    /// `None` if the account has been removed, so that a read which ends late leaves nothing behind.
    pub async fn begin_remembering(&self, account: &AccountName) -> Result<Option<Transaction>> {
        let mut transaction = self.begin().await?;
        Ok(transaction.account(account).await?.map(|_| transaction))
    }

    pub async fn look<T: DeserializeOwned>(&self, account: &AccountName, subject: &str) -> Result<Option<T>> {
        let mut select = of_account("SELECT body FROM looks", account);
        select.push(" AND subject = ").push_bind(subject.to_owned());
        Ok(self.bodies(select).await?.pop())
    }

    pub async fn known_threads(&self, account: &AccountName) -> Result<Vec<KnownThread>> {
        self.bodies(of_account("SELECT body FROM known_threads", account)).await
    }

    pub async fn known_thread(&self, account: &AccountName, id: &ThreadId) -> Result<Option<KnownThread>> {
        let mut select = of_account("SELECT body FROM known_threads", account);
        select.push(" AND thread_id = ").push_bind(id.to_string());
        Ok(self.bodies(select).await?.pop())
    }

    async fn bodies<T: DeserializeOwned>(&self, select: Sql) -> Result<Vec<T>> {
        let rows = select.build().fetch_all(&self.0).await?;
        rows.iter().map(|row| Ok(serde_json::from_str(row.try_get(0)?)?)).collect()
    }
}

impl Transaction {
    /// `holds_since` is the time of the oldest message in it.
    pub async fn put_look(
        &mut self,
        account: &AccountName,
        subject: &str,
        (read_at, holds_since): (DateTime<Utc>, Option<DateTime<Utc>>),
        look: &impl Serialize,
    ) -> Result<()> {
        let put = query(
            "INSERT INTO looks (account, subject, read_at, holds_since, body) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (account, subject) DO UPDATE SET read_at = $3, holds_since = $4, body = $5",
        );
        let put = put.bind(account.as_str()).bind(subject).bind(time(read_at)).bind(holds_since.map(time));
        put.bind(json!(look).to_string()).execute(&mut *self.0).await?;
        Ok(())
    }

    pub async fn put_threads(&mut self, account: &AccountName, threads: &[KnownThread]) -> Result<()> {
        let rows = threads.iter().map(|known| [known.row.thread_id.to_string(), json!(known).to_string()]);
        self.put(account, "known_threads", ["thread_id", "body"], 1, rows.collect()).await
    }

    pub async fn forget_thread(&mut self, account: &AccountName, id: &ThreadId) -> Result<()> {
        for table in ["known_threads", "known_texts"] {
            let mut delete = of_account(&format!("DELETE FROM {table}"), account);
            delete.push(" AND thread_id = ").push_bind(id.to_string());
            delete.build().execute(&mut *self.0).await?;
        }
        Ok(())
    }

    /// Messages written before `oldest`, and stays and nights that were over by then. A thread that was read
    /// in the last day can still be shown.
    pub async fn forget_before(
        &mut self,
        account: &AccountName,
        oldest: DateTime<Utc>,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let looks = query(
            "DELETE FROM looks WHERE account = $1 AND (read_at < $2 OR holds_since < $2 AND read_at < $3)",
        );
        let yesterday = time(now - TimeDelta::days(1));
        looks.bind(account.as_str()).bind(time(oldest)).bind(yesterday).execute(&mut *self.0).await?;
        self.forget_texts_before(account, oldest).await?;
        for (table, day) in
            [("known_stays", "check_out"), ("known_nights", "night"), ("night_changes", "night")]
        {
            let mut delete = of_account(&format!("DELETE FROM {table}"), account);
            delete.push(format!(" AND {day} < ")).push_bind(oldest.date_naive().to_string());
            delete.build().execute(&mut *self.0).await?;
        }
        Ok(())
    }

    pub(in crate::store) async fn forget_readings(&mut self, account: &AccountName) -> Result<()> {
        for table in TABLES {
            of_account(&format!("DELETE FROM {table}"), account).build().execute(&mut *self.0).await?;
        }
        Ok(())
    }

    /// Adds or replaces rows of texts. With the account, the first `keys` columns are the table's key.
    async fn put<const N: usize>(
        &mut self,
        account: &AccountName,
        table: &str,
        columns: [&str; N],
        keys: usize,
        rows: Vec<[String; N]>,
    ) -> Result<()> {
        let others =
            Vec::from_iter(columns[keys..].iter().map(|name| format!("{name} = excluded.{name}"))).join(", ");
        for rows in rows.chunks(BATCH) {
            let mut insert = Sql::new(format!("INSERT INTO {table} (account, {})", columns.join(", ")));
            insert.push_rows(rows, |insert, row| {
                insert.push_bind(account.to_string());
                for text in row {
                    insert.push(", ").push_bind(text.clone());
                }
            });
            insert.push(format!(
                " ON CONFLICT (account, {}) DO UPDATE SET {others}",
                columns[..keys].join(", ")
            ));
            insert.build().execute(&mut *self.0).await?;
        }
        Ok(())
    }
}
