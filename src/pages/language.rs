//! The page's language, and the error for one that the pack has no words for.

use super::{PageError, Unreadable, Visit};
use crate::selectors::Entry;

impl Unreadable {
    /// Blames the language if `known`, an entry that lists the languages of a set of words, lacks `tag`.
    pub(super) fn in_language(self, known: &Entry, tag: Option<&str>) -> Self {
        let Some(language) = tag.and_then(primary).filter(|language| !known.names(language)) else {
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

    /// The error for something that is found by its words and was not.
    #[allow(dead_code)]
    pub(super) async fn lacking_words(&self, known: &Entry, unreadable: Unreadable) -> PageError {
        unreadable.in_language(known, self.language().await.as_deref()).into()
    }
}

/// `fr` of `fr-CA`. Anything else is no tag, and stays out of our messages.
fn primary(tag: &str) -> Option<String> {
    let first = tag.trim().split(['-', '_']).next()?.to_ascii_lowercase();
    ((2..=3).contains(&first.len()) && first.bytes().all(|b| b.is_ascii_lowercase())).then_some(first)
}
