//! A request that Chrome has paused for us.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, FailRequestParams, HeaderEntry},
    network::ErrorReason,
};
use serde_json::Value;

use super::{
    connection::Connection,
    json::{self, text},
};

/// The id by which a paused request's answer will be known.
pub fn id_of(paused: &Value) -> &str {
    paused["networkId"].as_str().unwrap_or(text(&paused["requestId"]))
}

pub fn is_answer(paused: &Value) -> bool {
    !(paused["responseStatusCode"].is_null() && paused["responseErrorReason"].is_null())
}

pub fn decoded(body: String, is_base64: bool) -> Option<Vec<u8>> {
    if is_base64 { BASE64_STANDARD.decode(body).ok() } else { Some(body.into_bytes()) }
}

pub fn posted(request: &Value) -> Option<Value> {
    let parts = request["postDataEntries"]
        .as_array()?
        .iter()
        .map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok());
    json::parse(&parts.collect::<Option<Vec<_>>>()?.concat()).ok()
}

impl Connection {
    /// Lets a paused request go on, or fails it.
    pub fn release(&self, paused: &Value, passes: bool, headers: Option<Vec<HeaderEntry>>) {
        let id = text(&paused["requestId"]).to_owned();
        if passes {
            self.notify(ContinueRequestParams { headers, ..ContinueRequestParams::new(id) });
        } else {
            // For any other reason Chrome would put an error page in the document's place.
            let is_document = paused["resourceType"] == "Document";
            let reason = if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
            self.notify(FailRequestParams::new(id, reason));
        }
    }
}
