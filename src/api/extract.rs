//! Reading a request. Whatever is wrong with one becomes a problem that names the cause.

use std::time::Duration;

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
};
use chrono::{NaiveDate, Utc};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use utoipa::IntoParams;

use super::problem::{ApiError, Result};
use crate::{
    domain::{Account, AccountName, Caller, Code, IdempotencyKey, Invalid, When},
    operations::{Forwarded, Gateway, Reader},
    runtime::Failure,
};

const DEFAULT_WAIT: u16 = 60;
const LONGEST_WAIT: u16 = 3600;

pub fn bad_request(detail: impl Into<String>) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, Code::InvalidRequest, detail)
}

/// The holder of the request's token, or whom another node has passed it on for.
pub struct Bearer(pub Caller);

impl FromRequestParts<Gateway> for Bearer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self> {
        if let Some(Forwarded(caller)) = parts.extensions.get() {
            return Ok(Self(caller.clone()));
        }
        Ok(Self(gateway.access.authenticate(token(&parts.headers)?).await?))
    }
}

pub fn token(headers: &HeaderMap) -> Result<&str> {
    let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let why = "send `Authorization: Bearer TOKEN`; `airbnb-gateway token create` makes one";
    let token = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    token.map(|(_, token)| token.trim()).ok_or_else(|| Failure::new(Code::Unauthorized, why).into())
}

pub struct Params<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Gateway> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &Gateway) -> Result<Self> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(params)| Self(params))
            .map_err(|rejection| bad_request(rejection.body_text()))
    }
}

/// The one variable part of a path.
pub struct Segment(pub String);

impl FromRequestParts<Gateway> for Segment {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self> {
        let path = Path::<String>::from_request_parts(parts, gateway).await;
        path.map(|Path(segment)| Self(segment.trim().to_owned()))
            .map_err(|rejection| bad_request(rejection.body_text()))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReadParams {
    /// May be left out when the token sees one account.
    #[param(value_type = Option<String>)]
    pub account: Option<AccountName>,
    /// Adds `screenshots`.
    #[serde(default, deserialize_with = "switch")]
    screenshot: bool,
    /// Seconds. A stored reading that is no older may answer. Without it, the site is read.
    max_age: Option<u32>,
}

/// A request to read an account.
pub struct Reading {
    pub reader: Reader,
    pub screenshot: bool,
}

impl Reading {
    pub fn account(&self) -> AccountName {
        self.reader.account().name.clone()
    }

    pub fn today(&self) -> NaiveDate {
        self.reader.account().today(Utc::now())
    }

    pub fn day(&self, when: Option<When>) -> Option<NaiveDate> {
        when.map(|when| when.given(self.today()))
    }
}

impl FromRequestParts<Gateway> for Reading {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self> {
        let Bearer(caller) = Bearer::from_request_parts(parts, gateway).await?;
        let Params(ReadParams { account, screenshot, max_age }) =
            Params::from_request_parts(parts, gateway).await?;
        let reader = gateway.reads.reader(&caller, account.as_ref()).await?.content_with(max_age);
        Ok(Self { reader: reader.stored_only(wants_only_stored(parts)), screenshot })
    }
}

/// Whether a GET must be answered from the store, or not at all.
pub fn wants_only_stored(parts: &Parts) -> bool {
    parts.method == Method::GET
        && parts.headers.get(header::CACHE_CONTROL).is_some_and(|value| value == "only-if-cached")
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AccountParams {
    /// May be left out when the token sees one account.
    #[param(value_type = Option<String>)]
    account: Option<AccountName>,
}

/// A request about what the gateway keeps for an account.
pub struct OnAccount(pub Caller, pub Account);

impl FromRequestParts<Gateway> for OnAccount {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self> {
        let Bearer(caller) = Bearer::from_request_parts(parts, gateway).await?;
        let Params(AccountParams { account }) = Params::from_request_parts(parts, gateway).await?;
        let account = gateway.accounts.choose(&caller, account.as_ref()).await?;
        Ok(Self(caller, account))
    }
}

/// A request to the fallback tools.
pub struct Driver {
    pub caller: Caller,
    pub account: Account,
    pub screenshot: bool,
}

impl FromRequestParts<Gateway> for Driver {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self> {
        let Bearer(caller) = Bearer::from_request_parts(parts, gateway).await?;
        let Params(ReadParams { account, screenshot, .. }) =
            Params::from_request_parts(parts, gateway).await?;
        Ok(Self {
            account: gateway.fallback.account_for(&caller, account.as_ref()).await?,
            caller,
            screenshot,
        })
    }
}

pub fn patience(seconds: u16) -> Result<Duration> {
    if seconds > LONGEST_WAIT {
        return Err(bad_request(format!("`wait` is at most {LONGEST_WAIT} seconds")));
    }
    Ok(Duration::from_secs(seconds.into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WriteParams {
    /// May be left out when the token sees one account.
    #[param(value_type = Option<String>)]
    account: Option<AccountName>,
    /// Seconds to wait for the operation's end: 60 unless given, 3600 at most.
    wait: Option<u16>,
}

/// A caller who wants to write, and how long they will wait.
pub struct Writer {
    pub caller: Caller,
    pub account: Option<AccountName>,
    pub wait: Duration,
}

impl FromRequestParts<Gateway> for Writer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self> {
        let Bearer(caller) = Bearer::from_request_parts(parts, gateway).await?;
        let Params(WriteParams { account, wait }) = Params::from_request_parts(parts, gateway).await?;
        Ok(Self { caller, account, wait: patience(wait.unwrap_or(DEFAULT_WAIT))? })
    }
}

/// A write with its body. Its caller carries the request's `Idempotency-Key`.
pub struct Write<T>(pub Writer, pub T);

impl<T: DeserializeOwned> FromRequest<Gateway> for Write<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, gateway: &Gateway) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let mut writer = Writer::from_request_parts(&mut parts, gateway).await?;
        let key = parts.headers.get("idempotency-key");
        let key = key.map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
        let path = parts.uri.path().to_owned();
        let Body(body, mut raw) = Body::from_request(Request::from_parts(parts, body), gateway).await?;
        writer.caller.idempotency_key = key.map(|key| {
            raw.sort_all_objects();
            // Stored keys hold the hash of exactly this text.
            let request = format!("{path} {:?} {raw}", writer.account.as_ref().map(AccountName::as_str));
            IdempotencyKey { key, request_sha256: hex::encode(Sha256::digest(request)) }
        });
        Ok(Self(writer, body))
    }
}

pub async fn bytes(request: Request, gateway: &Gateway) -> Result<Bytes> {
    Bytes::from_request(request, gateway).await.map_err(|rejection| {
        let why = format!("the body, of at most 4 MiB, could not be read: {}", rejection.body_text());
        ApiError::new(rejection.status(), Code::InvalidRequest, why)
    })
}

/// A JSON body, whatever its declared type, and the same as it came. No body reads as `{}`.
pub struct Body<T>(pub T, pub Value);

impl<T: DeserializeOwned> FromRequest<Gateway> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, gateway: &Gateway) -> Result<Self> {
        let bytes = bytes(request, gateway).await?;
        let raw: Value = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes })
            .map_err(|error| bad_request(format!("the body is not valid JSON: {error}")))?;
        if !raw.is_object() {
            return Err(bad_request("the body must be a JSON object"));
        }
        let body = serde_path_to_error::deserialize(&raw).map_err(|error| Invalid(error.to_string()))?;
        Ok(Self(body, raw))
    }
}

/// A query's true or false, as people write them.
pub fn switch<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<bool, D::Error> {
    match String::deserialize(from)?.trim().to_lowercase().as_str() {
        "true" | "1" | "yes" => Ok(true),
        "false" | "0" | "no" | "" => Ok(false),
        _ => Err(D::Error::custom("give true or false")),
    }
}
