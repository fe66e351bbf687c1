//! Where a form leads once it has done its work.

use axum::response::Redirect;

use crate::{console::parts::address, domain::Operation, operations::Submitted};

pub fn shown(operation: &Operation) -> Redirect {
    Redirect::to(&address(&operation.id))
}

pub fn submitted(Submitted { operation, duplicate }: Submitted) -> Redirect {
    Redirect::to(&format!("{}{}", address(&operation.id), if duplicate { "?repeated=1" } else { "" }))
}
