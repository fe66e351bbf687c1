//! `node`.

use anyhow::Result;

use crate::{cli::print::table, domain::NodeName, operations::Gateway};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show which nodes are up, and how many accounts each holds
    List,
    /// Free the name of a node whose data directory is lost, for a new one to take
    Forget { name: NodeName },
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    match command {
        Command::List => {
            let rows = gateway.nodes.statuses().await?.into_iter().map(|status| {
                let state = if status.node.is_up { "up" } else { "down" };
                let url = status.node.url.map_or("-".into(), |url| url.origin().ascii_serialization());
                [status.node.name.to_string(), state.into(), status.accounts.to_string(), url]
            });
            table::print(["NAME", "STATE", "ACCOUNTS", "ADDRESS"], rows);
        }
        Command::Forget { name } => {
            gateway.nodes.forget(&name).await?;
            println!(
                "Forgot `{name}`. Its accounts wait for a new node of that name, or for `account move`."
            );
        }
    }
    Ok(())
}
