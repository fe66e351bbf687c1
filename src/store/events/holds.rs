//! Receivers that have asked to be left alone. That is stored, so that a restart and every node heed it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    domain::Event,
    store::{Bookmark, Result, Store},
};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Until(DateTime<Utc>),
    /// Until a person lifts it.
    Disabled,
}

impl Store {
    /// What keeps the subscriber's events back now.
    pub async fn hold(&self, subscriber: &Bookmark) -> Result<Option<Hold>> {
        let hold = self.bookmark::<Option<Hold>>(&hold_of(subscriber)).await?.flatten();
        Ok(hold.filter(|hold| !matches!(hold, Hold::Until(end) if *end <= Utc::now())))
    }

    /// Does nothing to one that is disabled already, since a delivery may be made twice.
    pub async fn put_on_hold(&self, subscriber: &Bookmark, hold: Hold, event: Option<&Event>) -> Result<()> {
        let (name, mut transaction) = (hold_of(subscriber), self.begin().await?);
        if transaction.bookmark::<Option<Hold>>(&name).await?.flatten() != Some(Hold::Disabled) {
            transaction.move_bookmark(&name, &hold).await?;
            if let Some(event) = event {
                transaction.add_event(event).await?;
            }
        }
        transaction.commit().await
    }

    pub async fn lift_hold(&self, subscriber: &Bookmark) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.move_bookmark(&hold_of(subscriber), &None::<Hold>).await?;
        transaction.move_bookmark(&Bookmark::Resumed(subscriber.to_string()), &Utc::now()).await?;
        transaction.commit().await
    }

    /// When its hold was last lifted.
    pub async fn resumed_at(&self, subscriber: &Bookmark) -> Result<Option<DateTime<Utc>>> {
        self.bookmark(&Bookmark::Resumed(subscriber.to_string())).await
    }
}

fn hold_of(subscriber: &Bookmark) -> Bookmark {
    Bookmark::Hold(subscriber.to_string())
}
