//! `evidence`.

use anyhow::{Result, ensure};

use crate::operations::Gateway;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Follow the ledger's chain and check every screenshot's hash. Safe beside `serve`
    Verify,
}

pub async fn run(Command::Verify: Command, gateway: &Gateway) -> Result<()> {
    let audit = gateway.verify_evidence().await?;
    for damage in &audit.damage {
        println!("{}: {}", damage.operation_id.escape_debug(), damage.what);
    }
    ensure!(audit.damage.is_empty(), "the evidence is damaged");
    println!("Intact: {} ledger rows and {} screenshots.", audit.rows, audit.screenshots.len());
    if audit.rows > 0 {
        println!("The last row's hash is {}.", audit.head);
    }
    Ok(())
}
