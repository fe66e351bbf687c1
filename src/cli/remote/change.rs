//! `block`, `open` and `price`.

use std::process::ExitCode;

use anyhow::Result;

use super::{
    client::{Client, ClientError},
    write,
};
use crate::{
    cli::{
        Options,
        print::{Names, operation, run_report, terminal},
    },
    domain::{Availability, Change, Currency, Day, whole_price},
    wire::{ChangesBody, DryRun, ReadAnswer},
};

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
    run(args, Some(state), None, None, options).await
}

pub async fn price(args: PriceArgs, options: &Options) -> Result<ExitCode> {
    run(args.nights, None, Some(args.price), args.currency, options).await
}

async fn run(
    args: Args,
    state: Option<Availability>,
    price: Option<String>,
    currency: Option<Currency>,
    options: &Options,
) -> Result<ExitCode> {
    let write::Args { approval, dry_run, client } = args.write;
    let client = Client::new(client, options)?;
    let listing_id = client.listing_id(&args.listing).await?;
    let price = price.map(|price| whole_price(price.into())).transpose();
    let price = price.map_err(|invalid| client.told(ClientError::invalid("changes[0].price", invalid)))?;
    let (first_night, last_night) = (args.first_night, args.last_night.unwrap_or(args.first_night));
    let changes = vec![Change { listing_id, first_night, last_night, state, price, currency }];
    let body =
        ChangesBody { changes, approval: approval.filter(|_| !dry_run), dry_run, ..ChangesBody::default() };
    if !dry_run {
        return write::submit(&client, CHANGES, &body, approval).await;
    }
    let answer =
        client.post::<ReadAnswer<DryRun>>(CHANGES, &body).await.map_err(|error| client.told(error))?;
    if client.json {
        terminal::json(&answer.json)?;
    } else {
        run_report::changes(&answer.result.preview, "#", (1_usize..).zip(&body.changes), &Names::new());
        operation::print_preview_end(&answer)?;
    }
    Ok(ExitCode::SUCCESS)
}
