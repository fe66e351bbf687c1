//! Sorts the page's requests. Whatever is not known to read counts as a write.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::Value;
use url::Url;

use super::{answers, content::Content};
use crate::{
    browser::{Asked, Fence, Request, Rules, Topic},
    domain::Site,
    pages::{Purpose, Visit, fallback::SiteFence},
    selectors::Pack,
};

const LONGEST_NAME: usize = 120;

/// A request that the guard kept in Chrome.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BlockedRequest {
    pub name: String,
    /// The pack knows it as a write that pages make unasked, and can do without.
    pub is_expected: bool,
}

pub struct SiteRules {
    pack: Arc<Pack>,
    site: Site,
    purpose: Purpose,
    learnt: Mutex<Learnt>,
    pub(in crate::pages) fence: Option<Arc<SiteFence>>,
}

#[derive(Default)]
struct Learnt {
    /// The name, or else the path, of each request for data that the page has made.
    operations: BTreeSet<String>,
    /// The entry that a request of another name has turned out to answer for.
    aliases: BTreeMap<String, String>,
    /// The path that the tab was last sent to.
    page: String,
}

impl SiteRules {
    pub fn new(pack: Arc<Pack>, site: Site, purpose: Purpose) -> Self {
        Self { pack, site, purpose, learnt: Mutex::default(), fence: None }
    }

    pub fn operations(&self) -> BTreeSet<String> {
        self.learnt().operations.clone()
    }

    /// The names under which answers of this entry's shape have come.
    pub fn other_names(&self, entry: &str) -> Vec<String> {
        self.learnt()
            .aliases
            .iter()
            .filter(|(_, known)| *known == entry)
            .map(|(name, _)| name.clone())
            .collect()
    }

    pub fn note_page(&self, path: &str) {
        self.learnt().page = path.to_owned();
    }

    /// The operation in a request's address, or else its path.
    pub fn name_of<'u>(&self, url: &'u Url) -> &'u str {
        let found = self.pack.entry("operation.in_address").captures(url.path());
        found.and_then(|found| found.name("name")).map_or(url.path(), |name| name.as_str())
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().expect("no code panics while noting a name")
    }

    /// Others' analytics and captchas cannot write to the account. The practice site has none.
    fn is_foreign(&self, url: &Url) -> bool {
        !self.site.is_practice()
            && !self.site.covers(url)
            && !self.pack.entry("address.own_host").is_match(url.host_str().unwrap_or_default())
    }

    /// Whether a POST reads. The site may go by any of the three places that name an operation.
    fn is_posted_read(&self, name: &str, url: &Url, request: &Asked) -> bool {
        let is_listed = self.pack.entry("operation.posted_read").names(name);
        if name == url.path() {
            return is_listed;
        }
        let body = request.body.as_ref().unwrap_or(&Value::Null);
        let is_read = is_listed
            || answers::named(&self.pack, name).is_some()
            || self.pack.entry("operation.read_name").is_match(name);
        is_read
            && url.query_pairs().all(|(key, value)| key != "operationName" || value == name)
            && (body.is_object() && (body["operationName"].is_null() || body["operationName"] == name))
            && !body["query"].as_str().is_some_and(|query| query.contains("mutation"))
    }

    pub fn is_background(&self, name: &str) -> bool {
        let is_under = |folder: &str| folder.strip_suffix('*').is_some_and(|start| name.starts_with(start));
        let entry = self.pack.entry("operation.background");
        entry.names(name) || entry.texts().any(is_under)
    }

    /// A request that names the open thread and nothing else is taken for mark-read under another name.
    fn marks_read(&self, name: &str, request: &Asked) -> bool {
        let pack = &self.pack;
        let content = request.body.as_ref().map(|body| Content::of(pack, body)).unwrap_or_default();
        let page = self.learnt().page.clone();
        let is_here = content.threads.iter().all(|thread| page.rsplit('/').next() == Some(thread));
        is_here
            && (pack.entry("operation.mark_read").names(name)
                || !is_side_write(pack, name)
                    && !pack.entry("operation.never_approved").is_match(name)
                    && content.only_marks_a_thread(pack))
    }

    fn signs_in(&self, name: &str, request: &Asked) -> bool {
        let pack = &self.pack;
        let is_at_a_gate = Url::parse(request.referrer).is_ok_and(|page| {
            pack.entry("gate.sign_in_address").is_match(page.path())
                || pack.entry("gate.challenge_address").is_match(page.path())
        });
        pack.entry("operation.signing_in").is_match(name) || is_at_a_gate && !is_known_write(&self.pack, name)
    }

    fn read(&self, name: &str, url: &Url, request: &Asked) -> Request {
        let is_api = self
            .pack
            .entry("address.api")
            .texts()
            .any(|api| url.path().starts_with(api.trim_end_matches('*')));
        let known = answers::named(&self.pack, name).map(|entry| entry.name.clone());
        let known = known.or_else(|| self.learnt().aliases.get(name).cloned());
        let values = url.query_pairs().map(|(_, value)| value.into_owned());
        let texts = values.chain(request.body.as_ref().map(|body| body["variables"].to_string()));
        let topic = |name| Topic {
            name,
            ids: texts.flat_map(|text| answers::ids(&text)).collect(),
            is_shared: false,
        };
        match known {
            Some(entry) => Request::Watched(topic(entry)),
            None if is_api && !request.is_document => Request::Read(topic(name.into())),
            None => Request::Harmless,
        }
    }
}

impl Rules for SiteRules {
    fn intercepted(&self) -> Vec<String> {
        self.pack.entry("address.api").texts().map(|path| format!("*{path}")).collect()
    }

    fn classify(&self, request: &Asked) -> Request {
        let Ok(url) = Url::parse(request.url) else { return Request::Harmless };
        if !url.scheme().starts_with("http") || request.method == "OPTIONS" || self.is_foreign(&url) {
            return Request::Harmless;
        }
        let (name, is_post) = (self.name_of(&url), request.method == "POST");
        let is_fetch = ["GET", "HEAD"].contains(&request.method);
        let is_a_page_write = is_post && !request.is_document;
        let sorted = if is_fetch && !is_known_write(&self.pack, name)
            || is_post && self.is_posted_read(name, &url, request)
        {
            self.read(name, &url, request)
        } else if is_a_page_write && self.is_background(name)
            || is_post && request.is_document && self.pack.entry("address.handoff").names(url.path())
            || self.purpose == Purpose::SignIn && self.signs_in(name, request)
        {
            Request::Harmless
        } else if self.purpose == Purpose::MarkRead && is_a_page_write && self.marks_read(name, request) {
            Request::Watched(Topic {
                name: self.pack.entry("operation.mark_read").name.clone(),
                ..Topic::default()
            })
        } else {
            Request::Write(name.chars().take(LONGEST_NAME).collect())
        };
        if sorted != Request::Harmless {
            self.learnt().operations.insert(name.to_owned());
        }
        sorted
    }

    fn recognise(&self, asked_as: &str, body: &Value) -> Option<String> {
        let entry = answers::shaped(&self.pack, body)?.name.clone();
        self.learnt().aliases.insert(asked_as.to_owned(), entry.clone());
        Some(entry)
    }

    fn embedded(&self, html: &str) -> Vec<(Topic, Value)> {
        answers::embedded(&self.pack, html)
    }

    fn fence(&self) -> Option<&dyn Fence> {
        self.fence.as_deref().map(|fence| fence as _)
    }
}

fn is_known_write(pack: &Pack, name: &str) -> bool {
    [pack.entry("operation.send"), pack.entry("operation.save_grid"), pack.entry("operation.save_price")]
        .iter()
        .any(|entry| entry.names(name))
        || is_side_write(pack, name)
        || pack.entry("operation.write_name").is_match(name)
}

/// A write that pages make unasked, and that is never the approved one.
pub(super) fn is_side_write(pack: &Pack, name: &str) -> bool {
    pack.entry("operation.mark_read").names(name) || pack.entry("operation.held_back").names(name)
}

impl Visit {
    pub fn blocked(&self) -> Vec<BlockedRequest> {
        let judged = |name: String| BlockedRequest { is_expected: is_side_write(&self.pack, &name), name };
        self.tab.blocked().into_iter().map(judged).collect()
    }

    /// For the error of a page that did not work, if that may be because of the guard.
    pub fn blame_on_the_guard(&self) -> Option<String> {
        let blocked = self.blocked().into_iter().filter(|blocked| !blocked.is_expected);
        let names = Vec::from_iter(blocked.map(|blocked| blocked.name));
        // Listing a write as a read would let it leave without an approval.
        let advice = match names.iter().any(|name| is_known_write(&self.pack, name)) {
            true => "",
            false => {
                "; if the page needs one of these and it only reads, list it under `operation.posted_read` in an override"
            }
        };
        (!names.is_empty()).then(|| format!("the guard blocked {}{advice}", names.join(", ")))
    }
}
