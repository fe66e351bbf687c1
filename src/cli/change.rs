//! `block`, `open` and `price`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Options, client::Client, operation, terminal, write};
use crate::domain::{Availability, Currency, Day};

pub const CHANGES: &str = "/tools/airbnb/calendar/changes";

#[derive(clap::Args)]
#[group(id = "change")]
pub struct Args {
    /// Its id or its name
    listing: String,
    first_night: Day,
    /// Included. Without it, only the first night
    last_night: Option<Day>,
    #[command(flatten)]
    write: write::Args,
}

#[derive(clap::Args)]
pub struct PriceArgs {
    /// A whole number, in the listing's currency
    #[arg(long, value_name = "AMOUNT")]
    price: String,
    /// If given, it must be the listing's
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    #[command(flatten)]
    nights: Args,
}

pub async fn state(args: Args, state: Availability, options: &Options) -> Result<ExitCode> {
    run(args, json!({ "state": state }), options).await
}

pub async fn price(args: PriceArgs, options: &Options) -> Result<ExitCode> {
    run(args.nights, json!({ "price": args.price, "currency": args.currency }), options).await
}

async fn run(args: Args, mut change: Value, options: &Options) -> Result<ExitCode> {
    let client = Client::new(args.write.client, options)?;
    change["listing_id"] = json!(client.listing_id(&args.listing).await?);
    change["first_night"] = json!(args.first_night);
    change["last_night"] = json!(args.last_night.unwrap_or(args.first_night));
    if !args.write.dry_run {
        return write::submit(
            &client,
            CHANGES,
            &json!({ "changes": [change], "approval": args.write.approval }),
        )
        .await;
    }
    let body = json!({ "changes": [change], "dry_run": true });
    let mut preview = client.post(CHANGES, &body).await.map_err(|error| client.told(error))?;
    if client.json {
        terminal::json(&preview)?;
    } else {
        preview["changes"] = body["changes"].clone();
        operation::print(&preview)?;
    }
    Ok(ExitCode::SUCCESS)
}
