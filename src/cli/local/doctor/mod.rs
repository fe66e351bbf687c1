//! `doctor`.

/// A line of the report. The exit code must tell the verdict, even if nobody reads on.
macro_rules! say {
    ($($part:tt)*) => { drop(crate::cli::print::terminal::print(format!($($part)*))) };
}

mod host;
mod verbose;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::{
    cli::print::terminal,
    domain::{Account, AccountName, ListingId, Locale},
    operations::{
        Gateway,
        doctor::{Checkup, Comparison, MendState, Proposal},
    },
    runtime::files,
};

#[derive(clap::Args)]
pub struct Args {
    /// Check only this account [default: all]
    #[arg(long, value_name = "NAME")]
    account: Option<AccountName>,
    /// Look for whatever Airbnb has changed, and prove it without sending or saving anything
    #[arg(long, conflicts_with = "against")]
    mend: bool,
    /// Keep all that was proven, without asking
    #[arg(long, requires = "mend")]
    accept: bool,
    /// Instead, list the mends that are kept, with their dates and proofs
    #[arg(long, conflicts_with_all = ["mend", "against", "bundle"])]
    mends: bool,
    /// Instead, undo the mend of this name, or `all`
    #[arg(long, value_name = "NAME", conflicts_with_all = ["mend", "against", "bundle"])]
    undo: Option<String>,
    /// Print every selector and every page
    #[arg(long)]
    verbose: bool,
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
    if args.mends || args.undo.is_some() {
        return list_or_undo(gateway, &accounts, &args);
    }
    if args.verbose && !args.json {
        say!("Chrome is {}. The database, config.toml and the selectors are in order.", chrome.display());
    }
    let (mut checkups, mut reports) = (Vec::new(), Vec::new());
    for account in &accounts {
        eprintln!("Visiting the pages of `{}`. Nothing is sent or saved there.", account.name);
        let (proposals, checkup) = match args.mend {
            true => {
                mend(gateway, account, &args).await.map(|(proposals, checkup)| (Some(proposals), checkup))?
            }
            false => (None, gateway.doctor.check_up(account, args.bundle.is_some()).await?),
        };
        if args.verbose && !args.json {
            verbose::print(&checkup);
        } else if !args.json {
            host::print(&checkup, proposals.as_deref());
        }
        let mut report = json!(checkup);
        proposals.inspect(|proposals| report["mends"] = json!(proposals));
        reports.push(report);
        checkups.push(checkup);
    }
    if args.json {
        terminal::json(&json!({ "chrome": chrome, "accounts": reports }))?;
    } else if accounts.is_empty() {
        say!("There is no account to check. Next: airbnb-gateway account add NAME");
    }
    if let Some(file) = &args.bundle {
        let bundle_of = |checkup: &Checkup| Ok(checkup.bundle(&gateway.mends.of(&checkup.account)?));
        let accounts = checkups.iter().map(bundle_of).collect::<Result<Value>>()?;
        let bundle = json!({ "version": env!("CARGO_PKG_VERSION"), "accounts": accounts });
        fs::write(file, format!("{bundle:#}\n"))
            .with_context(|| format!("cannot write {}", file.display()))?;
        eprintln!("Saved {}. Look through it before you share it.", file.display());
    }
    match checkups.iter().find(|checkup| !if args.mend { checkup.serves() } else { checkup.is_healthy() }) {
        Some(checkup) => bail!("`{}` is not in order", checkup.account),
        None => Ok(()),
    }
}

/// At a terminal it asks about each proposal that is proven.
async fn mend(gateway: &Gateway, account: &Account, args: &Args) -> Result<(Vec<Proposal>, Checkup)> {
    let (mut proposals, mut checkup) =
        gateway.mender.mend(account, args.accept, args.bundle.is_some()).await?;
    if args.json || proposals.is_empty() && checkup.problem.is_some() {
        return Ok((proposals, checkup));
    }
    host::print_proposals(&proposals);
    let mut has_kept_more = false;
    for proposal in proposals.iter_mut().filter(|proposal| proposal.state == MendState::Proven) {
        if terminal::is_attended() && host::is_wanted(proposal)? {
            gateway.mender.accept(&account.name, proposal).await?;
            has_kept_more = true;
        }
    }
    if has_kept_more {
        eprintln!("Checking `{}` again.", account.name);
        checkup = gateway.doctor.check_up(account, args.bundle.is_some()).await?.heeding(&proposals);
    }
    Ok((proposals, checkup))
}

fn list_or_undo(gateway: &Gateway, accounts: &[Account], args: &Args) -> Result<()> {
    if let Some(name) = &args.undo {
        let [account] = accounts else { bail!("say whose mend this is, with --account NAME") };
        for undone in gateway.mends.undo(&account.name, name)? {
            eprintln!("Undid {undone}.");
        }
    }
    let mut listed = Vec::new();
    for Account { name, .. } in accounts {
        let mends = gateway.mends.of(name)?;
        if !args.json {
            host::print_mends(name, &mends);
        }
        listed.push(json!({ "account": name, "mends": mends }));
    }
    if args.json {
        terminal::json(&json!({ "accounts": listed }))?;
    }
    Ok(())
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
