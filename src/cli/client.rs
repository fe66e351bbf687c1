//! A client of the running service's REST API.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::{Method, RequestBuilder, StatusCode, header::HeaderValue, redirect::Policy};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;
use url::{Host, Url};

use super::{Options, terminal};
use crate::{
    domain::{AccountName, Code, Listing, ListingId, State},
    mcp::Call,
    operations::import::change_sheet::listing::Names,
    runtime::{DataDir, LocalService},
};

const DEFAULT_URL: &str = "http://127.0.0.1:3201";

const LONGEST_FLAT_NUMBER: usize = 5;

const POLL: Duration = Duration::from_millis(500);
/// How long the service may be away, as in a restart, while an operation is followed.
const OUTAGE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[group(id = "client")]
pub struct Args {
    #[command(flatten)]
    service: Service,
    /// Print the API's answer instead of a table
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, clap::Args)]
pub struct Service {
    /// The running service [default: the one on this data directory, or else http://127.0.0.1:3201]
    #[arg(long, value_parser = url)]
    url: Option<Url>,
    /// From `token create`. Not needed on the serving machine
    #[arg(long, hide_env_values = true)]
    token: Option<String>,
    /// May be left out when there is one account
    #[arg(long, value_name = "NAME")]
    account: Option<AccountName>,
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The API's problem.
    #[error("{} ({})", text(&.0["detail"]).replace("?account=", "--account"), text(&.0["code"]))]
    Refused(Value),
    /// The request was not sent.
    #[error("cannot reach the gateway at {0}; start it with `airbnb-gateway serve`, or give --url")]
    Unreachable(Url, #[source] reqwest::Error),
    /// The request may have been carried out.
    #[error("the gateway's answer did not arrive")]
    NoAnswer(#[source] reqwest::Error),
    #[error("{0} answered {1}, and not as the gateway does; check --url")]
    Foreign(Url, StatusCode),
}

impl ClientError {
    /// Whether the request may have been carried out all the same. A commit can be stored and still
    /// report a failure, and a node can fall silent after it took the request.
    pub fn leaves_doubt(&self) -> bool {
        match self {
            Self::Refused(problem) => {
                matches!(Code::deserialize(&problem["code"]), Ok(Code::Internal | Code::NodeDown))
            }
            Self::Unreachable(..) => false,
            Self::NoAnswer(_) | Self::Foreign(..) => true,
        }
    }
}

pub struct Client {
    http: reqwest::Client,
    url: Url,
    authorization: HeaderValue,
    account: Option<AccountName>,
    pub json: bool,
}

impl Client {
    pub fn new(Args { service, json }: Args, options: &Options) -> Result<Self> {
        Ok(Self { json, ..Self::to(service, &options.data_dir()?, |local| local.token)? })
    }

    /// `local_token` picks the data directory's token to use if none is given.
    pub fn to(
        Service { url, token, account }: Service,
        dir: &DataDir,
        local_token: fn(LocalService) -> String,
    ) -> Result<Self> {
        let local = LocalService::find(dir);
        let url = url.or(local.as_ref().map(|local| local.url.clone())).unwrap_or(DEFAULT_URL.parse()?);
        // The data directory's token goes to its own service, and to no other address.
        let token = token.or(local.filter(|local| local.url == url).map(local_token)).context(
            "no gateway is running there on this data directory; start `airbnb-gateway serve`, \
             or give --url and --token",
        )?;
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .context("the token holds characters that no token has")?;
        authorization.set_sensitive(true);
        let mut http =
            reqwest::Client::builder().redirect(Policy::none()).connect_timeout(Duration::from_secs(10));
        // The gateway closes an idle connection after 30 seconds, and a write must not meet that moment.
        http = http.pool_idle_timeout(Duration::from_secs(15));
        if url.scheme() == "http" {
            // A machine may have no certificates to load.
            http = http.tls_certs_only([]);
        }
        if is_local(&url) {
            http = http.no_proxy();
        }
        Ok(Self { http: http.build()?, url, authorization, account, json: false })
    }

    pub async fn get(&self, route: &str) -> Result<Value, ClientError> {
        self.answer(self.request(Method::GET, route)).await
    }

    /// A read with the `query` fields that are given. Prints it and returns `None` for `--json`.
    pub async fn read(&self, route: &str, query: &[(&str, Option<String>)]) -> Result<Option<Value>> {
        let answer = self.answer(self.request(Method::GET, route).query(query)).await;
        let answer = answer.map_err(|error| self.told(error))?;
        if self.json {
            terminal::json(&answer)?;
            return Ok(None);
        }
        for warning in items(&answer["warnings"]) {
            terminal::note(format!("warning: {}", text(warning)));
        }
        Ok(Some(answer))
    }

    /// For `--json`, prints the problem.
    pub fn told(&self, error: ClientError) -> anyhow::Error {
        match &error {
            ClientError::Refused(problem) if self.json => {
                terminal::json(problem).err().map_or(error.into(), Into::into)
            }
            _ => error.into(),
        }
    }

    pub async fn listings(&self) -> Result<Vec<Listing>> {
        Ok(Vec::deserialize(&self.get("/tools/airbnb/listings").await?["listings"])?)
    }

    /// A name takes a page load to look up, and so does a short number, which may be a flat's nickname.
    pub async fn listing_id(&self, id_or_name: &str) -> Result<ListingId> {
        let given = id_or_name.trim();
        match given.parse() {
            Ok(id) if given.len() > LONGEST_FLAT_NUMBER => Ok(id),
            id => Ok(Names::of(&self.listings().await?)
                .find(given)
                .or_else(|unknown| id.map_err(|_| unknown))?),
        }
    }

    pub async fn listing_filter(&self, id_or_name: Option<String>) -> Result<Option<String>> {
        let Some(given) = id_or_name else { return Ok(None) };
        Ok(Some(self.listing_id(&given).await?.to_string()))
    }

    /// Does not wait for an operation's end: see [`Client::follow`]. The key lets a node find the
    /// operation after another node's answer was lost, where it would refuse the request as a second one.
    pub async fn post(&self, route: &str, body: &Value) -> Result<Value, ClientError> {
        let key = uuid::Uuid::new_v4().to_string();
        let request = self.request(Method::POST, route).header("idempotency-key", key);
        self.answer(request.query(&[("wait", 0)]).json(body)).await
    }

    /// A call's own account goes before ours.
    pub async fn relay(mut self, call: Call) -> Result<Value, ClientError> {
        self.account.take_if(|_| call.query.iter().any(|(name, _)| name == "account"));
        let mut request = match &call.body {
            Some(body) => self.request(Method::POST, &call.route).json(body),
            None => self.request(Method::GET, &call.route),
        };
        if let Some(key) = call.idempotency_key {
            request = request.header("idempotency-key", key);
        }
        self.answer(request.query(&call.query)).await
    }

    /// The operation once it has ended, or waits for a person or an agent's click. `watch` sees it on the way.
    pub async fn follow(&self, mut operation: Value, mut watch: impl FnMut(&Value)) -> Result<Value> {
        let (route, mut heard) = (format!("/operations/{}", text(&operation["id"])), Instant::now());
        while matches!(state(&operation)?, State::Approved | State::Attempted)
            && operation["awaiting_press"].is_null()
            && operation["human_action_needed"] != true
        {
            watch(&operation);
            tokio::time::sleep(POLL).await;
            match self.answer(self.request(Method::GET, &route).timeout(OUTAGE)).await {
                Ok(now) => (operation, heard) = (now, Instant::now()),
                Err(error @ ClientError::Refused(_)) if !error.leaves_doubt() => return Err(error.into()),
                Err(error) => ensure!(heard.elapsed() < OUTAGE, error),
            }
        }
        Ok(operation)
    }

    pub fn address(&self, route: &str) -> String {
        format!("{}{route}", self.url.as_str().trim_end_matches('/'))
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let request = self.http.request(method, self.address(route));
        request.header("authorization", &self.authorization).query(&[("account", &self.account)])
    }

    async fn answer(&self, request: RequestBuilder) -> Result<Value, ClientError> {
        let response = request.send().await.map_err(|error| match error.is_connect() {
            true => ClientError::Unreachable(self.url.clone(), error.without_url()),
            false => ClientError::NoAnswer(error),
        })?;
        let status = response.status();
        match serde_json::from_slice::<Value>(&response.bytes().await.map_err(ClientError::NoAnswer)?) {
            Ok(body) if status.is_success() && body["op"].is_string() => Ok(body),
            Ok(body) if body["code"].is_string() && body["detail"].is_string() => {
                Err(ClientError::Refused(body))
            }
            _ => Err(ClientError::Foreign(self.url.clone(), status)),
        }
    }
}

pub fn state(operation: &Value) -> Result<State> {
    text(&operation["state"]).parse().context("the gateway's answer is not an operation")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// For a table: a text or a number, or a dash.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A time, on this computer's clock.
pub fn moment(value: &Value) -> String {
    let at = text(value).parse::<chrono::DateTime<chrono::Local>>();
    at.map_or("-".into(), |at| at.format("%F %R").to_string())
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn url(text: &str) -> Result<Url, &'static str> {
    let is_plain = |url: &Url| url.query().is_none() && url.fragment().is_none();
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url));
    url.ok_or("give the service's address, such as http://127.0.0.1:3201")
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
