//! `copy-store`.

use std::path::PathBuf;

use anyhow::Result;

use crate::{cli::Options, domain::NodeName};

#[derive(clap::Args)]
pub struct Args {
    /// A store, or a backup of one [default: gateway.db in the data directory]
    file: Option<PathBuf>,
    /// The name of this data directory as a node, on which the accounts then live [default: main]
    #[arg(long, value_name = "NAME")]
    node: Option<NodeName>,
}

pub async fn run(args: Args, options: &Options) -> Result<()> {
    let gateway = options.open(|settings| settings.node = args.node.or(settings.node.take())).await?;
    let copied = gateway.backups.copy_store(args.file.as_deref()).await;
    gateway.stop().await;
    let (rows, open) = copied?;
    println!("Copied {rows} rows. From now on, give every command the same --database-url.");
    if open > 0 {
        println!("Open operations: {open}. They go on in PostgreSQL, and are void in the SQLite file.");
    }
    println!("Next: airbnb-gateway evidence verify");
    Ok(())
}
