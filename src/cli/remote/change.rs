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
        print::{operation, run_report, terminal},
    },
    domain::{
        Availability, ChangeRequest, Currency, Day, ListingId, Listings, Only, Percent, Weekdays, Wish,
        whole_price,
    },
    operations::import::change_sheet::listing,
    wire::{ChangesBody, DryRun, ReadAnswer},
};

pub const CHANGES: &str = "/tools/airbnb/calendar/changes";

#[derive(clap::Args)]
#[group(id = "change")]
pub struct Args {
    /// Its id or its name, several with commas between them, or `all`
    listing: String,
    first_night: Day,
    /// Included. Without it, only the first night
    last_night: Option<Day>,
    /// Only the nights that begin on these days, such as fri,sat
    #[arg(long, value_name = "DAYS")]
    weekdays: Option<Weekdays>,
    /// `open` nights, or short `gaps` between booked or blocked ones
    #[arg(long, value_name = "KIND")]
    only: Option<Only>,
    /// With --only gaps: the most nights in a gap [default: 2]
    #[arg(long, value_name = "N", requires = "only")]
    max_gap: Option<u8>,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    write: write::Args,
}

/// What `apply` takes too.
#[derive(clap::Args)]
pub struct Terms {
    /// Why. The approver sees it, and the ledger keeps it
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// List and skip past and booked nights, and others that cannot be changed
    #[arg(long)]
    pub skip_uneditable: bool,
}

#[derive(clap::Args)]
pub struct PriceArgs {
    #[command(flatten)]
    price: Price,
    #[command(flatten)]
    nights: Args,
}

#[derive(Default, clap::Args)]
#[group(id = "amount")]
struct Price {
    /// A whole number, in the listing's currency
    #[arg(long, value_name = "AMOUNT", required_unless_present = "percent")]
    price: Option<String>,
    /// In place of --price: move each night's own price, such as 15 or -10
    #[arg(
        long,
        alias = "price-percent",
        value_name = "N",
        allow_hyphen_values = true,
        conflicts_with = "price"
    )]
    percent: Option<Percent>,
    /// If given, it must be the listing's
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
}

pub async fn state(args: Args, state: Availability, options: &Options) -> Result<ExitCode> {
    run(args, Some(state), Price::default(), options).await
}

pub async fn price(args: PriceArgs, options: &Options) -> Result<ExitCode> {
    run(args.nights, None, args.price, options).await
}

async fn run(
    args: Args,
    state: Option<Availability>,
    Price { price, percent, currency }: Price,
    options: &Options,
) -> Result<ExitCode> {
    let write::Args { approval, dry_run, client } = args.write;
    let client = Client::new(client, options)?;
    let (listing_id, listing_ids) = listings(&client, &args.listing).await?;
    let price = price.map(|price| whole_price(price.into())).transpose();
    let wish = Wish {
        listing_id,
        listing_ids,
        first_night: args.first_night,
        last_night: args.last_night.unwrap_or(args.first_night),
        weekdays: args.weekdays,
        only: args.only,
        max_gap: args.max_gap,
        state,
        price: price.map_err(|invalid| client.told(ClientError::invalid("changes[0].price", invalid)))?,
        price_percent: percent,
        currency,
    };
    let Terms { reason, skip_uneditable } = args.terms;
    let request = ChangeRequest { changes: vec![wish], reason, skip_uneditable };
    let body = ChangesBody { approval: approval.filter(|_| !dry_run), dry_run, ..request.into() };
    if !dry_run {
        return write::submit(&client, CHANGES, &body, approval).await;
    }
    let answer =
        client.post::<ReadAnswer<DryRun>>(CHANGES, &body).await.map_err(|error| client.told(error))?;
    if client.json {
        terminal::json(&answer.json)?;
    } else {
        let DryRun { preview, changes, listing_names, .. } = &answer.result;
        run_report::changes(preview, "#", (1_usize..).zip(changes), listing_names);
        operation::print_preview_end(&answer)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A title may hold commas, so the whole text is first tried as one name.
async fn listings(client: &Client, given: &str) -> Result<(Option<ListingId>, Option<Listings>)> {
    if given.parse() == Ok(Listings::All) {
        return Ok((None, Some(Listings::All)));
    } else if !given.contains(',') {
        return Ok((Some(client.listing_id(given).await?), None));
    }
    let listings = client.listings().await?;
    let names = listing::Names::of(&listings);
    if let Ok(one) = names.find(given.trim()) {
        return Ok((Some(one), None));
    }
    let several = given.split(',').map(|name| names.find(name.trim())).collect::<Result<_, _>>()?;
    Ok((None, Some(Listings::These(several))))
}
