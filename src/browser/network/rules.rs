//! What a tab is told about a site: which of its requests read, and which answers to keep.

use serde_json::Value;

use super::{
    fence::Fence,
    request::{Asked, Request, Topic},
};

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
