//! The practice site: a stand-in for Airbnb's host pages, for the demo, tests and rehearsals.
//!
//! It shares no code with the gateway, so that a mistake in one cannot hide in the other.
//! This module keeps the data and answers requests; the scripts in `fixtures/site` draw the pages.

mod api;
mod assets;
mod bundle;
mod controls;
mod faults;
mod feed;
mod gates;
mod handoff;
mod locale;
mod login;
mod model;
mod pages;
mod sample;
mod truth;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use model::World;

/// What the site starts with.
#[derive(Clone, Debug)]
pub struct Options {
    /// Treat every browser as signed in, with or without a cookie.
    pub signed_in: bool,
    /// How many listings the host has.
    pub listings: usize,
    /// How many hosting threads the inbox holds.
    pub threads: usize,
    /// Serve the scripts and styles as one file.
    pub bundle: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { signed_in: false, listings: 3, threads: 40, bundle: false }
    }
}

/// Serves a freshly seeded site until the future is dropped.
pub async fn serve(listener: TcpListener, options: Options) -> std::io::Result<()> {
    let site = Site(Arc::new(Mutex::new(sample::world(&options))));
    // Without this, small answers wait out the peer's delayed acknowledgement.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, router(site)).await
}

fn router(site: Site) -> Router {
    let slowed = Router::new()
        .route("/login", get(login::page).post(login::sign_in))
        .route("/v2/domain_switch/handoff", post(handoff::arrive))
        .route("/api/v3/{operation}/{hash}", get(api::get).post(api::post).fallback(api::stray))
        .route("/api/v2/{resource}", get(api::get_v2).post(api::post_v2).fallback(api::stray))
        .fallback(get(pages::page).fallback(api::stray))
        .layer(from_fn_with_state(site.clone(), gates::latency));
    Router::new()
        .route("/static/{version}/{*path}", get(assets::file))
        .route("/calendar/ical/{file}", get(feed::feed))
        .route("/tracking/jitney/logging/messages", any(async || axum::http::StatusCode::NO_CONTENT))
        .route("/__practice/state", get(truth::state))
        .route("/__practice/write-count", get(truth::write_count))
        .route("/__practice/faults", post(controls::faults))
        .route("/__practice/guest-message", post(controls::guest_message))
        .route("/__practice/guest-name", post(controls::guest_name))
        .route("/__practice/colleague-message", post(controls::colleague_message))
        .route("/__practice/release", post(controls::release))
        .route("/__practice/composer-draft", post(controls::composer_draft))
        .route("/__practice/booking", post(controls::booking))
        .route("/__practice/alteration", post(controls::alteration))
        .route("/__practice/cancellation", post(controls::cancellation))
        .route("/__practice/calendar-edit", post(controls::calendar_edit))
        .route("/__practice/gap", post(controls::gap))
        .route("/__practice/viewer", post(controls::viewer))
        .merge(slowed)
        .with_state(site)
}

#[derive(Clone)]
struct Site(Arc<Mutex<World>>);

impl Site {
    fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
