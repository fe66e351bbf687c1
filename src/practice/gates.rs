//! What stands between a browser and the site: slowness, sign-in, challenges and rate limits.

use std::time::Duration;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::faults::Challenge;
use super::model::World;
use super::{Site, login};

pub const AIRLOCK_ID: &str = "7310042";

pub enum Gate {
    RateLimited,
    SignedOut,
    Challenged(Challenge),
}

impl Gate {
    pub fn facing(world: &World, headers: &HeaderMap) -> Option<Self> {
        if world.faults.rate_limited {
            Some(Self::RateLimited)
        } else if !login::is_signed_in(world, headers) {
            Some(Self::SignedOut)
        } else {
            world.faults.challenge.kind().map(Self::Challenged)
        }
    }

    /// The answer to a page's request for data.
    pub fn refusal(&self) -> Response {
        match self {
            Self::RateLimited => {
                let body = json!({"error_code": 429, "error_type": "too_many_requests"});
                (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "60")], Json(body)).into_response()
            }
            Self::SignedOut => {
                let body = json!({"error_code": 401, "error_type": "authentication_required"});
                (StatusCode::UNAUTHORIZED, Json(body)).into_response()
            }
            Self::Challenged(_) => airlock(&json!({"id": AIRLOCK_ID})),
        }
    }
}

/// HTTP 420, which carries sign-in challenges and warnings about a message's content alike.
pub fn airlock(details: &Value) -> Response {
    let status = StatusCode::from_u16(420).unwrap_or(StatusCode::FORBIDDEN);
    (status, Json(json!({"error_code": 420, "client_error_info": {"airlock": details}}))).into_response()
}

/// Delays the answer, not the work: a slow write is already stored.
pub async fn latency(State(site): State<Site>, request: Request, next: Next) -> Response {
    let delay = site.world().faults.latency_ms;
    let mut response = next.run(request).await;
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if delay > 0 {
        tokio::time::sleep(Duration::from_millis(delay.into())).await;
    }
    response
}
