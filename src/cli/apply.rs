//! `apply`: makes a calendar run from a spreadsheet, through the running service.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Options,
    change::CHANGES,
    client::{self, Client, ClientError, items, text},
    progress, run_report, terminal,
    write::{NOT_CONFIRMED, approval, failed, left_a_draft, lost},
};
use crate::{
    domain::{Change, Code, Locale, State, harmless},
    operations::import::{
        change_sheet::{BadRow, ChangeSheet, Place},
        parse,
    },
    runtime::files,
    selectors::Pack,
};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if the run is confirmed or only previewed, 1 if it is refused, \
    3 if it is a draft, and 4 if it is not confirmed or its outcome is unknown.")]
pub struct Args {
    /// A CSV file in UTF-8, with the columns listing, first_night, last_night, state, price and currency
    file: PathBuf,
    /// The file's locale, such as en-GB, which settles a date like 3/4/2027 and a price like 120.000
    #[arg(long, value_name = "TAG")]
    locale: Option<Locale>,
    /// Show what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// The word APPROVED, with a token that may approve. Without it the run is a draft
    #[arg(long, value_name = "WORD", value_parser = approval)]
    approval: Option<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn run(args: Args, options: &Options) -> Result<ExitCode> {
    let json = args.client.json;
    let sheet = read(&args.file, &options.data_dir()?.pack()?, args.locale.as_ref())
        .with_context(|| format!("cannot read {}", args.file.display()))?;
    if !sheet.ignored.is_empty() {
        terminal::note(format!("note: these columns are ignored: {}", sheet.ignored.join(", ")));
    }
    let connect = async {
        let client = Client::new(args.client, options)?;
        let listings = client.listings().await?;
        anyhow::Ok((client, listings))
    };
    let (client, listings) = match connect.await {
        Ok(connected) => connected,
        Err(error) => return refuse(sheet.bad_rows(), Some(error), json),
    };
    let (mut rows, mut bad) = sheet.changes(&listings);
    // The API refuses in stages, so once a row is bad the rest are previewed until they pass.
    let answer = loop {
        let is_preview = args.dry_run || !bad.is_empty();
        let approval = args.approval.as_ref().filter(|_| !is_preview);
        let changes: Vec<_> = rows.iter().map(|(_, change)| change).collect();
        if changes.is_empty() {
            return refuse(bad, None, json);
        }
        let body = json!({ "changes": changes, "dry_run": is_preview, "approval": approval });
        match client.post(CHANGES, &body).await {
            Ok(answer) if bad.is_empty() => break answer,
            Ok(_) => return refuse(bad, None, json),
            Err(ClientError::Refused(problem)) if set_aside(&problem, &mut rows, &mut bad) => {}
            Err(error) if approval.is_some() && error.leaves_doubt() => return failed(&client, error, ""),
            Err(error) => return refuse(bad, Some(error.into()), json),
        }
    };

    let id = text(&answer["id"]).to_owned();
    let answer = match args.dry_run {
        true => answer,
        false => match client.follow(answer, progress::watcher()).await {
            Ok(ended) => ended,
            Err(error) => return Ok(lost(&error, &id)),
        },
    };
    let printed = if json { terminal::json(&answer) } else { run_report::print(&answer, &rows, &listings) };
    match printed {
        Err(error) if args.dry_run => return Err(error.into()),
        // The exit code tells of the run, whatever becomes of the printing.
        printed => printed.unwrap_or_else(|error| terminal::note(format!("error: {error}"))),
    }
    Ok(match client::state(&answer) {
        _ if args.dry_run => ExitCode::SUCCESS,
        Ok(State::Confirmed) => ExitCode::SUCCESS,
        Ok(State::Drafted) => left_a_draft("Nothing has changed yet", &id),
        _ => NOT_CONFIRMED.into(),
    })
}

fn read(file: &Path, pack: &Pack, locale: Option<&Locale>) -> Result<ChangeSheet> {
    let bytes = files::read(file, files::LARGEST_INPUT_MIB)?;
    Ok(ChangeSheet::read(pack, &parse::text(&bytes)?, locale)?)
}

/// Moves the rows that `problem` refuses to `bad`. False if it names none.
fn set_aside(problem: &Value, rows: &mut Vec<(Place, Change)>, bad: &mut Vec<BadRow>) -> bool {
    let refused = items(&problem["errors"]).iter().filter_map(|fault| {
        let (place, _) = rows.get(usize::deserialize(&fault["index"]).ok()?)?;
        Some(BadRow { place: *place, detail: text(&fault["detail"]).to_owned() })
    });
    let count = rows.len();
    bad.extend(refused);
    bad.sort_by_key(|row| row.place);
    rows.retain(|(place, _)| bad.binary_search_by_key(place, |row| row.place).is_err());
    rows.len() < count
}

/// Ends for the `bad` rows, for an `error` that belongs to no row, or for both.
fn refuse(bad: Vec<BadRow>, error: Option<anyhow::Error>, json: bool) -> Result<ExitCode> {
    let detail = match bad.len() {
        1 => "1 row is refused, so nothing was run".to_owned(),
        count => format!("{count} rows are refused, so nothing was run"),
    };
    for row in &bad {
        terminal::note(format!("{}: {}", row.place, harmless(&row.detail)));
    }
    if !bad.is_empty() {
        terminal::note(format!("error: {detail}"));
    }
    if json && !bad.is_empty() {
        terminal::json(&json!({ "code": Code::InvalidRequest, "detail": detail, "errors": bad }))?;
    } else if json && let Some(ClientError::Refused(problem)) = error.as_ref().and_then(|e| e.downcast_ref())
    {
        terminal::json(problem)?;
    }
    error.map_or(Ok(ExitCode::FAILURE), Err)
}
