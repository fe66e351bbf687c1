//! Which address shows which page. Every page is the same empty shell, which a script fills.

use axum::extract::State;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::faults::{Challenge, strikes};
use super::gates::{AIRLOCK_ID, Gate};
use super::model::World;
use super::{Site, api, assets, handoff};

pub async fn page(State(site): State<Site>, uri: Uri, headers: HeaderMap) -> Response {
    let mut world = site.world();
    if uri.path() == "/favicon.ico" {
        return StatusCode::NO_CONTENT.into_response();
    }
    world.pages_asked += 1;
    if strikes(&mut world.faults.pages_fail) {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    if let Some(page) = handoff::page(&world, &uri, &headers) {
        return page;
    }
    let redirect = |to: &str| Redirect::to(to).into_response();
    match Gate::facing(&world, &headers).filter(|_| !world.faults.gate_on_data) {
        Some(Gate::SignedOut) if world.faults.sign_in_in_place => {
            return shell(&world, "login").into_response();
        }
        Some(Gate::RateLimited) => {
            return (StatusCode::TOO_MANY_REQUESTS, shell(&world, "rate-limited")).into_response();
        }
        Some(Gate::SignedOut) => {
            let back: String = byte_serialize(uri.to_string().as_bytes()).collect();
            return redirect(&format!("/login?redirect_url={back}"));
        }
        Some(Gate::Challenged(Challenge::Airlock)) if uri.path() != "/airlock" => {
            return redirect(&format!("/airlock?al_id={AIRLOCK_ID}"));
        }
        Some(Gate::Challenged(_)) => return shell(&world, "challenge").into_response(),
        None => {}
    }
    let path: Vec<&str> = uri.path().split('/').filter(|part| !part.is_empty()).collect();
    let page = match path[..] {
        [] | ["airlock"] => return redirect("/hosting"),
        ["hosting"] => "today",
        ["hosting", "messages"] | ["hosting", "messages", _] => "messages",
        ["hosting", "listings"] => "listings",
        ["hosting", "reservations", "details", _] | ["hosting", "stay", _] => "stay",
        ["hosting", "reservations", ..] if world.faults.reservations_retired => return redirect("/hosting"),
        ["hosting", "reservations"]
        | ["hosting", "reservations", "upcoming" | "completed" | "canceled" | "all"] => "reservations",
        ["multicalendar"] if world.faults.no_grid => return redirect("/prohost-opt-in"),
        ["multicalendar"] if world.faults.grid_moved => return redirect("/hosting"),
        ["multicalendar"] => "grid",
        ["multicalendar", _, ..] => "calendar",
        ["prohost-opt-in"] => "opt-in",
        _ => return (StatusCode::NOT_FOUND, shell(&world, "not-found")).into_response(),
    };
    // First data is data too, and stays behind the gate.
    let first_data = match Gate::facing(&world, &headers) {
        Some(_) => Vec::new(),
        None => api::first_data(&mut world, page, &uri),
    };
    ([(SET_COOKIE, attributes(&world))], shell_with(&world, page, &first_data)).into_response()
}

/// The cookie in which Airbnb tells its own scripts who is signed in.
fn attributes(world: &World) -> String {
    let id = &world.viewer.id;
    let value = match world.faults.person_untold {
        true => json!({"curr": "USD"}),
        false => json!({"curr": "USD", "id": id.parse::<u64>().ok(), "id_str": id, "is_admin": false}),
    };
    format!("_user_attributes={}; Path=/", byte_serialize(value.to_string().as_bytes()).collect::<String>())
}

pub fn shell(world: &World, page: &str) -> Html<String> {
    shell_with(world, page, &[])
}

fn shell_with(world: &World, page: &str, first_data: &[Value]) -> Html<String> {
    let faults = &world.faults;
    let mut boot = json!({
        "page": page,
        "today": world.calendar_today(),
        "locale": faults.locale,
        "markup": faults.markup,
        "operations": api::addresses(faults),
        "viewer": (page != "login").then(|| json!({"id": world.viewer.id, "name": world.viewer.name})),
        "drafts": (page == "messages").then_some(&world.drafts),
        "faults": faults,
    });
    boot["faults"]["challenge"] = json!(faults.challenge.kind());
    boot["faults"]["overlays"] = json!(faults.overlays.kind());
    boot["faults"]["reads_from_worker"] = json!(faults.reads_from_worker.kind());
    if page == "listings" {
        boot["niobeClientData"] = json!([api::embedded_listings(world)]);
    }
    // A draft or a note could hold "</script>".
    let text = |json: Value| json.to_string().replace('<', "\\u003c");
    let scripts = format!(
        r#"<script type="application/json">{}</script>
    <script id="data-injector-instances" type="application/json">{}</script>"#,
        text(boot),
        text(json!({"root": first_data})),
    );
    let shell =
        assets::text("shell.html").replace("{entry}", if world.is_bundled { "bundle" } else { "main" });
    Html(shell.replace("{static}", &assets::BASE).replace("{data}", &scripts))
}
