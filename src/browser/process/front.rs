//! The one window of a visible Chrome. It shows a notice, and our pages work in tabs behind that.
//!
//! A window can be opened without the keyboard, but Chrome gives it the keyboard as soon as the tab
//! that it shows opens a dialog or, on Linux, gets a click, even one of ours. A tab behind does neither,
//! and no key that a person presses can reach it.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::{
    inspector,
    page::StartScreencastParams,
    target::{CloseTargetParams, CreateTargetParams, TargetId},
};
use tokio::sync::Mutex;
use tokio_util::{
    sync::CancellationToken,
    task::{TaskTracker, task_tracker::TaskTrackerToken},
};

use super::target::open_target;
use crate::browser::{Result, protocol::Connection};

const NOTICE: &str = include_str!("front.html");

#[derive(Default)]
pub struct Front(Mutex<Option<Notice>>);

struct Notice {
    target: TargetId,
    gone: CancellationToken,
    places: TaskTracker,
}

/// A tab's place behind the notice. When the notice goes, the tab must close and give this up.
#[derive(Clone)]
pub struct Place {
    pub notice_gone: CancellationToken,
    _counted: TaskTrackerToken,
}

impl Front {
    /// Opens the window unless the notice is still there.
    pub async fn place(&self, chrome: &Connection) -> Result<Place> {
        let mut current = self.0.lock().await;
        if let Some(old) = current.as_ref().filter(|notice| notice.gone.is_cancelled()) {
            // New tabs would go to the old window for as long as it has one.
            old.places.close();
            old.places.wait().await;
            // A notice that has crashed is still open.
            chrome.call(CloseTargetParams::new(old.target.clone())).await.ok();
            *current = None;
        }
        let notice = match current.take() {
            Some(notice) => notice,
            None => Notice::open(chrome).await?,
        };
        let notice = current.insert(notice);
        Ok(Place { notice_gone: notice.gone.clone(), _counted: notice.places.token() })
    }
}

impl Notice {
    async fn open(chrome: &Connection) -> Result<Self> {
        let tab =
            CreateTargetParams::new(format!("data:text/html;base64,{}", BASE64_STANDARD.encode(NOTICE)));
        let window = CreateTargetParams { new_window: Some(true), background: Some(true), ..tab };
        let (target, page) = open_target(chrome, window).await?;
        let gone = CancellationToken::new();
        // A listener is dropped when its tab closes or crashes.
        let while_open = gone.clone().drop_guard();
        page.listen(Arc::new(move |_, _| {
            let _held = &while_open;
        }));
        let enabled = page.call(inspector::EnableParams::default()).await;
        enabled.inspect_err(|_| chrome.notify(CloseTargetParams::new(target.clone())))?;
        Ok(Self { target, gone, places: TaskTracker::new() })
    }
}

/// A tab behind another gets about one frame a second, unless it is being filmed. We want none of the film.
pub async fn keep_drawing(page: &Connection) -> Result<()> {
    let film = StartScreencastParams::builder().max_width(16).max_height(16).every_nth_frame(i32::MAX);
    page.call(film.build()).await.map(drop)
}
