//! Errors, as pages. The script lifts a page's `.problem` into the form that met it.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use maud::{Markup, html};

use super::fields::Fields;
use crate::{
    console::parts::{CONSOLE, Names, advice, explained, frame, sentences::LOOKS_DIFFERENT, typed},
    domain::Code,
    runtime::Failure,
};

const MOST_ITEMS: usize = 100;

pub struct ErrorPage {
    failure: Box<Failure>,
    names: Names,
    /// Shown again, so that a browser without scripts loses nothing.
    typed: Option<String>,
    /// Each thing that is wrong, where there are many.
    items: Vec<String>,
}

pub type Result<T> = std::result::Result<T, ErrorPage>;

impl ErrorPage {
    pub fn new(code: Code, detail: &str) -> Self {
        Failure::new(code, detail).into()
    }

    pub fn keeping(self, form: &Fields) -> Self {
        Self {
            typed: form.given("text").or(form.given("note")).or(form.given("reason")).map(str::to_owned),
            ..self
        }
    }

    pub fn listing(self, items: Vec<String>) -> Self {
        Self { items, ..self }
    }

    pub fn naming(self, names: Names) -> Self {
        Self { names, ..self }
    }
}

impl<E: Into<Failure>> From<E> for ErrorPage {
    fn from(error: E) -> Self {
        Self { failure: Box::new(error.into()), names: Names::new(), typed: None, items: Vec::new() }
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let code = self.failure.problem.code;
        let status = StatusCode::from_u16(code.http_status()).expect("each is a status");
        if status.is_server_error() {
            tracing::error!(%code, detail = self.failure.problem.detail);
        }
        let page = html! {
            (listed(&self.failure, &self.items, &self.names))
            @if let Some(typed) = &self.typed {
                label { "What you wrote" textarea readonly rows="6" { (typed) } }
            }
            p { a href="/console" { "Go to the approvals" } }
        };
        let title = if code == Code::NotFound { "Not found" } else { "That did not work" };
        (status, frame::alone(title, page)).into_response()
    }
}

/// The cause, and where it can be put right.
pub fn problem(failure: &Failure, names: &Names) -> Markup {
    listed(failure, &[], names)
}

fn listed(failure: &Failure, items: &[String], names: &Names) -> Markup {
    let code = failure.problem.code;
    html! {
        div.problem.notice.bad.stack role="alert" {
            @if code == Code::MarkupChanged { p { (LOOKS_DIFFERENT) "." } }
            @else if failure.faults.is_empty() { p { (explained(&failure.problem.told(&CONSOLE), Some(names))) } }
            @for fault in &failure.faults { p { (explained(&fault.problem.detail, Some(names))) } }
            @for item in items.iter().take(MOST_ITEMS) { p { (explained(item, Some(names))) } }
            @if items.len() > MOST_ITEMS { p { "And " (items.len() - MOST_ITEMS) " more." } }
            @if let Some(advice) = advice::sentence(code) { p { (advice) } }
            (advice::button(code))
            @if advice::asks_for_a_reload(code) { p { button type="button" data-reload { "Reload the page" } } }
            @if code == Code::MarkupChanged { details { summary { "For a bug report" } code { (typed(&failure.problem.detail)) } } }
            @if let Some(shot) = &failure.screenshot {
                p { a href={ "/console/screenshots/" (shot.sha256) } { "See what the page showed" } }
            }
        }
    }
}

pub async fn no_page() -> ErrorPage {
    ErrorPage::new(Code::NotFound, "there is no such page")
}
