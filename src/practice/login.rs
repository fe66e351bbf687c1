//! Signing in. Any address will do, and there is no password.

use axum::Form;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use uuid::Uuid;

use super::model::{Session, World};
use super::{Site, pages};

const COOKIE_PREFIX: &str = "_practice_session=";

#[derive(Deserialize)]
pub struct Destination {
    pub redirect_url: Option<String>,
}

#[derive(Deserialize)]
pub struct Credentials {
    address: String,
    #[serde(default)]
    country: String,
}

impl Destination {
    /// Only ever a page of this site.
    pub fn redirect(&self) -> Redirect {
        let is_local = |url: &&str| {
            url.starts_with('/')
                && !url.starts_with("//")
                && url.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
        };
        Redirect::to(self.redirect_url.as_deref().filter(is_local).unwrap_or("/hosting"))
    }
}

pub fn sessions_in(cookies: &str) -> impl Iterator<Item = &str> {
    cookies.split(';').filter_map(|cookie| cookie.trim().strip_prefix(COOKIE_PREFIX))
}

pub fn cookie(session: &str) -> String {
    // With no Max-Age, Chrome would forget the cookie when it closes.
    format!("{COOKIE_PREFIX}{session}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax")
}

pub fn is_signed_in(world: &World, headers: &HeaderMap) -> bool {
    let has_session = headers
        .get_all(COOKIE)
        .iter()
        .filter_map(|header| header.to_str().ok())
        .flat_map(sessions_in)
        .any(|id| world.sessions.iter().any(|session| session.id == id));
    !world.faults.signed_out && (world.everyone_signed_in || has_session)
}

pub async fn page(
    State(site): State<Site>,
    Query(destination): Query<Destination>,
    headers: HeaderMap,
) -> Response {
    let world = site.world();
    if is_signed_in(&world, &headers) {
        destination.redirect().into_response()
    } else {
        pages::shell(&world, "login").into_response()
    }
}

pub async fn sign_in(
    State(site): State<Site>,
    Query(destination): Query<Destination>,
    Form(Credentials { address, country }): Form<Credentials>,
) -> Response {
    let id = Uuid::new_v4().simple().to_string();
    let cookie = cookie(&id);
    site.world().sessions.push(Session { id, address, country });
    ([(SET_COOKIE, cookie)], destination.redirect()).into_response()
}
