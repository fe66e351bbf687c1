//! A guarded tab in a window of its own.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    emulation::{
        SetDeviceMetricsOverrideParams, SetFocusEmulationEnabledParams, SetScriptExecutionDisabledParams,
    },
    fetch::{self, RequestPattern},
    inspector,
    network::{self, SetBypassServiceWorkerParams},
    page::{self, CaptureScreenshotParams, NavigateParams},
    target::{AttachToTargetParams, CloseTargetParams, CreateTargetParams, TargetId},
};
use serde_json::Value;
use tokio::task::JoinHandle;

use super::{
    Cache, Passage, Permit, Rules, Wait,
    chrome::Browser,
    connection::Connection,
    element::World,
    error::{BrowserError, Result},
    fence,
    lifeline::Armed,
    watcher::Watcher,
};

/// Wide enough for a site's side panels, whatever the screen.
const VIEWPORT: (i64, i64) = (1600, 900);
const QUIET_PATIENCE: Duration = Duration::from_secs(2);
const CLOSE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Tab {
    pub(super) connection: Connection,
    /// Also the id of the main frame.
    pub(super) target: TargetId,
    pub(super) world: World,
    browser: Browser,
    watcher: Arc<Watcher>,
    /// `None` once the tab is closing.
    armed: Option<Armed>,
}

impl Tab {
    pub(super) async fn open(browser: Browser, rules: Arc<dyn Rules>, cache: Cache) -> Result<Self> {
        // A tab behind another in the same window gets no animation frames.
        let window = CreateTargetParams { new_window: Some(true), ..CreateTargetParams::new("about:blank") };
        let chrome = &browser.connection;
        let target = chrome.call(window).await?.target_id;
        let attached =
            chrome.call(AttachToTargetParams { target_id: target.clone(), flatten: Some(true) }).await;
        let attached = attached.inspect_err(|_| chrome.notify(CloseTargetParams::new(target.clone())))?;
        let connection = chrome.session(attached.session_id.as_ref());
        let guarded: Vec<_> = rules
            .intercepted()
            .into_iter()
            .map(|url| RequestPattern::builder().url_pattern(url).build())
            .collect();
        let patterns = match rules.fence() {
            Some(_) => fence::patterns(),
            None => guarded.iter().cloned().chain(cache.patterns()).collect(),
        };
        let intercept = fetch::EnableParams::builder().patterns(patterns).build();
        let watcher = Watcher::start(&connection, target.as_ref(), rules, cache, &browser.backstop);
        let armed = Some(browser.lifeline.arm());
        let tab = Self { connection, target, world: World::default(), browser, watcher, armed };
        let page = &tab.connection;
        tokio::try_join!(
            page.call(inspector::EnableParams::default()),
            page.call(page::EnableParams::default()),
            page.call(network::EnableParams::default()),
            // What a service worker relays escapes interception.
            page.call(SetBypassServiceWorkerParams::new(true)),
            page.call(intercept),
            tab.browser.backstop.cover(&tab.watcher, guarded),
            page.call(SetDeviceMetricsOverrideParams::new(VIEWPORT.0, VIEWPORT.1, 1.0, false)),
            page.call(SetFocusEmulationEnabledParams::new(true)),
        )?;
        Ok(tab)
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

    /// The answers so far to the watched reads whose names are `wanted`, oldest first.
    pub fn responses(&self, wanted: impl Fn(&str) -> bool) -> Vec<Arc<Value>> {
        self.watcher.traffic().bodies(wanted)
    }

    /// Whether a watched read is still on its way.
    pub fn is_reading(&self) -> bool {
        self.watcher.traffic().is_reading()
    }

    /// Like `is_reading`, less the reads of earlier documents, of whose end Chrome may never tell.
    pub fn is_loading(&self) -> bool {
        self.watcher.traffic().is_loading()
    }

    pub fn forget_responses(&self) {
        self.watcher.traffic().forget_bodies();
    }

    /// Grows with every document, and with every answer to a read or a write that we follow.
    pub fn answers(&self) -> usize {
        self.watcher.traffic().answers()
    }

    pub fn refused_with(&self, status: u16) -> bool {
        self.watcher.traffic().refused_with(status)
    }

    /// Like `refused_with`, for the intercepted reads that are not watched too.
    pub fn anything_refused_with(&self, status: u16) -> bool {
        self.watcher.traffic().anything_refused_with(status)
    }

    /// Whether any intercepted read is still on its way.
    pub fn is_fetching(&self) -> bool {
        self.watcher.traffic().is_fetching()
    }

    /// How many documents and intercepted reads got a 5xx, or lost their answer.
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

    /// After this, a click that lands late can send no listed write.
    pub fn revoke(&self) {
        self.watcher.guard().revoke();
        self.browser.backstop.set_pressing(None);
    }

    pub fn passage(&self) -> Passage {
        self.watcher.guard().passage()
    }

    /// Closes the tab, hung or not, and waits until it has gone.
    pub async fn close(mut self) {
        if let Some(closing) = self.begin_closing() {
            closing.await.ok();
        }
    }

    /// On a task of its own, which goes on if the caller gives up.
    fn begin_closing(&mut self) -> Option<JoinHandle<()>> {
        let armed = self.armed.take()?;
        self.watcher.guard().revoke();
        let closing = shut(
            self.browser.connection.clone(),
            self.connection.clone(),
            self.target.clone(),
            self.watcher.clone(),
        );
        Some(tokio::spawn(async move {
            closing.await;
            drop(armed);
        }))
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.begin_closing();
    }
}

async fn shut(browser: Connection, page: Connection, target: TargetId, watcher: Arc<Watcher>) {
    // Chrome releases the requests that a closing tab has paused. So stop the page's scripts,
    // and let the guard refuse the writes they had started, before closing.
    if page.call_within(QUIET_PATIENCE, SetScriptExecutionDisabledParams::new(true)).await.is_ok() {
        let mut wait = Wait::at_most(QUIET_PATIENCE);
        while wait.again().await && watcher.traffic().is_writing() {}
    }
    if browser.call_within(CLOSE_PATIENCE, CloseTargetParams::new(target)).await.is_ok() {
        let mut wait = Wait::at_most(CLOSE_PATIENCE);
        while wait.again().await && page.is_open() {}
    }
}
