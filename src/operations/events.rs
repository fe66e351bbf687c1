//! Following the stored events, and forgetting old ones.

use std::{collections::VecDeque, time::Duration};

use chrono::{TimeDelta, Utc};
use futures_util::{Stream, stream};

use super::{Gateway, Result};
use crate::domain::{Caller, EventFilter, StoredEvent};

/// They hold what guests wrote.
const KEPT: TimeDelta = TimeDelta::days(30);
/// Another process, such as `account pause`, cannot wake us.
const POLL: Duration = Duration::from_secs(1);

impl Gateway {
    /// The id after which it starts, and the events that the token may see. It ends when the token is
    /// revoked, the store fails or the service stops; a client then resumes from its last id.
    pub async fn follow_events(
        &self,
        token: String,
        mut filter: EventFilter,
        after: Option<i64>,
    ) -> Result<(i64, impl Stream<Item = StoredEvent> + use<>)> {
        let caller: Caller = self.authenticate(&token).await?;
        caller.require_sight()?;
        if let Some(account) = &filter.account {
            self.choose_account(&caller, Some(account)).await?;
        }
        filter.account = caller.account.or(filter.account);
        let start = match after {
            Some(id) => id,
            None => self.store.last_event().await?,
        };
        let follower = Follower { gateway: self.clone(), token, filter, seen: start, ahead: VecDeque::new() };
        Ok((
            start,
            stream::unfold(follower, |mut follower| async move { Some((follower.next().await?, follower)) }),
        ))
    }

    /// The next few, or none after a moment without any.
    pub(super) async fn next_events(&self, after: i64) -> Result<Vec<StoredEvent>> {
        let mut changed = self.changed.subscribe();
        let events = self.store.events_after(after).await?;
        if events.is_empty() {
            tokio::time::timeout(POLL, changed.changed()).await.ok();
        }
        Ok(events)
    }

    pub(super) fn forget_events_regularly(&self) {
        let gateway = self.clone();
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            loop {
                if let Err(error) = gateway.store.remove_events_before(Utc::now() - KEPT).await {
                    tracing::warn!(%error, "old events could not be removed");
                }
                tokio::time::sleep(Duration::from_hours(1)).await;
            }
        }));
    }
}

struct Follower {
    gateway: Gateway,
    token: String,
    filter: EventFilter,
    seen: i64,
    ahead: VecDeque<StoredEvent>,
}

impl Follower {
    async fn next(&mut self) -> Option<StoredEvent> {
        let gateway = &self.gateway;
        while self.ahead.is_empty() {
            let events = gateway.stopping.run_until_cancelled(gateway.next_events(self.seen)).await?.ok()?;
            gateway.authenticate(&self.token).await.ok()?;
            self.seen = events.last().map_or(self.seen, |last| last.id);
            self.ahead.extend(events.into_iter().filter(|stored| self.filter.admits(stored)));
        }
        self.ahead.pop_front()
    }
}
