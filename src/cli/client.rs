//! A client of the running service's REST API.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::{Method, RequestBuilder, StatusCode, header::HeaderValue, redirect::Policy};
use serde_json::Value;
use tokio::time::Instant;
use url::{Host, Url};

use crate::domain::{AccountName, State};

const POLL: Duration = Duration::from_millis(500);
/// How long the service may be away, as in a restart, while an operation is followed.
const OUTAGE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[group(id = "client")]
pub struct Args {
    /// The running service
    #[arg(long, env = "AIRBNB_GATEWAY_URL", default_value = "http://127.0.0.1:3201", value_parser = url)]
    url: Url,
    /// From `token create`
    #[arg(long, env = "AIRBNB_GATEWAY_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// May be left out when the token sees one account
    #[arg(long, env = "AIRBNB_GATEWAY_ACCOUNT", value_name = "NAME")]
    account: Option<AccountName>,
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The API's problem.
    #[error("{} ({})", text(&.0["detail"]), text(&.0["code"]))]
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

pub struct Client {
    http: reqwest::Client,
    url: Url,
    authorization: HeaderValue,
    account: Option<AccountName>,
}

impl Client {
    pub fn new(Args { url, token, account }: Args) -> Result<Self> {
        let token = token.context("give --token or AIRBNB_GATEWAY_TOKEN; `token create` makes one")?;
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .context("the token holds characters that no token has")?;
        authorization.set_sensitive(true);
        let mut http =
            reqwest::Client::builder().redirect(Policy::none()).connect_timeout(Duration::from_secs(10));
        if url.scheme() == "http" {
            // A machine may have no certificates to load.
            http = http.tls_certs_only([]);
        }
        if is_local(&url) {
            http = http.no_proxy();
        }
        Ok(Self { http: http.build()?, url, authorization, account })
    }

    pub async fn get(&self, route: &str) -> Result<Value, ClientError> {
        self.answer(self.request(Method::GET, route)).await
    }

    /// Does not wait for an operation's end: see [`Client::follow`].
    pub async fn post(&self, route: &str, body: &Value) -> Result<Value, ClientError> {
        self.answer(self.request(Method::POST, route).query(&[("wait", 0)]).json(body)).await
    }

    /// The operation once it is neither approved nor attempted. `watch` sees it on the way.
    pub async fn follow(&self, mut operation: Value, mut watch: impl FnMut(&Value)) -> Result<Value> {
        let (route, mut heard) = (format!("/operations/{}", text(&operation["id"])), Instant::now());
        while matches!(state(&operation)?, State::Approved | State::Attempted) {
            watch(&operation);
            tokio::time::sleep(POLL).await;
            match self.answer(self.request(Method::GET, &route).timeout(OUTAGE)).await {
                Ok(now) => (operation, heard) = (now, Instant::now()),
                Err(error @ ClientError::Refused(_)) => return Err(error.into()),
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
