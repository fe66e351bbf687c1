//! What a reader says when it does not know what it is looking at.

use crate::{domain::Locale, selectors::Entry};

const PAST_LIMIT: &str = "past a limit";

/// Markup or a response that the pack and the readers do not cover.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{entry}: {problem}")]
pub struct Unreadable {
    /// The pack entry, or the response's field, that let us down.
    pub entry: String,
    /// Never holds a guest's text.
    pub problem: String,
}

impl Unreadable {
    pub fn new(entry: &str, problem: impl ToString) -> Self {
        Self { entry: entry.to_owned(), problem: problem.to_string() }
    }

    /// The input is too large or too deep for any reader.
    pub fn past_limit(problem: impl ToString) -> Self {
        Self::new(PAST_LIMIT, problem)
    }

    pub fn is_past_limit(&self) -> bool {
        self.entry == PAST_LIMIT
    }

    /// Blames the language if `known`, an entry that lists the languages of a set of words, lacks `tag`.
    pub(super) fn in_language(self, known: &Entry, tag: Option<&str>) -> Self {
        let locale = tag.and_then(|tag| tag.parse::<Locale>().ok());
        let Some(language) = locale.as_ref().map(Locale::language).filter(|language| !known.names(language))
        else {
            return self;
        };
        let problem = format!(
            "{}; the page is in `{language}`, and the words for that language are missing. Set the account \
             to one of {}, or add the words and a `{}` entry to `selectors/{language}.toml` in the data \
             directory (see docs/selectors.md)",
            self.problem,
            Vec::from_iter(known.texts()).join(", "),
            known.name,
        );
        Self { problem, ..self }
    }
}
