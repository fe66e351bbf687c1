//! Where a form leads once it has done its work: to a page, or to a file.

use axum::{
    body::Body,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Redirect, Response},
};

use super::fields::Fields;
use crate::{console::parts::address, domain::Operation, operations::Submitted};

/// In characters. It travels in an address.
const LONGEST_NOTE: usize = 200;

pub fn shown(operation: &Operation) -> Redirect {
    Redirect::to(&address(&operation.id))
}

pub fn submitted(draft: Submitted) -> Redirect {
    submitted_ignoring(draft, &[])
}

/// The page then names the `columns` of its sheet that were not read.
pub fn submitted_ignoring(Submitted { operation, duplicate }: Submitted, columns: &[String]) -> Redirect {
    let columns = String::from_iter(columns.join(", ").chars().take(LONGEST_NOTE));
    let query =
        Fields::default().query(&[("repeated", if duplicate { "1" } else { "" }), ("ignored", &columns)]);
    Redirect::to(format!("{}?{query}", address(&operation.id)).trim_end_matches('?'))
}

pub fn download(name: &str, kind: &str, body: impl Into<Body>) -> Response {
    let headers = [
        (CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    (headers, body.into()).into_response()
}

/// The page of ours that a form names as its `next`.
pub fn back_to(form: &Fields) -> &str {
    let is_ours = |path: &&str| path.starts_with("/console") && path.bytes().all(|b| b.is_ascii_graphic());
    form.given("next").filter(is_ours).unwrap_or("/console")
}
