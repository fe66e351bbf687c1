//! The mouse and the keyboard.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
    InsertTextParams, MouseButton,
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Tab,
    element::{Handle, Script},
};
use crate::browser::{BrowserError, Result};

const AIM: Script = Script(include_str!("../scripts/aim.js"));
const FOCUS_BUTTON: Script = Script(include_str!("../scripts/focus-button.js"));
const SELECT_CONTENTS: Script = Script(include_str!("../scripts/select-contents.js"));
const SHIFT: i64 = 8;
/// Each with its virtual key code, and the text that it types.
const NAMED_KEYS: [(&str, i64, Option<&str>); 14] = [
    ("Enter", 13, Some("\r")),
    ("Tab", 9, None),
    ("Space", 32, Some(" ")),
    ("Backspace", 8, None),
    ("Delete", 46, None),
    ("Escape", 27, None),
    ("PageUp", 33, None),
    ("PageDown", 34, None),
    ("End", 35, None),
    ("Home", 36, None),
    ("ArrowLeft", 37, None),
    ("ArrowUp", 38, None),
    ("ArrowRight", 39, None),
    ("ArrowDown", 40, None),
];

#[derive(Deserialize)]
#[serde(untagged)]
enum Aim {
    At(f64, f64),
    Obstacle(String),
}

impl Tab {
    /// Brings the element into view and checks that a click would reach it, since Chrome reports
    /// success for a click that an overlay took.
    pub async fn aim(&self, element: &Handle) -> Result<(f64, f64)> {
        match self.run_on(element, AIM, Value::Null).await? {
            Aim::At(x, y) => Ok((x, y)),
            Aim::Obstacle(obstacle) => Err(BrowserError::NotPressable(obstacle)),
        }
    }

    /// One real click. After a timeout it may still land.
    pub async fn click(&self, element: &Handle) -> Result<()> {
        let (x, y) = self.aim(element).await?;
        let button = |phase| DispatchMouseEventParams {
            button: Some(MouseButton::Left),
            click_count: Some(1),
            ..DispatchMouseEventParams::new(phase, x, y)
        };
        // Sent together, since Chrome answers a move only with its next frame.
        let (moved, pressed, released) = tokio::join!(
            biased;
            self.connection.call(DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, x, y)),
            self.connection.call(button(DispatchMouseEventType::MousePressed)),
            self.connection.call(button(DispatchMouseEventType::MouseReleased)),
        );
        moved.and(pressed).and(released).map(drop).map_err(unsure)
    }

    /// Checks that Enter would press the button, whatever lies over it.
    pub async fn focus_button(&self, button: &Handle) -> Result<()> {
        let has_focus: bool = self.run_on(button, FOCUS_BUTTON, Value::Null).await?;
        has_focus.then_some(()).ok_or_else(|| BrowserError::NotPressable("not taking the focus".into()))
    }

    /// As `click`, by the keyboard.
    pub async fn enter_on(&self, button: &Handle) -> Result<()> {
        self.focus_button(button).await?;
        self.press_key("Enter").await.map_err(unsure)
    }

    /// Presses a key such as `Enter` or `ArrowDown`, or types one character.
    pub async fn press_key(&self, key: &str) -> Result<()> {
        match NAMED_KEYS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(key)) {
            Some((name, code, text)) => self.key(name, *code, 0, *text).await,
            None if key.chars().count() == 1 => {
                let code = key
                    .chars()
                    .find(char::is_ascii_alphanumeric)
                    .map_or(0, |c| c.to_ascii_uppercase() as i64);
                self.key(key, code, 0, Some(key)).await
            }
            None => Err(BrowserError::UnknownKey(NAMED_KEYS.map(|(name, ..)| name).join(", "))),
        }
    }

    /// Replaces what a field holds. Inserting, unlike typing, takes any script and sends no Enter.
    pub async fn fill(&self, field: &Handle, text: &str) -> Result<()> {
        // Text goes to whatever has the focus, so never insert unless that is the field.
        if !self.run_on::<bool>(field, SELECT_CONTENTS, Value::Null).await? {
            return Err(BrowserError::NotPressable("not taking the focus".into()));
        }
        if text.is_empty() {
            self.key("Backspace", 8, 0, None).await
        } else {
            self.connection.call(InsertTextParams::new(text)).await.map(drop)
        }
    }

    /// As `fill`, but with Shift+Enter between the lines.
    pub async fn fill_by_lines(&self, field: &Handle, text: &str) -> Result<()> {
        self.fill(field, "").await?;
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.key("Enter", 13, SHIFT, Some("\r")).await?;
            }
            if !line.is_empty() {
                self.connection.call(InsertTextParams::new(line)).await?;
            }
        }
        Ok(())
    }

    async fn key(&self, key: &str, code: i64, modifiers: i64, text: Option<&str>) -> Result<()> {
        for (phase, text) in [(DispatchKeyEventType::KeyDown, text), (DispatchKeyEventType::KeyUp, None)] {
            let event = DispatchKeyEventParams {
                key: Some(if key == "Space" { " " } else { key }.into()),
                code: Some(key.into()),
                windows_virtual_key_code: Some(code),
                modifiers: Some(modifiers),
                text: text.map(Into::into),
                ..DispatchKeyEventParams::new(phase)
            };
            self.connection.call(event).await?;
        }
        Ok(())
    }
}

/// `Stale` would say that nothing was pressed, and by now something may have been.
fn unsure(error: BrowserError) -> BrowserError {
    if error == BrowserError::Stale { BrowserError::Gone } else { error }
}
