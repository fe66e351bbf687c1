//! `today` and `history`.

use anyhow::Result;
use serde_json::Value;

use super::client::{self, Client};
use crate::{
    cli::{
        Options,
        options::{Age, Days},
        print::{cell, moment, run_report, table, terminal},
    },
    domain::{Movements, NightChange, Reservation, ThreadSummary, When, listing_label},
    wire::{HistoryResult, ReadAnswer, TodayResult},
};

#[derive(clap::Args)]
pub struct TodayArgs {
    /// Such as tomorrow or 2027-06-16 [default: today, in the account's time zone]
    day: Option<When>,
    #[command(flatten)]
    age: Age,
    #[command(flatten)]
    client: client::Args,
}

pub async fn today(args: TodayArgs, options: &Options) -> Result<()> {
    let query = [("date", args.day.map(|day| day.to_string())), args.age.query()];
    let read = Client::new(args.client, options)?.read::<TodayResult>("/tools/airbnb/today", &query).await?;
    let Some(ReadAnswer { result: TodayResult { date, movements, waiting }, .. }) = read else {
        return Ok(());
    };
    let Movements { arrivals, departures, turnovers, requests } = &movements;
    let row = |what: &str, stay: &Reservation| {
        let listing = stay.listing_name.clone().unwrap_or_else(|| cell(&stay.listing_id));
        [
            if turnovers.contains(stay) { "arrives, same-day turnover" } else { what }.to_owned(),
            cell(&stay.guest),
            (stay.check_out - stay.check_in).num_days().to_string(),
            stay.reservation_id.clone(),
            cell(&stay.thread_id),
            listing_label(&listing, stay.listing_nickname.as_deref()),
        ]
    };
    let kinds = [("leaves", departures), ("arrives", arrivals), ("asks to arrive", requests)];
    terminal::print(date.format("%A %-d %B %Y").to_string())?;
    table::print(
        ["WHAT", "GUEST", "NIGHTS", "CODE", "THREAD", "LISTING"],
        kinds.into_iter().flat_map(|(what, stays)| stays.iter().map(move |stay| row(what, stay))),
    );
    let row = |thread: &ThreadSummary| {
        let snippet = table::excerpt(thread.snippet.as_deref().unwrap_or("(no text)"));
        [moment(thread.waiting_since), cell(&thread.guest), thread.thread_id.to_string(), snippet]
    };
    terminal::print("")?;
    table::print(["WAITING SINCE", "GUEST", "THREAD", "MESSAGE"], waiting.iter().map(row));
    Ok(())
}

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    #[command(flatten)]
    days: Days,
    #[command(flatten)]
    client: client::Args,
}

pub async fn history(args: HistoryArgs, options: &Options) -> Result<()> {
    let (client, [from, to]) = (Client::new(args.client, options)?, args.days.query()?);
    let query = [("listing_id", client.listing_filter(args.listing).await?), from, to];
    let read = client.read::<HistoryResult>("/tools/airbnb/calendar/history", &query).await?;
    let Some(ReadAnswer { result: found, .. }) = read else { return Ok(()) };
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |NightChange { listing_id, date, field, before, after, seen_at, by }: &NightChange| {
        let listing = run_report::name(listing_id, &found.listing_names);
        [
            moment(*seen_at),
            listing,
            date.to_string(),
            field.to_string(),
            plain(before),
            plain(after),
            by.clone(),
        ]
    };
    table::print(
        ["SEEN", "LISTING", "NIGHT", "FIELD", "BEFORE", "AFTER", "BY"],
        found.changes.iter().map(row),
    );
    if found.has_more {
        terminal::note("There are older ones; narrow them with --listing, --from or --to.");
    }
    Ok(())
}
