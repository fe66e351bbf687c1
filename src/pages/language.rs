//! The page's language, and the error for one that the pack has no words for.

use super::{PageError, Unreadable, Visit};
use crate::{domain::Locale, selectors::Entry};

impl Unreadable {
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

impl Visit {
    /// The page's own language tag, such as `en-GB`.
    pub(super) async fn language(&self) -> Option<String> {
        let root = self.all(self.pack.entry("language.tagged")).await.ok()?.pop()?;
        root.attributes.get("lang").cloned()
    }

    /// Whether `known` lists the page's language.
    pub(super) async fn speaks(&self, known: &Entry) -> bool {
        let locale = self.language().await.and_then(|tag| tag.parse::<Locale>().ok());
        locale.is_some_and(|locale| known.names(locale.language()))
    }

    /// The error for something that is found by its words and was not.
    pub(super) async fn lacking_words(&self, known: &Entry, unreadable: Unreadable) -> PageError {
        unreadable.in_language(known, self.language().await.as_deref()).into()
    }
}
