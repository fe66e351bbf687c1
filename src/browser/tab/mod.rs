//! A guarded tab.

mod changes;
pub mod element;
pub mod evaluate;
mod input;
pub mod outline;
pub mod remote;

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, atomic::AtomicU64},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        fetch::{self, RequestPattern},
        page::{CaptureScreenshotParams, NavigateParams},
        target::TargetId,
    },
    js_protocol::runtime::RemoteObjectId,
};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{
    BrowserError, Loading, Passage, Permit, Result, Rules, Script, Timing, Topic,
    network::{fence, watcher::Watcher},
    process::{
        chrome::Browser,
        lifeline::Armed,
        window::{self, VIEWPORT, Window},
    },
    protocol::Connection,
};

const OPEN_COOKIE: Script = Script(include_str!("../scripts/open-cookie.js"));

/// The global object of our world in the latest document. Unlike a context's id, which another
/// process can give out again, an object's id never comes to mean something else.
type World = tokio::sync::Mutex<Option<RemoteObjectId>>;

pub struct Tab {
    pub(super) connection: Connection,
    /// Also the id of the main frame.
    pub(super) target: TargetId,
    world: World,
    /// How often the document had changed when a wait last ended.
    changes: AtomicU64,
    watcher: Arc<Watcher>,
    browser: Browser,
    viewport: Mutex<(u32, u32)>,
    /// `None` once the tab is closing.
    window: Option<(Window, Armed)>,
}

impl Tab {
    pub(super) async fn open(browser: Browser, rules: Arc<dyn Rules>, loading: Loading) -> Result<Self> {
        let window = browser.windows.take(&browser.connection).await?;
        let guarded: Vec<_> = rules
            .intercepted()
            .into_iter()
            .map(|url| RequestPattern::builder().url_pattern(url).build())
            .collect();
        let patterns = match rules.fence() {
            Some(_) => fence::patterns(),
            None => guarded.iter().cloned().chain(loading.patterns()).collect(),
        };
        let watcher =
            browser.backstop.watcher(window.page.clone(), window.target.inner().clone(), rules, loading);
        window.report_to(watcher.clone());
        let tab = Self {
            connection: window.page.clone(),
            target: window.target.clone(),
            world: World::default(),
            changes: AtomicU64::default(),
            watcher,
            viewport: Mutex::new(VIEWPORT),
            window: Some((window, browser.lifeline.arm())),
            browser,
        };
        tokio::try_join!(
            tab.connection.call(fetch::EnableParams::builder().patterns(patterns).build()),
            tab.browser
                .backstop
                .cover(&tab.watcher, guarded.into_iter().chain(Loading::Ordinary.patterns()).collect()),
        )?;
        Ok(tab)
    }

    pub fn viewport(&self) -> (u32, u32) {
        *self.viewport.lock().expect("no code panics while resizing")
    }

    pub async fn resize(&self, size: (u32, u32)) -> Result<()> {
        let was = std::mem::replace(&mut *self.viewport.lock().expect("no code panics while resizing"), size);
        if was == size { Ok(()) } else { window::resize(&self.connection, size).await }
    }

    /// Returns once the new document has begun. Wait for an element or a response after it.
    pub async fn navigate(&self, url: &str) -> Result<()> {
        match self.connection.call(NavigateParams::new(url)).await?.error_text {
            // An error status without a body; `refused_with` tells which.
            Some(error) if error != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => {
                Err(BrowserError::Unreachable(error))
            }
            _ => Ok(()),
        }
    }

    /// The viewport, as a PNG.
    pub async fn screenshot(&self) -> Result<Vec<u8>> {
        let taken =
            self.connection.call(CaptureScreenshotParams::builder().optimize_for_speed(true).build()).await?;
        BASE64_STANDARD
            .decode(String::from(taken.data))
            .map_err(|error| BrowserError::Protocol(error.to_string()))
    }

    /// The answers so far whose topics are `wanted`, oldest first.
    pub fn responses(&self, wanted: impl Fn(&Topic) -> bool) -> Vec<Arc<Value>> {
        self.watcher.traffic().bodies(wanted)
    }

    pub fn timing(&self, response: &Arc<Value>) -> Option<Timing> {
        self.watcher.traffic().timing(response)
    }

    /// The value of a cookie that the page's own scripts can read. The session's secrets are not among those.
    pub async fn open_cookie(&self, names: &[String]) -> Result<Option<String>> {
        self.run(OPEN_COOKIE, json!(names)).await
    }

    /// Whether something is on its way that may bring an answer to keep: the document, a script or a read.
    pub fn is_reading(&self) -> bool {
        self.watcher.traffic().is_reading()
    }

    /// Whether the document, a script or a style is, however long ago it was asked for.
    pub fn lacks_code(&self) -> bool {
        self.watcher.traffic().lacks_code()
    }

    /// Whether a watched read whose topic is `wanted` is.
    pub fn is_loading(&self, wanted: impl Fn(&Topic) -> bool) -> bool {
        self.watcher.traffic().is_loading(wanted)
    }

    /// Whether nothing that the page may need has been on its way for this long.
    pub fn has_rested_for(&self, time: Duration) -> bool {
        self.watcher.traffic().has_rested_for(time)
    }

    pub fn forget_responses(&self, done_with: &[Arc<Value>]) {
        self.watcher.traffic().forget_bodies(done_with);
    }

    /// Grows with every document, and with every answer to a read or a write that we follow.
    pub fn answers(&self) -> usize {
        self.watcher.traffic().answers()
    }

    /// How many watched reads of this topic have begun.
    pub fn times_asked(&self, topic: &str) -> usize {
        self.watcher.traffic().times_asked(topic)
    }

    pub fn refused_with(&self, status: u16) -> bool {
        self.watcher.traffic().refused_with(status)
    }

    /// Like `refused_with`, for the reads that are not watched too.
    pub fn anything_refused_with(&self, status: u16) -> bool {
        self.watcher.traffic().anything_refused_with(status)
    }

    /// Whether any read at all is still on its way.
    pub fn is_fetching(&self) -> bool {
        self.watcher.traffic().is_fetching()
    }

    /// How many documents and reads got a 5xx, or lost their answer.
    pub fn faults(&self) -> usize {
        self.watcher.traffic().faults()
    }

    pub fn is_open(&self) -> bool {
        self.connection.is_open()
    }

    pub fn permit(&self, permit: Permit) {
        self.watcher.guard().issue(permit);
        self.browser.backstop.set_pressing(Some(&self.watcher));
    }

    /// After this, a click that lands late can write nothing.
    pub fn revoke(&self) {
        self.watcher.guard().revoke();
        self.browser.backstop.set_pressing(None);
    }

    pub fn passage(&self) -> Passage {
        self.watcher.guard().passage()
    }

    /// The name of each request that the guard has kept in Chrome.
    pub fn blocked(&self) -> BTreeSet<String> {
        self.watcher.guard().blocked()
    }

    /// Closes the tab, hung or not, and waits until it has gone.
    pub async fn close(mut self) {
        if let Some(closing) = self.begin_closing() {
            closing.await.ok();
        }
    }

    /// Gives its window to a later tab. Until that is empty the guard blocks every write.
    pub fn leave(mut self) {
        let wanted = CancellationToken::new();
        let hurry = wanted.clone();
        if let Some(emptying) = self.give_up(async |window, watcher| window.empty(&watcher, hurry).await) {
            self.browser.windows.keep(emptying, wanted);
        }
    }

    fn begin_closing(&mut self) -> Option<JoinHandle<()>> {
        self.give_up(async |window, watcher| window.close(&watcher).await)
    }

    /// On a task of its own, which goes on if the caller gives up.
    fn give_up<End: Future<Output: Send> + Send + 'static>(
        &mut self,
        end: impl FnOnce(Window, Arc<Watcher>) -> End,
    ) -> Option<JoinHandle<End::Output>> {
        let (window, armed) = self.window.take()?;
        self.watcher.guard().revoke();
        self.browser.backstop.forget(&self.watcher);
        let ending = end(window, self.watcher.clone());
        Some(self.browser.endings.spawn(async move {
            let _armed = armed;
            ending.await
        }))
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.begin_closing();
    }
}
