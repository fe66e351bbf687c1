//! What a part of a run, or all of it, came to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::plan::Planned;
use crate::{
    chaos::judge::{Finding, WRONGS},
    harness::*,
};

const NO_FAULT: &str = "no fault";
/// A write with several operations ends as the first of these that any of them has.
const ENDS: [&str; 6] = ["confirmed", "unconfirmed", "partial", "failed", "aborted", "refused"];

pub struct Done {
    pub planned: Planned,
    pub operations: Vec<Value>,
    /// Whether its own mishap did.
    pub was_struck: bool,
    pub met: BTreeSet<String>,
}

impl Done {
    fn end(&self) -> &'static str {
        let is_reached = |end: &&str| self.operations.iter().any(|operation| operation["state"] == *end);
        ENDS.into_iter().find(is_reached).unwrap_or("refused")
    }

    pub fn is_confirmed(&self) -> bool {
        self.end() == "confirmed"
    }

    /// It was confirmed, and one press was begun right after another, with no verdict between them.
    fn shared_a_proof(&self) -> bool {
        self.operations.iter().filter(|operation| operation["state"] == "confirmed").any(|operation| {
            let steps = items(&operation["steps"]);
            steps.windows(2).any(|pair| pair[0]["step"] == "pressed" && pair[1]["step"] == "read")
        })
    }
}

#[derive(Default)]
pub struct Figures {
    pub done: Vec<Done>,
    /// As the site received them.
    pub requests: Vec<Value>,
    pub findings: Vec<Finding>,
}

impl Figures {
    pub fn add(&mut self, part: Self) {
        self.done.extend(part.done);
        self.requests.extend(part.requests);
        self.findings.extend(part.findings);
    }

    pub fn approved(&self) -> impl Iterator<Item = &Done> {
        self.done.iter().filter(|one| one.planned.manner.approves())
    }

    /// How many approved writes met no fault, and how many of those were confirmed.
    pub fn undisturbed(&self) -> (usize, usize) {
        let calm = || self.approved().filter(|one| one.met.is_empty());
        (calm().count(), calm().filter(|one| one.is_confirmed()).count())
    }

    pub fn print(&self, title: &str) {
        let (calm, confirmed) = self.undisturbed();
        println!(
            "\n## {title}\n\n{} writes, of which {} were approved.",
            self.done.len(),
            self.approved().count()
        );
        println!("Of the {calm} that met no fault, {confirmed} were confirmed.");
        let is_wide = |request: &&Value| request["variables"]["request"]["listingIds"][1].is_string();
        println!(
            "{} runs had presses confirmed by a shared proof, and {} requests named several listings.",
            self.done.iter().filter(|one| one.shared_a_proof()).count(),
            self.requests.iter().filter(is_wide).count()
        );

        let kinds = self.done.iter().map(|one| {
            let (approved, confirmed) = (one.planned.manner.approves(), one.is_confirmed());
            let is_calm = approved && one.met.is_empty();
            (one.planned.kind, [true, approved, confirmed, is_calm, is_calm && confirmed])
        });
        table("Kind | Writes | Approved | Confirmed | Met no fault | Of those, confirmed", kinds);
        let strikes = || {
            self.done.iter().filter_map(|one| Some((one.planned.strike.as_ref()?, [true, one.was_struck])))
        };
        table("Mishap | Planned | Struck", strikes().map(|(strike, row)| (strike.name(), row)));
        table(
            "Aimed at | Planned | Struck",
            strikes().map(|(strike, row)| (format!("{:?}", strike.aim), row)),
        );
        // A write that met several mishaps counts under each.
        let met = self.approved().flat_map(|one| {
            let names = one.met.iter().map(String::as_str).chain(one.met.is_empty().then_some(NO_FAULT));
            names.map(|name| (name, ENDS.map(|end| end == one.end())))
        });
        table(&format!("Approved writes that met | {}", ENDS.join(" | ")), met);
        let requests =
            self.requests.iter().map(|one| (text(&one["operation"]), [true, one["stored"] == true]));
        table("Request at the site | Received | Stored", requests);
        println!("\n| Wrong | Found |\n|---|---|");
        for wrong in WRONGS {
            println!("| {wrong} | {} |", self.findings.iter().filter(|(kind, _)| *kind == wrong).count());
        }
    }
}

/// Counts, for each name, the cases in which each column holds.
fn table<Name: Ord + std::fmt::Display, const COLUMNS: usize>(
    heading: &str,
    cases: impl Iterator<Item = (Name, [bool; COLUMNS])>,
) {
    let mut rows = BTreeMap::new();
    for (name, case) in cases {
        let row = rows.entry(name).or_insert([0; COLUMNS]);
        row.iter_mut().zip(case).for_each(|(count, holds)| *count += usize::from(holds));
    }
    println!("\n| {heading} |\n|---|{}", "---|".repeat(COLUMNS));
    for (name, row) in rows {
        println!("| {name} | {} |", row.map(|count| count.to_string()).join(" | "));
    }
}
