//! What may leave the fallback tab: reads of the site, and nothing else unless a permit is lent.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use serde::Serialize;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use url::Url;
use utoipa::ToSchema;

use super::HeldWrite;
use crate::{
    browser::{Asked, Fence, Held, Request, Rules, Verdict},
    domain::Site,
    pages::{
        Purpose,
        guard::{Approvable, SiteRules},
    },
    selectors::Pack,
};

const MOST_LISTED: usize = 12;
const MOST_HELD: usize = 4;
const LONGEST_REQUEST: usize = 200;
const SEND: &str = "POST /tools/airbnb/messages/send";
const CHANGE: &str = "POST /tools/airbnb/calendar/changes";
const MARK_READ: &str = "GET /tools/airbnb/messages?thread_id=…&mark_read=true";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BlockedKind {
    Write,
    /// The tab was to leave the site.
    Destination,
    /// Most are the page's own tracking.
    Other,
}

/// A request that did not leave Chrome.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Blocked {
    pub kind: BlockedKind,
    /// Its method, and its name, path or origin.
    pub request: String,
    pub reason: String,
    /// The route that makes this write.
    pub use_instead: Option<&'static str>,
}

pub struct SiteFence {
    rules: SiteRules,
    pub(super) pack: Arc<Pack>,
    site: Site,
    /// Cloned by each held write, so that its count is theirs.
    holding: Arc<()>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(super) struct State {
    writes: Option<UnboundedSender<HeldWrite>>,
    blocked: Vec<Blocked>,
    documents_refused: usize,
    last_load: Option<Instant>,
}

impl State {
    pub fn of(state: &Mutex<Self>) -> MutexGuard<'_, Self> {
        state.lock().expect("no code panics while fencing")
    }

    /// Writes come first, so that tracking never crowds one out.
    pub fn note(&mut self, blocked: Blocked) {
        if !self.blocked.contains(&blocked) {
            self.blocked.push(blocked);
            self.blocked.sort_by_key(|blocked| blocked.kind);
            self.blocked.truncate(MOST_LISTED);
        }
    }
}

pub(super) fn is_on(site: &Site, url: &Url) -> bool {
    ["http", "https"].contains(&url.scheme())
        && url.username().is_empty()
        && url.password().is_none()
        && site.covers(url)
}

pub(super) fn blocked_write(pack: &Pack, name: &str, request: &Asked, reason: String) -> Blocked {
    let is_a_reply = Approvable::of(pack, name, request.body.as_ref()) == Some(Approvable::Reply);
    let route = if is_a_reply { SEND } else { CHANGE };
    Blocked { kind: BlockedKind::Write, request: format!("POST {name}"), reason, use_instead: Some(route) }
}

impl SiteFence {
    pub fn new(pack: Arc<Pack>, site: Site) -> Self {
        Self {
            rules: SiteRules::new(pack.clone(), site.clone(), Purpose::Fallback),
            pack,
            site,
            holding: Arc::default(),
            state: Arc::default(),
        }
    }

    /// Once the receiver is dropped, every write fails.
    pub(super) fn writes(&self) -> UnboundedReceiver<HeldWrite> {
        let (sender, receiver) = unbounded_channel();
        State::of(&self.state).writes = Some(sender);
        receiver
    }

    pub(super) fn take_blocked(&self) -> Vec<Blocked> {
        std::mem::take(&mut State::of(&self.state).blocked)
    }

    pub(super) fn documents_refused(&self) -> usize {
        State::of(&self.state).documents_refused
    }

    pub(super) fn last_load(&self) -> Option<Instant> {
        State::of(&self.state).last_load
    }

    pub(super) fn is_holding(&self) -> bool {
        Arc::strong_count(&self.holding) > 1
    }

    /// The error is `None` for what the pack knows to be of no account.
    fn decide(&self, request: &Asked) -> Result<Verdict, Option<Blocked>> {
        let (pack, method) = (&self.pack, request.method);
        let url = Url::parse(request.url).map_err(|_| None)?;
        let refuse = |kind, what: &str, reason: &str, use_instead| {
            let request = format!("{method} {what}").chars().take(LONGEST_REQUEST).collect();
            Err(Some(Blocked { kind, request, reason: reason.into(), use_instead }))
        };
        if !is_on(&self.site, &url) {
            let is_asset = !self.site.is_practice()
                && url.scheme() == "https"
                && pack.entry("address.asset_host").is_match(url.host_str().unwrap_or_default());
            let kind = if request.is_document { BlockedKind::Destination } else { BlockedKind::Other };
            return match method {
                "GET" if is_asset && !request.is_document => Ok(Verdict::Pass),
                _ => refuse(
                    kind,
                    &url.origin().ascii_serialization(),
                    "it is not on this account's site",
                    None,
                ),
            };
        }
        let Request::Write(name) = self.rules.classify(request) else {
            // An agent's script could put anything in the body of the page's own reports.
            return if method == "POST" && self.rules.is_background(self.rules.name_of(&url)) {
                Err(None)
            } else {
                Ok(Verdict::Pass)
            };
        };
        let is_the_pages_own = method == "POST" && !request.is_document;
        match Approvable::of(pack, &name, request.body.as_ref()) {
            Some(_) if is_the_pages_own => Ok(Verdict::Hold(name)),
            Some(_) => {
                Err(Some(blocked_write(pack, &name, request, "it is not the page's own request".into())))
            }
            None if pack.entry("operation.mark_read").names(&name) => {
                refuse(BlockedKind::Other, &name, "reading leaves no trace", Some(MARK_READ))
            }
            None if pack.entry("operation.held_back").names(&name) => Err(None),
            None if is_the_pages_own && !pack.entry("operation.write_name").is_match(&name) => {
                refuse(BlockedKind::Other, &name, "only reads leave this tab", None)
            }
            None => {
                let reason = "no route makes this write; the host does it on Airbnb, by hand";
                refuse(BlockedKind::Write, &name, reason, None)
            }
        }
    }
}

impl Fence for SiteFence {
    fn judge(&self, request: &Asked) -> Verdict {
        let (decision, mut state) = (self.decide(request), State::of(&self.state));
        match decision {
            Ok(verdict) => {
                state.last_load = Some(Instant::now());
                verdict
            }
            Err(blocked) => {
                state.documents_refused += usize::from(request.is_document);
                blocked.into_iter().for_each(|blocked| state.note(blocked));
                Verdict::Refuse
            }
        }
    }

    fn hold(&self, name: String, request: Held) {
        let write =
            HeldWrite::new(name, request, self.pack.clone(), self.state.clone(), self.holding.clone());
        let writes = State::of(&self.state).writes.clone();
        match writes.filter(|_| Arc::strong_count(&self.holding) <= MOST_HELD + 1) {
            Some(writes) => drop(writes.send(write)),
            None => write.refuse("too many writes are waiting".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{BlockedKind::*, *};

    #[test]
    fn only_reads_of_the_site_and_its_assets_pass() {
        let fence = SiteFence::new(Arc::new(Pack::built_in()), "airbnb.com".parse().unwrap());
        let judge = |request: &str, operation: &str| {
            let (method, address) = request.split_once(' ').unwrap();
            let url = Url::parse("https://www.airbnb.com").unwrap().join(address).unwrap();
            let body = Some(json!({ "operationName": operation }));
            let is_document = operation == "page";
            match fence.decide(&Asked { method, url: url.as_str(), referrer: "", is_document, body }) {
                Ok(Verdict::Pass) => Ok("pass"),
                Ok(_) => Ok("hold"),
                Err(blocked) => Err(blocked.map(|blocked| blocked.kind)),
            }
        };
        for (request, operation, expected) in [
            ("GET /hosting", "page", Ok("pass")),
            ("GET https://a0.muscache.com/main.js", "", Ok("pass")),
            ("POST /api/v3/ViaductInboxData/hash", "ViaductInboxData", Ok("pass")),
            ("POST https://www.airbnb.de/v2/domain_switch/handoff", "page", Ok("pass")),
            ("POST /api/v3/UpdateCalendarsForHost/hash", "", Ok("hold")),
            ("GET /api/v3/UpdateCalendarsForHost/hash", "", Err(Some(Write))),
            ("GET /api/v3/CancelMutation/hash", "", Err(Some(Write))),
            ("POST /api/v3/CancelMutation/hash", "", Err(Some(Write))),
            ("DELETE /api/v2/reservations", "", Err(Some(Write))),
            ("POST /account-settings", "page", Err(Some(Write))),
            ("POST /api/v2/reservations", "", Err(Some(Other))),
            ("POST /api/v3/ViaductInboxData/hash", "CancelMutation", Err(Some(Other))),
            ("POST https://a0.muscache.com/upload", "", Err(Some(Other))),
            ("GET https://example.com/pixel", "", Err(Some(Other))),
            ("GET https://a0.muscache.com/", "page", Err(Some(Destination))),
            ("POST /api/v3/SyncProtocolSubscription/hash", "SyncProtocolSubscription", Ok("pass")),
            ("POST /api/v3/CreateInstantEventViaductMutation/hash", "", Err(None)),
        ] {
            assert_eq!(judge(request, operation), expected, "{request}");
        }
    }
}
