//! What `doctor` reports, and the part of it that may be shared.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Checkup, mends::KeptMend};
use crate::{
    domain::WritePage,
    pages::checkup::{Stop, Structure},
    selectors::{Entry, Grade},
    wire::Screenshot,
};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    #[strum(to_string = "found")]
    Found,
    /// It should have been on a page that was visited.
    #[strum(to_string = "MISSING")]
    Missing,
    /// It shows only at times, such as during a write, or its page was not reached.
    #[strum(to_string = "not seen")]
    NotSeen,
}

#[derive(Serialize)]
pub struct EntryFinding {
    pub entry: String,
    pub result: Presence,
    /// The place of the candidate that found it, from 1. The next three are that one's, or else the first's.
    pub candidate: Option<usize>,
    pub text: String,
    pub grade: Grade,
    pub is_override: bool,
}

impl EntryFinding {
    pub(super) fn of(entry: &Entry, sought: &[String]) -> Self {
        let matched = entry.matched();
        let shown = matched.map_or(&entry.candidates[0], |(_, candidate)| candidate);
        Self {
            entry: entry.name.clone(),
            result: match matched {
                Some(_) => Presence::Found,
                None if sought.contains(&entry.name) => Presence::Missing,
                None => Presence::NotSeen,
            },
            candidate: matched.map(|(place, _)| place + 1),
            text: shown.text().to_owned(),
            grade: shown.grade,
            is_override: shown.is_override,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PageState {
    Ok,
    Skipped,
    /// It could be read, but not all its entries were found.
    #[strum(to_string = "INCOMPLETE")]
    Incomplete,
    #[strum(to_string = "BROKEN")]
    Broken,
}

#[derive(Serialize)]
pub struct PageFinding {
    pub page: Stop,
    pub state: PageState,
    pub detail: Option<String>,
    /// The entries that should have been on it, and were found nowhere.
    pub missing: BTreeSet<String>,
    pub screenshot: Option<Screenshot>,
    /// The page's own requests for data, among which a renamed one can be found.
    pub operations: BTreeSet<String>,
    /// Those of its requests that the guard blocked.
    pub blocked_requests: Vec<String>,
    /// Those among them that the pack does not know, and that the page may need.
    pub unknown_requests: Vec<String>,
    /// It is broken by the site's own error or slowness, which no mend helps.
    #[serde(skip)]
    pub(super) is_slow: bool,
    #[serde(skip)]
    pub(super) structure: Option<Structure>,
}

impl PageFinding {
    /// Until the tour is over `missing` holds all that was sought, since a later page may show an entry.
    pub(super) fn settle(&mut self, entries: &[EntryFinding]) {
        self.missing.retain(|name| {
            entries.iter().any(|each| each.entry == *name && each.result == Presence::Missing)
        });
        if self.state == PageState::Ok && !self.missing.is_empty() {
            let names = Vec::from_iter(self.missing.iter().map(String::as_str)).join(", ");
            (self.state, self.detail) = (PageState::Incomplete, Some(format!("not found are {names}")));
        }
    }
}

#[derive(Serialize)]
pub struct WriteFinding {
    pub page: WritePage,
    /// All that it needs was found, which also ends a suspension.
    pub possible: bool,
    pub lacking: Vec<String>,
    pub was_suspended: bool,
}

impl Checkup {
    /// For a bug report. Details are left out, since an error can quote the site.
    pub fn bundle(&self, mends: &[KeptMend]) -> Value {
        let page = |finding: &PageFinding| {
            json!({
                "page": finding.page,
                "state": finding.state,
                "operations": finding.operations,
                "structure": finding.structure,
            })
        };
        // A person's own override may hold a real id. A mend never does.
        let entry = |finding: &EntryFinding| {
            json!({
                "entry": finding.entry,
                "result": finding.result,
                "candidate": finding.candidate,
                "is_override": finding.is_override,
            })
        };
        json!({
            "pages": self.pages.iter().map(page).collect::<Value>(),
            "mends": mends,
            "entries": self.entries.iter().map(entry).collect::<Value>(),
        })
    }
}
