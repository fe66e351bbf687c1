//! `doctor`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::{
    cli::print::{table, terminal},
    domain::{Account, AccountName, ListingId, Locale},
    operations::{
        Gateway,
        doctor::{Checkup, Comparison, EntryFinding, PageState, Presence, WriteFinding},
    },
    runtime::files,
};

/// Of a candidate in the table. `selectors` and `--json` have it whole.
const WIDEST_CANDIDATE: usize = 70;

/// A line of the report. The exit code must tell the verdict, even if nobody reads on.
macro_rules! say {
    ($($part:tt)*) => { drop(terminal::print(format!($($part)*))) };
}

#[derive(clap::Args)]
pub struct Args {
    /// Check only this account [default: all]
    #[arg(long, value_name = "NAME")]
    account: Option<AccountName>,
    /// Also save the pages' structure, without names, texts, ids or cookies, for a bug report
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    bundle: Option<PathBuf>,
    /// Instead, compare the live reading with Airbnb's reservations CSV or a listing's iCal feed
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// The feed's listing [default: the one that holds its next stay]
    #[arg(long, value_name = "ID", requires = "against")]
    listing: Option<ListingId>,
    /// The export's locale, such as en-GB, which settles a date like 3/4/2026
    #[arg(long, value_name = "TAG")]
    locale: Option<Locale>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, gateway: &Gateway) -> Result<()> {
    let chrome = gateway.doctor.check_machine().await?;
    let accounts = match &args.account {
        Some(name) => vec![gateway.accounts.get(name).await?],
        None => gateway
            .accounts
            .all()
            .await?
            .into_iter()
            .filter(|account| gateway.node.is_here(account))
            .collect(),
    };
    if let Some(file) = &args.against {
        let [account] = &accounts[..] else { bail!("say whose export this is, with --account NAME") };
        return compare(gateway, account, file, &args).await;
    }
    if !args.json {
        say!("Chrome is {}. The database, config.toml and the selectors are in order.", chrome.display());
    }
    let mut checkups = Vec::new();
    for account in &accounts {
        eprintln!("Visiting the pages of `{}`. Nothing is written.", account.name);
        let checkup = gateway.doctor.check_up(account, args.bundle.is_some()).await?;
        if !args.json {
            print(&checkup);
        }
        checkups.push(checkup);
    }
    if args.json {
        terminal::json(&json!({ "chrome": chrome, "accounts": checkups }))?;
    } else if accounts.is_empty() {
        say!("There is no account to check. Next: airbnb-gateway account add NAME");
    }
    if let Some(file) = &args.bundle {
        let accounts: Value = checkups.iter().map(Checkup::bundle).collect();
        let bundle = json!({ "version": env!("CARGO_PKG_VERSION"), "accounts": accounts });
        fs::write(file, format!("{bundle:#}\n"))
            .with_context(|| format!("cannot write {}", file.display()))?;
        eprintln!("Saved {}. Look through it before you share it.", file.display());
    }
    match checkups.iter().find(|checkup| !checkup.is_healthy()) {
        Some(checkup) => bail!("`{}` is not in order", checkup.account),
        None => Ok(()),
    }
}

async fn compare(gateway: &Gateway, account: &Account, file: &Path, args: &Args) -> Result<()> {
    let failed = || format!("cannot read {}", file.display());
    let day_first = args.locale.as_ref().and_then(Locale::day_first);
    let export = gateway
        .doctor
        .read_export(&files::read(file, files::LARGEST_INPUT_MIB).with_context(failed)?, day_first)
        .with_context(failed)?;
    let comparison = gateway.doctor.compare(account, &export, args.listing.as_ref()).await?;
    let Comparison { compared, unit, differences, notes } = &comparison;
    if args.json {
        terminal::json(&json!(comparison))?;
    } else {
        differences.iter().for_each(|difference| say!("{difference}"));
        notes.iter().for_each(|note| say!("Note: {note}."));
        say!("Compared {compared} {unit}. Differences: {}.", differences.len());
    }
    ensure!(*compared > 0, "nothing in the export could be compared");
    ensure!(differences.is_empty(), "the live reading and the export differ");
    Ok(())
}

fn print(checkup: &Checkup) {
    if !checkup.pages.is_empty() {
        say!("");
        table::print(["ENTRY", "RESULT", "GRADE", "BY", "CANDIDATE"], checkup.entries.iter().map(row));
        say!("");
    }
    for page in &checkup.pages {
        let detail = page.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        say!("{:<17} {}{}", page.page.to_string(), page.state, detail);
        if matches!(page.state, PageState::Broken | PageState::Incomplete) {
            let asked: Vec<_> = page.operations.iter().map(String::as_str).collect();
            say!("{:<17} it asked for: {}", "", asked.join(", "));
        }
        for name in &page.blocked_requests {
            let is_unknown = page.unknown_requests.contains(name);
            say!(
                "{:<17} the guard blocked {name}, {}",
                "",
                if is_unknown { "which is UNKNOWN" } else { "as usual" }
            );
        }
        page.screenshot.iter().for_each(|shot| say!("{:<17} {}", "", shot.path));
    }
    say!("");
    let named = |result| {
        let entries = checkup.entries.iter().filter(|entry| entry.result == result);
        entries.map(|entry| entry.entry.as_str()).collect::<Vec<_>>()
    };
    if let Some(person) = &checkup.person {
        say!("`{}` is signed in, as person {person}.", checkup.account);
    }
    if let Some(problem) = &checkup.problem {
        return say!("`{}` could not be checked to the end: {}.", checkup.account, problem);
    }
    let missing = named(Presence::Missing);
    say!(
        "Entries: {} found, {} missing, {} that these pages had no cause to show.",
        named(Presence::Found).len(),
        missing.len(),
        named(Presence::NotSeen).len()
    );
    checkup.writes.iter().for_each(|write| say!("For {}: {}.", write.page.writes(), verdict(write)));
    if checkup.pages.iter().any(|page| !page.unknown_requests.is_empty()) {
        say!(
            "If a page needs an unknown request that only reads, list it under `operation.posted_read` in an override."
        );
    }
    if !missing.is_empty() {
        say!("Missing: {}.", missing.join(", "));
        say!("A file in the data directory's selectors/ mends an entry: see docs/selectors.md.");
    }
}

fn row(finding: &EntryFinding) -> [String; 5] {
    let by = match finding.candidate {
        Some(_) if finding.is_override => "override".into(),
        Some(place) => format!("no. {place}"),
        None => "-".into(),
    };
    let mut text = finding.text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = text.char_indices().nth(WIDEST_CANDIDATE) {
        text.replace_range(end.., "…");
    }
    [finding.entry.clone(), finding.result.to_string(), finding.grade.to_string(), by, text]
}

fn verdict(write: &WriteFinding) -> String {
    let lacking = match write.lacking.join(", ") {
        none if none.is_empty() => "its page is not as a write must find it".to_owned(),
        names => format!("not found are {names}"),
    };
    match (write.possible, write.was_suspended) {
        (true, false) => "every control was found".into(),
        (true, true) => "every control was found, and the suspension has ended".into(),
        (false, false) => lacking,
        (false, true) => format!("{lacking}; they stay suspended"),
    }
}
