//! Screenshots, health, metrics, the OpenAPI document, and requests that no route takes.

use std::time::Instant;

use axum::{
    Extension, Json,
    body::Bytes,
    extract::{MatchedPath, Request, State},
    http::{Method, StatusCode, Uri, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::{
        extract::{Bearer, Segment},
        problem::{ApiError, Problems, Result},
    },
    domain::{Code, Escalation},
    operations::{Forwarded, Gateway},
};

/// A screenshot, if it is still the one that was taken.
#[utoipa::path(get, path = "/screenshots/{sha256}", params(("sha256" = String, Path)),
    responses((status = 200, description = "The picture", content_type = "image/png"), Problems))]
pub async fn screenshot(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Segment(sha256): Segment,
    forwarded: Option<Extension<Forwarded>>,
) -> Result<impl IntoResponse> {
    let png = match forwarded {
        Some(_) => gateway.screenshots.load_own(&caller, &sha256).await?,
        None => gateway.screenshots.load(&caller, &sha256).await?,
    };
    Ok(([(header::CONTENT_TYPE, "image/png")], png))
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// `ok` or `unhealthy`.
    status: &'static str,
    version: &'static str,
    /// Why it could not record a write now, such as a full disk.
    problems: Vec<String>,
}

/// Whether the service is up, and can write to its disk and its database. It says nothing of any account.
#[utoipa::path(get, path = "/health", security(()), responses(
    (status = 200, description = "It is up", body = Health),
    (status = 503, description = "It could not record a write", body = Health)))]
pub async fn health(State(gateway): State<Gateway>) -> (StatusCode, Json<Health>) {
    let problems = gateway.monitor.health_problems().await;
    let (code, status) = if problems.is_empty() {
        (StatusCode::OK, "ok")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "unhealthy")
    };
    (code, Json(Health { status, version: env!("CARGO_PKG_VERSION"), problems }))
}

/// Figures for Prometheus.
#[utoipa::path(get, path = "/metrics",
    responses((status = 200, description = "OpenMetrics text", content_type = "application/openmetrics-text"), Problems))]
pub async fn metrics(State(gateway): State<Gateway>, Bearer(caller): Bearer) -> Result<impl IntoResponse> {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, format)], gateway.monitor.metrics(&caller).await?))
}

pub async fn measure(
    State(gateway): State<Gateway>,
    route: Option<MatchedPath>,
    request: Request,
    next: Next,
) -> Response {
    let began = Instant::now();
    let response = next.run(request).await;
    let (route, status) = (route.as_ref().map_or("unknown", MatchedPath::as_str), response.status().as_u16());
    gateway.meters.note_request(route, status, began.elapsed());
    tracing::debug!(route, status, ms = began.elapsed().as_millis() as u64, "request");
    response
}

/// Kept as text, since its tree takes over 2 MiB.
#[derive(Clone)]
pub struct OpenApiJson(pub Bytes);

/// This document.
#[utoipa::path(get, path = "/openapi.json", security(()),
    responses((status = 200, description = "OpenAPI 3.1", body = Object)))]
pub async fn openapi(Extension(document): Extension<OpenApiJson>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], document.0)
}

pub async fn no_route(_: Bearer, method: Method, uri: Uri) -> ApiError {
    let unknown = || {
        ApiError::new(
            StatusCode::NOT_FOUND,
            Code::NotFound,
            "there is no such route; /openapi.json lists them",
        )
    };
    restricted(&method, &uri).unwrap_or_else(unknown)
}

pub async fn wrong_method(_: Bearer, method: Method, uri: Uri) -> ApiError {
    let wrong = || {
        ApiError::new(
            StatusCode::METHOD_NOT_ALLOWED,
            Code::InvalidRequest,
            format!("this route does not take {method}"),
        )
    };
    restricted(&method, &uri).unwrap_or_else(wrong)
}

/// A 404 would send an agent looking for another way to do these.
fn restricted(method: &Method, uri: &Uri) -> Option<ApiError> {
    let subject =
        uri.path().strip_prefix("/tools/airbnb/").filter(|_| !method.is_safe())?.split('/').next()?;
    let (problem, escalation) = Escalation::of_restricted(subject, format!("{method} {}", uri.path()))?;
    Some(ApiError::from(problem).escalated(escalation))
}
