//! Requests of our own: to a feed, a webhook or another node.

use std::time::Duration;

use reqwest::{Client, ClientBuilder, redirect::Policy};
use url::Url;

/// Plain HTTP stays off proxies, and needs no certificates on the machine.
pub fn client_for(url: &Url) -> ClientBuilder {
    let client = Client::builder().user_agent(env!("CARGO_PKG_NAME")).redirect(Policy::none());
    // Another node closes an idle connection after 30 seconds, and a write must not meet that moment.
    let client = client.pool_idle_timeout(Duration::from_secs(15));
    if url.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client }
}
