//! `template`.

use anyhow::Result;

use crate::{
    cli::print::table,
    domain::{AccountName, Caller, NamedTemplate, Template, TemplateName},
    operations::Gateway,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the templates
    List,
    /// Add or replace one
    Set {
        name: TemplateName,
        /// With any of {guest}, {first_name}, {listing}, {check_in}, {check_out}, {check_in_iso}, {check_out_iso}, {nights}, {reservation_id} and a listing's facts, such as {door_code}
        text: Template,
        #[command(flatten)]
        owner: Owner,
    },
    /// Remove one
    Remove {
        name: TemplateName,
        #[command(flatten)]
        owner: Owner,
    },
}

#[derive(clap::Args)]
pub struct Owner {
    /// The account whose own it is. Without it, the template is a general one
    #[arg(long, value_name = "NAME")]
    account: Option<AccountName>,
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    let caller = &Caller::local();
    match command {
        Command::List => {
            let row = |NamedTemplate { name, text, account }| {
                let account = account.map_or("(general)".into(), |account| account.to_string());
                [name.to_string(), account, text.as_str().replace('\n', " ")]
            };
            table::print(
                ["NAME", "ACCOUNT", "TEXT"],
                gateway.templates.seen_by(caller).await?.into_iter().map(row),
            );
        }
        Command::Set { name, text, owner } => {
            gateway.templates.set(caller, owner.account.as_ref(), &name, Some(&text)).await?;
            println!("Saved `{name}`.");
        }
        Command::Remove { name, owner } => {
            gateway.templates.set(caller, owner.account.as_ref(), &name, None).await?;
            println!("Removed `{name}`.");
        }
    }
    Ok(())
}
