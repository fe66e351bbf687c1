//! Who is asking: a signed-in browser, or a bearer token.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, OriginalUri, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use cookie::Cookie;
use maud::{Markup, html};
use sha2::{Digest, Sha256};

use super::{error::ErrorPage, fields::Fields, guard};
use crate::{
    console::parts::frame,
    domain::{Caller, Code, Scope},
    operations::{Forwarded, Gateway, SessionId},
    runtime::Failure,
};

/// The header in which a node passes on a visitor's form key.
pub const FORM_KEY: &str = "gateway-form-key";
/// The same for its session's id.
pub const SESSION_ID: &str = "gateway-session-id";

pub struct Visitor {
    pub gateway: Gateway,
    pub caller: Caller,
    /// `None` for a bearer token, which no other site can make a browser send.
    pub session: Option<String>,
    /// Known on the node that a request is passed on to as well.
    pub session_id: Option<SessionId>,
    /// What a form must repeat. Only a page of this session can have it.
    pub form_key: Option<String>,
}

impl Visitor {
    async fn identify(gateway: &Gateway, Parts { headers, extensions, .. }: &Parts) -> Result<Self, Failure> {
        if let Some(Forwarded(caller)) = extensions.get().cloned() {
            let passed_on = |name| headers.contains_key(name).then(|| guard::text(headers, name).to_owned());
            let (session_id, form_key) = (passed_on(SESSION_ID).map(SessionId), passed_on(FORM_KEY));
            return Ok(Self { gateway: gateway.clone(), caller, session: None, session_id, form_key });
        }
        let bearer = guard::text(headers, "authorization").split_once(' ');
        let (caller, session) = match bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, token)) => (gateway.access.console_bearer(token.trim()).await?, None),
            None => {
                let session = session_in(headers).ok_or_else(|| Failure::new(Code::Unauthorized, ""))?;
                (gateway.access.console_session(&session).await?, Some(session))
            }
        };
        let form_key = session.as_ref().map(|session| hex::encode(Sha256::digest(format!("form {session}"))));
        let session_id = session.as_deref().map(SessionId::of);
        Ok(Self { gateway: gateway.clone(), caller, session, session_id, form_key })
    }

    /// A form that posts to `path`, under `/console`.
    pub fn form(&self, path: &str, class: &str, inside: Markup) -> Markup {
        html! {
            form method="post" action={ "/console" (path) } class=(class) {
                input type="hidden" name="csrf" value=[&self.form_key];
                (inside)
            }
        }
    }

    /// Refuses a form that no page of this session has made.
    pub(super) fn check_key(&self, form: &Fields) -> Result<(), ErrorPage> {
        // Hashed again, so that the time of the comparison tells nothing of the key.
        if self.form_key.as_ref().is_some_and(|key| Sha256::digest(key) != Sha256::digest(form.text("csrf")))
        {
            let why = "this page is from an earlier sign-in; press again, or reload it";
            return Err(ErrorPage::new(Code::Forbidden, why).keeping(form));
        }
        Ok(())
    }

    pub fn may_approve(&self) -> bool {
        self.caller.has(Scope::Approve)
    }

    pub fn may_propose(&self) -> bool {
        self.caller.has(Scope::Propose) || self.may_approve()
    }
}

/// A host's ports share their cookies, so the port keeps two gateways on one machine apart.
pub fn cookie_name(headers: &HeaderMap) -> String {
    let port = guard::text(headers, "host").rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok());
    format!("gateway_session{}", port.map(|port| format!("_{port}")).unwrap_or_default())
}

fn session_in(headers: &HeaderMap) -> Option<String> {
    let (name, lines) = (cookie_name(headers), headers.get_all(header::COOKIE).into_iter());
    let mut cookies = lines.flat_map(|line| Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())));
    cookies.find_map(|cookie| Some(cookie.ok().filter(|cookie| cookie.name() == name)?.value().to_owned()))
}

impl FromRequestParts<Gateway> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Response> {
        Self::identify(gateway, parts).await.map_err(|failure| match failure.problem.code {
            Code::Unauthorized => {
                let wanted = parts.extensions.get::<OriginalUri>().filter(|_| parts.method.is_safe());
                let wanted = wanted.and_then(|uri| uri.path_and_query()).map_or("", |path| path.as_str());
                let page = frame::sign_in(&failure.problem.detail, wanted);
                (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], page).into_response()
            }
            _ => ErrorPage::from(failure).into_response(),
        })
    }
}

pub async fn form_bytes(request: Request, gateway: &Gateway) -> Result<Bytes, Response> {
    let too_large =
        |_| ErrorPage::new(Code::InvalidRequest, "the form is larger than 256 KiB").into_response();
    Bytes::from_request(request, gateway).await.map_err(too_large)
}

/// A form from one of this visitor's own pages.
pub struct Posted(pub Visitor, pub Fields);

impl FromRequest<Gateway> for Posted {
    type Rejection = Response;

    async fn from_request(request: Request, gateway: &Gateway) -> Result<Self, Response> {
        let (mut parts, body) = request.into_parts();
        let visitor = Visitor::from_request_parts(&mut parts, gateway).await?;
        let body = form_bytes(Request::from_parts(parts, body), gateway).await?;
        let fields = Fields::of(&body);
        visitor.check_key(&fields).map_err(IntoResponse::into_response)?;
        Ok(Self(visitor, fields))
    }
}
