//! Refuses a query parameter that its route does not have. Ignored, a misspelt filter would widen a
//! read unseen, and a `?dry_run=true` would write.

use std::{collections::HashMap, sync::Arc};

use axum::{
    extract::{MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use serde_json::{Value, json};
use url::form_urlencoded::parse;
use utoipa::openapi::OpenApi;

use super::{extract::bad_request, problem::Result};
use crate::domain::Invalid;

/// Clients add these to every request, and a route that has no use for one is not changed by it.
const ALWAYS_TAKEN: [&str; 3] = ["account", "screenshot", "wait"];

/// The documented parameters of each route that needs a token, by method and path.
#[derive(Clone)]
pub struct QueryNames(Arc<HashMap<(String, String), Vec<String>>>);

impl QueryNames {
    pub fn of(document: &OpenApi) -> Self {
        let mut names = HashMap::new();
        for (path, item) in &document.paths.paths {
            let item = json!(item);
            for (method, route) in
                item.as_object().into_iter().flatten().filter(|(_, route)| route["security"].is_null())
            {
                let in_query =
                    route["parameters"].as_array().into_iter().flatten().filter(|each| each["in"] == "query");
                let name = |parameter: &Value| parameter["name"].as_str().map(str::to_owned);
                names.insert((method.to_uppercase(), path.clone()), in_query.filter_map(name).collect());
            }
        }
        Self(Arc::new(names))
    }
}

pub async fn check(State(names): State<QueryNames>, request: Request, next: Next) -> Result<Response> {
    let path = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    if let Some(known) = names.0.get(&(request.method().to_string(), path.to_owned())) {
        let is_taken = |name: &str| ALWAYS_TAKEN.contains(&name) || known.iter().any(|known| known == name);
        let mut given = parse(request.uri().query().unwrap_or_default().as_bytes());
        if let Some((name, _)) = given.find(|(name, _)| !is_taken(name)) {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            let why = format!("is no query parameter of this route, which takes {known}");
            return Err(bad_request(Invalid::value(&name, &why).0));
        }
    }
    Ok(next.run(request).await)
}
