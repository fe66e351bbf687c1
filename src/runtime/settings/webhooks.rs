//! A webhook in `config.toml`.

use std::{fmt, sync::Arc};

use serde::Deserialize;
use url::Url;

use super::Settings;
use crate::{
    domain::{AccountName, EventType},
    runtime::hash,
    store::Bookmark,
};

/// 24 bytes, in base64.
const SHORTEST_SECRET: usize = 32;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub url: Address,
    pub secret: Secret,
    /// Signs too, while the receiver changes over to `secret`.
    pub previous_secret: Option<Secret>,
    #[serde(default)]
    pub events: Vec<EventType>,
    pub account: Option<AccountName>,
}

/// An address can hold a secret too.
impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Webhook(..)")
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        url.map(Self).ok_or("a webhook's `url` starts with http:// or https://")
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Secret(pub Arc<standardwebhooks::Webhook>);

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let key = text.trim().trim_start_matches("whsec_");
        let signer = standardwebhooks::Webhook::new(key).ok().filter(|_| key.len() >= SHORTEST_SECRET);
        signer
            .map(|signer| Self(Arc::new(signer)))
            .ok_or("a webhook's `secret` is whsec_ and at least 24 bytes in base64, as from `openssl rand -base64 32`")
    }
}

impl Settings {
    /// Each webhook with its bookmark, which goes by its address so that the list may be reordered.
    pub fn bookmarked_webhooks(&self) -> Vec<(&Webhook, Bookmark)> {
        let all = &self.webhooks;
        let with_bookmark = |place: usize| {
            let url = &all[place].url.0;
            let twins = all[..place].iter().filter(|other| other.url.0 == *url).count();
            (&all[place], Bookmark::Webhook(hash(&format!("{twins} {url}"))))
        };
        (0..all.len()).map(with_bookmark).collect()
    }

    /// By its place in the list, from 1.
    pub fn webhook_bookmark(&self, number: u32) -> Option<Bookmark> {
        let mut all = (1..).zip(self.bookmarked_webhooks());
        all.find(|(place, _)| *place == number).map(|(_, (_, bookmark))| bookmark)
    }
}
