//! Sends events to the addresses in `config.toml`, as Standard Webhooks: signed, in order, at least once.

use std::{fmt, sync::Arc, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use chrono::{TimeDelta, Utc};
use reqwest::Client;
use serde::Deserialize;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};
use url::Url;

use super::{Failure, Gateway, Result, outbound::client_for, tokens::hash};
use crate::{
    domain::{AccountName, Code, EventFilter, EventType, StoredEvent},
    store::Bookmark,
};

const PATIENCE: Duration = Duration::from_secs(15);
const GIVEN_UP_AFTER: TimeDelta = TimeDelta::days(3);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);
/// 24 bytes, in base64.
const SHORTEST_SECRET: usize = 32;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    url: Address,
    secret: Secret,
    #[serde(default)]
    events: Vec<EventType>,
    account: Option<AccountName>,
}

/// An address can hold a secret too.
impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Webhook(..)")
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Address(Url);

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let url = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        url.map(Self).ok_or("a webhook's `url` starts with http:// or https://")
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Secret(Arc<standardwebhooks::Webhook>);

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let key = text.trim().trim_start_matches("whsec_");
        let signer = standardwebhooks::Webhook::new(key).ok().filter(|_| key.len() >= SHORTEST_SECRET);
        signer
            .map(|signer| Self(Arc::new(signer)))
            .ok_or("a webhook's `secret` is whsec_ and at least 24 bytes in base64, as from `openssl rand -base64 32`")
    }
}

impl Webhook {
    fn client(&self, number: u32) -> Result<Client> {
        let client = client_for(&self.url.0).timeout(PATIENCE).build();
        client.map_err(|error| Failure::new(Code::Internal, format!("webhook {number}: {error}")))
    }

    async fn post(&self, client: &Client, event: &StoredEvent) -> std::result::Result<(), String> {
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

impl Gateway {
    /// Each webhook with its bookmark, which goes by its address so that the list may be reordered.
    pub(super) fn webhooks(&self) -> Vec<(&Webhook, Bookmark)> {
        let all = &self.settings.webhooks;
        let with_bookmark = |place: usize| {
            let url = &all[place].url.0;
            let twins = all[..place].iter().filter(|other| other.url.0 == *url).count();
            (&all[place], Bookmark::Webhook(hash(&format!("{twins} {url}"))))
        };
        (0..all.len()).map(with_bookmark).collect()
    }

    /// A new webhook gets what happens from now on.
    pub(super) async fn start_webhooks(&self) -> Result<()> {
        for (number, (webhook, bookmark)) in (1..).zip(self.webhooks()) {
            let client = webhook.client(number)?;
            if self.store.bookmark::<i64>(&bookmark).await?.is_none() {
                self.store.move_bookmark(&bookmark, &self.store.last_event().await?, &[]).await?;
            }
            let (gateway, webhook) = (self.clone(), webhook.clone());
            self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
                loop {
                    let next = match gateway.node {
                        Some(_) => gateway.enqueue_next(&bookmark).await,
                        None => gateway.deliver_next(number, &webhook, &client, &bookmark).await,
                    };
                    if let Err(error) = next {
                        tracing::warn!(webhook = number, %error, "waiting for the store");
                        tokio::time::sleep(PATIENCE).await;
                    }
                }
            }));
        }
        Ok(())
    }

    /// Several nodes may have the webhook. The queue gives its events to one at a time.
    async fn enqueue_next(&self, bookmark: &Bookmark) -> Result<()> {
        if !self.next_events(self.store.bookmark(bookmark).await?.unwrap_or_default()).await?.is_empty() {
            self.store.enqueue_delivery(bookmark).await?;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        Ok(())
    }

    pub(super) async fn deliver_queued(&self, name: &str) -> Result<()> {
        let mut all = (1..).zip(self.webhooks());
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
        for event in self.next_events(self.store.bookmark(bookmark).await?.unwrap_or_default()).await? {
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
