//! The guard's second line, for the whole of Chrome. A tab's own interception misses what service
//! workers, shared workers, other sites' frames and pop-ups ask for, and lets go when the tab closes.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

use chromiumoxide::cdp::browser_protocol::fetch::{EnableParams, RequestPattern};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{connection::Connection, error::Result, watcher::Watcher};

/// A request that was given up between the two lines is never asked for, and must not pile up.
const MOST_CLEARED: usize = 64;

pub struct Backstop {
    browser: Connection,
    enabled: OnceCell<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Passed by a tab, and on their way here. A worker's requests have no id to go by.
    cleared: VecDeque<[Value; 2]>,
    /// Its rules judge the rest, even once it has closed, unless another tab is pressing.
    newest: Option<Arc<Watcher>>,
    pressing: Option<Arc<Watcher>>,
}

impl Backstop {
    pub fn new(browser: &Connection) -> Arc<Self> {
        let backstop =
            Arc::new(Self { browser: browser.clone(), enabled: OnceCell::new(), state: Mutex::default() });
        let listener = backstop.clone();
        browser.listen(Arc::new(move |method, event| {
            if method == "Fetch.requestPaused" {
                listener.browser.release(event, listener.passes(event), None);
            }
        }));
        backstop
    }

    /// Must come before the tab's first navigation.
    pub async fn cover(&self, tab: &Arc<Watcher>, patterns: Vec<RequestPattern>) -> Result<()> {
        self.state().newest = Some(tab.clone());
        let enable =
            async || self.browser.call(EnableParams::builder().patterns(patterns).build()).await.map(drop);
        self.enabled.get_or_try_init(enable).await.copied()
    }

    /// A write that no tab has seen is held against this tab's permit.
    pub fn set_pressing(&self, tab: Option<&Arc<Watcher>>) {
        self.state().pressing = tab.cloned();
    }

    pub fn clear(&self, event: &Value) {
        let cleared = &mut self.state().cleared;
        cleared.truncate(MOST_CLEARED);
        cleared.push_front(identity(event));
    }

    fn passes(&self, event: &Value) -> bool {
        let (mut state, identity) = (self.state(), identity(event));
        if let Some(place) = state.cleared.iter().position(|cleared| *cleared == identity) {
            return state.cleared.remove(place).is_some();
        }
        state.pressing.as_ref().or(state.newest.as_ref()).is_some_and(|tab| tab.admits(event))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no code panics while guarding")
    }
}

fn identity(event: &Value) -> [Value; 2] {
    ["url", "postDataEntries"].map(|part| event["request"][part].clone())
}
