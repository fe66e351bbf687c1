//! `console`.

use anyhow::Result;

use crate::{cli::print::terminal, domain::TokenName, operations::Gateway};

#[derive(clap::Args)]
pub struct Args {
    /// Sign in with this token's scopes, until it is revoked [default: every account, and may approve]
    #[arg(long = "as", value_name = "TOKEN_NAME")]
    holder: Option<TokenName>,
    /// Instead, sign every browser out and void every link
    #[arg(long, conflicts_with = "holder")]
    sign_out: bool,
}

pub async fn run(args: Args, gateway: &Gateway) -> Result<()> {
    if args.sign_out {
        println!("Sessions and links ended: {}.", gateway.access.end_console_sessions(None).await?);
    } else {
        println!("{}", link(gateway, args.holder).await?);
        terminal::note(
            "This link signs in one browser, within 15 minutes, while `airbnb-gateway serve` runs.",
        );
    }
    Ok(())
}

pub async fn link(gateway: &Gateway, holder: Option<TokenName>) -> Result<String> {
    Ok(format!(
        "{}/sign-in?link={}",
        gateway.address.console_url(),
        gateway.access.create_link(holder).await?
    ))
}
