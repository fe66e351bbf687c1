//! The selector pack: all that we know of the site's addresses, markup, operations and words.
//!
//! The pack is TOML, built into the binary from `selectors/`. `[[group.entry]]` adds a candidate
//! to the entry `group.entry`. Each language's file adds its own candidates to the same entries.

mod entry;

use std::{collections::BTreeMap, fs, io, path::Path};

use include_dir::{Dir, include_dir};

pub use entry::{Candidate, Entry};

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
            for entry in read(file.path(), text).expect("the built-in pack is valid") {
                match entries.get_mut(&entry.name) {
                    Some(known) => known.candidates.extend(entry.candidates),
                    None => drop(entries.insert(entry.name.clone(), entry)),
                }
            }
        }
        Self { entries }
    }

    /// The built-in pack, with the candidates of every `*.toml` in `folder` tried first.
    pub fn with_overrides(folder: &Path) -> Result<Self, PackError> {
        let mut pack = Self::built_in();
        let mut files: Vec<_> = match fs::read_dir(folder) {
            Ok(listing) => listing.flatten().map(|file| file.path()).collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(PackError::new(folder, error)),
        };
        files.retain(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")));
        files.sort();
        for file in files {
            let text = fs::read_to_string(&file).map_err(|error| PackError::new(&file, error))?;
            for entry in read(&file, &text)? {
                pack.prefer(entry).map_err(|problem| PackError::new(&file, problem))?;
            }
        }
        Ok(pack)
    }

    fn prefer(&mut self, entry: Entry) -> Result<(), String> {
        let name = &entry.name;
        let known = self.entries.get_mut(name).ok_or(format!("the pack has no entry `{name}`"))?;
        if !entry.candidates.iter().all(|new| new.same_kind(&known.candidates[0])) {
            return Err(format!("`{name}` takes another kind of candidate"));
        }
        known.candidates.splice(0..0, entry.candidates);
        Ok(())
    }

    /// # Panics
    /// If the pack has no such entry. A test checks every name that the source uses.
    pub fn entry(&self, name: &str) -> &Entry {
        self.entries.get(name).unwrap_or_else(|| panic!("the pack has no entry `{name}`"))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }
}

fn read(file: &Path, text: &str) -> Result<Vec<Entry>, PackError> {
    let groups: BTreeMap<String, BTreeMap<String, Vec<Candidate>>> =
        toml::from_str(text).map_err(|error| PackError::new(file, error))?;
    let entries = groups.into_iter().flat_map(|(group, entries)| {
        entries
            .into_iter()
            .map(move |(name, candidates)| Entry { name: format!("{group}.{name}"), candidates })
    });
    Ok(entries.collect())
}
