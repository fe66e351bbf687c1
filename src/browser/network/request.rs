//! A page's request, and what kind it is.

use serde_json::Value;

use crate::browser::protocol::{posted, text};

/// One of the page's requests.
pub struct Asked<'a> {
    pub method: &'a str,
    pub url: &'a str,
    /// The address of the page that made it, as far as Chrome tells the site.
    pub referrer: &'a str,
    pub is_document: bool,
    /// `None` unless it is JSON.
    pub body: Option<Value>,
}

impl<'a> Asked<'a> {
    /// From a paused request, or from the announcement of one.
    pub(super) fn of(event: &'a Value) -> Self {
        let request = &event["request"];
        Self {
            method: text(&request["method"]),
            url: text(&request["url"]),
            referrer: text(&request["headers"]["Referer"]),
            is_document: event["resourceType"] == "Document" || event["type"] == "Document",
            body: posted(request),
        }
    }
}

/// What a read's answer is filed under.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Topic {
    pub name: String,
    /// The ids in its request, for an answer that does not repeat them.
    pub ids: Vec<String>,
    /// A worker asked while several tabs were open, so it may have been for another of them.
    pub is_shared: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    /// A read whose answer is kept.
    Watched(Topic),
    /// A read whose answer is kept if [`Rules::recognise`] knows it.
    Read(Topic),
    /// Could write, for all we know. It leaves only under a permit.
    Write(String),
    Harmless,
}
