//! What a tab fetches anew, and what it goes without.

use chromiumoxide_cdp::cdp::browser_protocol::{
    fetch::{HeaderEntry, RequestPattern},
    network::ResourceType,
};
use serde_json::Value;
use url::Url;

/// What carries a site's data, either way. Scripts, styles and pictures are only ever asked for.
const DATA: [ResourceType; 4] =
    [ResourceType::Document, ResourceType::Xhr, ResourceType::Fetch, ResourceType::Ping];

const MEDIA: [ResourceType; 3] = [ResourceType::Image, ResourceType::Font, ResourceType::Media];

/// What Chrome sends on a hard reload. Its own cache obeys them too.
const NO_CACHE: [&str; 2] = ["Cache-Control", "Pragma"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loading {
    Ordinary,
    /// Past every cache, without fetching a site's megabytes of script each time.
    Fresh,
    /// For a page that nobody will look at.
    WithoutMedia,
}

impl Loading {
    /// The requests that must be held up for the guard, for `headers` and for `omits`.
    pub(in crate::browser) fn patterns(self) -> impl Iterator<Item = RequestPattern> {
        let media = MEDIA.into_iter().filter(move |_| self == Self::WithoutMedia);
        DATA.into_iter().chain(media).map(|kind| RequestPattern::builder().resource_type(kind).build())
    }

    pub(super) fn omits(self, paused: &Value) -> bool {
        self == Self::WithoutMedia && MEDIA.iter().any(|kind| paused["resourceType"] == kind.as_ref())
    }

    /// The headers with which a paused request goes on, if they are not its own.
    pub(super) fn headers(self, paused: &Value) -> Option<Vec<HeaderEntry>> {
        let request = &paused["request"];
        let origin = |address: &Value| Some(Url::parse(address.as_str()?).ok()?.origin());
        // One more header would make Chrome ask another origin's leave, which it may not give.
        let is_foreign = paused["resourceType"] != "Document"
            && origin(&request["headers"]["Referer"])
                .is_some_and(|page| Some(page) != origin(&request["url"]));
        if self != Self::Fresh || request["method"] != "GET" || is_foreign {
            return None;
        }
        let own = request["headers"].as_object().into_iter().flatten();
        let kept = own
            .filter(|(name, _)| !NO_CACHE.iter().any(|ours| name.eq_ignore_ascii_case(ours)))
            .map(|(name, value)| HeaderEntry::new(name, value.as_str().unwrap_or_default()));
        Some(kept.chain(NO_CACHE.map(|name| HeaderEntry::new(name, "no-cache"))).collect())
    }
}
