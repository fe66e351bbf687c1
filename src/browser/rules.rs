//! What a tab is told about a site: which of its requests read, and which answers to keep.

use serde_json::Value;

use super::{
    Fence,
    watcher::{posted, text},
};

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

pub trait Rules: Send + Sync {
    /// Addresses to intercept, with `*` for any text, beside every kind of request that can have a body.
    fn intercepted(&self) -> Vec<String>;
    fn classify(&self, request: &Asked) -> Request;
    /// The name to file an answer under, if its shape is that of a watched one.
    fn recognise(&self, _asked_as: &str, _body: &Value) -> Option<String> {
        None
    }
    /// The answers that come inside a document.
    fn embedded(&self, _html: &str) -> Vec<(Topic, Value)> {
        Vec::new()
    }
    /// With one, every request of the tab is intercepted, and goes to it first.
    fn fence(&self) -> Option<&dyn Fence> {
        None
    }
}
