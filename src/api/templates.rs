//! `/templates`.

use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    answer::ReadAnswer,
    extract::Bearer,
    problem::{Problems, Result},
};
use crate::{domain::NamedTemplate, operations::Gateway};

#[derive(Serialize, ToSchema)]
pub struct Templates {
    templates: Vec<NamedTemplate>,
}

/// The stored reply templates that the token may see, whose names the draft route takes.
#[utoipa::path(get, path = "/templates", operation_id = "templates",
    responses((status = 200, description = "The templates", body = ReadAnswer<Templates>), Problems))]
pub async fn list(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
) -> Result<Json<ReadAnswer<Templates>>> {
    Ok(ReadAnswer::plain(
        "list_templates",
        None,
        Templates { templates: gateway.templates.seen_by(&caller).await? },
    ))
}
