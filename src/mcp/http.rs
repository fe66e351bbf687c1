//! `/mcp`: streamable HTTP without sessions, so that a restart costs a client nothing.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::Value;
use tokio::time::Instant;
use tower::ServiceExt;
use url::form_urlencoded;

use super::{Arrival, Call, Relay, Server, problem};
use crate::{
    api::{self, ApiError},
    domain::Code,
    operations::Gateway,
    runtime::Failure,
};

pub fn router(gateway: Gateway) -> Router {
    let rest = api::router(gateway.clone());
    let relay: Relay = Arc::new(move |call, token| Box::pin(ask(rest.clone(), call, token)));
    let server = Server::new(relay, gateway.settings.mcp_deadline);
    // `admit` checks the host, by the same setting as the console. An answer is plain JSON unless progress
    // is sent before it, which makes it a stream.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let router = Router::new()
        .route_service("/mcp", service)
        .route_layer(middleware::from_fn_with_state(gateway.clone(), admit));
    api::with_problems(router, gateway)
}

async fn admit(State(gateway): State<Gateway>, mut request: Request, next: Next) -> Response {
    request.extensions_mut().insert(Arrival(Instant::now()));
    let (settings, headers) = (&gateway.settings, request.headers());
    let text = |name: HeaderName| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let forbidden = |why| ApiError::from(Failure::new(Code::Forbidden, why)).into_response();
    if !settings.allows_host(host) {
        return forbidden(
            "the gateway does not answer to this name; add it to `allowed_hosts` in config.toml",
        );
    }
    if text(header::ORIGIN).is_some_and(|origin| !settings.allows_origin(origin, host)) {
        return forbidden("this request came from another site's page");
    }
    if let Err(refusal) =
        async { Ok::<_, ApiError>(gateway.access.authenticate(api::token(headers)?).await?) }.await
    {
        return refusal.into_response();
    }
    next.run(request).await
}

async fn ask(rest: Router, call: Call, token: Option<HeaderValue>) -> Result<Value, Value> {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&call.query).finish();
    let method = if call.body.is_some() { Method::POST } else { Method::GET };
    let mut request = Request::builder().method(method).uri(format!("{}?{query}", call.route));
    if let Some(token) = token {
        request = request.header(header::AUTHORIZATION, token);
    }
    for (name, value) in call.headers {
        request = request.header(name, value);
    }
    let request = request.body(call.body.map_or(Body::empty(), |body| body.to_string().into()));
    let Ok(response) =
        rest.oneshot(request.map_err(|error| problem("invalid_request", error.to_string()))?).await;
    let is_result = response.status().is_success();
    let bytes = to_bytes(response.into_body(), usize::MAX)
        .await
        .map_err(|error| problem("internal", error.to_string()))?;
    let answer = serde_json::from_slice(&bytes).map_err(|error| problem("internal", error.to_string()))?;
    if is_result { Ok(answer) } else { Err(answer) }
}
