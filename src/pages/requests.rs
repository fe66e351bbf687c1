//! Tells the guard which of the site's requests read and which write.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::Value;
use url::Url;

use super::{Visit, fallback::SiteFence, read::plain_id};
use crate::{
    browser::{Fence, Request, Rules},
    domain::ListingId,
    selectors::Pack,
};

pub struct SiteRules {
    pack: Arc<Pack>,
    may_mark_read: bool,
    operations: Mutex<BTreeSet<String>>,
    pub(super) fence: Option<Arc<SiteFence>>,
}

impl SiteRules {
    pub fn new(pack: Arc<Pack>, may_mark_read: bool) -> Self {
        Self { pack, may_mark_read, operations: Mutex::default(), fence: None }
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
            Request::Watched(with_ids(name, &url))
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

    fn fence(&self) -> Option<&dyn Fence> {
        self.fence.as_deref().map(|fence| fence as _)
    }
}

/// The responses of one listing's calendar. They do not name it, and one for the page before can
/// arrive late, so each is filed under the ids in its request.
pub(super) fn listing_responses(visit: &Visit, listing: &ListingId) -> Vec<Arc<Value>> {
    let operation = visit.pack.entry("operation.listing_calendar");
    visit.tab.responses(|filed| {
        let mut words = filed.split(' ');
        words.next().is_some_and(|name| operation.names(name)) && words.any(|id| id == listing.as_str())
    })
}

/// The operation, then every id in the request's query: the names of its variables are unknown.
fn with_ids(operation: &str, url: &Url) -> String {
    let values = url.query_pairs().map(|(_, value)| value.into_owned());
    let mut filed = operation.to_owned();
    for value in values {
        let words = value.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        filed.extend(words.filter_map(plain_id).map(|id| format!(" {id}")));
    }
    filed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_known_in_a_request_under_any_name_and_in_any_form() {
        let filed = |variables| {
            let url =
                Url::parse_with_params("https://site.test/api/v3/Days/hash", [("variables", variables)]);
            with_ids("Days", &url.unwrap())
        };
        assert_eq!(filed(r#"{"listingId":"U3RheUxpc3Rpbmc6Nw=="}"#), "Days 7");
        assert_eq!(filed(r#"{"input":{"id":1284467390215573841}}"#), "Days 1284467390215573841");
        assert_eq!(filed(r#"{"supply":["41730211"],"view":"MONTH"}"#), "Days 41730211");
    }
}
