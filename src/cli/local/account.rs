//! `account`.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use chrono_tz::Tz;
use tokio::sync::oneshot;

use crate::{
    cli::{
        options::{interrupted, local_zone, zone},
        print::table,
    },
    domain::{AIRBNB, AUTOMATION_WARNING, AccountName, Caller, NodeName, Site},
    operations::{AccountStatus, Gateway},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an account, with a Chrome profile of its own
    Add {
        name: AccountName,
        /// One of Airbnb's domains, or a practice site on loopback
        #[arg(long, value_name = "URL", default_value = AIRBNB)]
        site_url: Site,
        /// Settles which nights are in the past [default: this computer's]
        #[arg(long, value_name = "TZ", value_parser = zone)]
        timezone: Option<Tz>,
        /// On PostgreSQL, the node that is to hold its profile [default: this data directory's]
        #[arg(long, value_name = "NAME")]
        node: Option<NodeName>,
    },
    /// Show the accounts and their states
    List,
    /// Open an ordinary Chrome window in which you sign in, or answer a challenge
    Login {
        name: AccountName,
        /// Accept that someone other than the remembered person signs in
        #[arg(long)]
        new_person: bool,
    },
    /// Stop all writes on an account
    Pause { name: AccountName },
    /// End a pause, or a stop for a challenge
    Resume { name: AccountName },
    /// Give an account to another node, where it needs a new sign-in
    Move { name: AccountName, node: NodeName },
    /// Delete an account's profile, sign-in, own templates and stored messages. Its operations and screenshots stay
    Remove { name: AccountName },
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    match command {
        Command::Add { name, site_url, timezone, node } => {
            eprintln!("{AUTOMATION_WARNING}\n");
            if !site_url.is_practice() && io::stdin().is_terminal() {
                eprint!("Add the account all the same? [y/N] ");
                if !next_line()
                    .await
                    .is_ok_and(|answer| ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
                {
                    bail!("no account was added");
                }
            }
            let account =
                gateway.admin.add(name, site_url, timezone.unwrap_or_else(local_zone), node).await?;
            println!("Added `{}` on {}, in time zone {}.", account.name, account.site, account.timezone);
            if let Some(node) = &account.node {
                println!("It lives on node `{node}`.");
            }
            let login = format!("airbnb-gateway account login {}", account.name);
            println!("Next: {}", gateway.admin.steps_without_a_screen(&account.name).unwrap_or(login));
        }
        Command::List => {
            let statuses = gateway.admin.statuses(&Caller::local()).await?;
            let rows = statuses.iter().map(|status @ AccountStatus { account, .. }| {
                [
                    account.name.to_string(),
                    status.state(),
                    account.site.to_string(),
                    account.timezone.to_string(),
                    table::cell(&account.person),
                    table::cell(&account.node),
                ]
            });
            match gateway.node.name() {
                Some(_) => table::print(["NAME", "STATE", "SITE", "TIME ZONE", "PERSON", "NODE"], rows),
                None => table::print(
                    ["NAME", "STATE", "SITE", "TIME ZONE", "PERSON"],
                    rows.map(|[cells @ .., _]| cells),
                ),
            }
        }
        Command::Login { name, new_person } => {
            let person = gateway.admin.sign_in(&name, new_person, wait_for_the_person()).await?;
            println!("`{name}` is signed in, as person {person}.");
        }
        Command::Pause { name } => {
            gateway.admin.pause(&name).await?;
            println!("`{name}` is paused: it reads, and makes no writes.");
        }
        Command::Resume { name } => {
            gateway.admin.resume(&name).await?;
            println!("`{name}` is resumed.");
        }
        Command::Move { name, node } => {
            gateway.nodes.move_account(&name, &node).await?;
            println!(
                "`{name}` now lives on node `{node}`, and is signed out. Its old node deletes its profile."
            );
            println!(
                "Next: sign in under Accounts in the console, or there with `airbnb-gateway account login {name}`"
            );
        }
        Command::Remove { name } => {
            gateway.admin.remove(&name).await?;
            println!("Removed `{name}` and its Chrome profile.");
        }
    }
    Ok(())
}

/// Resolves on Enter or an interrupt. Without any input, closing the window is the only way on.
async fn wait_for_the_person() {
    let interrupted = interrupted();
    println!(
        "A Chrome window is opening. Sign in there, then press Enter here or close the window.\n\
         This waits until Chrome has ended. If it still waits after the window has closed, press Enter or Ctrl-C."
    );
    tokio::select! {
        Ok(_) = next_line() => {}
        Ok(()) = async { interrupted?.await; anyhow::Ok(()) } => {}
        else => std::future::pending().await,
    }
}

/// On a thread of its own, since a pending read of the runtime's would keep us from exiting.
fn next_line() -> oneshot::Receiver<String> {
    let (send, receive) = oneshot::channel();
    std::thread::spawn(|| io::stdin().lines().next()?.ok().map(|line| send.send(line)));
    receive
}
