//! A tab that a person watches and works from afar.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::{
    input::{DispatchMouseEventParams, DispatchMouseEventType, MouseButton},
    page::{
        CaptureScreenshotFormat, CaptureScreenshotParams, GetNavigationHistoryParams,
        NavigateToHistoryEntryParams, ReloadParams,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Tab, element::Script};
use crate::browser::{BrowserError, Result};

const DROP_DOWN: Script = Script(include_str!("../scripts/drop-down.js"));
/// A capture that is asked for as the page moves on may never be answered.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);

/// What a person does, in the tab's pixels. It has no `Debug`, so that no log can hold a key.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    /// The button goes down at the first point and up at the second: a click, or a drag.
    Pointer((f64, f64), (f64, f64)),
    /// At a point, by so many pixels across and down.
    Scroll((f64, f64), (f64, f64)),
    Text(String),
    Key(String),
    /// The option at this place in the drop-down at a point.
    Choose((f64, f64), usize),
    Back,
    Reload,
}

/// Chrome draws a drop-down's list outside the page, where no picture shows it.
#[derive(Serialize, Deserialize)]
pub struct DropDown {
    /// `None` for one that cannot be chosen.
    options: Vec<Option<String>>,
    chosen: i32,
}

impl Tab {
    /// The viewport, as a JPEG.
    pub async fn frame(&self) -> Result<Vec<u8>> {
        let capture = CaptureScreenshotParams::builder().format(CaptureScreenshotFormat::Jpeg).quality(75);
        let taken = self.connection.call_within(FRAME_PATIENCE, capture.build()).await?;
        BASE64_STANDARD
            .decode(String::from(taken.data))
            .map_err(|error| BrowserError::Protocol(error.to_string()))
    }

    /// A tap on a drop-down does not open it, but returns its options.
    pub async fn perform(&self, gesture: &Gesture) -> Result<Option<DropDown>> {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased, MouseWheel};
        match gesture {
            Gesture::Pointer(from, to) => {
                if let Some(list) = self.run(DROP_DOWN, json!({ "at": from, "choose": null })).await? {
                    return Ok(Some(list));
                }
                self.connection.call(DispatchMouseEventParams::new(MouseMoved, from.0, from.1)).await?;
                for (phase, (x, y)) in [(MousePressed, from), (MouseMoved, to), (MouseReleased, to)] {
                    let event = DispatchMouseEventParams::new(phase, *x, *y);
                    let event = DispatchMouseEventParams {
                        button: Some(MouseButton::Left),
                        click_count: Some(1),
                        ..event
                    };
                    self.connection.call(event).await?;
                }
            }
            Gesture::Scroll((x, y), (across, down)) => {
                let event = DispatchMouseEventParams::new(MouseWheel, *x, *y);
                self.connection
                    .call(DispatchMouseEventParams { delta_x: Some(*across), delta_y: Some(*down), ..event })
                    .await?;
            }
            // Key by key, since a code's boxes move the focus on after each digit.
            Gesture::Text(text) => {
                for character in text.chars().filter(|c| !c.is_control()) {
                    self.press_key(&character.to_string()).await?;
                }
            }
            Gesture::Key(key) => self.press_key(key).await?,
            Gesture::Choose(at, place) => {
                drop(self.run::<Option<DropDown>>(DROP_DOWN, json!({ "at": at, "choose": place })).await?)
            }
            Gesture::Reload => self.connection.call(ReloadParams::default()).await.map(drop)?,
            Gesture::Back => {
                let history = self.connection.call(GetNavigationHistoryParams::default()).await?;
                let earlier = usize::try_from(history.current_index - 1)
                    .ok()
                    .and_then(|place| history.entries.get(place));
                // The empty page is where this tab began.
                if let Some(entry) = earlier.filter(|entry| entry.url != "about:blank") {
                    self.connection.call(NavigateToHistoryEntryParams::new(entry.id)).await?;
                }
            }
        }
        Ok(None)
    }
}
