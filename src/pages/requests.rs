//! Tells the guard which of the site's requests read and which write.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::Value;
use url::Url;

use super::{Visit, read::plain_id};
use crate::{
    browser::{Request, Rules},
    domain::ListingId,
    selectors::Pack,
};

pub struct SiteRules {
    pack: Arc<Pack>,
    may_mark_read: bool,
    operations: Mutex<BTreeSet<String>>,
}

impl SiteRules {
    pub fn new(pack: Arc<Pack>, may_mark_read: bool) -> Self {
        Self { pack, may_mark_read, operations: Mutex::default() }
    }

    /// The name, or else the path, of each request for data that the page has made.
    pub fn operations(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.operations.lock().expect("no code panics while noting a name")
    }
}

impl Rules for SiteRules {
    fn intercepted(&self) -> Vec<String> {
        self.pack.entry("address.api").texts().map(|path| format!("*{path}")).collect()
    }

    fn classify(&self, method: &str, url: &str) -> Request {
        let pack = &self.pack;
        let Ok(url) = Url::parse(url) else { return Request::Harmless };
        let operation =
            pack.entry("operation.in_address").captures(url.path()).and_then(|found| found.name("name"));
        let name = operation.map_or(url.path(), |name| name.as_str());
        if pack.entry("address.api").texts().any(|api| url.path().starts_with(api.trim_end_matches('*'))) {
            self.operations().insert(name.to_owned());
        }
        let reads = [
            pack.entry("operation.inbox"),
            pack.entry("operation.thread"),
            pack.entry("operation.calendar"),
            pack.entry("operation.calendar_stays"),
            pack.entry("operation.reservations"),
        ];
        let writes = [
            pack.entry("operation.send"),
            pack.entry("operation.save_grid"),
            pack.entry("operation.save_price"),
        ];
        let availability = pack.entry("operation.save_availability");
        let marks_read = pack.entry("operation.mark_read").names(name);
        if writes.iter().any(|entry| entry.names(name)) || marks_read && !self.may_mark_read {
            Request::Write(name.into())
        } else if pack.entry("operation.listing_calendar").names(name) {
            Request::Watched(of_listing(name, &listing_asked_for(&url).unwrap_or_default()))
        } else if marks_read || reads.iter().any(|entry| entry.names(name)) {
            Request::Watched(name.into())
        } else if ["GET", "HEAD", "OPTIONS"].contains(&method)
            || pack.entry("operation.background").names(name)
        {
            Request::Harmless
        } else if operation.is_some() && availability.is_match(name) {
            Request::Write(availability.name.clone())
        } else {
            Request::Unknown(name.into())
        }
    }
}

/// The responses of one listing's calendar. They do not name it, and one for the page before can
/// arrive late, so each is filed under the listing that its request named.
pub(super) fn listing_responses(visit: &Visit, listing: &ListingId) -> Vec<Arc<Value>> {
    let names = visit.pack.entry("operation.listing_calendar").texts();
    let names: Vec<_> = names.map(|name| of_listing(name, listing.as_str())).collect();
    visit.tab.responses(|name| names.iter().any(|wanted| wanted == name))
}

fn of_listing(operation: &str, listing: &str) -> String {
    format!("{operation} {listing}")
}

fn listing_asked_for(url: &Url) -> Option<String> {
    let (_, variables) = url.query_pairs().find(|(name, _)| name == "variables")?;
    plain_id(serde_json::from_str::<Value>(&variables).ok()?["listingId"].as_str()?)
}
