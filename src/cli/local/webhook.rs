//! `webhook`.

use anyhow::Result;
use chrono::SecondsFormat;

use crate::{
    cli::print::{table, terminal},
    operations::Gateway,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each webhook's number and state, and how many events wait for it
    List,
    /// Send to a webhook again after its receiver answered 410 Gone, or asked for a wait
    Resume {
        /// Its number in `webhook list`
        number: u32,
    },
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    match command {
        Command::List => {
            let rows = gateway.webhooks.statuses().await?.into_iter().map(|status| {
                let state = match status.waits_until {
                    Some(end) => format!("waits until {}", end.to_rfc3339_opts(SecondsFormat::Secs, true)),
                    None if status.is_disabled => "disabled".into(),
                    None => "on".into(),
                };
                [status.number.to_string(), status.host, state, status.backlog.to_string()]
            });
            table::print(["NUMBER", "HOST", "STATE", "BACKLOG"], rows);
        }
        Command::Resume { number } => terminal::print(match gateway.webhooks.resume(number).await? {
            true => format!("Webhook {number} is on again, and gets the events that it missed."),
            false => format!("Webhook {number} is on already."),
        })?,
    }
    Ok(())
}
