//! The selector pack: all that we know of the site's addresses, markup, operations and words.
//!
//! The pack is TOML, built into the binary from `selectors/`. `[[group.entry]]` adds a candidate
//! to the entry `group.entry`. Each language's file adds its own candidates to the same entries.

mod entry;
mod mended;
mod overrides;

use std::{collections::BTreeMap, path::Path};

use include_dir::{Dir, include_dir};

use toml::Spanned;

pub use entry::{Candidate, Entry, Grade};
pub use mended::{MendFile, Override};
pub use overrides::override_files;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/selectors");

#[derive(Debug, thiserror::Error)]
#[error("selector file {file}: {problem}")]
pub struct PackError {
    file: String,
    problem: String,
}

impl PackError {
    fn new(file: &Path, problem: impl ToString) -> Self {
        Self { file: file.display().to_string(), problem: problem.to_string() }
    }
}

#[derive(Debug)]
pub struct Pack {
    entries: BTreeMap<String, Entry>,
}

impl Pack {
    pub fn built_in() -> Self {
        let mut entries = BTreeMap::<String, Entry>::new();
        for file in BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files)) {
            let text = file.contents_utf8().expect("the built-in pack is UTF-8");
            for (name, written) in read(file.path(), text).expect("the built-in pack is valid") {
                let entry =
                    Entry { name, candidates: written.into_iter().map(Spanned::into_inner).collect() };
                match entries.get_mut(&entry.name) {
                    Some(known) => known.candidates.extend(entry.candidates),
                    None => drop(entries.insert(entry.name.clone(), entry)),
                }
            }
        }
        Self { entries }
    }

    /// # Panics
    /// If the pack has no such entry. A test checks every name that the source uses.
    pub fn entry(&self, name: &str) -> &Entry {
        self.entries.get(name).unwrap_or_else(|| panic!("the pack has no entry `{name}`"))
    }

    /// A copy in which nothing has matched yet.
    fn afresh(&self) -> Self {
        let copy = |(name, entry): (&String, &Entry)| {
            let candidates = entry.candidates.iter().map(Candidate::afresh).collect();
            (name.clone(), Entry { name: name.clone(), candidates })
        };
        Self { entries: self.entries.iter().map(copy).collect() }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }
}

/// An entry's candidates, each with its place in the file.
type Written = Vec<Spanned<Candidate>>;

fn read(file: &Path, text: &str) -> Result<Vec<(String, Written)>, PackError> {
    let groups: BTreeMap<String, BTreeMap<String, Written>> =
        toml::from_str(text).map_err(|error| PackError::new(file, error))?;
    let entries = groups.into_iter().flat_map(|(group, entries)| {
        entries.into_iter().map(move |(name, candidates)| (format!("{group}.{name}"), candidates))
    });
    Ok(entries.collect())
}
