//! `reservations`, `listings` and `calendar`.

use anyhow::Result;
use serde_json::Value;

use super::{
    Options,
    client::{self, Client, cell, items, text},
    run_report, table, terminal,
};
use crate::domain::{Day, Invalid, listing_label, period};

#[derive(clap::Args)]
pub struct Days {
    /// The first day
    #[arg(long, value_name = "DAY")]
    pub from: Option<Day>,
    /// The last day, which is included
    #[arg(long, value_name = "DAY")]
    pub to: Option<Day>,
}

impl Days {
    /// As the API takes them, with `to` exclusive.
    pub fn query(&self) -> Result<[(&'static str, Option<String>); 2], Invalid> {
        let (first, last) = (self.from.map(|day| day.0), self.to.map(|day| day.0));
        period(first, last)?;
        Ok([("from", first), ("to", last.and_then(|day| day.succ_opt()))]
            .map(|(name, day)| (name, day.map(|day| day.to_string()))))
    }
}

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
    client: client::Args,
}

pub async fn reservations(args: ReservationsArgs, options: &Options) -> Result<()> {
    let (client, [from, to]) = (Client::new(args.client, options)?, args.days.query()?);
    let listing = ("listing_id", client.listing_filter(args.listing).await?);
    let query = [("id", args.code), ("guest", args.guest), ("status", args.status), listing, from, to];
    let Some(found) = client.read("/tools/airbnb/reservations", &query).await? else { return Ok(()) };
    let row = |stay: &Value| {
        let either =
            |field: &str, other: &str| cell(if stay[field].is_null() { &stay[other] } else { &stay[field] });
        [
            cell(&stay["reservation_id"]),
            cell(&stay["guest"]),
            either("status", "status_text"),
            cell(&stay["check_in"]),
            cell(&stay["check_out"]),
            format!("{} {}", cell(&stay["payout"]), text(&stay["currency"])),
            cell(&stay["thread_id"]),
            listing_label(&either("listing_name", "listing_id"), stay["listing_nickname"].as_str()),
        ]
    };
    let headings = ["CODE", "GUEST", "STATUS", "CHECK-IN", "CHECK-OUT", "PAYOUT", "THREAD", "LISTING"];
    table::print(headings, items(&found["bookings"]).iter().map(row));
    if found["has_more"] == true {
        terminal::note(format!("These are the first of {}; narrow them with --from.", found["total"]));
    }
    Ok(())
}

pub async fn listings(args: client::Args, options: &Options) -> Result<()> {
    let Some(found) = Client::new(args, options)?.read("/tools/airbnb/listings", &[]).await? else {
        return Ok(());
    };
    let row =
        |listing: &Value| ["listing_id", "currency", "name", "nickname"].map(|field| cell(&listing[field]));
    table::print(["LISTING", "CURRENCY", "NAME", "NICKNAME"], items(&found["listings"]).iter().map(row));
    Ok(())
}

#[derive(clap::Args)]
pub struct CalendarArgs {
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    #[command(flatten)]
    days: Days,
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
    ];
    let Some(calendar) = client.read("/tools/airbnb/calendar", &query).await? else { return Ok(()) };
    let alike = |a: &Value, b: &Value| {
        ["listing_id", "state", "reason", "reservation_id", "bookable", "note"]
            .iter()
            .all(|field| a[field] == b[field])
    };
    let row = |nights: &[Value]| {
        let (first, last) = (&nights[0], &nights[nights.len() - 1]);
        let prices = run_report::range_of("price", nights).filter(|_| first["state"] != "booked");
        let cause = first["reservation_id"].as_str().or(first["reason"].as_str());
        let gap = (first["state"] == "open" && first["bookable"] == false).then_some("too short to book");
        [
            calendar["listing_names"][text(&first["listing_id"])]
                .as_str()
                .unwrap_or(text(&first["listing_id"]))
                .into(),
            cell(&first["date"]),
            cell(&last["date"]),
            nights.len().to_string(),
            cell(&first["state"]),
            prices.map_or("-".into(), |prices| format!("{prices} {}", text(&first["currency"]))),
            run_report::range_of("min_nights", nights).unwrap_or("-".into()),
            cause.or(gap).unwrap_or_default().into(),
            table::excerpt(text(&first["note"])),
        ]
    };
    let headings =
        ["LISTING", "FIRST NIGHT", "LAST NIGHT", "NIGHTS", "STATE", "PRICE", "MINIMUM", "BY", "NOTE"];
    table::print(headings, items(&calendar["nights"]).chunk_by(alike).map(row));
    Ok(run_report::flags(&calendar).iter().try_for_each(terminal::print)?)
}
