//! `/templates`.

use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::{
        extract::Bearer,
        problem::{Problems, Result},
    },
    domain::NamedTemplate,
    operations::Gateway,
    wire::ReadAnswer,
};

#[derive(Serialize, ToSchema)]
pub struct Templates {
    templates: Vec<NamedTemplate>,
}

/// The stored reply templates that the token may see, whose names the draft route takes.
#[utoipa::path(get, path = "/templates", operation_id = "templates",
    responses((status = 200, description = "The templates", body = ReadAnswer<Templates>), Problems))]
pub async fn list(State(gateway): State<Gateway>, Bearer(caller): Bearer) -> Result<ReadAnswer<Templates>> {
    Ok(ReadAnswer::plain(
        "list_templates",
        None,
        Templates { templates: gateway.templates.seen_by(&caller).await? },
    ))
}
