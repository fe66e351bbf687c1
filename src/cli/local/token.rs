//! `token`.

use anyhow::Result;

use crate::{
    cli::print::table,
    domain::{AccountName, Caller, Scope, TokenName},
    operations::Gateway,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new token, once. Only its hash is stored
    Create {
        name: TokenName,
        /// Any of read, propose, approve and browser, with commas
        #[arg(long, value_delimiter = ',', value_parser = scope, default_value = "read,propose")]
        scope: Vec<Scope>,
        /// Limit the token to one account
        #[arg(long, value_name = "NAME")]
        account: Option<AccountName>,
    },
    /// Show the tokens' names and scopes
    List,
    /// Make a token useless, at once
    Revoke { name: TokenName },
}

pub async fn run(command: Command, gateway: &Gateway) -> Result<()> {
    match command {
        Command::Create { name, scope, account } => {
            println!("{}", gateway.access.create_token(Caller::new(name, scope, account)).await?);
        }
        Command::List => {
            let rows = gateway.access.tokens().await?.into_iter().map(|token| {
                let scopes: Vec<_> = token.caller.scopes.iter().map(ToString::to_string).collect();
                [
                    token.caller.name.to_string(),
                    scopes.join(","),
                    token.caller.account.map_or("(all)".into(), |account| account.to_string()),
                    token.created_at.date_naive().to_string(),
                    token.revoked_at.map_or("-".into(), |at| at.date_naive().to_string()),
                ]
            });
            table::print(["NAME", "SCOPES", "ACCOUNT", "CREATED", "REVOKED"], rows);
        }
        Command::Revoke { name } => {
            gateway.access.revoke_token(&name).await?;
            println!("Revoked `{name}`.");
        }
    }
    Ok(())
}

fn scope(word: &str) -> Result<Scope, &'static str> {
    word.trim().parse().map_err(|_| "a scope is read, propose, approve or browser")
}
