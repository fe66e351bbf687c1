//! The hand-off to a country's own domain, played between two names of this machine.

use axum::Form;
use axum::http::header::{COOKIE, HOST, SET_COOKIE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri};
use axum::response::{AppendHeaders, Html, IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use serde::Deserialize;

use super::faults::Handoff;
use super::login::{self, Destination};
use super::model::World;

/// The small page that posts itself to the other host, unless the browser is there already.
pub fn page(world: &World, uri: &Uri, headers: &HeaderMap) -> Option<Response> {
    // Chrome resolves every name under `localhost` to this machine by itself.
    let host = match world.faults.handoff.kind()? {
        Handoff::Known => "localhost",
        Handoff::Unknown => "elsewhere.localhost",
    };
    let here: Authority = headers.get(HOST)?.to_str().ok()?.parse().ok()?;
    if here.host() == host {
        return None;
    }
    let cookies = headers.get(COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
    let (port, payload) = (here.port_u16().unwrap_or(80), URL_SAFE.encode(format!("{uri} {cookies}")));
    let page = format!(
        r#"<!doctype html><title>Redirecting to {host}</title><body onload="document.forms[0].submit()">
<form method="POST" action="http://{host}:{port}/v2/domain_switch/handoff">
<input type="hidden" name="version" value="1"><input type="hidden" name="payload" value="{payload}"></form>"#
    );
    Some(Html(page).into_response())
}

#[derive(Deserialize)]
pub struct Posted {
    payload: String,
}

/// Carries the sign-in over, and goes on to the page that was asked for.
pub async fn arrive(Form(Posted { payload }): Form<Posted>) -> Response {
    let payload = String::from_utf8(URL_SAFE.decode(payload).unwrap_or_default()).unwrap_or_default();
    let (path, cookies) = payload.split_once(' ').unwrap_or_default();
    let cookie = login::sessions_in(cookies).next().map(|id| (SET_COOKIE, login::cookie(id)));
    (AppendHeaders(cookie), Destination { redirect_url: Some(path.to_owned()) }.redirect()).into_response()
}
