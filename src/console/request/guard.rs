//! What holds for every request: it names our host, and no other site makes or frames it.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::error::ErrorPage;
use crate::{domain::Code, operations::Gateway, runtime::Settings};

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // With `no-referrer` a browser would send `Origin: null` with our own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub async fn check(State(gateway): State<Gateway>, mut request: Request, next: Next) -> Response {
    let (settings, headers) = (&gateway.settings, request.headers());
    let mut response = if let Some(forwarded) = gateway.peers.admit_forwarded(headers).await.transpose() {
        // The node that passes a request on has made these checks.
        match forwarded.map(|forwarded| request.extensions_mut().insert(forwarded)) {
            Ok(_) => next.run(request).await,
            Err(failure) => ErrorPage::from(failure).into_response(),
        }
    } else if !settings.allows_host(text(headers, header::HOST.as_str())) {
        let why =
            "the console does not answer to this name; set `public_url` or `allowed_hosts` in config.toml";
        ErrorPage::new(Code::Forbidden, why).into_response()
    } else if !request.method().is_safe() && !is_from_our_page(settings, headers) {
        let why = "this request came from another site; behind a proxy, set `public_url` in config.toml";
        ErrorPage::new(Code::Forbidden, why).into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_from_our_page(settings: &Settings, headers: &HeaderMap) -> bool {
    !headers.contains_key("origin") || settings.allows_origin(text(headers, "origin"), text(headers, "host"))
}

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
