//! The DevTools protocol over Chrome's pipe: JSON messages, each ended by a zero byte.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use chromiumoxide_types::{Command, Method, MethodId};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe,
    sync::{mpsc, oneshot},
};

use super::json;
use crate::browser::{BrowserError, Result};

/// How long Chrome may take over one command, a navigation's first byte included.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Chrome's ways of saying that the document of a call was replaced.
const STALE: [&str; 6] = [
    "Could not find object with given id",
    "Cannot find context",
    "context was destroyed",
    "target navigated",
    "No frame for given id",
    "Not attached to an active page",
];

/// Receives a tab's events in order, each before any reply that Chrome sent after it.
/// Events stay untyped: a field that a newer Chrome adds must not cost us a paused request.
pub type Listener = Arc<dyn Fn(&str, &Value) + Send + Sync>;

/// A command whose answer holds lists of names that each release of Chrome adds to.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Untyped(#[serde(skip)] pub &'static str, pub Value);

impl Method for Untyped {
    fn identifier(&self) -> MethodId {
        self.0.into()
    }
}

impl Command for Untyped {
    type Response = Value;
}

#[derive(Default)]
struct Routes {
    closed: bool,
    last_id: u64,
    pending: HashMap<u64, (Option<String>, oneshot::Sender<Result<Value>>)>,
    /// By session. The browser's own is under the empty name.
    listeners: HashMap<String, Listener>,
}

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    routes: Arc<Mutex<Routes>>,
    /// The tab that commands go to, or else the browser.
    session: Option<String>,
}

impl Connection {
    pub fn new(mut to_chrome: pipe::Sender, from_chrome: pipe::Receiver) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await {
                if to_chrome.write_all(&message).await.is_err() {
                    break;
                }
            }
        });
        let routes = Arc::new(Mutex::new(Routes::default()));
        tokio::spawn(receive(from_chrome, routes.clone()));
        Self { outgoing, routes, session: None }
    }

    /// The same pipe, addressed to one tab.
    pub fn session(&self, id: &str) -> Self {
        Self { session: Some(id.to_owned()), ..self.clone() }
    }

    pub fn listen(&self, listener: Listener) {
        lock(&self.routes).listeners.insert(self.session.clone().unwrap_or_default(), listener);
    }

    pub fn is_open(&self) -> bool {
        self.is_open_in(&lock(&self.routes))
    }

    fn is_open_in(&self, routes: &Routes) -> bool {
        !routes.closed && self.session.as_ref().is_none_or(|id| routes.listeners.contains_key(id))
    }

    pub async fn call<C: Command>(&self, command: C) -> Result<C::Response> {
        self.call_within(CALL_TIMEOUT, command).await
    }

    /// A timeout means only that no answer came: Chrome may still carry the command out.
    pub async fn call_within<C: Command>(&self, limit: Duration, command: C) -> Result<C::Response> {
        let method = command.identifier();
        let (reply, answer) = oneshot::channel();
        let id = self.send(command, Some(reply))?;
        let Ok(answer) = tokio::time::timeout(limit, answer).await else {
            lock(&self.routes).pending.remove(&id);
            return Err(BrowserError::Timeout(method.into_owned()));
        };
        C::response_from_value(answer.unwrap_or(Err(BrowserError::Gone))?)
            .map_err(|error| BrowserError::Protocol(format!("{method}: {error}")))
    }

    /// Sends a command whose only failure is that its tab has gone.
    pub fn notify(&self, command: impl Command) {
        self.send(command, None).ok();
    }

    fn send(&self, command: impl Command, reply: Option<oneshot::Sender<Result<Value>>>) -> Result<u64> {
        let id = {
            let mut routes = lock(&self.routes);
            if !self.is_open_in(&routes) {
                return Err(BrowserError::Gone);
            }
            routes.last_id += 1;
            let id = routes.last_id;
            routes.pending.extend(reply.map(|reply| (id, (self.session.clone(), reply))));
            id
        };
        let mut message = json!({ "id": id, "method": command.identifier(), "params": command });
        if let Some(session) = &self.session {
            message["sessionId"] = session.as_str().into();
        }
        self.outgoing.send(format!("{message}\0").into_bytes()).map_err(|_| BrowserError::Gone)?;
        Ok(id)
    }
}

fn lock(routes: &Mutex<Routes>) -> MutexGuard<'_, Routes> {
    routes.lock().expect("no code panics while routing")
}

async fn receive(from_chrome: pipe::Receiver, routes: Arc<Mutex<Routes>>) {
    let mut messages = BufReader::with_capacity(1 << 16, from_chrome).split(0);
    while let Ok(Some(bytes)) = messages.next_segment().await {
        match json::parse(&bytes) {
            Ok(message) => route(&routes, message),
            Err(error) => tracing::warn!(%error, "Chrome sent a message that is not JSON"),
        }
    }
    // Dropping the senders fails every waiting call at once.
    *lock(&routes) = Routes { closed: true, ..Routes::default() };
}

fn route(routes: &Mutex<Routes>, mut message: Value) {
    if let Some(id) = message["id"].as_u64() {
        let result = match message["error"]["message"].as_str() {
            Some(error) if STALE.iter().any(|sign| error.contains(sign)) => Err(BrowserError::Stale),
            Some(error) if error.contains("crashed") || error.contains("Session with given id") => {
                Err(BrowserError::Gone)
            }
            Some(error) => Err(BrowserError::Protocol(error.to_owned())),
            None => Ok(message["result"].take()),
        };
        if let Some((_, reply)) = lock(routes).pending.remove(&id) {
            // The caller may have stopped waiting.
            let _ = reply.send(result);
        }
        return;
    }
    let (method, params) = (message["method"].as_str().unwrap_or_default(), &message["params"]);
    let session = message["sessionId"].as_str();
    let ended = match method {
        "Target.detachedFromTarget" => params["sessionId"].as_str(),
        "Inspector.targetCrashed" => session,
        _ => None,
    };
    if let Some(ended) = ended {
        let mut routes = lock(routes);
        routes.listeners.remove(ended);
        routes.pending.retain(|_, (session, _)| session.as_deref() != Some(ended));
        return;
    }
    let listener = lock(routes).listeners.get(session.unwrap_or_default()).cloned();
    if let Some(listener) = listener {
        listener(method, params);
    }
}
