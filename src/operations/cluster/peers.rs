//! Asking another node on a caller's behalf. No token or cookie travels: a request carries a pass
//! that was put in the database for it alone.

use std::{sync::Arc, time::Duration};

use axum::{
    body::Bytes,
    http::{HeaderMap, Request, Response, header},
};
use chrono::{TimeDelta, Utc};
use url::Url;

use crate::{
    domain::{AccountName, Caller, Code, NodeName, Problem},
    operations::Ledger,
    runtime::{Accounts, Failure, Result, Runtime, Settings, ThisNode, client_for, hash, secret},
    store::Store,
};

const PASS: &str = "gateway-node-pass";
/// Room for clocks that differ.
const PASS_LIFETIME: TimeDelta = TimeDelta::minutes(5);
const CONNECTING: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A node is silent for a moment when the database restarts.
const SILENT_LOOKS: u8 = 3;

/// Marks a request that another node has passed on for this caller. It is never passed on again.
#[derive(Clone)]
pub struct Forwarded(pub Caller);

/// What a request is about.
pub enum Subject<'a> {
    /// The named account, or else the only one that the caller sees.
    Account(Option<&'a AccountName>),
    Operation(&'a str),
}

pub struct Peers {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    ledger: Arc<Ledger>,
}

impl Peers {
    pub fn new(runtime: &Runtime, ledger: Arc<Ledger>) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, .. } = runtime.clone();
        Arc::new(Self { store, settings, accounts, node, ledger })
    }

    /// The other node to which a request that needs Chrome goes. A read-only node passes on none that
    /// `may_write`, and a request that is wrong stays here, to be refused in the usual words.
    pub async fn destination(
        &self,
        caller: &Caller,
        subject: Subject<'_>,
        may_write: bool,
    ) -> Option<NodeName> {
        if may_write && self.settings.read_only {
            return None;
        }
        let name = match subject {
            Subject::Account(name) => name.cloned(),
            Subject::Operation(id) => Some(self.ledger.operation(caller, id).await.ok()?.account),
        };
        self.node.elsewhere(&self.accounts.choose(caller, name.as_ref()).await.ok()?).cloned()
    }

    /// `None` for a request that carries no pass.
    pub async fn admit_forwarded(&self, headers: &HeaderMap) -> Result<Option<Forwarded>> {
        let (Some(pass), Some(own)) = (headers.get(PASS), self.node.name()) else { return Ok(None) };
        let caller = self.store.use_node_pass(&hash(pass.to_str().unwrap_or_default()), own).await?;
        let caller =
            caller.ok_or_else(|| Failure::new(Code::Unauthorized, "this pass is unknown or used"))?;
        Ok(Some(Forwarded(caller)))
    }

    /// Waits for the answer for as long as the node is up.
    pub async fn forward(
        &self,
        to: &NodeName,
        caller: &Caller,
        request: Request<Bytes>,
    ) -> Result<Response<Bytes>> {
        let down = || Failure::new(Code::NodeDown, format!("node `{to}` does not answer"));
        let url =
            self.store.nodes().await?.into_iter().find(|node| node.name == *to).and_then(|node| node.url);
        let (mut url, pass) = (url.ok_or_else(down)?, secret()?);
        url.set_path(request.uri().path());
        url.set_query(request.uri().query());
        // With a `..` in it, it would arrive as another route than it was taken for.
        if url.path() != request.uri().path() {
            return Err(Failure::new(Code::NotFound, "there is no such route"));
        }
        self.store.add_node_pass(&hash(&pass), to, &caller.name, Utc::now() + PASS_LIFETIME).await?;
        let answer = tokio::select! {
            answer = exchange(url, &pass, request) => answer.ok(),
            () = self.silence_of(to) => None,
        };
        // A pass that is left must not serve a node that wakes later, and shows that whoever answered is not the node.
        let is_left = matches!(self.store.use_node_pass(&hash(&pass), to).await, Ok(Some(_)));
        answer.filter(|_| !is_left).ok_or_else(down)
    }

    /// The body of a read of the node's API.
    pub async fn ask(&self, node: &NodeName, caller: &Caller, path: &str) -> Result<Bytes> {
        let request = Request::get(path).body(Bytes::new());
        let request = request.map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
        let answer = self.forward(node, caller, request).await?;
        if answer.status().is_success() {
            return Ok(answer.into_body());
        }
        let unknown = |_| Problem::new(Code::Internal, format!("node `{node}` answered {}", answer.status()));
        Err(serde_json::from_slice(answer.body()).unwrap_or_else(unknown).into())
    }

    async fn silence_of(&self, node: &NodeName) {
        let mut silent = 0;
        while silent < SILENT_LOOKS {
            tokio::time::sleep(LOOK_EVERY).await;
            let nodes = self.store.nodes().await;
            let is_down =
                nodes.is_ok_and(|nodes| !nodes.iter().any(|known| known.name == *node && known.is_up));
            silent = if is_down { silent + 1 } else { 0 };
        }
    }
}

async fn exchange(url: Url, pass: &str, request: Request<Bytes>) -> reqwest::Result<Response<Bytes>> {
    let (parts, body) = request.into_parts();
    let request = client_for(&url).connect_timeout(CONNECTING).build()?.request(parts.method, url);
    let answer = request.headers(parts.headers).header(PASS, pass).body(body).send().await?;
    let (status, mut headers) = (answer.status(), answer.headers().clone());
    for own in [header::CONNECTION, header::TRANSFER_ENCODING, header::CONTENT_LENGTH] {
        headers.remove(own);
    }
    let mut response = Response::new(answer.bytes().await?);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}
