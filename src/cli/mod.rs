//! The command line: a thin adapter over the use cases. No rule lives here.

mod account;
mod apply;
mod backup;
mod client;
mod demo;
mod doctor;
mod evidence;
mod parse;
mod practice;
mod run_report;
mod selectors;
mod serve;
mod table;
mod terminal;
mod token;

use std::{io::IsTerminal, path::PathBuf, process::ExitCode};

use anyhow::Result;
use chrono_tz::Tz;
use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use crate::operations::{DataDir, Gateway, Settings, Window};

/// Runs your own Airbnb account through a real Chrome, and proves every write.
#[derive(Parser)]
#[command(name = "airbnb-gateway", version)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
struct Options {
    /// Profiles, database, screenshots and config.toml [default: airbnb-gateway in your user's data folder]
    #[arg(long, global = true, env = "AIRBNB_GATEWAY_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// A sqlite: address [default: gateway.db in the data directory]
    #[arg(
        long,
        global = true,
        env = "AIRBNB_GATEWAY_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    database_url: Option<String>,
    /// Chrome or Chromium [default: found on PATH or in the usual places]
    #[arg(long, global = true, env = "AIRBNB_GATEWAY_CHROME", value_name = "PATH")]
    chrome: Option<PathBuf>,
    /// auto (visible where there is a display), visible or headless
    #[arg(long, global = true, env = "AIRBNB_GATEWAY_WINDOW", value_name = "MODE")]
    window: Option<Window>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the main job on a practice site, with temporary data
    Demo(demo::Args),
    /// Run the service
    Serve(serve::Args),
    /// Add accounts and sign in to them
    #[command(subcommand)]
    Account(account::Command),
    /// Make and revoke tokens for the API
    #[command(subcommand)]
    Token(token::Command),
    /// Check Chrome, the store, the sign-in and every selector, writing nothing to the site
    Doctor(doctor::Args),
    /// Check the ledger and the screenshots
    #[command(subcommand)]
    Evidence(evidence::Command),
    /// Copy the database to a new file, also beside a running service
    Backup(backup::Args),
    /// Make a calendar run from a spreadsheet, through the running service
    Apply(apply::Args),
    /// Run the practice site alone
    Practice(practice::Args),
    /// Read a saved page or response, with the code that the service uses
    Parse(parse::Args),
    /// List every selector, with its grade and where it was seen
    Selectors(selectors::Args),
}

impl Options {
    fn data_dir(&self) -> Result<DataDir> {
        Ok(DataDir::at(self.data_dir.as_deref())?)
    }

    /// Opens the gateway with `config.toml`, as changed by `adjust` and then by the flags.
    async fn open(&self, adjust: impl FnOnce(&mut Settings)) -> Result<Gateway> {
        let dir = self.data_dir()?.make_private()?;
        let mut settings = dir.settings()?;
        adjust(&mut settings);
        settings.chrome = self.chrome.clone().or(settings.chrome);
        settings.window = self.window.unwrap_or(settings.window);
        Ok(Gateway::open(dir, settings, self.database_url.as_deref()).await?)
    }

    /// Runs a short command, and closes whatever Chrome it started.
    async fn with_gateway(&self, command: impl AsyncFnOnce(&Gateway) -> Result<()>) -> Result<()> {
        let gateway = self.open(|_| ()).await?;
        let outcome = command(&gateway).await;
        gateway.stop().await;
        outcome
    }
}

#[tokio::main]
pub async fn main() -> ExitCode {
    // Whatever we and Chrome write is for this user alone, wherever it is put.
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    let Cli { options, command } = Cli::parse();
    let level = if matches!(command, Command::Serve(_)) { "warn,airbnb_gateway=info" } else { "warn" };
    // The HTML parser warns about text in a table, which it reads well enough.
    let level = format!("{level},html5ever=error");
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_env("AIRBNB_GATEWAY_LOG").unwrap_or_else(|_| level.into()))
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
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
        Command::Apply(args) => return apply::run(args, &options.data_dir()?.pack()?).await,
        Command::Demo(args) => demo::run(args, options).await,
        Command::Serve(args) => serve::run(args, &options).await,
        Command::Account(command) => {
            options.with_gateway(async |gateway| account::run(command, gateway).await).await
        }
        Command::Token(command) => {
            options.with_gateway(async |gateway| token::run(command, gateway).await).await
        }
        Command::Doctor(args) => options.with_gateway(async |gateway| doctor::run(args, gateway).await).await,
        Command::Evidence(command) => {
            options.with_gateway(async |gateway| evidence::run(command, gateway).await).await
        }
        Command::Backup(args) => options.with_gateway(async |gateway| backup::run(args, gateway).await).await,
        Command::Practice(args) => practice::run(args).await,
        Command::Parse(args) => parse::run(args, &options.data_dir()?.pack()?),
        Command::Selectors(args) => {
            selectors::run(args, &options.data_dir()?.pack()?);
            Ok(())
        }
    };
    done.map(|()| ExitCode::SUCCESS)
}

/// Resolves on Ctrl-C or SIGTERM, from the moment of this call.
fn interrupted() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

fn zone(name: &str) -> Result<Tz, &'static str> {
    Tz::from_str_insensitive(name.trim()).map_err(|_| "give an IANA zone, such as Europe/Lisbon or UTC")
}

fn local_zone() -> Tz {
    iana_time_zone::get_timezone().ok().and_then(|name| zone(&name).ok()).unwrap_or(Tz::UTC)
}
