//! Follows one tab's events: feeds the traffic record, asks the guard, and answers dialogs.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use chromiumoxide_cdp::cdp::browser_protocol::{
    network::GetResponseBodyParams, page::HandleJavaScriptDialogParams,
};
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::Notify;

use super::{
    fence::{self, Held, Holder, Verdict},
    guard::{Answer, Guard},
    loading::Loading,
    request::{Asked, Request, Topic},
    rules::Rules,
    traffic::{Load, Traffic},
};
use crate::browser::{
    Wait,
    protocol::{Connection, decoded, id_of, is_answer, json, posted, text},
};

const DEFERRAL: Duration = Duration::from_millis(700);
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);

/// Told of a request that goes on, and that the guard's second line might stop.
type OnPass = Box<dyn Fn(&Arc<Watcher>, &Value) + Send + Sync>;

pub struct Watcher {
    pub(super) connection: Connection,
    frame: String,
    rules: Arc<dyn Rules>,
    pub(super) loading: Loading,
    on_pass: OnPass,
    guard: Mutex<Guard>,
    traffic: Mutex<Traffic>,
    /// Told when a watched read has begun, a request that we follow has ended, or a write has been decided.
    pub news: Notify,
}

impl Watcher {
    pub(super) fn new(
        connection: Connection,
        frame: String,
        rules: Arc<dyn Rules>,
        loading: Loading,
        on_pass: OnPass,
    ) -> Self {
        let (guard, traffic, news) = Default::default();
        Self { connection, frame, rules, loading, on_pass, guard, traffic, news }
    }

    pub fn guard(&self) -> MutexGuard<'_, Guard> {
        self.guard.lock().expect("no code panics while guarding")
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().expect("no code panics while recording traffic")
    }

    pub fn on(self: &Arc<Self>, method: &str, event: &Value) {
        let id = text(&event["requestId"]);
        match method {
            "Fetch.requestPaused" => self.decide(event),
            "Network.requestWillBeSent" => {
                let load = match (self.classify(event), text(&event["type"])) {
                    (Request::Harmless, "Document") if event["frameId"] == *self.frame => Load::Document,
                    (Request::Harmless, "Script" | "Stylesheet") if is_the_pages_own(event) => Load::Code,
                    (Request::Harmless, _) => return,
                    (request, _) => Load::Data(request),
                };
                let is_watched = matches!(load, Load::Data(Request::Watched(_)));
                self.traffic().started(id, load);
                if is_watched {
                    self.news.notify_one();
                }
            }
            "Network.responseReceived" => {
                let status = event["response"]["status"].as_u64().and_then(|n| n.try_into().ok());
                self.traffic().responded(id, status.unwrap_or_default());
            }
            "Network.loadingFinished" => {
                let pending = self.traffic().pending(id);
                match pending {
                    None | Some((Load::Code, _)) => self.traffic().ended(id, Vec::new()),
                    // Now, because Chrome forgets the body once the page moves on.
                    Some(_) => drop(tokio::spawn(self.clone().collect(id.to_owned()))),
                }
            }
            "Network.loadingFailed" => self.failed(id, text(&event["errorText"]), event["canceled"] == true),
            // An open dialog hangs every call. Leaving is agreed to, and nothing else.
            "Page.javascriptDialogOpening" => {
                self.connection.notify(HandleJavaScriptDialogParams::new(event["type"] == "beforeunload"));
            }
            _ => {}
        }
    }

    pub(super) fn classify(&self, event: &Value) -> Request {
        self.rules.classify(&Asked::of(event))
    }

    /// Whether a paused request may go on.
    pub(super) fn admits(&self, request: &Request, event: &Value) -> bool {
        let Request::Write(name) = request else { return true };
        let passes = self.guard().admits(name, id_of(event), posted(&event["request"]).as_ref());
        self.news.notify_one();
        passes
    }

    fn decide(self: &Arc<Self>, event: &Value) {
        if is_answer(event) {
            tokio::spawn(fence::confine(self.connection.clone(), event.clone()));
            return;
        }
        let Some(fence) = self.rules.fence() else { return self.guard_request(event) };
        match fence.judge(&Asked::of(event)) {
            Verdict::Pass => self.pass_on(event, self.admits(&self.classify(event), event)),
            Verdict::Refuse => self.pass_on(event, false),
            Verdict::Hold(name) => fence.hold(name, Held::new(self.clone(), event.clone())),
        }
    }

    fn guard_request(self: &Arc<Self>, event: &Value) {
        let request = self.classify(event);
        let is_deferred = matches!(&request, Request::Write(name)
            if self.guard().defers(name, posted(&event["request"]).as_ref()));
        if !is_deferred {
            return self.pass_on(event, !self.loading.omits(event) && self.admits(&request, event));
        }
        let (watcher, event) = (self.clone(), event.clone());
        tokio::spawn(async move {
            tokio::time::sleep(DEFERRAL).await;
            watcher.pass_on(&event, watcher.admits(&request, &event));
            watcher.guard().end_deferral();
        });
    }

    pub(super) fn pass_on(self: &Arc<Self>, event: &Value, passes: bool) {
        // The second line goes by another tab's rules, which agree with ours only on a harmless GET.
        if passes && (event["request"]["method"] != "GET" || self.classify(event) != Request::Harmless) {
            (self.on_pass)(self, event);
        }
        self.connection.release(event, passes, self.loading.headers(event));
    }

    async fn collect(self: Arc<Self>, id: String) {
        let answer = self.connection.call(GetResponseBodyParams::new(id.clone())).await.ok();
        self.arrived(&id, answer.and_then(|answer| decoded(answer.body, answer.base64_encoded)).as_deref());
    }

    /// Files a request's answer. `bytes` is `None` if Chrome did not hand it over.
    pub(super) fn arrived(&self, id: &str, bytes: Option<&[u8]>) {
        let Some((load, status)) = self.traffic().pending(id) else { return };
        if bytes.is_none() && status < 400 {
            self.traffic().withheld(id);
        }
        let (bytes, mut kept) = (bytes.unwrap_or_default(), Vec::new());
        let body = || json::parse(bytes).ok();
        match load {
            Load::Document => kept = self.rules.embedded(&String::from_utf8_lossy(bytes)),
            Load::Data(Request::Watched(topic)) => kept.extend(body().map(|body| (topic, body))),
            Load::Data(Request::Read(topic)) => kept.extend(body().and_then(|body| {
                Some((Topic { name: self.rules.recognise(&topic.name, &body)?, ..topic }, body))
            })),
            _ => self.guard().answered(id, Answer::Received { status, body: body().unwrap_or_default() }),
        }
        self.traffic().ended(id, kept);
        self.news.notify_one();
    }

    /// A page cancels the requests that it no longer needs, which is no fault.
    pub(super) fn failed(&self, id: &str, error: &str, was_canceled: bool) {
        if !was_canceled {
            self.traffic().lost(id);
        }
        self.guard().answered(id, Answer::Lost(error.to_owned()));
        self.traffic().ended(id, Vec::new());
        self.news.notify_one();
    }
}

impl Holder for Watcher {
    fn is_wanted(&self, paused: &Value) -> bool {
        self.connection.is_open() && self.traffic().pending(text(&paused["networkId"])).is_some()
    }

    fn send(self: Arc<Self>, paused: &Value) -> BoxFuture<'static, Option<Answer>> {
        self.guard().follow(text(&paused["networkId"]));
        self.pass_on(paused, true);
        Box::pin(async move {
            let answer = || self.guard().passage().sent.pop()?.answer;
            let mut wait = Wait::at_most(ANSWER_PATIENCE);
            while wait.again().await && self.connection.is_open() && answer().is_none() {}
            answer()
        })
    }

    fn fail(self: Arc<Self>, paused: &Value) {
        self.pass_on(paused, false);
    }
}

/// A worker's script is announced here, without a document's loader, and its end is told elsewhere.
fn is_the_pages_own(announced: &Value) -> bool {
    !text(&announced["loaderId"]).is_empty()
}
