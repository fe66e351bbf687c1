//! `apply`: makes a calendar run from a spreadsheet, through the running service.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    change::{CHANGES, Terms},
    client::{self, Answer, Client, ClientError},
    write::{NOT_CONFIRMED, failed, left_a_draft, lost},
};
use crate::{
    cli::{
        Options,
        print::{Names, operation, progress, run_report, terminal},
    },
    domain::{Approval, Code, Locale, State, harmless},
    operations::import::{
        change_sheet::{BadRow, ChangeSheet},
        workbook,
    },
    runtime::files,
    selectors::Pack,
    wire::{CalendarPreview, ChangesAnswer, ChangesBody},
};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if the run is confirmed or only previewed, 1 if it is refused, \
    3 if it is a draft, and 4 if it is not confirmed or its outcome is unknown.")]
pub struct Args {
    /// A CSV, .xlsx or .ods file, with the columns listing, first_night, last_night, state, price and currency
    file: PathBuf,
    /// The file's locale, such as en-GB, which settles a date like 3/4/2027 and a price like 120.000
    #[arg(long, value_name = "TAG")]
    locale: Option<Locale>,
    #[command(flatten)]
    terms: Terms,
    /// Show what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// The word APPROVED, with a token that may approve. Without it the run is a draft
    #[arg(long, value_name = "WORD")]
    approval: Option<Approval>,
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
    let mut sheet = sheet.changes(&listings);
    // The API refuses in stages, so once a row is bad the rest are previewed until they pass.
    let answer = loop {
        let is_preview = args.dry_run || !sheet.bad.is_empty();
        let approval = args.approval.filter(|_| !is_preview);
        if sheet.rows.is_empty() {
            return refuse(sheet.bad, None, json);
        }
        let request = sheet.request(args.terms.skip_uneditable, args.terms.reason.clone());
        let body = ChangesBody { dry_run: is_preview, approval, ..request.into() };
        match client.post::<ChangesAnswer>(CHANGES, &body).await {
            Ok(answer) if sheet.bad.is_empty() => break answer,
            Ok(_) => return refuse(sheet.bad, None, json),
            Err(ClientError::Refused(problem)) if sheet.set_aside(&problem.errors) => {}
            Err(error) if approval.is_some() && error.leaves_doubt() => return failed(&client, error, ""),
            Err(error) => return refuse(sheet.bad, Some(error.into()), json),
        }
    };

    let names =
        Names::from_iter(listings.iter().map(|listing| (listing.listing_id.clone(), listing.label())));
    let print_rows = |run: &CalendarPreview| {
        run_report::changes(run, "ROW", sheet.rows.iter().map(|(place, change)| (place.row, change)), &names);
    };
    let run = match answer.value {
        ChangesAnswer::Operation(run) => Answer { value: run.report, json: answer.json },
        ChangesAnswer::DryRun(_) if json => {
            return Ok(terminal::json(&answer.json).map(|()| ExitCode::SUCCESS)?);
        }
        ChangesAnswer::DryRun(preview) => {
            print_rows(&preview.result.preview);
            return Ok(operation::print_preview_end(&preview).map(|()| ExitCode::SUCCESS)?);
        }
    };
    let id = run.id.clone();
    let run = match client.follow(run, progress::watcher()).await {
        Ok(ended) => ended,
        Err(error) => return Ok(lost(&error, &id)),
    };
    let printed = if json {
        terminal::json(&run.json)
    } else {
        print_rows(&run.calendar);
        operation::print_end(&run)
    };
    // The exit code tells of the run, whatever becomes of the printing.
    printed.unwrap_or_else(|error| terminal::note(format!("error: {error}")));
    Ok(match run.state {
        State::Confirmed => ExitCode::SUCCESS,
        State::Drafted => left_a_draft("Nothing has changed yet", &id),
        _ => NOT_CONFIRMED.into(),
    })
}

fn read(file: &Path, pack: &Pack, locale: Option<&Locale>) -> Result<ChangeSheet> {
    let bytes = files::read(file, files::LARGEST_INPUT_MIB)?;
    Ok(workbook::change_sheet(pack, &bytes, locale)?)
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
        terminal::json(&problem.json)?;
    }
    error.map_or(Ok(ExitCode::FAILURE), Err)
}
