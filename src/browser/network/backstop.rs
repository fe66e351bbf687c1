//! The guard's second line, for the whole of Chrome. A tab's own interception misses what service
//! workers, shared workers, other sites' frames and pop-ups ask for, and lets go when the tab closes.
//! No tab hears the answers that workers get either, so those are fetched here.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
};

use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    ContinueRequestParams, EnableParams, GetResponseBodyParams, RequestId, RequestPattern,
};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{
    loading::Loading,
    request::{Request, Topic},
    rules::Rules,
    traffic::Load,
    watcher::Watcher,
};
use crate::browser::{
    Result,
    protocol::{Connection, decoded, id_of, is_answer, text},
};

/// A request that was given up between the two lines is never asked for, and must not pile up.
const MOST_CLEARED: usize = 256;

pub struct Backstop {
    browser: Connection,
    enabled: OnceCell<()>,
    state: Mutex<State>,
}

/// A tab that a request concerns, and the id by which it knows the request.
type Asker = (Arc<Watcher>, String);

#[derive(Default)]
struct State {
    /// Passed by a tab, and on their way here. A worker's requests have no id to go by.
    cleared: VecDeque<([Value; 2], Asker)>,
    open: Vec<Arc<Watcher>>,
    /// Its rules judge the rest, even once it has closed, unless another tab is pressing.
    newest: Option<Arc<Watcher>>,
    pressing: Option<Arc<Watcher>>,
    /// The workers' requests whose answers are awaited.
    followed: HashMap<String, Vec<Asker>>,
}

impl Backstop {
    pub fn new(browser: &Connection) -> Arc<Self> {
        let backstop =
            Arc::new(Self { browser: browser.clone(), enabled: OnceCell::new(), state: Mutex::default() });
        let listener = backstop.clone();
        browser.listen(Arc::new(move |method, event| match method {
            "Fetch.requestPaused" if is_answer(event) => {
                drop(tokio::spawn(listener.clone().hear(event.clone())))
            }
            "Fetch.requestPaused" => listener.decide(event),
            _ => {}
        }));
        backstop
    }

    /// A watcher for a new tab. What it lets pass is cleared here too.
    pub fn watcher(
        self: &Arc<Self>,
        page: Connection,
        frame: String,
        rules: Arc<dyn Rules>,
        loading: Loading,
    ) -> Arc<Watcher> {
        let backstop = Arc::downgrade(self);
        let clear = move |tab: &Arc<Watcher>, paused: &Value| {
            if let Some(backstop) = backstop.upgrade() {
                backstop.clear(tab, paused);
            }
        };
        Arc::new(Watcher::new(page, frame, rules, loading, Box::new(clear)))
    }

    /// Must come before the tab's first navigation.
    pub async fn cover(&self, tab: &Arc<Watcher>, patterns: Vec<RequestPattern>) -> Result<()> {
        self.state().newest = Some(tab.clone());
        self.state().open.push(tab.clone());
        let enable =
            async || self.browser.call(EnableParams::builder().patterns(patterns).build()).await.map(drop);
        self.enabled.get_or_try_init(enable).await.copied()
    }

    /// The tab is closing, and needs no more answers.
    pub fn forget(&self, tab: &Arc<Watcher>) {
        let mut state = self.state();
        state.open.retain(|open| !Arc::ptr_eq(open, tab));
        state.followed.retain(|_, askers| {
            askers.retain(|(asker, _)| !Arc::ptr_eq(asker, tab));
            !askers.is_empty()
        });
    }

    /// A write that no tab has seen is held against this tab's permit.
    pub fn set_pressing(&self, tab: Option<&Arc<Watcher>>) {
        self.state().pressing = tab.cloned();
    }

    pub fn clear(&self, tab: &Arc<Watcher>, event: &Value) {
        let cleared = &mut self.state().cleared;
        cleared.truncate(MOST_CLEARED);
        cleared.push_front((identity(event), (tab.clone(), id_of(event).to_owned())));
    }

    fn decide(&self, event: &Value) {
        let Some(askers) = self.askers(event) else { return self.browser.release(event, false, None) };
        let is_shared = askers.len() > 1;
        let follows = |(tab, id): &Asker| {
            let request = match tab.classify(event) {
                Request::Harmless => return false,
                Request::Watched(topic) => Request::Watched(Topic { is_shared, ..topic }),
                Request::Read(topic) => Request::Read(Topic { is_shared, ..topic }),
                write => write,
            };
            tab.traffic().started(id, Load::Data(request));
            true
        };
        let is_a_workers = event["networkId"].is_null();
        let askers = Vec::from_iter(askers.into_iter().filter(|asker| is_a_workers && follows(asker)));
        if askers.is_empty() {
            return self.browser.release(event, true, None);
        }
        let (id, headers) = (
            text(&event["requestId"]).to_owned(),
            askers.iter().find_map(|(tab, _)| tab.loading.headers(event)),
        );
        self.state().followed.insert(id.clone(), askers);
        let params = ContinueRequestParams::new(id);
        self.browser.notify(ContinueRequestParams { headers, intercept_response: Some(true), ..params });
    }

    /// The tabs that a request may have been made for. `None` if it must not leave.
    fn askers(&self, event: &Value) -> Option<Vec<Asker>> {
        let (mut state, identity) = (self.state(), identity(event));
        if let Some(place) = state.cleared.iter().position(|(cleared, _)| *cleared == identity) {
            return Some(Vec::from_iter(state.cleared.remove(place).map(|(_, asker)| asker)));
        }
        let judge = state.pressing.as_ref().or(state.newest.as_ref())?;
        let request = judge.classify(event);
        let tabs =
            if matches!(request, Request::Write(_)) { std::slice::from_ref(judge) } else { &state.open };
        let askers = tabs.iter().map(|tab| (tab.clone(), id_of(event).to_owned()));
        judge.admits(&request, event).then(|| askers.collect())
    }

    async fn hear(self: Arc<Self>, event: Value) {
        let id = text(&event["requestId"]);
        let askers = self.state().followed.remove(id).unwrap_or_default();
        let status = event["responseStatusCode"].as_u64().and_then(|status| u16::try_from(status).ok());
        let body = match status {
            Some(_) if !askers.is_empty() => {
                self.browser.call(GetResponseBodyParams::new(RequestId::new(id))).await.ok()
            }
            _ => None,
        };
        let bytes = body.and_then(|body| decoded(body.body, body.base64_encoded));
        for (tab, id) in askers {
            match status {
                Some(status) => {
                    tab.traffic().responded(&id, status);
                    tab.arrived(&id, bytes.as_deref());
                }
                None => tab.failed(&id, text(&event["responseErrorReason"]), false),
            }
        }
        self.browser.release(&event, true, None);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no code panics while guarding")
    }
}

fn identity(event: &Value) -> [Value; 2] {
    ["url", "postDataEntries"].map(|part| event["request"][part].clone())
}
