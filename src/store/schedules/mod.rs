//! Schedules, the stays that they follow, and the messages that they owe.

mod facts;

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde_json::json;
use sqlx::{query, query_as, query_scalar};

use crate::{
    domain::{AccountName, Blank, FollowedStay, Operation, Owed, Planned, ReplyText, Schedule, ScheduleName},
    store::{Bookmark, Result, Store, Transaction, database::Sql, parsed},
};

/// Codes to a statement.
const BATCH: usize = 500;
const SCHEDULES: &str = "SELECT body FROM schedules WHERE account = $1 ORDER BY name";
const STAYS: &str = "SELECT body FROM followed_stays WHERE account = $1";
const OWED: &str = "SELECT code, schedule, body FROM owed_messages WHERE account = $1";

fn decoded<T: DeserializeOwned>(bodies: Vec<String>) -> Result<Vec<T>> {
    bodies.iter().map(|body| Ok(serde_json::from_str(body)?)).collect()
}

fn for_stays(site: &str, codes: &[&str]) -> Sql {
    let mut select = Sql::new("SELECT id, record, account FROM operations WHERE site = ");
    select.push_bind(site.to_owned()).push(" AND scheduled_for IN (");
    for (place, code) in codes.iter().enumerate() {
        select.push(if place == 0 { "" } else { ", " }).push_bind((*code).to_owned());
    }
    select.push(") ORDER BY seq DESC");
    select
}

impl Store {
    pub async fn schedules(&self, account: &AccountName) -> Result<Vec<Schedule>> {
        decoded(query_scalar(SCHEDULES).bind(account.as_str()).fetch_all(&self.0).await?)
    }

    pub async fn followed_stays(&self, account: &AccountName) -> Result<Vec<FollowedStay>> {
        decoded(query_scalar(STAYS).bind(account.as_str()).fetch_all(&self.0).await?)
    }

    pub async fn owed(&self, account: &AccountName) -> Result<BTreeMap<(String, ScheduleName), Owed>> {
        let rows: Vec<(String, String, String)> =
            query_as(OWED).bind(account.as_str()).fetch_all(&self.0).await?;
        rows.into_iter()
            .map(|(code, name, body)| Ok(((code, parsed(&name)?), serde_json::from_str(&body)?)))
            .collect()
    }

    /// Every account's scheduled replies for these stays. Those of one stay are newest first.
    pub async fn scheduled_for(&self, site: &str, codes: &[&str]) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for codes in codes.chunks(BATCH) {
            operations.extend(self.select(for_stays(site, codes).build()).await?);
        }
        Ok(operations)
    }

    pub async fn has_scheduled_replies(&self) -> Result<bool> {
        let any = query("SELECT 1 FROM operations WHERE scheduled_for > '' LIMIT 1");
        Ok(any.fetch_optional(&self.0).await?.is_some())
    }

    /// The account's drafts and approved replies that have a time, earliest first.
    pub async fn timed_replies(&self, account: &AccountName) -> Result<Vec<Operation>> {
        let select = query(
            "SELECT id, record, account FROM operations
             WHERE state IN ('drafted', 'approved') AND account = $1 AND send_at IS NOT NULL ORDER BY send_at, seq",
        );
        self.select(select.bind(account.as_str())).await
    }

    pub async fn blanks(&self) -> Result<Vec<Blank>> {
        Ok(self.bookmark(&Bookmark::Blanks).await?.unwrap_or_default())
    }

    /// For a store that is being served: from now on it knows what is sent.
    pub async fn end_blank(&self, now: DateTime<Utc>) -> Result<()> {
        let mut blanks = self.blanks().await?;
        if blanks.iter().all(|blank| blank.until.is_some()) {
            return Ok(());
        }
        blanks.iter_mut().for_each(|blank| blank.until = blank.until.or(Some(now)));
        self.move_bookmark(&Bookmark::Blanks, &blanks, &[]).await
    }

    /// For a copy that cannot know what is done after `from`: what is sent, skipped or no longer allowed.
    pub(in crate::store) async fn begin_blank(&self, from: DateTime<Utc>) -> Result<()> {
        let blanks = [self.blanks().await?, vec![Blank { from, until: None }]].concat();
        self.move_bookmark(&Bookmark::Blanks, &blanks, &[]).await?;
        self.end_standing_approvals(|_| true).await
    }

    /// Those that were given by a token whose name `is_ended`.
    pub(in crate::store) async fn end_standing_approvals(
        &self,
        is_ended: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let (accounts, mut transaction) = (self.accounts().await?, self.begin().await?);
        for account in accounts {
            for mut schedule in transaction.schedules(&account.name).await? {
                if schedule.sends_itself.take_if(|given| is_ended(&given.by)).is_some() {
                    transaction.put_schedule(&account.name, &schedule).await?;
                }
            }
        }
        transaction.commit().await
    }
}

impl Transaction {
    pub async fn schedules(&mut self, account: &AccountName) -> Result<Vec<Schedule>> {
        decoded(query_scalar(SCHEDULES).bind(account.as_str()).fetch_all(&mut *self.0).await?)
    }

    pub async fn put_schedule(&mut self, account: &AccountName, schedule: &Schedule) -> Result<()> {
        let put = query(
            "INSERT INTO schedules (account, name, body) VALUES ($1, $2, $3)
             ON CONFLICT (account, name) DO UPDATE SET body = $3",
        );
        let put = put.bind(account.as_str()).bind(schedule.name.as_str()).bind(json!(schedule).to_string());
        put.execute(&mut *self.0).await?;
        Ok(())
    }

    /// False if there is none. Its skips stay, for a schedule that is made again.
    pub async fn remove_schedule(&mut self, account: &AccountName, name: &ScheduleName) -> Result<bool> {
        let mut removed = 0;
        for delete in [
            r#"DELETE FROM owed_messages WHERE account = $1 AND schedule = $2 AND body LIKE '{"skipped_by":null%'"#,
            "DELETE FROM schedules WHERE account = $1 AND name = $2",
        ] {
            let delete = query(delete).bind(account.as_str()).bind(name.as_str());
            removed = delete.execute(&mut *self.0).await?.rows_affected();
        }
        if self.schedules(account).await?.is_empty() {
            self.stop_following(account).await?;
        }
        Ok(removed == 1)
    }

    pub async fn followed_stays(&mut self, account: &AccountName) -> Result<Vec<FollowedStay>> {
        decoded(query_scalar(STAYS).bind(account.as_str()).fetch_all(&mut *self.0).await?)
    }

    pub async fn put_followed(&mut self, account: &AccountName, followed: &FollowedStay) -> Result<()> {
        let put = query(
            "INSERT INTO followed_stays (account, code, body) VALUES ($1, $2, $3)
             ON CONFLICT (account, code) DO UPDATE SET body = $3",
        );
        let put = put.bind(account.as_str()).bind(&followed.stay.reservation_id);
        put.bind(json!(followed).to_string()).execute(&mut *self.0).await?;
        Ok(())
    }

    pub async fn forget_followed(&mut self, account: &AccountName, code: &str) -> Result<()> {
        for delete in [
            "DELETE FROM followed_stays WHERE account = $1 AND code = $2",
            "DELETE FROM owed_messages WHERE account = $1 AND code = $2",
        ] {
            query(delete).bind(account.as_str()).bind(code).execute(&mut *self.0).await?;
        }
        Ok(())
    }

    /// Stores the message as owed, with whatever `change` does to it. One whose schedule has gone is left out.
    pub async fn owe(
        &mut self,
        account: &AccountName,
        (code, schedule): (&str, &ScheduleName),
        change: impl FnOnce(&mut Owed),
    ) -> Result<()> {
        let select =
            query_scalar("SELECT body FROM owed_messages WHERE account = $1 AND code = $2 AND schedule = $3");
        let select = select.bind(account.as_str()).bind(code).bind(schedule.as_str());
        let mut owed: Owed = decoded(select.fetch_all(&mut *self.0).await?)?.pop().unwrap_or_default();
        change(&mut owed);
        let put = query(
            "INSERT INTO owed_messages (account, code, schedule, body)
             SELECT account, $2, name, $4 FROM schedules WHERE account = $1 AND name = $3
             ON CONFLICT (account, code, schedule) DO UPDATE SET body = $4",
        );
        let put = put.bind(account.as_str()).bind(code).bind(schedule.as_str()).bind(json!(owed).to_string());
        put.execute(&mut *self.0).await?;
        Ok(())
    }

    /// Takes back the account's skips of the message, under whichever schedule, and gives it any new `text`.
    pub async fn revive(
        &mut self,
        account: &AccountName,
        message: &Planned,
        text: Option<&ReplyText>,
    ) -> Result<()> {
        let (key @ (code, schedule), identity) = (message.key(), message.occasion.identity());
        let others = query_as(
            "SELECT schedule, body FROM owed_messages WHERE account = $1 AND code = $2 AND schedule <> $3",
        );
        let others: Vec<(String, String)> =
            others.bind(account.as_str()).bind(code).bind(schedule.as_str()).fetch_all(&mut *self.0).await?;
        for (name, body) in others {
            let other: Owed = serde_json::from_str(&body)?;
            if other.skipped_by.is_some() && other.is_for(&parsed(&name)?, &identity) {
                let delete =
                    query("DELETE FROM owed_messages WHERE account = $1 AND code = $2 AND schedule = $3");
                delete.bind(account.as_str()).bind(code).bind(name).execute(&mut *self.0).await?;
            }
        }
        let change = |owed: &mut Owed| {
            (owed.skipped_by, owed.identity) = (None, Some(identity));
            if let Some(text) = text {
                (owed.text, owed.written_for) =
                    (Some(text.as_str().to_owned()), Some(message.circumstances.clone()));
            }
        };
        self.owe(account, key, change).await
    }

    /// Every account's scheduled replies for the stay, newest first.
    pub async fn scheduled_for(&mut self, site: &str, code: &str) -> Result<Vec<Operation>> {
        self.select(for_stays(site, &[code]).build()).await
    }

    /// The next reading is a first one, as it must be of another person's stays.
    pub(in crate::store) async fn stop_following(&mut self, account: &AccountName) -> Result<()> {
        query("DELETE FROM followed_stays WHERE account = $1")
            .bind(account.as_str())
            .execute(&mut *self.0)
            .await?;
        for bookmark in [Bookmark::Followed(account.clone()), Bookmark::Watched(account.clone())] {
            query("DELETE FROM bookmarks WHERE name = $1")
                .bind(bookmark.to_string())
                .execute(&mut *self.0)
                .await?;
        }
        Ok(())
    }

    pub(in crate::store) async fn forget_schedules(&mut self, account: &AccountName) -> Result<()> {
        for delete in [
            "DELETE FROM schedules WHERE account = $1",
            "DELETE FROM owed_messages WHERE account = $1",
            "DELETE FROM listing_facts WHERE account = $1",
            "DELETE FROM bookmarks WHERE name = 'told ' || $1",
        ] {
            query(delete).bind(account.as_str()).execute(&mut *self.0).await?;
        }
        self.stop_following(account).await
    }
}
