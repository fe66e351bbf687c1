//! Chrome's windows. Opening one costs more than loading a page in it, so an emptied one is used again.
//! In a visible Chrome, each is a tab behind its `Front`.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        emulation::{
            SetDeviceMetricsOverrideParams, SetFocusEmulationEnabledParams, SetScriptExecutionDisabledParams,
        },
        inspector, network,
        page::{self, GetFrameTreeParams, NavigateParams, ResetNavigationHistoryParams},
        target::{CloseTargetParams, CreateTargetParams, TargetId, WindowState},
    },
    js_protocol::runtime::EvaluateParams,
};
use serde_json::Value;
use tokio::{sync::watch, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use super::{
    front::{self, Front, Place},
    service_workers::ServiceWorkers,
    target::open_target,
};
use crate::browser::{BrowserError, Result, Wait, network::watcher::Watcher, protocol::Connection};

/// Wide enough for a site's side panels, whatever the screen.
pub const VIEWPORT: (u32, u32) = (1600, 900);
const BLANK: &str = "about:blank";
const QUIET_PATIENCE: Duration = Duration::from_secs(2);
const EMPTYING_PATIENCE: Duration = Duration::from_secs(3);
/// Tearing a page down takes the processor from what follows its visit: an answer, or the load of a proof.
const EMPTYING_DELAY: Duration = Duration::from_millis(80);
const CLOSE_PATIENCE: Duration = Duration::from_secs(10);
/// A spare window holds a renderer's memory, so it is kept only while work goes on.
const SPARE_FOR: Duration = Duration::from_secs(60);
const MOST_SPARES: usize = 4;
/// Chrome grows with use, so it is started anew after this many tabs.
const TABS_OF_A_CHROME: usize = 500;

/// Dropping one closes it.
pub struct Window {
    pub page: Connection,
    /// Also the id of the main frame.
    pub target: TargetId,
    chrome: Connection,
    workers: Arc<ServiceWorkers>,
    watcher: watch::Sender<Weak<Watcher>>,
}

impl Window {
    /// `place` is `None` in a headless Chrome.
    async fn open(chrome: &Connection, place: Option<Place>) -> Result<Self> {
        let is_visible = place.is_some();
        let blank = CreateTargetParams::new(BLANK);
        let window = if is_visible {
            CreateTargetParams { background: Some(true), ..blank }
        } else {
            // A window of its own gets frames without being filmed. Even a headless one draws its
            // toolbar for every load, unless it is full-screen.
            CreateTargetParams {
                new_window: Some(true),
                window_state: Some(WindowState::Fullscreen),
                ..blank
            }
        };
        let (target, page) = open_target(chrome, window).await?;
        let watcher = watch::Sender::new(Weak::new());
        let window = Self { page, target, chrome: chrome.clone(), workers: Arc::default(), watcher };
        window.listen(|_, _| {});
        if let Some(place) = place {
            window.close_with_notice(place);
        }
        let page = &window.page;
        tokio::try_join!(
            page.call(inspector::EnableParams::default()),
            page.call(page::EnableParams::default()),
            page.call(network::EnableParams::default()),
            window.workers.follow(page),
            page.call(SetFocusEmulationEnabledParams::new(true)),
            resize(page, VIEWPORT),
        )?;
        if is_visible {
            front::keep_drawing(page).await?;
        }
        Ok(window)
    }

    /// Without the notice one of our tabs would show, and the host's keys would land in its page.
    fn close_with_notice(&self, place: Place) {
        let (chrome, page, target) = (self.chrome.clone(), self.page.clone(), self.target.clone());
        let mut watcher = self.watcher.subscribe();
        tokio::spawn(async move {
            let window_dropped = async { while watcher.changed().await.is_ok() {} };
            if place.notice_gone.run_until_cancelled(window_dropped).await.is_none() {
                let watcher = watcher.borrow().upgrade();
                if let Some(watcher) = &watcher {
                    watcher.guard().revoke();
                }
                close(&chrome, &page, &target, watcher.as_deref()).await;
            }
            drop(place);
        });
    }

    /// In place of the last watcher.
    pub fn report_to(&self, watcher: Arc<Watcher>) {
        self.watcher.send_replace(Arc::downgrade(&watcher));
        self.listen(move |method, event| watcher.on(method, event));
    }

    fn listen(&self, listener: impl Fn(&str, &Value) + Send + Sync + 'static) {
        let (workers, page) = (self.workers.clone(), self.page.clone());
        self.page.listen(Arc::new(move |method, event| {
            workers.hear(&page, method, event);
            listener(method, event);
        }));
    }

    /// Closes it, hung or not, and waits until it has gone.
    pub async fn close(self, watcher: &Watcher) {
        close(&self.chrome, &self.page, &self.target, Some(watcher)).await;
    }

    /// Stops its page at once, and then leaves nothing of it that a new tab would not have. One that resists
    /// is closed.
    pub async fn empty(self, watcher: &Watcher, wanted: CancellationToken) -> Option<Self> {
        let page = &self.page;
        let emptying = async {
            quieten(page, Some(watcher)).await?;
            wanted.run_until_cancelled(tokio::time::sleep(EMPTYING_DELAY)).await;
            page.call(EvaluateParams::new("sessionStorage.clear()")).await?;
            page.call(NavigateParams::new(BLANK)).await?;
            if page.call(GetFrameTreeParams::default()).await?.frame_tree.frame.url != BLANK {
                return Err(BrowserError::Stale);
            }
            self.workers.stop_bypassing_if_none(page);
            tokio::try_join!(
                page.call(ResetNavigationHistoryParams::default()),
                page.call(SetScriptExecutionDisabledParams::new(false)),
                resize(page, VIEWPORT),
            )
        };
        match tokio::time::timeout(EMPTYING_PATIENCE, emptying).await {
            Ok(Ok(_)) => return Some(self),
            outcome => tracing::debug!(?outcome, "a window could not be emptied"),
        }
        self.close(watcher).await;
        None
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.chrome.notify(CloseTargetParams::new(self.target.clone()));
    }
}

async fn close(chrome: &Connection, page: &Connection, target: &TargetId, watcher: Option<&Watcher>) {
    quieten(page, watcher).await.ok();
    if chrome.call_within(CLOSE_PATIENCE, CloseTargetParams::new(target.clone())).await.is_ok() {
        let mut wait = Wait::at_most(CLOSE_PATIENCE);
        while wait.again().await && page.is_open() {}
    }
}

/// Chrome releases the requests that a closing tab has paused. So this stops the page's scripts,
/// and lets the guard refuse the writes they had started.
async fn quieten(page: &Connection, watcher: Option<&Watcher>) -> Result<()> {
    page.call_within(QUIET_PATIENCE, SetScriptExecutionDisabledParams::new(true)).await?;
    let mut wait = Wait::at_most(QUIET_PATIENCE);
    while wait.again().await && watcher.is_some_and(|watcher| watcher.traffic().is_writing()) {}
    Ok(())
}

pub async fn resize(page: &Connection, (width, height): (u32, u32)) -> Result<()> {
    page.call(SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)).await.map(drop)
}

/// When it was given up, its emptying, and the signal that hurries that.
type Spare = (Instant, JoinHandle<Option<Window>>, CancellationToken);

/// One Chrome's spare windows, oldest first.
#[derive(Default)]
pub struct Windows {
    spares: Mutex<VecDeque<Spare>>,
    given_out: AtomicUsize,
    /// `None` in a headless Chrome.
    front: Option<Front>,
}

impl Windows {
    pub fn new(are_visible: bool) -> Self {
        Self { front: are_visible.then(Front::default), ..Self::default() }
    }

    pub async fn take(&self, chrome: &Connection) -> Result<Window> {
        self.given_out.fetch_add(1, Relaxed);
        let place = match &self.front {
            Some(front) => Some(front.place(chrome).await?),
            None => None,
        };
        let mut may_add_one = true;
        loop {
            let Some((_, emptying, wanted)) = self.spares().pop_front() else { break };
            wanted.cancel();
            if !emptying.is_finished() && self.spares().is_empty() && std::mem::take(&mut may_add_one) {
                // Work that follows this closely on other work need not wait next time.
                let (chrome, place) = (chrome.clone(), place.clone());
                let opening = tokio::spawn(async move { Window::open(&chrome, place).await.ok() });
                self.keep(opening, CancellationToken::new());
            }
            if let Some(window) = emptying.await.ok().flatten().filter(|window| window.page.is_open()) {
                return Ok(window);
            }
        }
        Window::open(chrome, place).await
    }

    pub fn keep(&self, emptying: JoinHandle<Option<Window>>, wanted: CancellationToken) {
        let mut spares = self.spares();
        spares.push_back((Instant::now(), emptying, wanted));
        if spares.len() > MOST_SPARES {
            spares.pop_front();
        }
    }

    pub fn close_unused(&self) {
        self.spares().retain(|(since, ..)| since.elapsed() < SPARE_FOR);
    }

    pub fn are_worn(&self) -> bool {
        self.given_out.load(Relaxed) >= TABS_OF_A_CHROME
    }

    fn spares(&self) -> MutexGuard<'_, VecDeque<Spare>> {
        self.spares.lock().expect("no code panics while sorting windows")
    }
}
