//! The command line: a thin adapter over the use cases. No rule lives here.

mod demo;
mod flags;
mod local;
mod logging;
mod options;
mod parse;
mod practice;
mod print;
mod remote;
mod selectors;
mod serve;
mod variables;

use std::process::ExitCode;

use anyhow::Result;
use clap::{FromArgMatches, Parser, Subcommand, error::ErrorKind};

use self::{
    local::{
        account, backup, console_link, copy_store, doctor, evidence, node, notify, template, token, webhook,
    },
    options::Options,
    print::terminal,
    remote::{agent, apply, change, client, day, messages, operations, schedules, stays},
};
use crate::domain::Availability;

/// Runs your own Airbnb account through a real Chrome, and proves every write.
#[derive(Parser)]
#[command(name = "airbnb-gateway", version)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the main job on a practice site, with temporary data
    Demo(demo::Args),
    /// Run the service
    Serve(serve::Args),
    /// Print a link that signs a browser in to the console
    Console(console_link::Args),
    /// Add accounts and sign in to them
    #[command(subcommand)]
    Account(account::Command),
    /// List the machines that serve one PostgreSQL
    #[command(subcommand)]
    Node(node::Command),
    /// Make and revoke tokens for the API
    #[command(subcommand)]
    Token(token::Command),
    /// Show who arrives, leaves and waits, today or on another day
    Today(day::TodayArgs),
    /// List the threads, with waiting guests first
    Inbox(messages::InboxArgs),
    /// Search the messages and guests' names that have been read
    Search(messages::SearchArgs),
    /// Say that a thread needs no reply, until its guest writes again
    Done(messages::DoneArgs),
    /// Read a thread, without marking it read
    Thread(messages::ThreadArgs),
    /// Draft a reply, and send it once it is approved
    Send(messages::SendArgs),
    /// Keep reply templates
    #[command(subcommand)]
    Template(template::Command),
    /// Show or set what templates say of each listing, such as its door code
    Facts(schedules::FactsArgs),
    /// Keep schedules, which send each stay a template at its time
    #[command(subcommand)]
    Schedule(schedules::ScheduleCommand),
    /// Show every message to come, or skip, edit or send one now
    Upcoming(schedules::UpcomingArgs),
    /// List reservations, or look one up
    Reservations(stays::ReservationsArgs),
    /// List the listings
    Listings(client::Args),
    /// Show which nights are open, blocked and booked, with their prices
    Calendar(stays::CalendarArgs),
    /// Show what has changed in nights, and who changed it
    History(day::HistoryArgs),
    /// Block nights
    Block(change::Args),
    /// Open nights
    Open(change::Args),
    /// Set the nightly price, or move it by a percentage
    Price(change::PriceArgs),
    /// Make a calendar run from a spreadsheet
    Apply(apply::Args),
    /// List the drafts that wait for approval
    Approvals(client::Args),
    /// Approve one draft or several with the word APPROVED, and wait for the end
    Approve(operations::ApproveArgs),
    /// Decline a draft
    Decline(operations::IdArgs),
    /// Search the operations, or show one
    Operations(operations::SearchArgs),
    /// Put back the nights that a calendar change wrote
    Undo(operations::UndoArgs),
    /// Look for a write again, on a fresh load
    Recheck(operations::IdArgs),
    /// Record what you saw on the site of a write that is in doubt
    Resolve(operations::ResolveArgs),
    /// Make an operation's request again, as a new one
    Retry(operations::RetryArgs),
    /// Withdraw what is not yet pressed
    Cancel(operations::IdArgs),
    /// Serve MCP over stdio, as a client of the service. Without --token its tools only read and propose
    Mcp(client::Service),
    /// Send a trial alert to each [[notify]] in config.toml
    Notify,
    /// List the webhooks in config.toml, and turn on one that has been disabled
    #[command(subcommand)]
    Webhook(webhook::Command),
    /// Print the rules for an AI agent, as a SKILL.md
    Skill,
    /// Verify, export and prune the ledger and the screenshots
    #[command(subcommand)]
    Evidence(evidence::Command),
    /// Check what works on each account, and mend what Airbnb has changed, writing nothing to the site
    Doctor(doctor::Args),
    /// Copy the database to a new file, also beside a running service
    Backup(backup::Args),
    /// Copy a SQLite store, whole, into the empty PostgreSQL at --database-url
    CopyStore(copy_store::Args),
    /// Run the practice site alone
    Practice(practice::Args),
    /// Read a saved page or response, with the code that the service uses
    Parse(parse::Args),
    /// List every selector, with its grade and where it was seen
    Selectors(selectors::Args),
    /// Print a shell's completions
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[tokio::main]
pub async fn main() -> ExitCode {
    // Whatever we and Chrome write is for this user alone, wherever it is put.
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    let matches = flags::command().get_matches();
    match variables::unread(&flags::command(), &matches, |name| std::env::var_os(name)) {
        Ok(warnings) => warnings.iter().for_each(terminal::note),
        Err(error) => flags::command().error(ErrorKind::ArgumentConflict, error).exit(),
    }
    let Cli { options, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    logging::start(options.log_format, matches!(command, Command::Serve(_)));
    match run(options, command).await {
        Ok(code) => code,
        Err(error) => {
            terminal::note(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

async fn run(options: Options, command: Command) -> Result<ExitCode> {
    let done = match command {
        Command::Send(args) => return messages::send(args, &options).await,
        Command::Block(args) => return change::state(args, Availability::Blocked, &options).await,
        Command::Open(args) => return change::state(args, Availability::Open, &options).await,
        Command::Price(args) => return change::price(args, &options).await,
        Command::Apply(args) => return apply::run(args, &options).await,
        Command::Approve(args) => return operations::approve(args, &options).await,
        Command::Undo(args) => return operations::undo(args, &options).await,
        Command::Retry(args) => return operations::retry(args, &options).await,
        Command::Recheck(args) => return operations::recheck(args, &options).await,
        Command::Upcoming(args) => return schedules::upcoming(args, &options).await,
        Command::Facts(args) => schedules::facts(args, &options).await,
        Command::Schedule(command) => schedules::schedule(command, &options).await,
        Command::Decline(args) => operations::decline(args, &options).await,
        Command::Cancel(args) => operations::cancel(args, &options).await,
        Command::Resolve(args) => operations::resolve(args, &options).await,
        Command::Operations(args) => operations::search(args, &options).await,
        Command::Approvals(args) => operations::pending(args, &options).await,
        Command::Inbox(args) => messages::inbox(args, &options).await,
        Command::Today(args) => day::today(args, &options).await,
        Command::History(args) => day::history(args, &options).await,
        Command::Search(args) => messages::search(args, &options).await,
        Command::Done(args) => messages::done(args, &options).await,
        Command::Notify => options.with_gateway((), notify::run).await,
        Command::Webhook(command) => options.with_gateway(command, webhook::run).await,
        Command::Thread(args) => messages::thread(args, &options).await,
        Command::Reservations(args) => stays::reservations(args, &options).await,
        Command::Listings(args) => stays::listings(args, &options).await,
        Command::Calendar(args) => stays::calendar(args, &options).await,
        Command::Console(args) => options.with_gateway(args, console_link::run).await,
        Command::Template(command) => options.with_gateway(command, template::run).await,
        Command::Mcp(service) => agent::mcp(service, &options).await,
        Command::Skill => agent::skill(),
        Command::Completions { shell } => flags::print_completions(shell),
        Command::Demo(args) => demo::run(args, options).await,
        Command::Serve(args) => serve::run(args, &options).await,
        Command::Account(command) => options.with_gateway(command, account::run).await,
        Command::Token(command) => options.with_gateway(command, token::run).await,
        Command::Doctor(args) => options.with_gateway(args, doctor::run).await,
        Command::Evidence(command) => evidence::run(command, &options).await,
        Command::Backup(args) => backup::run(args, &options).await,
        Command::CopyStore(args) => copy_store::run(args, &options).await,
        Command::Node(command) => options.with_gateway(command, node::run).await,
        Command::Practice(args) => practice::run(args).await,
        Command::Parse(args) => parse::run(args, &options.data_dir()?.pack()?),
        Command::Selectors(args) => {
            selectors::run(args, &options.data_dir()?.pack()?);
            Ok(())
        }
    };
    done.map(|()| ExitCode::SUCCESS)
}
