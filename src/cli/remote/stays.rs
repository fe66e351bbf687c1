//! `reservations`, `listings` and `calendar`.

use anyhow::Result;

use super::client::{self, Client};
use crate::{
    cli::{
        Options,
        options::{Age, Days},
        print::{cell, run_report, table, terminal},
    },
    domain::{Amount, Currency, Listing, Night, NightState, Reservation, listing_label},
    operations::import::change_sheet,
    wire::{BookingsResult, CalendarResult, ListingsResult, ReadAnswer},
};

#[derive(clap::Args)]
pub struct ReservationsArgs {
    /// A confirmation code
    code: Option<String>,
    /// The starts of a guest's names
    #[arg(long, value_name = "NAME")]
    guest: Option<String>,
    /// requested, confirmed, current, completed, canceled, declined or expired
    #[arg(long)]
    status: Option<String>,
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    #[command(flatten)]
    days: Days,
    #[command(flatten)]
    age: Age,
    #[command(flatten)]
    client: client::Args,
}

pub async fn reservations(args: ReservationsArgs, options: &Options) -> Result<()> {
    let (client, [from, to]) = (Client::new(args.client, options)?, args.days.query()?);
    let listing = ("listing_id", client.listing_filter(args.listing).await?);
    let query = [
        ("id", args.code),
        ("guest", args.guest),
        ("status", args.status),
        listing,
        from,
        to,
        args.age.query(),
    ];
    let read = client.read::<BookingsResult>("/tools/airbnb/reservations", &query).await?;
    let Some(ReadAnswer { result: found, .. }) = read else { return Ok(()) };
    let row = |stay: &Reservation| {
        let listing = stay.listing_name.clone().unwrap_or_else(|| cell(&stay.listing_id));
        [
            stay.reservation_id.clone(),
            cell(&stay.guest),
            stay.status.map_or_else(|| cell(&stay.status_text), |status| status.to_string()),
            stay.check_in.to_string(),
            stay.check_out.to_string(),
            money(&cell(&stay.payout.map(Amount::as_f64)), &stay.currency),
            cell(&stay.thread_id),
            listing_label(&listing, stay.listing_nickname.as_deref()),
        ]
    };
    let headings = ["CODE", "GUEST", "STATUS", "CHECK-IN", "CHECK-OUT", "PAYOUT", "THREAD", "LISTING"];
    table::print(headings, found.bookings.iter().map(row));
    if found.has_more {
        terminal::note(format!("These are the first of {}; narrow them with --from.", found.total));
    }
    Ok(())
}

fn money(amount: &str, currency: &Option<Currency>) -> String {
    format!("{amount} {}", currency.as_ref().map(ToString::to_string).unwrap_or_default())
}

pub async fn listings(args: client::Args, options: &Options) -> Result<()> {
    let read = Client::new(args, options)?.read::<ListingsResult>("/tools/airbnb/listings", &[]).await?;
    let Some(ReadAnswer { result: found, .. }) = read else { return Ok(()) };
    let row =
        |each: Listing| [each.listing_id.to_string(), cell(&each.currency), each.name, cell(&each.nickname)];
    table::print(["LISTING", "CURRENCY", "NAME", "NICKNAME"], found.listings.into_iter().map(row));
    Ok(())
}

#[derive(clap::Args)]
pub struct CalendarArgs {
    /// Print a sheet that `apply` reads back. Unchanged, it changes nothing
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    #[command(flatten)]
    days: Days,
    #[command(flatten)]
    age: Age,
    #[command(flatten)]
    client: client::Args,
}

pub async fn calendar(args: CalendarArgs, options: &Options) -> Result<()> {
    let (client, [from, to]) = (Client::new(args.client, options)?, args.days.query()?);
    let query = [
        ("listing_id", client.listing_filter(args.listing).await?),
        ("nights", Some("true".into())),
        from,
        to,
        args.age.query(),
    ];
    let read = client.read::<CalendarResult>("/tools/airbnb/calendar", &query).await?;
    let Some(ReadAnswer { result: calendar, .. }) = read else { return Ok(()) };
    if args.csv {
        let nights = calendar.nights.unwrap_or_default();
        let sheet =
            change_sheet::write(&nights, &calendar.listing_names, calendar.today, &calendar.price_bounds);
        return Ok(sheet.lines().try_for_each(terminal::print)?);
    }
    let alike = |a: &Night, b: &Night| {
        (&a.listing_id, a.state, a.reason, &a.reservation_id, a.bookable, &a.note)
            == (&b.listing_id, b.state, b.reason, &b.reservation_id, b.bookable, &b.note)
    };
    let row = |nights: &[Night]| {
        let (first, last) = (&nights[0], &nights[nights.len() - 1]);
        let prices = run_report::range(nights.iter().filter_map(|night| Some(night.price?.as_f64())));
        let prices = prices.filter(|_| first.state != NightState::Booked);
        let cause = first.reservation_id.clone().or(first.reason.map(|reason| reason.to_string()));
        [
            run_report::name(&first.listing_id, &calendar.listing_names),
            first.date.to_string(),
            last.date.to_string(),
            nights.len().to_string(),
            first.state.to_string(),
            cell(&prices.map(|prices| money(&prices, &first.currency))),
            cell(&run_report::range(nights.iter().filter_map(|night| night.min_nights.map(f64::from)))),
            cause.or(first.is_in_a_gap().then(|| "too short to book".into())).unwrap_or_default(),
            table::excerpt(first.note.as_deref().unwrap_or_default()),
        ]
    };
    let headings =
        ["LISTING", "FIRST NIGHT", "LAST NIGHT", "NIGHTS", "STATE", "PRICE", "MINIMUM", "BY", "NOTE"];
    table::print(headings, calendar.nights.as_deref().unwrap_or_default().chunk_by(alike).map(row));
    Ok(run_report::flags(&calendar.flags, &calendar.listing_names).iter().try_for_each(terminal::print)?)
}
