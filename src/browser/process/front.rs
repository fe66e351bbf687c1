//! The one window of a visible Chrome. It shows a notice, and our pages work in tabs behind that.
//!
//! A window can be opened without the keyboard, but Chrome gives it the keyboard as soon as the tab
//! that it shows opens a dialog or, on Linux, gets a click, even one of ours. A tab behind does neither,
//! and no key that a person presses can reach it.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::{
    page::StartScreencastParams,
    target::{CreateTargetParams, GetTargetInfoParams, TargetId},
};
use tokio::sync::Mutex;

use crate::browser::{BrowserError, Result, protocol::Connection};

const NOTICE: &str = include_str!("front.html");

/// Holds the notice's tab.
#[derive(Default)]
pub struct Front(Mutex<Option<TargetId>>);

impl Front {
    /// Opens the window unless the notice is still there, and says whether it had to.
    pub async fn open(&self, chrome: &Connection) -> Result<bool> {
        let mut notice = self.0.lock().await;
        if notice.is_some() {
            match chrome.call(GetTargetInfoParams { target_id: notice.clone() }).await {
                Ok(_) => return Ok(false),
                // A person has closed it.
                Err(BrowserError::Protocol(_) | BrowserError::Stale) => {}
                Err(error) => return Err(error),
            }
        }
        let page =
            CreateTargetParams::new(format!("data:text/html;base64,{}", BASE64_STANDARD.encode(NOTICE)));
        let window = CreateTargetParams { new_window: Some(true), background: Some(true), ..page };
        *notice = Some(chrome.call(window).await?.target_id);
        Ok(true)
    }
}

/// A tab behind another gets about one frame a second, unless it is being filmed. We want none of the film.
pub async fn keep_drawing(page: &Connection) -> Result<()> {
    let film = StartScreencastParams::builder().max_width(16).max_height(16).every_nth_frame(i32::MAX);
    page.call(film.build()).await.map(drop)
}
