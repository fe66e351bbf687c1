//! The REST layer: a thin adapter over the use cases. No rule lives here.

mod answer;
mod extract;
mod forwarding;
mod listener;
mod problem;
mod query_names;
mod routes;

use axum::{
    Extension, Router,
    extract::DefaultBodyLimit,
    http::{HeaderValue, header},
    middleware,
    response::Response,
};
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use self::routes::{
    approvals, browser, calendar, events, messages, operations, reservations, schedules, service, templates,
};
pub use self::{extract::token, listener::serve, problem::ApiError};
use crate::{operations::Gateway, wire::ProblemDetails};

/// Room for a change of its own for each night of the largest run.
const LARGEST_BODY: usize = 4 << 20;

#[derive(OpenApi)]
#[openapi(security(("bearer" = [])), components(schemas(ProblemDetails)))]
struct Document;

pub fn router(gateway: Gateway) -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(messages::read))
        .routes(routes!(messages::done))
        .routes(routes!(messages::draft))
        .routes(routes!(messages::send))
        .routes(routes!(messages::verify))
        .routes(routes!(messages::dedupe))
        .routes(routes!(templates::list))
        .routes(routes!(schedules::all_facts))
        .routes(routes!(schedules::facts, schedules::set_facts))
        .routes(routes!(schedules::list, schedules::set))
        .routes(routes!(schedules::remove))
        .routes(routes!(schedules::upcoming))
        .routes(routes!(schedules::skip))
        .routes(routes!(schedules::edit))
        .routes(routes!(schedules::send))
        .routes(routes!(reservations::reservations))
        .routes(routes!(reservations::today))
        .routes(routes!(calendar::listings))
        .routes(routes!(calendar::inspect))
        .routes(routes!(calendar::history))
        .routes(routes!(calendar::change))
        .routes(routes!(approvals::pending))
        .routes(routes!(approvals::accept))
        .routes(routes!(approvals::accept_several))
        .routes(routes!(approvals::edit))
        .routes(routes!(approvals::decline))
        .routes(routes!(operations::list))
        .routes(routes!(operations::show))
        .routes(routes!(operations::recheck))
        .routes(routes!(operations::resolve))
        .routes(routes!(operations::cancel))
        .routes(routes!(operations::retry))
        .routes(routes!(operations::undo))
        .routes(routes!(browser::status))
        .routes(routes!(browser::snapshot))
        .routes(routes!(browser::navigate))
        .routes(routes!(browser::action))
        .routes(routes!(browser::eval))
        .routes(routes!(browser::calls))
        .routes(routes!(browser::tabs))
        .routes(routes!(browser::devtools_navigate))
        .routes(routes!(browser::evaluate))
        .routes(routes!(events::follow))
        .routes(routes!(service::metrics))
        .routes(routes!(service::screenshot))
        .routes(routes!(service::health))
        .routes(routes!(service::openapi))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    let router = router
        .fallback(service::no_route)
        .method_not_allowed_fallback(service::wrong_method)
        .layer(middleware::from_fn_with_state(gateway.clone(), forwarding::route))
        .layer(middleware::from_fn_with_state(query_names::QueryNames::of(&document), query_names::check))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(Extension(service::OpenApiJson(document.to_json().expect("its keys are strings").into())))
        .with_state(gateway.clone());
    with_problems(router, gateway)
}

/// Gives an [`ApiError`] its body, keeps answers out of caches, and counts them.
pub fn with_problems(router: Router, gateway: Gateway) -> Router {
    router
        .layer(middleware::map_response_with_state(gateway.clone(), problem::render))
        .layer(middleware::map_response(keep_private))
        .layer(middleware::from_fn_with_state(gateway, service::measure))
}

/// Answers hold guests' text and door codes: no cache may keep them, and no browser may run them.
async fn keep_private(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
