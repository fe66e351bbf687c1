//! Signing in to the console and out of it.

use axum::{
    body::Bytes,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
};
use cookie::{Cookie, SameSite, time::Duration};
use maud::{Markup, html};

use super::{
    parts::frame,
    request::{Fields, Posted, Result, back_to, cookie_name, guard},
};
use crate::operations::{Gateway, SESSION_LIFETIME};

/// A link only shows a button: chat programs fetch every link that they see, and would use it up.
pub async fn page(query: Fields) -> Markup {
    match query.given("link") {
        Some(link) => frame::alone(
            "Sign in",
            html! {
                p { "This link signs in one browser, once." }
                form.stack method="post" action="/console/sign-in" {
                    input type="hidden" name="link" value=(link);
                    button.primary autofocus { "Sign in on this device" }
                }
            },
        ),
        None => frame::sign_in("", query.text("next")),
    }
}

pub async fn enter(State(gateway): State<Gateway>, headers: HeaderMap, body: Bytes) -> Result<Response> {
    let form = Fields::of(&body);
    let caller = match form.given("link") {
        Some(link) => gateway.access.use_link(link).await?,
        None => gateway.access.authenticate(form.text("token").trim()).await?,
    };
    let session = gateway.access.begin_console_session(&caller).await?;
    Ok(with_cookie(&headers, session, SESSION_LIFETIME.num_seconds(), back_to(&form)))
}

pub async fn leave(headers: HeaderMap, Posted(visitor, _): Posted) -> Result<Response> {
    if let Some(session) = &visitor.session {
        visitor.gateway.access.end_console_sessions(Some(session)).await?;
    }
    Ok(with_cookie(&headers, String::new(), 0, "/console/sign-in"))
}

/// Lax, so that a link to a draft opens from a chat. No GET changes anything.
fn with_cookie(headers: &HeaderMap, session: String, seconds: i64, next: &str) -> Response {
    let cookie = Cookie::build((cookie_name(headers), session))
        .path("/console")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(guard::text(headers, "origin").starts_with("https://"))
        .max_age(Duration::seconds(seconds));
    ([(header::SET_COOKIE, cookie.to_string())], Redirect::to(next)).into_response()
}
