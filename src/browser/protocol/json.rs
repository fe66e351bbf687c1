//! JSON as browsers write it.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

/// An escaped backslash, a whole surrogate pair, or (group 1) half of one.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
        .expect("a valid pattern")
});

/// Parses JSON, reading half an emoji as U+FFFD. JavaScript makes these whenever it cuts a text
/// short, and one of them would otherwise cost the whole message.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| {
        let mend = |found: &Captures| found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec();
        serde_json::from_slice(&ESCAPES.replace_all(bytes, mend))
    })
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
