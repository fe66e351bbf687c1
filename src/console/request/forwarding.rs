//! Among several nodes, a page or a form that needs an account's Chrome goes to the account's node.

use axum::{
    body::{Body, Bytes},
    extract::{FromRequestParts, Request, State},
    http::{header::CONTENT_TYPE, request::Parts},
    middleware::Next,
    response::Response,
};

use super::{
    fields::Fields,
    upload::upload_bytes,
    visitor::{FORM_KEY, SESSION_ID, Visitor, form_bytes},
};
use crate::operations::{Forwarded, Gateway, Subject};

/// What the account's node does not answer is handled here, which says that the node is down.
pub async fn route(
    State(gateway): State<Gateway>,
    request: Request,
    next: Next,
) -> Result<Response, Response> {
    if gateway.node.name().is_none() || request.extensions().get::<Forwarded>().is_some() {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let body = match parts.uri.path().starts_with("/console/sheets/") {
        true => upload_bytes(body).await?,
        false => form_bytes(Request::from_parts(parts.clone(), body), &gateway).await?,
    };
    Ok(match forward(&gateway, &mut parts, &body).await {
        Some(answer) => answer,
        None => next.run(Request::from_parts(parts, body.into())).await,
    })
}

async fn forward(gateway: &Gateway, parts: &mut Parts, body: &Bytes) -> Option<Response> {
    let (path, form) = (parts.uri.path().to_owned(), Fields::of(body));
    let is_form = !parts.method.is_safe();
    let (name, id, proposes) = match path.split('/').skip(2).collect::<Vec<_>>()[..] {
        ["inbox", name, _, "template" | "done"]
        | ["accounts", name, "check"]
        | ["live", name, _]
        | ["mend", name, ..] => (Some(name), None, false),
        ["operations", id, "recheck" | "news"] => (None, Some(id), false),
        ["inbox", name, _] if is_form => (Some(name), None, true),
        ["sheets", name] => (Some(name), None, is_form),
        ["upcoming", name, _] if is_form => (Some(name), None, true),
        ["calendar"] if is_form => (Some(form.text("listing").split_once('/')?.0), None, true),
        ["operations", id, "undo" | "retry"] | ["approvals", id, "edit"] if is_form => (None, Some(id), true),
        _ => return None,
    };
    let Visitor { caller, form_key, session_id, .. } =
        Visitor::from_request_parts(parts, gateway).await.ok()?;
    let name = name.map(str::parse).transpose().ok()?;
    let subject = id.map_or(Subject::Account(name.as_ref()), Subject::Operation);
    let home = gateway.peers.destination(&caller, subject, proposes).await?;
    let mut request = Request::builder().method(&parts.method).uri(&parts.uri);
    if let Some(kind) = parts.headers.get(CONTENT_TYPE) {
        request = request.header(CONTENT_TYPE, kind);
    }
    if let Some((key, session)) = form_key.zip(session_id) {
        request = request.header(FORM_KEY, key).header(SESSION_ID, session.0);
    }
    let answer = gateway.peers.forward(&home, &caller, request.body(body.clone()).ok()?).await;
    Some(answer.ok()?.map(Body::from))
}
