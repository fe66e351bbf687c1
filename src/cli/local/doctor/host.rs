//! What `doctor` says to a host: what works, what was mended, and what to do next.

use std::io;

use crate::{
    cli::print::terminal,
    domain::AccountName,
    operations::doctor::{Checkup, KeptMend, MendState, PageState, Proposal},
};

/// `proposals` are given after `--mend`.
pub fn print(checkup: &Checkup, proposals: Option<&[Proposal]>) {
    let account = &checkup.account;
    if let Some(problem) = &checkup.problem {
        return say!("`{account}` could not be checked: {problem}.");
    }
    say!("What the gateway can do on `{account}`:");
    for ability in &checkup.abilities {
        let detail = ability.detail.as_ref().map(|detail| format!(". {detail}")).unwrap_or_default();
        say!("  {:<23}{}{detail}", ability.task.to_string(), ability.state);
    }
    let has = |state| proposals.is_some_and(|all| all.iter().any(|proposal| proposal.state == state));
    let mend = format!("airbnb-gateway doctor --mend --account {account}");
    if has(MendState::Unsure) {
        say!(
            "Next: run `airbnb-gateway console`, open Accounts and then Mend, and tap the control in the picture."
        );
    } else if has(MendState::Proven) {
        say!(
            "Next: `{mend} --accept` keeps what was proven. Mend in the console shows you each control first."
        );
    } else if !checkup.serves() && proposals.is_some() {
        say!(
            "Next: this cannot be mended from here. Report it with the file from `airbnb-gateway doctor --bundle FILE`."
        );
    } else if !checkup.serves() {
        say!("Next: run `{mend}`, or open Mend in the console.");
    } else if !checkup.is_healthy() && proposals.is_none() {
        let changed = checkup
            .pages
            .iter()
            .filter(|page| matches!(page.state, PageState::Broken | PageState::Incomplete));
        let changed = Vec::from_iter(changed.map(|page| page.page.to_string().replace('_', " "))).join(", ");
        say!("These pages are not quite as we know them, so less is checked twice: {changed}.");
        say!("Next: run `{mend}`. `--verbose` names what is missing.");
    }
}

pub fn print_proposals(proposals: &[Proposal]) {
    if proposals.is_empty() {
        say!("Nothing needed mending.");
    }
    for proposal in proposals {
        let verdict = match proposal.state {
            MendState::Kept => "Mended",
            MendState::Proven => "Found",
            MendState::Unsure => "Unsure of",
            MendState::Missing => "Cannot find",
        };
        say!("{verdict} {} ({}): {}.", described(proposal), proposal.name, proposal.detail);
    }
    say!("");
}

pub fn is_wanted(proposal: &Proposal) -> io::Result<bool> {
    let answer = terminal::ask(&format!("Keep {}? [y/N]", described(proposal)))?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

fn described(Proposal { what, found, .. }: &Proposal) -> String {
    found
        .as_ref()
        .filter(|name| !name.is_empty())
        .map_or((*what).into(), |name| format!("{what}, now called {name:?}"))
}

pub fn print_mends(account: &AccountName, mends: &[KeptMend]) {
    if mends.is_empty() {
        say!("`{account}` has no mends.");
    }
    for KeptMend { name, seen, overrides } in mends {
        say!("{name}, for `{account}`, was {seen}.");
        overrides.iter().for_each(|each| say!("  {:<27} {}", each.entry, each.text));
    }
}
