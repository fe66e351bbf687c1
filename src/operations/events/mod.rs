//! Following the stored events, and forgetting old ones.

mod alert;
pub mod alerts;
mod delivery;
pub mod watcher;
pub mod webhooks;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use chrono::{TimeDelta, Utc};
use futures_util::{Stream, stream};
use tokio::sync::watch;

use super::Access;
use crate::{
    domain::{Caller, EventFilter, StoredEvent},
    runtime::{Accounts, Result, Runtime, Tasks, ThisNode},
    store::{Bookmark, Store},
};

/// They hold what guests wrote.
const KEPT: TimeDelta = TimeDelta::days(30);
/// Another process, such as `account pause`, cannot wake us.
const POLL: Duration = Duration::from_secs(1);
const STORE_PAUSE: Duration = Duration::from_secs(15);

pub struct Events {
    store: Store,
    accounts: Accounts,
    node: Arc<ThisNode>,
    tasks: Tasks,
    changed: watch::Sender<()>,
    access: Arc<Access>,
}

impl Events {
    pub fn new(runtime: &Runtime, access: Arc<Access>) -> Arc<Self> {
        let Runtime { store, accounts, node, tasks, changed, .. } = runtime.clone();
        Arc::new(Self { store, accounts, node, tasks, changed, access })
    }

    /// The id after which it starts, and the events that the token may see. It ends when the token is
    /// revoked, the store fails or the service stops; a client then resumes from its last id.
    pub async fn follow(
        self: &Arc<Self>,
        token: String,
        mut filter: EventFilter,
        after: Option<i64>,
    ) -> Result<(i64, impl Stream<Item = StoredEvent> + use<>)> {
        let caller: Caller = self.access.authenticate(&token).await?;
        caller.require_sight()?;
        if let Some(account) = &filter.account {
            self.accounts.choose(&caller, Some(account)).await?;
        }
        filter.account = caller.account.or(filter.account);
        let start = match after {
            Some(id) => id,
            None => self.store.last_event().await?,
        };
        let follower = Follower { source: self.clone(), token, filter, seen: start, ahead: VecDeque::new() };
        Ok((
            start,
            stream::unfold(follower, |mut follower| async move { Some((follower.next().await?, follower)) }),
        ))
    }

    /// Has the events after `bookmark` delivered until the service stops. A new bookmark starts from now.
    /// Several nodes may have the same one, and the queue then gives its events to one at a time.
    async fn subscribe<Delivery: Future<Output = Result<()>> + Send>(
        self: &Arc<Self>,
        bookmark: Bookmark,
        deliver_next: impl Fn() -> Delivery + Send + 'static,
    ) -> Result<()> {
        if self.store.bookmark::<i64>(&bookmark).await?.is_none() {
            self.store.move_bookmark(&bookmark, &self.store.last_event().await?, &[]).await?;
        }
        let events = self.clone();
        self.tasks.spawn_until_stop(async move {
            loop {
                let next = match events.store.hold(&bookmark).await {
                    Ok(None) if events.node.name().is_some() => events.enqueue_next(&bookmark).await,
                    Ok(None) => deliver_next().await,
                    Ok(Some(_)) => {
                        tokio::time::sleep(POLL).await;
                        continue;
                    }
                    Err(error) => Err(error.into()),
                };
                if let Err(error) = next {
                    tracing::warn!(%error, "events wait for the store");
                    tokio::time::sleep(STORE_PAUSE).await;
                }
            }
        });
        Ok(())
    }

    async fn enqueue_next(&self, bookmark: &Bookmark) -> Result<()> {
        if !self.next_for(bookmark).await?.is_empty() {
            self.store.enqueue_delivery(bookmark).await?;
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    async fn next_for(&self, bookmark: &Bookmark) -> Result<Vec<StoredEvent>> {
        self.next_after(self.store.bookmark(bookmark).await?.unwrap_or_default()).await
    }

    /// The next few, or none after a moment without any.
    async fn next_after(&self, after: i64) -> Result<Vec<StoredEvent>> {
        let mut changed = self.changed.subscribe();
        let events = self.store.events_after(after).await?;
        if events.is_empty() {
            tokio::time::timeout(POLL, changed.changed()).await.ok();
        }
        Ok(events)
    }

    pub fn start_forgetting(&self) {
        let store = self.store.clone();
        self.tasks.spawn_until_stop(async move {
            loop {
                if let Err(error) = store.remove_events_before(Utc::now() - KEPT).await {
                    tracing::warn!(%error, "old events could not be removed");
                }
                tokio::time::sleep(Duration::from_hours(1)).await;
            }
        });
    }
}

struct Follower {
    source: Arc<Events>,
    token: String,
    filter: EventFilter,
    seen: i64,
    ahead: VecDeque<StoredEvent>,
}

impl Follower {
    async fn next(&mut self) -> Option<StoredEvent> {
        let source = &self.source;
        while self.ahead.is_empty() {
            let events = source.tasks.unless_stopping(source.next_after(self.seen)).await?.ok()?;
            source.access.authenticate(&self.token).await.ok()?;
            self.seen = events.last().map_or(self.seen, |last| last.id);
            self.ahead.extend(events.into_iter().filter_map(|stored| self.filter.pass(stored)));
        }
        self.ahead.pop_front()
    }
}
