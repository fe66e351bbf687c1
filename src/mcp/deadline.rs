//! Answering a call by its deadline, since clients give up after a minute.
//!
//! A request is never cut off. It runs in a task of its own, and while it runs the same call, made again, takes up
//! the wait for it. An answer that nobody waited for is never given later, since it may no longer be true. A repeat is
//! then a new request, and the API's rules keep that from writing twice.

use std::{
    future::pending,
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep, timeout_at},
};

use super::{Call, Relay, Token, problem};
use crate::wire::Report;

/// Left for an operation's report to be made and to arrive.
const REPORTING: Duration = Duration::from_secs(2);

const READ_GOES_ON: &str = "The reading did not finish in time, and no stored one answers this. It goes on: \
    make the same call again at once to get it.";
const TOO_EARLY: &str =
    "The page was loaded before this call, so it proves nothing now. Make the same call again.";
const WRITE_GOES_ON: &str = "This request has no result yet. It has not failed: it goes on, and may still be \
    carried out. Make exactly the same call again, which is safe and writes nothing twice. \
    Do not reword it, and do not try another way.";

/// Why an answer is not from a page load that this call began.
#[derive(Clone, Copy)]
pub enum Stored {
    /// By the caller's `max_age`.
    Allowed,
    /// The live reading was too slow.
    Instead,
    /// An earlier call began it, and ran out of time.
    Resumed,
}

pub struct Answer {
    pub json: Value,
    pub stored: Option<Stored>,
}

struct Unfinished {
    call: Call,
    token: Token,
    task: JoinHandle<Result<Value, Value>>,
}

pub struct Calls {
    relay: Relay,
    unfinished: Mutex<Vec<Unfinished>>,
}

impl Calls {
    pub fn new(relay: Relay) -> Self {
        Self { relay, unfinished: Mutex::default() }
    }

    pub async fn answer(
        &self,
        call: Call,
        token: &Token,
        writes: bool,
        by: Instant,
    ) -> Result<Answer, Value> {
        let asked_at = Utc::now();
        let earlier =
            self.running().extract_if(.., |other| other.call == call && other.token == *token).next();
        let is_resumed = earlier.is_some();
        let start = || tokio::spawn((self.relay)(call.clone(), token.clone()));
        let mut task = earlier.map_or_else(start, |earlier| earlier.task);
        let mut stored = None;
        let look_in_store = async {
            if call.body.is_none() {
                sleep(by.saturating_duration_since(Instant::now()) / 2).await;
                stored = self.stored(&call, token).await;
            }
            pending().await
        };
        let ended = tokio::select! {
            ended = timeout_at(by, &mut task) => ended,
            never = look_in_store => never,
        };
        let Ok(ended) = ended else {
            let what_now = if writes { WRITE_GOES_ON } else { READ_GOES_ON };
            self.running().push(Unfinished { call, token: token.clone(), task });
            let stored = stored.map(|json| Answer { json, stored: Some(Stored::Instead) });
            return stored.ok_or_else(|| problem("still_working", what_now));
        };
        let json = ended.map_err(|error| problem("internal", error.to_string()))??;
        if let Ok(operation) = Report::deserialize(&json) {
            let json = if operation.is_under_way() {
                self.follow(&operation.id, json, token, by).await
            } else {
                json
            };
            return Ok(Answer { json, stored: None });
        }
        let is_older = DateTime::<Utc>::deserialize(&json["read_at"]).is_ok_and(|at| at < asked_at);
        let stored = match call.query.iter().any(|(name, _)| name == "max_age") {
            _ if is_resumed && call.body.is_none() => Some(Stored::Resumed),
            // This is `verify_sent`. A text that was sent meanwhile would seem absent, and be sent again.
            _ if is_resumed && !writes && is_older => return Err(problem("still_working", TOO_EARLY)),
            true if is_older => Some(Stored::Allowed),
            _ => None,
        };
        Ok(Answer { json, stored })
    }

    /// The requests that ran out of time and have not ended since.
    fn running(&self) -> MutexGuard<'_, Vec<Unfinished>> {
        let mut unfinished = self.unfinished.lock().expect("no code panics while it holds the requests");
        unfinished.retain(|request| !request.task.is_finished());
        unfinished
    }

    /// The stored reading of any age that answers the same question. It loads no page.
    async fn stored(&self, call: &Call, token: &Token) -> Option<Value> {
        let mut call = call.clone();
        call.query.retain(|(name, _)| name != "max_age");
        call.headers.push(("cache-control", "only-if-cached".into()));
        (self.relay)(call, token.clone()).await.ok().filter(|json| json["read_at"].is_string())
    }

    /// The operation at its end, or when time runs out. If asking fails it is as `known`, since an error here
    /// would hide from the caller that the write exists.
    async fn follow(&self, id: &str, known: Value, token: &Token, by: Instant) -> Value {
        let wait = by.saturating_duration_since(Instant::now() + REPORTING).as_secs();
        let query = vec![("wait".to_owned(), wait.to_string())];
        let call = Call { route: format!("/operations/{id}"), query, ..Call::default() };
        let Ok(Ok(mut latest)) = timeout_at(by, (self.relay)(call, token.clone())).await else {
            return known;
        };
        // These tell of the request, and not of the operation.
        for name in ["duplicate", "enqueued"] {
            latest[name] = known[name].clone();
        }
        latest
    }
}
