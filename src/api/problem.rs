//! Errors, as RFC 9457 problems.

use axum::{
    Json,
    extract::State,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};

use crate::{
    domain::{Code, Escalation},
    operations::Gateway,
    runtime::Failure,
    wire::ProblemDetails,
};

#[derive(Clone)]
pub struct ApiError {
    status: StatusCode,
    failure: Failure,
    escalation: Option<Box<Escalation>>,
}

pub type Result<T> = std::result::Result<T, ApiError>;

impl ApiError {
    pub fn new(status: StatusCode, code: Code, detail: impl Into<String>) -> Self {
        Self { status, failure: Failure::new(code, detail), escalation: None }
    }

    pub fn escalated(self, escalation: Escalation) -> Self {
        Self { escalation: Some(Box::new(escalation)), ..self }
    }
}

impl<E: Into<Failure>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let failure = error.into();
        let status = StatusCode::from_u16(failure.problem.code.http_status()).expect("each is a status");
        Self { status, failure, escalation: None }
    }
}

/// The body is left to `render`, which knows where screenshots are kept.
impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

pub async fn render(State(gateway): State<Gateway>, mut response: Response) -> Response {
    let Some(ApiError { status, failure, escalation }) = response.extensions_mut().remove() else {
        return response;
    };
    let code = failure.problem.code;
    if status.is_server_error() {
        // What a page got wrong can quote a guest.
        tracing::error!(%code, detail = (code == Code::Internal).then_some(&failure.problem.detail), "a request failed");
    }
    let details = ProblemDetails {
        status: status.as_u16(),
        errors: failure.faults,
        screenshots: failure.screenshot.iter().map(|shot| gateway.screenshots.describe(shot)).collect(),
        escalation: escalation.map(|escalation| (*escalation).into()),
        ..failure.problem.into()
    };
    let mut response =
        (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(details)).into_response();
    match status {
        StatusCode::UNAUTHORIZED => {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
        }
        StatusCode::TOO_MANY_REQUESTS => response
            .headers_mut()
            .insert(header::RETRY_AFTER, failure.retry_after_seconds.unwrap_or(60).into()),
        _ => None,
    };
    response
}

/// Every route's error, for the OpenAPI document.
pub struct Problems;

impl utoipa::IntoResponses for Problems {
    fn responses() -> std::collections::BTreeMap<String, utoipa::openapi::RefOr<utoipa::openapi::Response>> {
        use utoipa::openapi::{Content, Ref, ResponseBuilder};
        let content = Content::new(Some(Ref::from_schema_name("ProblemDetails")));
        let response =
            ResponseBuilder::new().description("A problem").content("application/problem+json", content);
        [("default".to_owned(), response.build().into())].into()
    }
}
