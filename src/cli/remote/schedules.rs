//! `facts`, `schedule` and `upcoming`.

use std::{collections::BTreeMap, process::ExitCode};

use anyhow::{Result, ensure};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    client::{self, Client},
    write,
};
use crate::{
    cli::{
        Options,
        options::{Age, operation_id},
        print::{cell, moment, table, terminal},
    },
    domain::{Approval, ReplyText, ReservationCode, ScheduleName, TimeOfDay, harmless},
    wire::{
        ChangedMessage, FactsResult, ListingFacts, ReadAnswer, RemoveScheduleBody, ScheduleBody,
        ScheduleReport, SchedulesResult, UpcomingBody, UpcomingMessage, UpcomingResult,
    },
};

/// Prints the answer and returns `None` for `--json`.
async fn post<T: DeserializeOwned>(client: &Client, route: &str, body: &impl Serialize) -> Result<Option<T>> {
    let answer = client.post::<ReadAnswer<T>>(route, body).await.map_err(|error| client.told(error))?;
    if client.json {
        terminal::json(&answer.json)?;
        return Ok(None);
    }
    answer.warnings.iter().for_each(|warning| terminal::note(format!("warning: {warning}")));
    Ok(Some(answer.value.result))
}

#[derive(clap::Args)]
pub struct FactsArgs {
    /// Its id or its name [default: every listing]
    listing: Option<String>,
    /// Sets these, such as door_code=4821. One with nothing after the = is removed
    #[arg(value_name = "NAME=TEXT")]
    facts: Vec<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn facts(args: FactsArgs, options: &Options) -> Result<()> {
    // An error of clap's would quote the door code.
    let given = BTreeMap::from_iter(args.facts.iter().filter_map(|fact| fact.split_once('=')));
    ensure!(given.len() == args.facts.len(), "write each fact once, as NAME=TEXT");
    let client = Client::new(args.client, options)?;
    let listings = match client.listing_filter(args.listing).await?.map(|id| format!("/listings/{id}/facts"))
    {
        None => client.read::<FactsResult>("/listings/facts", &[]).await?.map(|read| read.result.listings),
        Some(route) if given.is_empty() => client.read(&route, &[]).await?.map(|read| vec![read.result]),
        Some(route) => post(&client, &route, &given).await?.map(|facts| vec![facts]),
    };
    let rows = |ListingFacts { listing_id, listing_name, facts }| {
        let listing = listing_name.unwrap_or_else(|| listing_id.to_string());
        facts.into_iter().map(move |(name, text)| [listing.clone(), name, text.replace('\n', " ")])
    };
    if let Some(listings) = listings {
        table::print(["LISTING", "FACT", "TEXT"], listings.into_iter().flat_map(rows));
    }
    Ok(())
}

#[derive(clap::Subcommand)]
pub enum ScheduleCommand {
    /// Show the schedules
    List(client::Args),
    /// Make one, or replace the one of that name
    Set(Box<SetArgs>),
    /// Remove one, with its drafts and approved messages
    Remove {
        name: ScheduleName,
        #[command(flatten)]
        client: client::Args,
    },
}

#[derive(clap::Args)]
pub struct SetArgs {
    name: ScheduleName,
    /// A stored template's name
    #[arg(long, required_unless_present = "text", conflicts_with = "text")]
    template: Option<String>,
    /// In place of that: a text, which is stored as a template under the schedule's name
    #[arg(long)]
    text: Option<String>,
    /// booked, check-in or checkout
    #[arg(long)]
    anchor: String,
    /// After the anchor's day, or if negative before it
    #[arg(long, allow_negative_numbers = true, default_value = "0", value_name = "N")]
    days: i16,
    /// In the account's time zone. Without it, a message for the day of booking goes at once
    #[arg(long, value_name = "HH:MM")]
    time: Option<TimeOfDay>,
    /// Its id or its name. Repeat it for more [default: every listing]
    #[arg(long)]
    listing: Vec<String>,
    /// Its messages need no approval of their own, until the template is edited
    #[arg(long, requires = "approval")]
    sends_itself: bool,
    /// The word APPROVED, for --sends-itself
    #[arg(long, value_name = "WORD", requires = "sends_itself")]
    approval: Option<Approval>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn schedule(command: ScheduleCommand, options: &Options) -> Result<()> {
    let schedules = match command {
        ScheduleCommand::List(client) => Client::new(client, options)?
            .read::<SchedulesResult>("/schedules", &[])
            .await?
            .map(|read| read.result.schedules),
        ScheduleCommand::Remove { name, client } => {
            let left =
                post(&Client::new(client, options)?, "/schedules/remove", &RemoveScheduleBody { name })
                    .await?;
            left.map(|SchedulesResult { schedules }| schedules)
        }
        ScheduleCommand::Set(args) => {
            let SetArgs { name, template, text, anchor, days, time, listing, sends_itself, approval, client } =
                *args;
            let (client, mut ids) = (Client::new(client, options)?, Vec::new());
            for given in &listing {
                ids.push(client.listing_id(given).await?);
            }
            let listing_ids = Some(ids).filter(|ids| !ids.is_empty());
            let body = ScheduleBody {
                name,
                template,
                text,
                anchor,
                days,
                time,
                listing_ids,
                sends_itself,
                approval,
                template_sha256: None,
            };
            post(&client, "/schedules", &body).await?.map(|schedule| vec![schedule])
        }
    };
    let row = |ScheduleReport { schedule, timing, .. }| {
        let listings =
            schedule.listing_ids.map(|ids| Vec::from_iter(ids.iter().map(ToString::to_string)).join(", "));
        let sends = schedule
            .sends_itself
            .map_or("once approved".into(), |given| format!("by itself, as {} allowed", given.by));
        [
            schedule.name.to_string(),
            schedule.template.to_string(),
            timing,
            listings.unwrap_or("all".into()),
            sends,
        ]
    };
    if let Some(schedules) = schedules {
        table::print(["SCHEDULE", "TEMPLATE", "WHEN", "LISTINGS", "SENDS"], schedules.into_iter().map(row));
    }
    Ok(())
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct UpcomingArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only the messages of so many days from now
    #[arg(long, value_name = "N")]
    days: Option<u16>,
    #[command(flatten)]
    age: Age,
    #[command(flatten)]
    client: client::Args,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Skip one message
    Skip {
        #[command(flatten)]
        which: Which,
        /// Take the skip back
        #[arg(long)]
        undo: bool,
    },
    /// Give one message another text, which then needs its own approval
    Edit {
        #[command(flatten)]
        which: Which,
        /// It may hold fields, such as {first_name}
        #[arg(long)]
        text: ReplyText,
    },
    /// Send one message now, and not at its time
    Send {
        #[command(flatten)]
        which: Which,
        /// The word APPROVED. Without it you are asked on a terminal, and elsewhere it stays a draft
        #[arg(long, value_name = "WORD")]
        approval: Option<Approval>,
        /// Although the thread may hold it already
        #[arg(long)]
        send_again: bool,
    },
}

#[derive(clap::Args)]
struct Which {
    /// Its schedule, or its operation's id
    schedule: String,
    /// With a schedule: its stay's confirmation code
    code: Option<ReservationCode>,
    #[command(flatten)]
    client: client::Args,
}

impl Which {
    fn open(self, options: &Options) -> Result<(Client, UpcomingBody)> {
        let mut body = UpcomingBody::default();
        match self.code {
            Some(code) => (body.schedule, body.reservation_id) = (Some(self.schedule.parse()?), Some(code)),
            None => body.operation_id = operation_id(&self.schedule).ok(),
        }
        ensure!(
            body.schedule.is_some() || body.operation_id.is_some(),
            "give the schedule and the stay's code, or an operation's id"
        );
        Ok((Client::new(self.client, options)?, body))
    }
}

pub async fn upcoming(args: UpcomingArgs, options: &Options) -> Result<ExitCode> {
    let messages: Option<Vec<UpcomingMessage>> = match args.action {
        None => {
            let query = [("days", args.days.map(|days| days.to_string())), args.age.query()];
            let read = Client::new(args.client, options)?
                .read::<UpcomingResult>("/schedules/upcoming", &query)
                .await?;
            read.map(|read| read.result.messages)
        }
        Some(Action::Skip { which, undo }) => {
            let (client, body) = which.open(options)?;
            post(&client, "/schedules/upcoming/skip", &UpcomingBody { undo, ..body })
                .await?
                .map(|ChangedMessage { message }| vec![message])
        }
        Some(Action::Edit { which, text }) => {
            let (client, body) = which.open(options)?;
            post(&client, "/schedules/upcoming/edit", &UpcomingBody { text: Some(text), ..body })
                .await?
                .map(|ChangedMessage { message }| vec![message])
        }
        Some(Action::Send { which, approval, send_again }) => {
            let (client, body) = which.open(options)?;
            return write::submit(
                &client,
                "/schedules/upcoming/send",
                &UpcomingBody { approval, send_again, ..body },
                approval,
            )
            .await;
        }
    };
    messages.iter().flatten().try_for_each(print)?;
    if messages.is_some_and(|messages| messages.is_empty()) {
        terminal::note("No message is to come. `schedule set` makes a schedule, and `send --at` one reply.");
    }
    Ok(ExitCode::SUCCESS)
}

/// With all of its text, since it may be approved by this.
fn print(message: &UpcomingMessage) -> Result<()> {
    let UpcomingMessage { schedule, reservation_id, guest, state, operation_id, .. } = message;
    let (at, what) = (moment(message.send_at), schedule.as_ref().map_or("(reply)", ScheduleName::as_str));
    let heading = format!(
        "{at}  {what} {}  {}  {state}  {}",
        cell(reservation_id),
        cell(guest),
        operation_id.as_deref().unwrap_or_default()
    );
    terminal::styled(harmless(heading.trim_end()), &terminal::tone(&state.to_string()).bold())?;
    for line in message.text.iter().flat_map(|text| text.as_str().lines()) {
        terminal::print(format!("  | {line}"))?;
    }
    for note in message.problem.iter().map(|problem| &problem.detail).chain(&message.warnings) {
        terminal::print(format!("  Warning: {note}"))?;
    }
    Ok(terminal::print("")?)
}
