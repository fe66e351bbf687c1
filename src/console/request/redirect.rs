//! Where a form leads once it has done its work.

use axum::response::Redirect;

use super::fields::Fields;
use crate::{console::parts::address, domain::Operation, operations::Submitted};

pub fn shown(operation: &Operation) -> Redirect {
    Redirect::to(&address(&operation.id))
}

pub fn submitted(Submitted { operation, duplicate }: Submitted) -> Redirect {
    Redirect::to(&format!("{}{}", address(&operation.id), if duplicate { "?repeated=1" } else { "" }))
}

/// The page of ours that a form names as its `next`.
pub fn back_to(form: &Fields) -> &str {
    let is_ours = |path: &&str| path.starts_with("/console") && path.bytes().all(|b| b.is_ascii_graphic());
    form.given("next").filter(is_ours).unwrap_or("/console")
}
