//! `selectors`: the pack as it is in force, overrides first.

use super::table;
use crate::selectors::Pack;

pub fn run(pack: &Pack) {
    let rows = pack.entries().flat_map(|entry| {
        let candidates = entry.candidates.iter().zip(entry.texts());
        candidates.map(|(candidate, text)| {
            [entry.name.clone(), format!("{:?}", candidate.grade), format!("{text}  # {}", candidate.seen)]
        })
    });
    table::print(["ENTRY", "GRADE", "CANDIDATE"], rows);
}
