//! `parse`: prints what the readers make of a saved page, response or export.

use std::path::PathBuf;

use anyhow::Context;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use super::{
    options::{local_zone, zone},
    print::terminal,
};
use crate::{
    domain::Locale,
    operations::import::parse::{self, Clock, Kind},
    runtime::files,
    selectors::Pack,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What the file holds
    kind: Kind,
    /// A whole page, a fragment of one, a response or an export, in UTF-8. At most 16 MiB
    file: PathBuf,
    /// When the page was saved, in RFC 3339: "Today" and "Monday" count from it [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    now: Option<DateTime<Utc>>,
    /// The zone of the page's times, such as Europe/Lisbon [default: this computer's]
    #[arg(long, value_name = "TZ", value_parser = zone)]
    timezone: Option<Tz>,
    /// The page's locale, such as en-GB, which settles a date like 3/4/2026
    #[arg(long, value_name = "TAG")]
    locale: Option<Locale>,
}

pub fn run(args: Args, pack: &Pack) -> anyhow::Result<()> {
    let clock = Clock {
        now: args.now.unwrap_or_else(Utc::now),
        zone: args.timezone.unwrap_or_else(local_zone),
        day_first: args.locale.and_then(|locale| locale.day_first()),
    };
    let failed = || format!("cannot read {}", args.file.display());
    let text = parse::text(&files::read(&args.file, files::LARGEST_INPUT_MIB).with_context(failed)?)
        .with_context(failed)?;
    let reading = parse::read(pack, args.kind, &text, clock).with_context(failed)?;
    Ok(terminal::json(&reading)?)
}

fn time(text: &str) -> Result<DateTime<Utc>, &'static str> {
    text.parse().map_err(|_| "give a date, a time and an offset, such as 2026-04-28T17:00:00Z")
}
