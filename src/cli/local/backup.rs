//! `backup`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{cli::Options, operations::Gateway};

#[derive(clap::Args)]
pub struct Args {
    /// A file that does not exist yet
    file: PathBuf,
}

pub async fn run(args: Args, options: &Options) -> Result<()> {
    // When the data's disk is full, the one that takes the backup is the one with room.
    let file = std::path::absolute(&args.file)?;
    let folder = file.parent().unwrap_or(&file);
    ensure!(folder.is_dir(), "there is no folder {}; make it first", folder.display());
    options.inspect(folder, async |gateway| back_up(&args.file, gateway).await).await
}

async fn back_up(file: &Path, gateway: &Gateway) -> Result<()> {
    let held = gateway.backups.back_up(file).await?;
    let restore = match gateway.node.name() {
        Some(_) => {
            "stop every node, and run `airbnb-gateway copy-store` on this file with a new, empty database."
        }
        None => {
            "stop `serve`, move gateway.db and any gateway.db-wal and gateway.db-shm out of the data
directory, and copy this file there as gateway.db."
        }
    };
    println!(
        "Wrote {}. It holds guests' texts, so keep it private.
  Accounts    {}
  Tokens      {}, as hashes
  Operations  {}, with their ledger; {} open now, and void in the copy so that a restore sends nothing
It does not hold screenshots/, the sign-ins in profiles/, config.toml, selectors/ or revoked-tokens.
To restore: {restore}",
        file.display(),
        held.accounts,
        held.tokens,
        held.operations,
        held.voided
    );
    Ok(())
}
