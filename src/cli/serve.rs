//! `serve`.

use std::{net::SocketAddr, pin::pin, time::Duration};

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use tokio::net::TcpListener;

use super::{Options, interrupted};
use crate::{api, operations::Gateway};

/// How long reads that are under way may go on once we are asked to stop.
const DRAIN: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// [default: 127.0.0.1:3201]
    #[arg(long, env = "AIRBNB_GATEWAY_LISTEN", value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Refuse every write
    #[arg(long, env = "AIRBNB_GATEWAY_READ_ONLY", value_parser = BoolishValueParser::new())]
    read_only: bool,
}

pub async fn run(args: Args, options: &Options) -> Result<()> {
    let interrupted = interrupted()?;
    let gateway = options
        .open(|settings| {
            settings.listen = args.listen.unwrap_or(settings.listen);
            settings.read_only |= args.read_only;
        })
        .await?;
    gateway.check_chrome()?;
    let listener = bind(gateway.settings().listen).await?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        tracing::warn!(
            "listening beyond this machine, without TLS: tokens and guests' messages travel in the clear"
        );
    }
    let _serving = gateway.resume().await?;
    println!("The gateway is at http://{address}");
    println!("Its data is in {}", options.data_dir()?.path().display());
    let accounts = gateway.accounts().await?;
    for name in gateway.settings().accounts.keys() {
        if accounts.iter().all(|account| account.name != *name) {
            tracing::warn!("config.toml has settings for `{name}`, and there is no such account");
        }
    }
    if accounts.is_empty() {
        println!("Next: airbnb-gateway account add NAME");
    }
    if gateway.tokens().await?.is_empty() {
        println!("Next: airbnb-gateway token create owner --scope read,propose,approve");
    }
    until(&gateway, listener, interrupted).await
}

pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Serves the API until `done` resolves, then stops the gateway in good order.
pub async fn until<T>(gateway: &Gateway, listener: TcpListener, done: impl Future<Output = T>) -> Result<T> {
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let server = axum::serve(listener, api::router(gateway.clone()))
        .with_graceful_shutdown(async { drop(stopped.await) });
    let server = pin!(tokio::spawn(server.into_future()));
    let outcome = done.await;
    gateway.begin_stopping();
    drop(stop);
    tokio::time::timeout(DRAIN, server).await.ok();
    gateway.stop().await;
    Ok(outcome)
}
