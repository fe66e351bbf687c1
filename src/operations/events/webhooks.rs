//! Sends events to the addresses in `config.toml`, as Standard Webhooks: signed, in order, at least once.

use std::{sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder};
use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Client;

use super::{Events, delivery::Refusal};
use crate::{
    domain::{Code, Event, EventFilter, StoredEvent},
    runtime::{Failure, Result, Runtime, Settings, Webhook, client_for},
    store::{Bookmark, Hold, Store},
};

const PATIENCE: Duration = Duration::from_secs(15);
const GIVEN_UP_AFTER: TimeDelta = TimeDelta::days(3);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// Before its jitter, which makes a pause up to twice as long.
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

impl Webhook {
    fn client(&self, number: u32) -> Result<Client> {
        let client = client_for(&self.url.0).timeout(PATIENCE).build();
        client.map_err(|error| Failure::new(Code::Internal, format!("webhook {number}: {error}")))
    }
}

pub struct WebhookStatus {
    /// Its place in the settings, from 1.
    pub number: u32,
    /// Without the rest of the address, which can hold a secret.
    pub host: String,
    pub is_disabled: bool,
    /// The end of a wait that its receiver asked for.
    pub waits_until: Option<DateTime<Utc>>,
    /// Events that it has yet to deal with.
    pub backlog: i64,
}

pub struct Webhooks {
    store: Store,
    settings: Arc<Settings>,
    events: Arc<Events>,
}

impl Webhooks {
    pub fn new(runtime: &Runtime, events: Arc<Events>) -> Arc<Self> {
        let Runtime { store, settings, .. } = runtime.clone();
        Arc::new(Self { store, settings, events })
    }

    /// A new webhook gets what happens from now on.
    pub async fn start(self: &Arc<Self>) -> Result<()> {
        for (number, (webhook, bookmark)) in (1..).zip(self.settings.bookmarked_webhooks()) {
            if self.store.hold(&bookmark).await? == Some(Hold::Disabled) {
                log_disabled(number);
            }
            let (webhooks, webhook, client) = (self.clone(), webhook.clone(), webhook.client(number)?);
            let deliver = Arc::new((webhooks, webhook, client, bookmark.clone()));
            let deliver_next = move || {
                let deliver = deliver.clone();
                async move {
                    let (webhooks, webhook, client, bookmark) = &*deliver;
                    webhooks.deliver_next(number, webhook, client, bookmark).await
                }
            };
            self.events.subscribe(bookmark, deliver_next).await?;
        }
        Ok(())
    }

    pub async fn statuses(&self) -> Result<Vec<WebhookStatus>> {
        let mut all = Vec::new();
        for (number, (webhook, bookmark)) in (1..).zip(self.settings.bookmarked_webhooks()) {
            let hold = self.store.hold(&bookmark).await?;
            all.push(WebhookStatus {
                number,
                host: webhook.url.0.host_str().unwrap_or_default().into(),
                is_disabled: hold == Some(Hold::Disabled),
                waits_until: if let Some(Hold::Until(end)) = hold { Some(end) } else { None },
                backlog: match self.store.bookmark(&bookmark).await? {
                    Some(seen) => self.store.count_events_after(seen).await?,
                    None => 0,
                },
            });
        }
        Ok(all)
    }

    /// Lets deliveries go on from the event at which they stopped. False if nothing kept them back.
    pub async fn resume(&self, number: u32) -> Result<bool> {
        let Some(bookmark) = self.settings.webhook_bookmark(number) else {
            let why =
                format!("config.toml has no webhook {number}; `airbnb-gateway webhook list` numbers them");
            return Err(Failure::new(Code::NotFound, why));
        };
        let was_held = self.store.hold(&bookmark).await?.is_some();
        if was_held {
            self.store.lift_hold(&bookmark).await?;
        }
        Ok(was_held)
    }

    pub async fn deliver_queued(&self, name: &str) -> Result<()> {
        let mut all = (1..).zip(self.settings.bookmarked_webhooks());
        let Some((number, (webhook, bookmark))) = all.find(|(_, (_, known))| known.to_string() == name)
        else {
            return Ok(());
        };
        self.deliver_next(number, webhook, &webhook.client(number)?, &bookmark).await
    }

    async fn deliver_next(
        &self,
        number: u32,
        webhook: &Webhook,
        client: &Client,
        bookmark: &Bookmark,
    ) -> Result<()> {
        let filter = EventFilter { types: webhook.events.clone(), account: webhook.account.clone() };
        for event in self.events.next_for(bookmark).await? {
            let id = event.id;
            if let Some(event) = filter.pass(event)
                && !self.deliver(number, webhook, client, bookmark, &event).await?
            {
                break;
            }
            self.store.move_bookmark(bookmark, &id, &[]).await?;
        }
        Ok(())
    }

    /// True once the event is delivered or given up, and false if the webhook is on hold.
    async fn deliver(
        &self,
        number: u32,
        webhook: &Webhook,
        client: &Client,
        bookmark: &Bookmark,
        event: &StoredEvent,
    ) -> Result<bool> {
        let mut pauses = pauses();
        while self.store.hold(bookmark).await?.is_none() {
            let (error, asked_wait) = match webhook.post(client, event).await {
                Ok(()) => return Ok(true),
                Err(Refusal::Failed { why, asked_wait }) => (why, asked_wait),
                Err(Refusal::Gone) => {
                    let told = Event::webhook_disabled(number, webhook.account.clone());
                    self.store.put_on_hold(bookmark, Hold::Disabled, Some(&told)).await?;
                    log_disabled(number);
                    break;
                }
            };
            let pause = pauses.next().unwrap_or(LONGEST_PAUSE);
            if let Some(wait) = asked_wait {
                self.store.put_on_hold(bookmark, Hold::Until(Utc::now() + wait.max(pause)), None).await?;
            }
            let since = self.store.resumed_at(bookmark).await?.map_or(event.at, |at| at.max(event.at));
            if Utc::now() - since >= GIVEN_UP_AFTER {
                tracing::error!(webhook = number, event = event.id, error, "an event is given up");
                return Ok(true);
            }
            tracing::warn!(webhook = number, event = event.id, error, "a delivery failed");
            // A hold takes the place of the sleep, which `webhook resume` could not end.
            if asked_wait.is_none() {
                tokio::time::sleep(pause).await;
            }
        }
        Ok(false)
    }
}

fn pauses() -> impl Iterator<Item = Duration> {
    let doubling = ExponentialBuilder::new().with_min_delay(SHORTEST_PAUSE).with_max_delay(LONGEST_PAUSE);
    doubling.with_jitter().without_max_times().build()
}

fn log_disabled(number: u32) {
    tracing::error!(
        webhook = number,
        "a webhook is disabled, since it answered HTTP 410; `airbnb-gateway webhook resume {number}` turns it on"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_and_differ_between_deliveries() {
        let [one, other] = [pauses(), pauses()].map(|pauses| Vec::from_iter(pauses.take(12)));
        assert_ne!(one, other);
        for (pause, seconds) in one.into_iter().zip([1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300]) {
            let least = Duration::from_secs(seconds);
            assert!((least..=2 * least).contains(&pause), "{pause:?} for {least:?}");
        }
    }
}
