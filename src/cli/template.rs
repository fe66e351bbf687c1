//! `template`.

use anyhow::Result;

use super::table;
use crate::{
    domain::{Caller, Template, TemplateName},
    operations::Gateway,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the templates
    List,
    /// Add or replace one
    Set {
        name: TemplateName,
        /// With any of {guest}, {first_name}, {listing}, {check_in}, {check_out}, {check_in_iso}, {check_out_iso}, {nights} and {reservation_id}
        text: Template,
    },
    /// Remove one
    Remove { name: TemplateName },
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    let caller = &Caller::local();
    match command {
        Command::List => {
            let all = gateway.templates(caller).await?;
            table::print(
                ["NAME", "TEXT"],
                all.iter().map(|(name, text)| [name.to_string(), text.as_str().replace('\n', " ")]),
            );
        }
        Command::Set { name, text } => {
            gateway.set_template(caller, &name, Some(&text)).await?;
            println!("Saved `{name}`.");
        }
        Command::Remove { name } => {
            gateway.set_template(caller, &name, None).await?;
            println!("Removed `{name}`.");
        }
    }
    Ok(())
}
