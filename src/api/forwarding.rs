//! Among several nodes, a request that needs an account's Chrome goes to the account's node.

use axum::{
    body::{Body, Bytes},
    extract::{FromRequestParts, Request, State},
    http::{Method, StatusCode, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use url::form_urlencoded::{Serializer, parse};

use super::{
    extract::{Bearer, Params, ReadParams, Writer, bytes, wants_only_stored},
    problem::Result,
};
use crate::{
    domain::{Caller, NodeName},
    operations::{Gateway, Subject, Submitted},
    wire::OperationAnswer,
};

struct Forward {
    caller: Caller,
    home: NodeName,
    /// For a request that may make an operation.
    writer: Option<Writer>,
}

/// What the account's node does not answer is handled here. That finds the operation which a
/// write repeats, and otherwise says that the node is down.
pub async fn route(State(gateway): State<Gateway>, request: Request, next: Next) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let forwarded = gateway.peers.admit_forwarded(&parts.headers).await?;
    let forward = if forwarded.is_none() { forward(&gateway, &mut parts).await } else { None };
    forwarded.map(|forwarded| parts.extensions.insert(forwarded));
    let Some(forward) = forward else { return Ok(next.run(Request::from_parts(parts, body)).await) };
    let body = bytes(Request::from_parts(parts.clone(), body), &gateway).await?;
    Ok(match forward.run(&gateway, &parts, body.clone()).await {
        Some(answer) => answer,
        None => next.run(Request::from_parts(parts, body.into())).await,
    })
}

/// `None` also for a request that is wrong, which its own handler refuses in the usual words.
async fn forward(gateway: &Gateway, parts: &mut Parts) -> Option<Forward> {
    gateway.node.name().filter(|_| !wants_only_stored(parts))?;
    let path = parts.uri.path().to_owned();
    let (id, writes) = match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["tools", "airbnb", "messages", "dedupe", _]
        | ["tools", "airbnb", "calendar", "history"]
        | ["tools", "browser", "calls"] => return None,
        ["tools", "airbnb", "messages", "send" | "draft"] | ["tools", "airbnb", "calendar", "changes"] => {
            (None, true)
        }
        ["schedules", "upcoming", "send"] => (None, true),
        ["tools", ..] | ["schedules", "upcoming", ..] => (None, false),
        ["operations", id, "recheck"] => (Some(id), false),
        ["operations", id, "retry" | "undo"] | ["approvals", id, "edit"] => (Some(id), true),
        _ => return None,
    };
    let may_press =
        writes || parts.method != Method::GET && !path.starts_with("/tools/airbnb/") && id.is_none();
    let Bearer(caller) = Bearer::from_request_parts(parts, gateway).await.ok()?;
    let account = match id {
        Some(_) => None,
        None => Params::<ReadParams>::from_request_parts(parts, gateway).await.ok()?.0.account,
    };
    let subject = id.map_or(Subject::Account(account.as_ref()), Subject::Operation);
    let home = gateway.peers.destination(&caller, subject, may_press).await?;
    let writer = if writes { Some(Writer::from_request_parts(parts, gateway).await.ok()?) } else { None };
    Some(Forward { caller, home, writer })
}

#[derive(Deserialize)]
struct Open {
    id: String,
    duplicate: bool,
}

impl Forward {
    /// A write is waited for here, so that its caller hears of the operation whatever becomes of its node.
    async fn run(&self, gateway: &Gateway, parts: &Parts, body: Bytes) -> Option<Response> {
        let given =
            parse(parts.uri.query().unwrap_or_default().as_bytes()).filter(|(name, _)| name != "wait");
        let at_once = self.writer.as_ref().map(|_| ("wait", "0"));
        let query = Serializer::new(String::new()).extend_pairs(given).extend_pairs(at_once).finish();
        let uri = format!("{}?{query}", parts.uri.path());
        let mut request = Request::builder().method(&parts.method).uri(uri);
        if let Some(key) = parts.headers.get("idempotency-key") {
            request = request.header("idempotency-key", key);
        }
        let answer = gateway.peers.forward(&self.home, &self.caller, request.body(body).ok()?).await.ok()?;
        if let Some(writer) = self.writer.as_ref().filter(|_| answer.status() == StatusCode::ACCEPTED)
            && let Ok(Open { id, duplicate }) = serde_json::from_slice(answer.body())
            && let Ok(operation) = gateway.ledger.operation(&self.caller, &id).await
        {
            let submitted = Submitted { operation, duplicate };
            return Some(OperationAnswer::awaited(gateway, writer, submitted).await.into_response());
        }
        Some(answer.map(Body::from))
    }
}
