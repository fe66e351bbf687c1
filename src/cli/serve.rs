//! `serve`.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use url::Url;

use super::options::{Options, interrupted};
use crate::{api, console, domain::NodeName, mcp, operations::Gateway};

/// How long reads that are under way may go on once we are asked to stop.
const DRAIN: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Where the API and the console answer [default: 127.0.0.1:3201]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Refuse every write
    #[arg(long)]
    read_only: bool,
    /// On PostgreSQL, this machine's name among several [default: the data directory's, or else main]
    #[arg(long, value_name = "NAME")]
    node: Option<NodeName>,
    /// Where the other nodes reach this one [default: --listen, with this machine's address for 0.0.0.0]
    #[arg(long, value_name = "URL")]
    node_url: Option<Url>,
}

pub async fn run(args: Args, options: &Options) -> Result<()> {
    let interrupted = interrupted()?;
    let gateway = options
        .open(|settings| {
            settings.listen = args.listen.unwrap_or(settings.listen);
            settings.read_only |= args.read_only;
            settings.node = args.node.or(settings.node.take());
            settings.node_url = args.node_url.or(settings.node_url.take());
        })
        .await?;
    gateway.check_chrome()?;
    let listener = bind(gateway.settings.listen).await?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        tracing::warn!(
            "listening beyond this machine, without TLS: tokens and guests' messages travel in the clear"
        );
    }
    // Read first: once work has resumed, a failure of the store must not skip the orderly stop.
    let (accounts, tokens) = (gateway.accounts.all().await?, gateway.access.tokens().await?);
    let _serving = gateway.resume(address).await?;
    let _announced = gateway.address.announce(address)?;
    println!("The gateway is at http://{address}");
    println!("Its console is at {}", gateway.address.console_url());
    println!("Its data is in {}", options.data_dir()?.path().display());
    match (gateway.node.name(), &gateway.settings.node) {
        (Some(node), _) => println!("It is node `{node}`"),
        (None, Some(_)) => tracing::warn!("--node has no effect without a postgres:// --database-url"),
        (None, None) => {}
    }
    for name in gateway.settings.accounts.keys() {
        if accounts.iter().all(|account| account.name != *name) {
            tracing::warn!("config.toml has settings for `{name}`, and there is no such account");
        }
    }
    let steps = [
        (accounts.is_empty(), "account add NAME", "adds your Airbnb account"),
        (true, "console", "prints a link to the console, where you sign in to Airbnb and approve"),
        (
            tokens.is_empty(),
            "token create agent",
            "if you have an AI agent: makes a token with which it reads and proposes",
        ),
    ];
    for (_, command, effect) in steps.into_iter().filter(|(is_due, ..)| *is_due) {
        println!("Next: airbnb-gateway {command:18}  # {effect}");
    }
    let done = async {
        tokio::select! {
            () = interrupted => Ok(()),
            why = gateway.worker.unfit() => Err(why.into()),
        }
    };
    until(&gateway, listener, done).await?
}

pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Serves the API and the console until `done` resolves, then stops the gateway in good order.
pub async fn until<T>(gateway: &Gateway, listener: TcpListener, done: impl Future<Output = T>) -> Result<T> {
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let router = mcp::router(gateway.clone())
        .merge(console::router(gateway.clone()))
        .merge(api::router(gateway.clone()));
    let server = tokio::spawn(api::serve(listener, router, async { drop(stopped.await) }));
    let outcome = done.await;
    gateway.begin_stopping();
    drop(stop);
    tokio::time::timeout(DRAIN, server).await.ok();
    gateway.stop().await;
    Ok(outcome)
}
