//! `practice`.

use std::net::SocketAddr;

use anyhow::Result;
use clap::value_parser;

use super::{options::interrupted, serve::bind};
use crate::practice::{self, Options};

#[derive(clap::Args)]
pub struct Args {
    /// Port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3202")]
    listen: SocketAddr,
    /// Treat every browser as signed in
    #[arg(long)]
    signed_in: bool,
    /// How many sample listings
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..=1000))]
    listings: u16,
    /// How many sample threads
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = value_parser!(u16).range(0..=10_000))]
    threads: u16,
    /// Serve the scripts and styles as one file, so that pages load sooner
    #[arg(long)]
    bundle: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let (interrupted, listener) = (interrupted()?, bind(args.listen).await?);
    println!("The practice site is at http://{}", listener.local_addr()?);
    let options = Options {
        signed_in: args.signed_in,
        listings: args.listings.into(),
        threads: args.threads.into(),
        bundle: args.bundle,
    };
    tokio::select! {
        outcome = practice::serve(listener, options) => Ok(outcome?),
        () = interrupted => Ok(()),
    }
}
