//! `selectors`: the pack as it is in force, overrides first.

use super::print::table;
use crate::selectors::{Candidate, Entry, Grade, Pack};

#[derive(clap::Args)]
pub struct Args {
    /// Print the table of grades, as in docs/grades.md
    #[arg(long)]
    grades: bool,
}

pub fn run(args: Args, pack: &Pack) {
    if args.grades {
        return print!("{}", grades(pack));
    }
    let rows = pack.entries().flat_map(|entry| {
        entry.candidates.iter().map(|candidate| {
            let Candidate { grade, seen, .. } = candidate;
            [entry.name.clone(), grade.to_string(), format!("{}  # {seen}", candidate.text())]
        })
    });
    table::print(["ENTRY", "GRADE", "CANDIDATE"], rows);
}

fn grades(pack: &Pack) -> String {
    let count = |grade| {
        pack.entries()
            .flat_map(|entry| &entry.candidates)
            .filter(|candidate| candidate.grade == grade)
            .count()
    };
    let [a, b, c] = [Grade::A, Grade::B, Grade::C].map(count);
    let rows: String = pack.entries().map(row).collect();
    format!(
        "# Grades\n\n\
         Made from the pack by `airbnb-gateway selectors --grades`. None of it has been tried on the live site by us.\n\
         See [Selectors](selectors.md).\n\n\
         | Grade | Evidence | Candidates |\n|---|---|---|\n\
         | A | Seen in a public capture of the real site, or in Airbnb's own script as served | {a} |\n\
         | B | From public code or notes that evidently ran against the live site, or from Airbnb's help pages | {b} |\n\
         | C | Our inference, or our translation | {c} |\n\n\
         | Entry | Kind | Its candidates' grades | The best one was seen in |\n|---|---|---|---|\n{rows}"
    )
}

fn row(entry: &Entry) -> String {
    let grades: Vec<_> = entry.candidates.iter().map(|candidate| candidate.grade.to_string()).collect();
    let best =
        entry.candidates.iter().min_by_key(|candidate| candidate.grade).expect("an entry has a candidate");
    format!(
        "| `{}` | {} | {} | {} |\n",
        entry.name,
        best.kind(),
        grades.join(" "),
        best.seen.replace('|', "\\|")
    )
}
