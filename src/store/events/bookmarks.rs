//! How far recurring work has got.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use sqlx::{Any, any::AnyArguments, query, query::QueryScalar, query_scalar};

use crate::{
    domain::{AccountName, Event, NodeName},
    store::{Result, Store, Transaction},
};

/// Its text is stored.
#[derive(Clone, strum::Display)]
pub enum Bookmark {
    #[strum(to_string = "inbox {0}")]
    Inbox(AccountName),
    #[strum(to_string = "stays {0}")]
    Stays(AccountName),
    #[strum(to_string = "refs {0}")]
    Refs(AccountName),
    #[strum(to_string = "webhook {0}")]
    Webhook(String),
    #[strum(to_string = "alerts {0}")]
    Alerts(String),
    /// Whether someone other than the account's person was signed in at the last look.
    #[strum(to_string = "stranger {0}")]
    Stranger(AccountName),
    #[strum(to_string = "follow-ups")]
    FollowUps,
    /// When the reading began that the account's schedules last took in.
    #[strum(to_string = "followed {0}")]
    Followed(AccountName),
    /// The listings that were known at that reading.
    #[strum(to_string = "watched {0}")]
    Watched(AccountName),
    /// What a person has been told of the account's scheduled messages.
    #[strum(to_string = "told {0}")]
    Told(AccountName),
    #[strum(to_string = "blanks")]
    Blanks,
    /// What keeps back the subscriber with the bookmark of this name.
    #[strum(to_string = "hold {0}")]
    Hold(String),
    /// When a person last lifted the hold of the subscriber with the bookmark of this name.
    #[strum(to_string = "resumed {0}")]
    Resumed(String),
    /// Whether the last event of the node said that it is down.
    #[strum(to_string = "outage {0}")]
    Outage(NodeName),
}

impl Store {
    pub async fn bookmark<T: DeserializeOwned>(&self, bookmark: &Bookmark) -> Result<Option<T>> {
        let value = select(bookmark).fetch_optional(&self.0).await?;
        Ok(value.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn has_a_stranger(&self, account: &AccountName) -> Result<bool> {
        Ok(self.bookmark(&Bookmark::Stranger(account.clone())).await?.unwrap_or(false))
    }

    pub async fn note_stranger(&self, account: &AccountName, is_there: bool) -> Result<()> {
        if self.has_a_stranger(account).await? == is_there {
            return Ok(());
        }
        self.move_bookmark(&Bookmark::Stranger(account.clone()), &is_there, &[]).await
    }

    /// Together with the events that were found on the way, so that a crash neither loses nor repeats one.
    pub async fn move_bookmark(
        &self,
        bookmark: &Bookmark,
        to: &impl Serialize,
        events: &[Event],
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.move_bookmark(bookmark, to).await?;
        for event in events {
            transaction.add_event(event).await?;
        }
        transaction.commit().await
    }
}

impl Transaction {
    pub(in crate::store) async fn bookmark<T: DeserializeOwned>(
        &mut self,
        bookmark: &Bookmark,
    ) -> Result<Option<T>> {
        let value = select(bookmark).fetch_optional(&mut *self.0).await?;
        Ok(value.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn move_bookmark(&mut self, bookmark: &Bookmark, to: &impl Serialize) -> Result<()> {
        let put = query(
            "INSERT INTO bookmarks (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
        );
        put.bind(bookmark.to_string()).bind(json!(to).to_string()).execute(&mut *self.0).await?;
        Ok(())
    }

    /// The next look is a first one, as it must be at another person's inbox.
    pub(in crate::store) async fn forget_watching(&mut self, account: &AccountName) -> Result<()> {
        let [inbox, stays, stranger] = [Bookmark::Inbox, Bookmark::Stays, Bookmark::Stranger]
            .map(|bookmark| bookmark(account.clone()).to_string());
        query("DELETE FROM bookmarks WHERE name IN ($1, $2, $3)")
            .bind(inbox)
            .bind(stays)
            .bind(stranger)
            .execute(&mut *self.0)
            .await?;
        Ok(())
    }
}

fn select(bookmark: &Bookmark) -> QueryScalar<'static, Any, String, AnyArguments> {
    query_scalar("SELECT value FROM bookmarks WHERE name = $1").bind(bookmark.to_string())
}
