//! Among several nodes, a page or a form that needs an account's Chrome goes to the account's node.

use axum::{
    body::{Body, Bytes},
    extract::{FromRequestParts, Request, State},
    http::request::Parts,
    middleware::Next,
    response::Response,
};

use super::{
    fields::Fields,
    visitor::{FORM_KEY, SESSION_ID, Visitor, form_bytes},
};
use crate::operations::{Forwarded, Gateway};

/// What the account's node does not answer is handled here, which says that the node is down.
pub async fn route(
    State(gateway): State<Gateway>,
    request: Request,
    next: Next,
) -> Result<Response, Response> {
    if gateway.node().is_none() || request.extensions().get::<Forwarded>().is_some() {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let body = form_bytes(Request::from_parts(parts.clone(), body), &gateway).await?;
    Ok(match forward(&gateway, &mut parts, &body).await {
        Some(answer) => answer,
        None => next.run(Request::from_parts(parts, body.into())).await,
    })
}

enum Subject<'a> {
    Account(&'a str),
    Operation(&'a str),
}

async fn forward(gateway: &Gateway, parts: &mut Parts, body: &Bytes) -> Option<Response> {
    let (path, form) = (parts.uri.path().to_owned(), Fields::of(body));
    let proposes = !parts.method.is_safe() && !gateway.settings().read_only;
    let subject = match path.split('/').skip(2).collect::<Vec<_>>()[..] {
        ["inbox", name, _, "read"] | ["accounts", name, "check"] | ["live", name, _] => {
            Subject::Account(name)
        }
        ["operations", id, "recheck" | "news"] => Subject::Operation(id),
        ["inbox", name, _] if proposes => Subject::Account(name),
        ["calendar"] if proposes => Subject::Account(form.text("listing").split_once('/')?.0),
        ["operations", id, "undo" | "retry"] | ["approvals", id, "edit"] if proposes => {
            Subject::Operation(id)
        }
        _ => return None,
    };
    let Visitor { caller, form_key, session_id, .. } =
        Visitor::from_request_parts(parts, gateway).await.ok()?;
    let name = match subject {
        Subject::Account(name) => name.parse().ok()?,
        Subject::Operation(id) => gateway.operation(&caller, id).await.ok()?.account,
    };
    let account = gateway.choose_account(&caller, Some(&name)).await.ok()?;
    let mut request = Request::builder().method(&parts.method).uri(&parts.uri);
    if let Some((key, session)) = form_key.zip(session_id) {
        request = request.header(FORM_KEY, key).header(SESSION_ID, session.0);
    }
    let answer =
        gateway.forward(gateway.elsewhere(&account)?, &caller, request.body(body.clone()).ok()?).await;
    Some(answer.ok()?.map(Body::from))
}
