//! A client of the running service's REST API.

use std::{ops::Deref, time::Duration};

use anyhow::{Context, Result, ensure};
use reqwest::{Method, RequestBuilder, StatusCode, header::HeaderValue, redirect::Policy};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::{Host, Url};

use crate::{
    cli::{
        Options,
        print::{COMMANDS, terminal},
    },
    domain::{AccountName, Code, Invalid, Listing, ListingId, Problem},
    mcp::Call,
    operations::import::change_sheet::listing::Names,
    runtime::{DataDir, LocalService},
    wire::{ListingsResult, ProblemDetails, ReadAnswer, Report},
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

/// An answer, and the same as it came, for `--json` and MCP.
#[derive(Debug)]
pub struct Answer<T> {
    pub value: T,
    pub json: Value,
}

impl<T> Deref for Answer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The API's problem.
    #[error("{} ({})", .0.told(&COMMANDS), .0.code)]
    Refused(Box<Answer<ProblemDetails>>),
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
    /// Refuses a request's `field` as the API would, if it is what a typed request cannot hold.
    pub fn invalid(field: &str, Invalid(why): Invalid) -> Self {
        let value = ProblemDetails::from(Problem::new(Code::InvalidRequest, format!("{field}: {why}")));
        Self::Refused(Box::new(Answer { json: json!(value), value }))
    }

    /// Whether the request may have been carried out all the same.
    pub fn leaves_doubt(&self) -> bool {
        match self {
            Self::Refused(problem) => problem.code.leaves_doubt(),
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
        Self::at(url, &token, account)
    }

    pub fn at(url: Url, token: &str, account: Option<AccountName>) -> Result<Self> {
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

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<Answer<T>, ClientError> {
        self.answer(self.request(Method::GET, route)).await
    }

    /// A read with the `query` fields that are given. Prints it and returns `None` for `--json`.
    pub async fn read<T: DeserializeOwned>(
        &self,
        route: &str,
        query: &[(&str, Option<String>)],
    ) -> Result<Option<ReadAnswer<T>>> {
        let answer = self.answer(self.request(Method::GET, route).query(query)).await;
        let answer: Answer<ReadAnswer<T>> = answer.map_err(|error| self.told(error))?;
        if self.json {
            terminal::json(&answer.json)?;
            return Ok(None);
        }
        answer.warnings.iter().for_each(|warning| terminal::note(format!("warning: {warning}")));
        Ok(Some(answer.value))
    }

    /// For `--json`, prints the problem.
    pub fn told(&self, error: ClientError) -> anyhow::Error {
        match &error {
            ClientError::Refused(problem) if self.json => {
                terminal::json(&problem.json).err().map_or(error.into(), Into::into)
            }
            _ => error.into(),
        }
    }

    pub async fn listings(&self) -> Result<Vec<Listing>> {
        Ok(self.get::<ListingsResult>("/tools/airbnb/listings").await?.value.listings)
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
    pub async fn post<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &impl Serialize,
    ) -> Result<Answer<T>, ClientError> {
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
        for (name, value) in call.headers {
            request = request.header(name, value);
        }
        Ok(self.answer::<AnyResult>(request.query(&call.query)).await?.json)
    }

    /// The operation once it has ended, or waits for a person or an agent's click. `watch` sees it on the way.
    pub async fn follow(
        &self,
        mut operation: Answer<Report>,
        mut watch: impl FnMut(&Report),
    ) -> Result<Answer<Report>> {
        let (route, mut heard) = (format!("/operations/{}", operation.id), Instant::now());
        while operation.is_under_way() {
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

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let request =
            self.http.request(method, format!("{}{route}", self.url.as_str().trim_end_matches('/')));
        request.header("authorization", &self.authorization).query(&[("account", &self.account)])
    }

    async fn answer<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Answer<T>, ClientError> {
        let response = request.send().await.map_err(|error| match error.is_connect() {
            true => ClientError::Unreachable(self.url.clone(), error.without_url()),
            false => ClientError::NoAnswer(error),
        })?;
        let status = response.status();
        let bytes = response.bytes().await.map_err(ClientError::NoAnswer)?;
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let foreign = |_| ClientError::Foreign(self.url.clone(), status);
        if status.is_success() {
            return Ok(Answer { value: T::deserialize(&json).map_err(foreign)?, json });
        }
        let value = ProblemDetails::deserialize(&json).map_err(foreign)?;
        Err(ClientError::Refused(Box::new(Answer { value, json })))
    }
}

/// What every result of the gateway's has.
#[derive(Deserialize)]
struct AnyResult {
    #[serde(rename = "op")]
    _op: String,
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
