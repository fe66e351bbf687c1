//! A tab that someone else steers: each of its requests is judged, and a write waits for a decision.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{
    fetch::{
        FulfillRequestParams, GetResponseBodyParams, HeaderEntry, RequestId, RequestPattern, RequestStage,
    },
    network::ResourceType,
};
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{guard::Answer, request::Asked};
use crate::browser::protocol::{Connection, text};

/// Interception sees no pop-up, worker, socket or other site's frame, so the page may have none.
const POLICY: &str = "sandbox allow-scripts allow-same-origin allow-forms allow-modals; \
    connect-src http: https: data: blob:; worker-src 'none'; frame-src 'self'; object-src 'none'";

pub enum Verdict {
    Pass,
    Refuse,
    /// The request goes to [`Fence::hold`], under this name.
    Hold(String),
}

pub trait Fence: Send + Sync {
    fn judge(&self, request: &Asked) -> Verdict;
    fn hold(&self, name: String, request: Held);
}

/// The tab in which a request is paused.
pub(super) trait Holder: Send + Sync {
    fn is_wanted(&self, paused: &Value) -> bool;
    fn send(self: Arc<Self>, paused: &Value) -> BoxFuture<'static, Option<Answer>>;
    fn fail(self: Arc<Self>, paused: &Value);
}

/// A request that has not left Chrome. Dropping it fails it.
pub struct Held {
    holder: Arc<dyn Holder>,
    paused: Value,
    has_left: bool,
}

impl Held {
    pub(super) fn new(holder: Arc<dyn Holder>, paused: Value) -> Self {
        Self { holder, paused, has_left: false }
    }

    pub fn request(&self) -> Asked<'_> {
        Asked::of(&self.paused)
    }

    /// False once the page has given it up, or gone.
    pub fn is_wanted(&self) -> bool {
        self.holder.is_wanted(&self.paused)
    }

    /// Lets it leave, and waits for its answer.
    pub async fn let_go(mut self) -> Option<Answer> {
        self.has_left = true;
        self.holder.clone().send(&self.paused).await
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if !self.has_left {
            self.holder.clone().fail(&self.paused);
        }
    }
}

/// Every request, and each document's answer.
pub fn patterns() -> Vec<RequestPattern> {
    let documents =
        RequestPattern::builder().resource_type(ResourceType::Document).request_stage(RequestStage::Response);
    vec![RequestPattern::builder().url_pattern("*").build(), documents.build()]
}

/// Hands a document on under [`POLICY`]. Chrome heeds an added policy only if the body is supplied too.
pub(super) async fn confine(connection: Connection, paused: Value) {
    let id = RequestId::new(text(&paused["requestId"]));
    let own = paused["responseHeaders"].as_array().into_iter().flatten();
    let mut headers: Vec<_> = own
        .map(|header| HeaderEntry::new(text(&header["name"]).to_lowercase(), text(&header["value"])))
        .collect();
    let is_redirect = |status| {
        [301, 302, 303, 307, 308].contains(&status) && headers.iter().any(|header| header.name == "location")
    };
    let Some(status) = paused["responseStatusCode"].as_i64().filter(|status| !is_redirect(*status)) else {
        return connection.release(&paused, true, None);
    };
    let body = match connection.call(GetResponseBodyParams::new(id.clone())).await {
        Ok(answer) if answer.base64_encoded => answer.body,
        Ok(answer) => base64::Engine::encode(&base64::prelude::BASE64_STANDARD, answer.body),
        Err(_) => return connection.release(&paused, false, None),
    };
    headers.retain(|header| !["content-encoding", "content-length"].contains(&header.name.as_str()));
    headers.push(HeaderEntry::new("content-security-policy", POLICY));
    connection.notify(FulfillRequestParams {
        response_headers: Some(headers),
        body: Some(body.into()),
        response_phrase: Some("-".into()),
        ..FulfillRequestParams::new(id, status)
    });
}
