//! Answering a call by its deadline, since clients give up after a minute.
//!
//! A request is never cut off. It runs in a task of its own, and the same call, made again, takes up the wait for it.
//! A repeat that finds no such task is a new request, and the API's rules keep that from writing twice.

use std::{future::pending, time::Duration};

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep, timeout_at},
};

use super::{Call, Relay, Token, kept::Kept, problem};
use crate::wire::Report;

/// Short, because whoever asks later wants a newer reading.
const READ_KEPT: Duration = Duration::from_mins(2);
const WRITE_KEPT: Duration = Duration::from_mins(10);
/// Left for an operation's report to be made and to arrive.
const REPORTING: Duration = Duration::from_secs(2);

const READ_GOES_ON: &str = "The reading did not finish in time, and no stored one answers this. It goes on: \
    make the same call again to get it.";
const WRITE_GOES_ON: &str = "This request has no result yet. It has not failed: it goes on, and may still be \
    carried out. Make exactly the same call again, which is safe and waits for this same request. \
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
    unfinished: Kept<Unfinished>,
}

impl Calls {
    pub fn new(relay: Relay) -> Self {
        Self { relay, unfinished: Kept::default() }
    }

    pub async fn answer(
        &self,
        call: Call,
        token: &Token,
        writes: bool,
        by: Instant,
    ) -> Result<Answer, Value> {
        let (asked_at, earlier) =
            (Utc::now(), self.unfinished.take(|other| other.call == call && other.token == *token));
        let is_resumed = earlier.is_some();
        if writes && !is_resumed {
            // Whoever has written must not be answered by what was asked before.
            self.unfinished.clear();
        }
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
            let (time, what_now) =
                if writes { (WRITE_KEPT, WRITE_GOES_ON) } else { (READ_KEPT, READ_GOES_ON) };
            self.unfinished.keep(Unfinished { call, token: token.clone(), task }, time);
            let stored = stored.map(|json| Answer { json, stored: Some(Stored::Instead) });
            return stored.ok_or_else(|| problem("still_working", what_now));
        };
        let json = ended.map_err(|error| problem("internal", error.to_string()))??;
        if let Ok(operation) = Report::deserialize(&json) {
            let is_current = !is_resumed && !operation.is_under_way();
            let json = if is_current { json } else { self.follow(&operation.id, json, token, by).await };
            return Ok(Answer { json, stored: None });
        }
        let is_older = DateTime::<Utc>::deserialize(&json["read_at"]).is_ok_and(|at| at < asked_at);
        let stored = match call.query.iter().any(|(name, _)| name == "max_age") {
            _ if is_resumed && !writes => Some(Stored::Resumed),
            true if is_older => Some(Stored::Allowed),
            _ => None,
        };
        Ok(Answer { json, stored })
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
