//! A test for each trap of driving Chrome, against a real Chrome and a small local server.

mod guard;
mod lifecycle;
mod pages;
mod windows;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Router,
    extract::{Path, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse},
    routing::{get, post},
};
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::Barrier;

use super::*;

const PAGE: &str = r##"<!doctype html><meta charset="utf-8">
<button id="write" onclick="post('write', 'approved')">Write</button>
<button id="alert" onclick="alert('Hello'); this.textContent = 'Answered'">Alert</button>
<button id="hang" onclick="const held = new XMLHttpRequest(); held.open('GET', '/held', false); held.send(); post('write', 'approved').catch(() => (this.className = 'blocked'))">Hang</button>
<button id="off" disabled>Off</button>
<div style="position: relative"><button id="under">Under</button><div style="position: absolute; inset: 0"></div></div>
<div id="box" contenteditable="plaintext-only">Left behind</div>
<p id="frames"></p><p id="worker"></p><img src="/stall">
<script>
  const post = (name, text) => fetch(`/api/${name}`, { method: "POST", body: JSON.stringify({ text }) });
  addEventListener("beforeunload", (event) => event.preventDefault());
  requestAnimationFrame(() => requestAnimationFrame(() => (document.querySelector("#frames").textContent = "Drawn")));
  fetch("/api/read");
  if (location.search) {
    navigator.serviceWorker.register(`/${location.search.slice(1)}.js`);
    navigator.serviceWorker.ready.then(() => (document.querySelector("#worker").textContent = "Ready"));
  }
</script>"##;

const WORKER: &str = "onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.respondWith(fetch(event.request));
const write = (port) => (port.onmessage = ({ data, source }) =>
  (data.includes('reading') ? fetch('/api/read') : fetch('/write', { method: 'POST', body: data })).catch(() => {}).then(() => (source ?? port).postMessage('done')));
write(self);
self.onconnect = (event) => write(event.ports[0]);";

const CACHING_WORKER: &str = "onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.respondWith(new Response('<p id=data>stale', { headers: { 'content-type': 'text/html' } }));";

const POST: Script = Script(
    "function ([name, text]) {
        const request = new XMLHttpRequest();
        request.open('POST', `/api/${name}`, false);
        try { request.send(JSON.stringify({ text })); return true; } catch { return false; }
    }",
);

type Writes = Arc<Mutex<Vec<String>>>;

struct TestRules;

impl Rules for TestRules {
    fn intercepted(&self) -> Vec<String> {
        vec!["*/api/*".into()]
    }

    fn classify(&self, request: &Asked) -> Request {
        let name = request.url.rsplit('/').next().unwrap_or_default().to_owned();
        match name.as_str() {
            _ if request.method != "GET" => Request::Write(name),
            "read" => Request::Watched(Topic { name, ..Topic::default() }),
            _ => Request::Harmless,
        }
    }
}

struct Bench {
    pool: Pool,
    url: String,
    writes: Writes,
    /// Met once when `/held` has been asked for, and once more to have it answered.
    held: Arc<Barrier>,
    folder: TempDir,
}

impl Bench {
    async fn new() -> Self {
        Self::with(2, Duration::from_secs(600)).await
    }

    async fn with(max_browsers: usize, idle: Duration) -> Self {
        let writes = Writes::default();
        let record = async |State(writes): State<Writes>, body: String| {
            writes.lock().unwrap().push(body);
            r#"{"stored":true}"#
        };
        let held = Arc::new(Barrier::new(2));
        let barrier = held.clone();
        let hold = move || async move {
            barrier.wait().await;
            barrier.wait().await;
        };
        let cookies = [(header::SET_COOKIE, "brief=1"), (header::SET_COOKIE, "lasting=1; Max-Age=86400")];
        let router = Router::new()
            .route("/", get(Html(PAGE)))
            .route("/worker.js", get(([(header::CONTENT_TYPE, "text/javascript")], WORKER)))
            .route("/sign-in", get((axum::response::AppendHeaders(cookies), Html("<p>Signed in"))))
            .route("/caching.js", get(([(header::CONTENT_TYPE, "text/javascript")], CACHING_WORKER)))
            .route(
                "/picture",
                get(Html("<img src=picture.svg onload=\"id = 'shown'\" onerror=\"id = 'omitted'\">")),
            )
            .route(
                "/picture.svg",
                get(([(header::CONTENT_TYPE, "image/svg+xml")], "<svg xmlns='http://www.w3.org/2000/svg'/>")),
            )
            .route("/nothing", get(StatusCode::NO_CONTENT))
            .route("/stall", get(std::future::pending::<()>))
            .route("/api/read", get(r#"{"snippet":"cut \ud83d"}"#))
            .route("/held", get(hold))
            .route("/routes/", get(Html(include_str!("routes.html"))))
            .route("/kept/{name}", get(kept))
            .route("/api/other", post("{}"))
            .route("/api/write", post(record))
            .route("/write", post(record))
            .with_state(writes.clone());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        let chrome = std::env::var_os("AIRBNB_GATEWAY_CHROME").map(PathBuf::from);
        let pool = Pool::new(PoolConfig { chrome, visible: false, max_browsers, idle });
        Self { pool, url, writes, held, folder: TempDir::new().unwrap() }
    }

    fn profile(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A tab at `path`, once `css` is there.
    async fn open(&self, profile: &str, path: &str, css: &str) -> (Lease, Tab) {
        self.open_with(Loading::Fresh, profile, path, css).await
    }

    async fn open_with(&self, loading: Loading, profile: &str, path: &str, css: &str) -> (Lease, Tab) {
        let lease = self.pool.lease(&self.profile(profile)).await.unwrap();
        let tab = lease.tab(Arc::new(TestRules), loading).await.unwrap();
        tab.navigate(&format!("{}{path}", self.url)).await.unwrap();
        element(&tab, css).await;
        (lease, tab)
    }

    async fn page(&self) -> (Lease, Tab) {
        self.open("one", "/", "#frames:not(:empty)").await
    }

    fn writes(&self) -> Vec<String> {
        self.writes.lock().unwrap().clone()
    }
}

/// A page, its script and its data, each of which may be cached for a day and says when it was served.
async fn kept(Path(name): Path<String>) -> impl IntoResponse {
    let serial = fastrand::u64(..);
    let (kind, body) = match name.as_str() {
        "page" => (
            "text/html",
            format!("<p id=page>{serial}</p><p id=script></p><p id=data></p><script src=script></script>"),
        ),
        "script" => (
            "text/javascript",
            format!(
                "script.append('{serial}'); fetch('data').then((answer) => answer.text()).then((text) => data.append(text));"
            ),
        ),
        _ => ("text/plain", serial.to_string()),
    };
    ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=86400")], body)
}

async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let mut wait = Wait::at_most(Duration::from_secs(60));
    while !holds().await {
        assert!(wait.again().await, "timed out waiting until {what}");
    }
}

async fn element(tab: &Tab, css: &str) -> Element {
    let find = async || tab.find(&[css.to_owned()], None).await.unwrap_or_default().pop();
    eventually(css, async || find().await.is_some()).await;
    find().await.unwrap()
}

/// Whether the request got through.
async fn posts(tab: &Tab, name: &str, text: &str) -> bool {
    tab.run(POST, json!([name, text])).await.unwrap()
}
