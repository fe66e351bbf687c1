//! Follows one tab's events: feeds the traffic record, asks the guard, and answers dialogs.

use std::sync::{Arc, Mutex, MutexGuard, Weak};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, FailRequestParams, HeaderEntry},
    network::{ErrorReason, GetResponseBodyParams},
    page::HandleJavaScriptDialogParams,
};
use serde_json::Value;
use tokio::sync::Notify;

use super::{
    Answer, Asked, Held, Loading, Request, Rules, Verdict, backstop::Backstop, connection::Connection, fence,
    guard::Guard, json, traffic::Traffic, window::Window,
};

pub struct Watcher {
    pub(super) connection: Connection,
    frame: String,
    rules: Arc<dyn Rules>,
    loading: Loading,
    backstop: Weak<Backstop>,
    guard: Mutex<Guard>,
    traffic: Mutex<Traffic>,
    /// Told when a request that we follow has ended, or a write has been decided.
    pub(super) news: Notify,
}

impl Watcher {
    pub fn start(
        window: &Window,
        rules: Arc<dyn Rules>,
        loading: Loading,
        backstop: &Arc<Backstop>,
    ) -> Arc<Self> {
        let watcher = Arc::new(Self {
            connection: window.page.clone(),
            frame: window.target.inner().clone(),
            rules,
            loading,
            backstop: Arc::downgrade(backstop),
            guard: Mutex::default(),
            traffic: Mutex::default(),
            news: Notify::new(),
        });
        let listener = watcher.clone();
        window.listen(move |method, params| listener.on(method, params));
        watcher
    }

    pub fn guard(&self) -> MutexGuard<'_, Guard> {
        self.guard.lock().expect("no code panics while guarding")
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().expect("no code panics while recording traffic")
    }

    fn on(self: &Arc<Self>, method: &str, event: &Value) {
        let id = text(&event["requestId"]);
        match method {
            "Fetch.requestPaused" => self.decide(event),
            "Network.requestWillBeSent" => match self.classify(event) {
                Request::Harmless => {}
                Request::Unknown(name) => self.guard().note_unknown(name),
                request => self.traffic().started(id, request),
            },
            "Network.responseReceived" => {
                let status = event["response"]["status"].as_u64().and_then(|n| n.try_into().ok());
                let is_document = event["type"] == "Document" && event["frameId"] == *self.frame;
                self.traffic().responded(id, status.unwrap_or_default(), is_document);
            }
            "Network.loadingFinished" => {
                let status = self.traffic().status(id);
                if let Some(status) = status {
                    // Now, because Chrome forgets the body once the page moves on.
                    tokio::spawn(self.clone().collect(id.to_owned(), status));
                } else {
                    self.traffic().ended(id, None);
                }
            }
            "Network.loadingFailed" => {
                // A page cancels requests that it no longer needs.
                if event["canceled"] != true {
                    self.traffic().lost(id);
                }
                self.guard().answered(id, Answer::Lost(text(&event["errorText"]).to_owned()));
                self.traffic().ended(id, None);
                self.news.notify_one();
            }
            // An open dialog hangs every call. Leaving is agreed to, and nothing else.
            "Page.javascriptDialogOpening" => {
                self.connection.notify(HandleJavaScriptDialogParams::new(event["type"] == "beforeunload"));
            }
            _ => {}
        }
    }

    fn classify(&self, event: &Value) -> Request {
        self.rules.classify(text(&event["request"]["method"]), text(&event["request"]["url"]))
    }

    /// Whether a paused request may go on. A listed write spends the permit.
    pub fn admits(&self, event: &Value) -> bool {
        match self.classify(event) {
            Request::Write(name) => {
                let passes = self.guard().admits(&name, text(&event["networkId"]), posted(&event["request"]));
                self.news.notify_one();
                passes
            }
            Request::Unknown(name) => {
                self.guard().note_unknown(name);
                true
            }
            Request::Harmless if event["request"]["method"] == "GET" && event["networkId"].is_string() => {
                self.traffic().started_unwatched(text(&event["networkId"]));
                true
            }
            _ => true,
        }
    }

    fn decide(self: &Arc<Self>, event: &Value) {
        let Some(fence) = self.rules.fence() else {
            return self.pass_on(event, !self.loading.omits(event) && self.admits(event));
        };
        if fence::is_answer(event) {
            tokio::spawn(fence::confine(self.connection.clone(), event.clone()));
            return;
        }
        match fence.judge(&Asked::of(event)) {
            Verdict::Pass => self.pass_on(event, self.admits(event)),
            Verdict::Refuse => self.pass_on(event, false),
            Verdict::Hold(name) => fence.hold(name, Held::new(self.clone(), event.clone())),
        }
    }

    pub(super) fn pass_on(&self, event: &Value, passes: bool) {
        if passes
            && matches!(self.classify(event), Request::Write(_) | Request::Watched(_))
            && let Some(backstop) = self.backstop.upgrade()
        {
            backstop.clear(event);
        }
        self.connection.release(event, passes, self.loading.headers(event));
    }

    async fn collect(self: Arc<Self>, id: String, status: u16) {
        let answer = self.connection.call(GetResponseBodyParams::new(id.clone())).await;
        if answer.is_err() && status < 400 {
            self.traffic().withheld(&id);
        }
        let body = answer.ok().and_then(|answer| {
            let bytes = if answer.base64_encoded {
                BASE64_STANDARD.decode(answer.body).ok()?
            } else {
                answer.body.into_bytes()
            };
            json::parse(&bytes).ok()
        });
        self.guard().answered(&id, Answer::Received { status, body: body.clone().unwrap_or_default() });
        self.traffic().ended(&id, body);
        self.news.notify_one();
    }
}

impl Connection {
    /// Lets a paused request go on, or fails it.
    pub(super) fn release(&self, paused: &Value, passes: bool, headers: Option<Vec<HeaderEntry>>) {
        let id = text(&paused["requestId"]).to_owned();
        if passes {
            self.notify(ContinueRequestParams { headers, ..ContinueRequestParams::new(id) });
        } else {
            // For any other reason Chrome would put an error page in the document's place.
            let is_document = paused["resourceType"] == "Document";
            let reason = if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
            self.notify(FailRequestParams::new(id, reason));
        }
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn posted(request: &Value) -> Option<Value> {
    let parts = request["postDataEntries"]
        .as_array()?
        .iter()
        .map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok());
    json::parse(&parts.collect::<Option<Vec<_>>>()?.concat()).ok()
}
