//! The console: pages for the person who approves and audits. A thin adapter; no rule lives here.

mod accounts;
mod assets;
mod calendar;
mod day;
mod live_view;
mod mend;
mod operations;
mod parts;
mod request;
mod schedules;
mod sign_in;
mod templates;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    middleware,
    response::Redirect,
    routing::{any, get, post},
};

pub use self::operations::export::{Subject, report};
use self::{
    day::{inbox, stay, thread, today},
    operations::{activity, approvals, export, follow_up, news, operation, pictures},
    request::{error, forwarding, guard},
    schedules::{facts, rules, upcoming},
};
use crate::operations::Gateway;

/// Room for the longest reply, in a script whose letters each take twelve bytes in a form.
const LARGEST_BODY: usize = 256 << 10;

pub fn router(gateway: Gateway) -> Router {
    let pages = Router::new()
        .route("/", get(approvals::page))
        .route("/assets/{name}", get(assets::serve))
        .route("/sign-in", get(sign_in::page).post(sign_in::enter))
        .route("/sign-out", post(sign_in::leave))
        .route("/approvals/accept", post(approvals::accept_several))
        .route("/approvals/{id}/accept", post(approvals::accept))
        .route("/approvals/{id}/edit", post(approvals::edit))
        .route("/approvals/{id}/decline", post(approvals::decline))
        .route("/operations", get(activity::page))
        .route("/operations/{id}", get(operation::page))
        .route("/operations/{id}/report.html", get(export::one))
        .route("/operations/{id}/{action}", post(follow_up::act))
        .route("/export/report.html", get(export::many))
        .route("/export/ledger.{format}", get(export::ledger))
        .route("/screenshots/{sha256}", get(pictures::whole))
        .route("/screenshots/{sha256}/small", get(pictures::small))
        .route("/screenshots/{sha256}/since/{before}", get(pictures::changes))
        .route("/screenshots/{sha256}/at/{place}", get(pictures::focus))
        .route("/operations/{id}/news", get(news::read))
        .route("/inbox", get(inbox::page))
        .route("/inbox/{account}/{thread}", get(thread::page).post(thread::propose))
        .route("/inbox/{account}/{thread}/template", post(thread::add_template))
        .route("/inbox/{account}/{thread}/done", post(thread::settle))
        .route("/today", get(today::page))
        .route("/stays/{account}/{code}", get(stay::page))
        .route("/templates", get(templates::page).post(templates::save))
        .route("/upcoming", get(upcoming::page))
        .route("/upcoming/{account}/{action}", post(upcoming::act))
        .route("/schedules", get(rules::page))
        .route("/schedules/{account}", post(rules::save))
        .route("/facts", get(facts::page))
        .route("/facts/{account}/{listing}", post(facts::save))
        .route("/calendar", get(calendar::page).post(calendar::propose::propose))
        .route("/sheets", get(calendar::sheet::page))
        .route("/sheets/{account}", get(calendar::sheet::export).post(calendar::sheet::import))
        .route("/calendar/history", get(calendar::history::page))
        .route("/accounts", get(accounts::page).post(accounts::add))
        .route("/accounts/{name}/{action}", post(accounts::act))
        .route("/mend", get(mend::choose))
        .route("/mend/{name}", get(mend::page))
        .route("/mend/{name}/{action}", post(mend::act))
        .route("/live/{name}", get(live_view::page))
        .route("/live/{name}/frame", get(live_view::picture))
        .route("/live/{name}/{action}", post(live_view::act))
        .fallback(error::no_page)
        .method_not_allowed_fallback(error::no_page);
    Router::new()
        .nest("/console", pages)
        .route("/", get(async || Redirect::to("/console")))
        .route("/console/", any(async || Redirect::to("/console")))
        .layer(middleware::from_fn_with_state(gateway.clone(), forwarding::route))
        .layer(middleware::from_fn_with_state(gateway.clone(), guard::check))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .with_state(gateway)
}
