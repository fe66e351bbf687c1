//! Sends events to the addresses in `config.toml`, as Standard Webhooks: signed, in order, at least once.

use std::{sync::Arc, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use chrono::{TimeDelta, Utc};
use reqwest::Client;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};

use super::Events;
use crate::{
    domain::{Code, EventFilter, StoredEvent},
    runtime::{Failure, Result, Runtime, Settings, Webhook, client_for},
    store::{Bookmark, Store},
};

const PATIENCE: Duration = Duration::from_secs(15);
const GIVEN_UP_AFTER: TimeDelta = TimeDelta::days(3);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);

impl Webhook {
    fn client(&self, number: u32) -> Result<Client> {
        let client = client_for(&self.url.0).timeout(PATIENCE).build();
        client.map_err(|error| Failure::new(Code::Internal, format!("webhook {number}: {error}")))
    }

    async fn post(&self, client: &Client, event: &StoredEvent) -> Result<(), String> {
        let (id, now, body) = (event.id.to_string(), Utc::now().timestamp(), event.payload());
        let signature = self.secret.0.sign(&id, now, body.as_bytes()).map_err(|error| error.to_string())?;
        let request = client
            .post(self.url.0.clone())
            .header("content-type", "application/json")
            .header(HEADER_WEBHOOK_ID, id)
            .header(HEADER_WEBHOOK_TIMESTAMP, now)
            .header(HEADER_WEBHOOK_SIGNATURE, signature);
        match request.body(body).send().await.map_err(|error| error.without_url().to_string())?.status() {
            status if status.is_success() => Ok(()),
            status => Err(format!("it answered HTTP {}", status.as_u16())),
        }
    }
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
            if filter.admits(&event) {
                let delivered = (|| webhook.post(client, &event))
                    .retry(ExponentialBuilder::new().with_max_delay(LONGEST_PAUSE).without_max_times())
                    .when(|_| Utc::now() - event.at < GIVEN_UP_AFTER)
                    .notify(|error, _| {
                        tracing::warn!(webhook = number, event = event.id, error, "a delivery failed")
                    })
                    .await;
                if let Err(error) = delivered {
                    tracing::error!(webhook = number, event = event.id, error, "an event is given up");
                }
            }
            self.store.move_bookmark(bookmark, &event.id, &[]).await?;
        }
        Ok(())
    }
}
