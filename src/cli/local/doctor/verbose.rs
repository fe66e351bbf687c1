//! `doctor --verbose`: every entry and every page.

use crate::{
    cli::print::table,
    operations::doctor::{Checkup, EntryFinding, PageState, Presence, WriteFinding},
};

/// Of a candidate in the table. `selectors` and `--json` have it whole.
const WIDEST_CANDIDATE: usize = 70;

pub fn print(checkup: &Checkup) {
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
        say!("`doctor --mend` looks for them. To write an override yourself, see docs/selectors.md.");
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
