//! A user's own candidates, which are tried before the built-in ones.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::{Candidate, MendFile, Pack, PackError, read};

const LARGEST_FILE: u64 = 1 << 20;

/// The files that hold for every account.
pub fn override_files(folder: &Path) -> Result<Vec<PathBuf>, PackError> {
    Ok(toml_files(folder)?.into_iter().filter(|file| MendFile::at(file).is_none()).collect())
}

/// Every `*.toml` in `folder`, by name. Editors' hidden copies are left out.
pub(super) fn toml_files(folder: &Path) -> Result<Vec<PathBuf>, PackError> {
    let mut files: Vec<_> = match fs::read_dir(folder) {
        Ok(listing) => listing.flatten().map(|file| file.path()).collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(PackError::new(folder, error)),
    };
    files.retain(|file| {
        file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
            && file.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    files.sort();
    Ok(files)
}

pub(super) fn text_of(file: &Path) -> io::Result<String> {
    let mut source = fs::File::open(file)?.take(LARGEST_FILE + 1);
    let text = io::read_to_string(&mut source);
    if source.limit() == 0 { Err(io::Error::other("it is larger than the limit of 1 MiB")) } else { text }
}

impl Pack {
    pub fn with_overrides(folder: &Path) -> Result<Self, PackError> {
        Self::built_in().with_files(&override_files(folder)?)
    }

    /// A copy in which these files' candidates go first.
    pub fn with_files(&self, files: &[PathBuf]) -> Result<Self, PackError> {
        let mut pack = self.afresh();
        for file in files {
            pack.mend(file, &text_of(file).map_err(|error| PackError::new(file, error))?)?;
        }
        Ok(pack)
    }

    pub(super) fn mend(&mut self, file: &Path, text: &str) -> Result<(), PackError> {
        for (name, written) in read(file, text)? {
            for candidate in written.into_iter().rev() {
                let line =
                    text.bytes().take(candidate.span().start).filter(|byte| *byte == b'\n').count() + 1;
                self.prefer(&name, candidate.into_inner())
                    .map_err(|problem| PackError::new(file, format!("line {line}: {problem}")))?;
            }
        }
        Ok(())
    }

    fn prefer(&mut self, name: &str, mut new: Candidate) -> Result<(), String> {
        if new.kind() == "pattern" {
            regex::Regex::new(new.text()).map_err(|error| error.to_string())?;
        }
        let unknown = format!("the pack has no entry `{name}`; `airbnb-gateway selectors` lists them");
        let known = &mut self.entries.get_mut(name).ok_or(unknown)?.candidates;
        let model = known.last().expect("every entry has a candidate");
        if new.kind() != model.kind() {
            return Err(format!("`{name}` takes a `{}`, not a `{}`", model.kind(), new.kind()));
        }
        // Without its placeholder a selector would find the same cell for every night.
        if let Some(part) = model.placeholders().find(|part| new.placeholders().all(|own| own != *part)) {
            return Err(format!("`{name}` needs the placeholder {{{part}}}"));
        }
        if let Some(part) = new.placeholders().find(|part| model.placeholders().all(|own| own != *part)) {
            return Err(format!("`{name}` has no placeholder {{{part}}}"));
        }
        let is_needed = |group: &&str| known.iter().all(|other| other.groups().contains(group));
        if let Some(group) =
            model.groups().into_iter().filter(is_needed).find(|group| !new.groups().contains(group))
        {
            return Err(format!("`{name}` needs the group (?<{group}>…)"));
        }
        new.is_override = true;
        known.insert(0, new);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(entry: &str, field: &str) -> Result<Pack, String> {
        let mut pack = Pack::built_in();
        let text = format!(
            "\u{feff}# Mine.\r\n\r\n[[{entry}]]\r\n{field}\r\ngrade = 'A'\r\nseen = 'my account'\r\n"
        );
        pack.mend(Path::new("mine.toml"), &text).map(|()| pack).map_err(|error| error.to_string())
    }

    #[test]
    fn an_override_goes_first_and_is_known_to_have_matched() {
        let pack = mended("panel.save", "pattern = '^Salva$'").unwrap();
        let entry = pack.entry("panel.save");
        assert!(
            entry.matched().is_none() && entry.is_match("Save") && !entry.matched().unwrap().1.is_override
        );
        assert!(entry.is_match("Salva") && entry.matched().unwrap().1.is_override);
    }

    #[test]
    fn a_bad_override_is_refused_with_its_line_and_its_cause() {
        for (entry, field, line, cause) in [
            ("composer.sned", "css = 'button'", 3, "no entry `composer.sned`"),
            ("composer.send", "pattern = 'Send'", 3, "takes a `css`"),
            ("composer.send", "css = 'button[['", 3, "is not a CSS selector"),
            ("panel.save", "pattern = '(Save'", 3, "unclosed group"),
            ("composer.send", "css = button", 4, "quoted"),
            ("grid.cell", "css = '[data-day=\"{date}\"]'", 3, "needs the placeholder {listing}"),
            ("address.inbox", "path = '/inbox/{guest}'", 3, "has no placeholder {guest}"),
            ("grid.row_id", "pattern = '^row-(.+)'", 3, "needs the group (?<listing>"),
        ] {
            let error = mended(entry, field).unwrap_err();
            assert!(error.contains(&format!("line {line}")) && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn each_built_in_file_could_be_copied_as_an_override() {
        let mut pack = Pack::built_in();
        let folder = &super::super::BUILT_IN;
        for file in folder.files().chain(folder.dirs().flat_map(|words| words.files())) {
            pack.mend(file.path(), file.contents_utf8().unwrap()).unwrap();
        }
        assert!(pack.entries().all(|entry| entry.candidates[0].is_override));
    }
}
