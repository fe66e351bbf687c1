//! `/templates`.

use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    answer::ReadAnswer,
    extract::Bearer,
    problem::{Problems, Result},
};
use crate::{
    domain::{Template, TemplateName},
    operations::Gateway,
};

#[derive(Serialize, ToSchema)]
pub struct NamedTemplate {
    name: TemplateName,
    text: Template,
}

#[derive(Serialize, ToSchema)]
pub struct Templates {
    templates: Vec<NamedTemplate>,
}

/// The stored reply templates, whose names the draft route takes.
#[utoipa::path(get, path = "/templates", operation_id = "templates",
    responses((status = 200, description = "The templates", body = ReadAnswer<Templates>), Problems))]
pub async fn list(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
) -> Result<Json<ReadAnswer<Templates>>> {
    let templates =
        gateway.templates(&caller).await?.into_iter().map(|(name, text)| NamedTemplate { name, text });
    Ok(ReadAnswer::plain("list_templates", None, Templates { templates: templates.collect() }))
}
