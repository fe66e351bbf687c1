//! The overrides that `doctor --mend` writes. The site shows accounts different pages, so each file holds
//! for the one account that its name gives: `mended.ACCOUNT.GROUP.ENTRY.toml`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Entry, Pack, PackError, overrides, read};

/// One new candidate for an entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Override {
    pub entry: String,
    /// The field that it is written in, such as `css`.
    pub kind: &'static str,
    pub text: String,
}

impl Override {
    pub fn of(entry: &Entry, text: impl Into<String>) -> Self {
        Self { entry: entry.name.clone(), kind: entry.candidates[0].kind(), text: text.into() }
    }

    /// As in a file. It was seen on the live page, which is grade A.
    pub fn written(&self, seen: &str) -> String {
        let (text, seen) = (toml::Value::from(&*self.text), toml::Value::from(seen));
        format!("[[{}]]\n{} = {text}\ngrade = \"A\"\nseen = {seen}\n", self.entry, self.kind)
    }
}

impl Pack {
    /// A copy in which these go first, to try them with.
    pub fn with(&self, overrides: &[Override]) -> Result<Self, PackError> {
        let (mut pack, text) = (self.afresh(), overrides.iter().map(|each| each.written("on trial")));
        pack.mend(Path::new("on trial"), &text.collect::<String>()).map(|()| pack)
    }
}

#[derive(Debug, Clone)]
pub struct MendFile {
    pub path: PathBuf,
    pub account: String,
    /// Its first entry, by which a person names it.
    pub name: String,
}

impl MendFile {
    pub fn new(folder: &Path, account: &str, name: &str) -> Self {
        let path = folder.join(format!("mended.{account}.{name}.toml"));
        Self { path, account: account.into(), name: name.into() }
    }

    pub(super) fn at(path: &Path) -> Option<Self> {
        let middle = path.file_name()?.to_str()?.strip_prefix("mended.")?.strip_suffix(".toml")?;
        let [entry, group, account] = middle.rsplitn(3, '.').collect::<Vec<_>>()[..] else { return None };
        Some(Self { path: path.into(), account: account.into(), name: format!("{group}.{entry}") })
    }

    pub fn all_of(folder: &Path, account: &str) -> Result<Vec<Self>, PackError> {
        let files = overrides::toml_files(folder)?;
        Ok(files.iter().filter_map(|file| Self::at(file)).filter(|file| file.account == account).collect())
    }

    /// Its overrides, and where the first of them was seen.
    pub fn read(&self) -> Result<(Vec<Override>, String), PackError> {
        let text = overrides::text_of(&self.path).map_err(|error| PackError::new(&self.path, error))?;
        let (mut all, mut seen) = (Vec::new(), None);
        for (entry, candidates) in read(&self.path, &text)? {
            for candidate in candidates.into_iter().map(toml::Spanned::into_inner) {
                all.push(Override {
                    entry: entry.clone(),
                    kind: candidate.kind(),
                    text: candidate.text().into(),
                });
                seen.get_or_insert(candidate.seen);
            }
        }
        Ok((all, seen.unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_name_gives_its_account_and_a_persons_own_file_has_none() {
        let file = MendFile::at(&MendFile::new(Path::new("."), "casa.sol", "composer.box").path).unwrap();
        assert_eq!((&*file.account, &*file.name), ("casa.sol", "composer.box"));
        for own in ["mended.toml", "mended.composer.box.toml", "mine.toml"] {
            assert!(MendFile::at(Path::new(own)).is_none(), "{own}");
        }
    }

    #[test]
    fn any_text_stays_one_candidate_and_the_first_pack_is_left_as_it_was() {
        let (pack, odd) = (Pack::built_in(), "^a'\"\n\\[\\[composer.box\\]\\]$");
        let tried = pack.with(&[Override::of(pack.entry("panel.save"), odd)]).unwrap();
        assert_eq!(tried.entry("panel.save").texts().next(), Some(odd));
        assert!(!pack.entry("panel.save").candidates[0].is_override);
    }
}
