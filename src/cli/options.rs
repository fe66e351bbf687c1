//! What every command is given, and what several take.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono_tz::Tz;
use tokio::signal::unix::{SignalKind, signal};

use super::logging;
use crate::{
    domain::{Invalid, When, period},
    operations::{Gateway, Inspection},
    runtime::{DataDir, Settings, Window},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Profiles, database, screenshots and config.toml [default: airbnb-gateway in your user's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// A postgres:// or sqlite: address [default: gateway.db in the data directory]
    #[arg(long, global = true, hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// Chrome or Chromium [default: found on PATH or in the usual places]
    #[arg(long, global = true, value_name = "PATH")]
    pub chrome: Option<PathBuf>,
    /// auto (visible where there is a display), visible or headless
    #[arg(long, global = true, value_name = "MODE")]
    pub window: Option<Window>,
    /// Of the log on standard error
    #[arg(long, global = true, ignore_case = true, default_value = "text", value_name = "FORMAT")]
    pub log_format: logging::Format,
}

impl Options {
    pub fn data_dir(&self) -> Result<DataDir> {
        Ok(DataDir::at(self.data_dir.as_deref())?)
    }

    /// Opens the gateway with `config.toml`, as changed by `adjust` and then by the flags.
    pub async fn open(&self, adjust: impl FnOnce(&mut Settings)) -> Result<Gateway> {
        let dir = self.data_dir()?.make_private()?;
        let mut settings = dir.settings()?;
        adjust(&mut settings);
        settings.chrome = self.chrome.clone().or(settings.chrome);
        settings.window = self.window.unwrap_or(settings.window);
        Ok(Gateway::open(dir, settings, self.database_url.as_deref()).await?)
    }

    /// Runs a short command, and closes whatever Chrome it started.
    pub async fn with_gateway<A>(
        &self,
        args: A,
        command: impl AsyncFnOnce(A, &Gateway) -> Result<()>,
    ) -> Result<()> {
        let gateway = self.open(|_| ()).await?;
        let outcome = command(args, &gateway).await;
        gateway.stop().await;
        outcome
    }

    /// Runs a command that only looks, and so works on a data directory that cannot be written.
    pub async fn inspect(
        &self,
        scratch: &Path,
        command: impl AsyncFnOnce(&Gateway) -> Result<()>,
    ) -> Result<()> {
        let interrupted = interrupted()?;
        let inspection = Inspection::open(self.data_dir()?, self.database_url.as_deref(), scratch).await?;
        // Its copy of the database must not outlive a Ctrl-C.
        let outcome = tokio::select! {
            outcome = command(&inspection.gateway) => outcome,
            () = interrupted => Err(anyhow::anyhow!("interrupted")),
        };
        inspection.gateway.stop().await;
        outcome
    }
}

#[derive(clap::Args)]
pub struct Days {
    /// The first day, such as 2027-06-16, today or tomorrow
    #[arg(long, value_name = "DAY")]
    pub from: Option<When>,
    /// The last day, which is included
    #[arg(long, value_name = "DAY")]
    pub to: Option<When>,
}

impl Days {
    /// As the API takes them, with `to` exclusive.
    pub fn query(&self) -> Result<[(&'static str, Option<String>); 2], Invalid> {
        if let (Some(When::On(first)), Some(When::On(last))) = (self.from, self.to) {
            period(Some(first), Some(last))?;
        }
        Ok([("from", self.from), ("to", self.to.map(When::day_after))]
            .map(|(name, day)| (name, day.map(|day| day.to_string()))))
    }
}

#[derive(clap::Args)]
pub struct Age {
    /// Answer at once from a stored reading, if one is no older than this
    #[arg(long, value_name = "SECONDS")]
    max_age: Option<u32>,
}

impl Age {
    pub fn query(&self) -> (&'static str, Option<String>) {
        ("max_age", self.max_age.map(|seconds| seconds.to_string()))
    }
}

/// It goes into an address.
pub fn operation_id(text: &str) -> Result<String, &'static str> {
    let id = text.trim().to_lowercase();
    let is_id = id.strip_prefix("op_").is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_alphanumeric()));
    is_id.then_some(id).ok_or("an operation's id is op_ and 32 letters and digits; `operations` lists them")
}

/// Resolves on Ctrl-C or SIGTERM, from the moment of this call.
pub fn interrupted() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

pub fn zone(name: &str) -> Result<Tz, &'static str> {
    Tz::from_str_insensitive(name.trim()).map_err(|_| "give an IANA zone, such as Europe/Lisbon or UTC")
}

pub fn local_zone() -> Tz {
    iana_time_zone::get_timezone().ok().and_then(|name| zone(&name).ok()).unwrap_or(Tz::UTC)
}
