//! The page's language, and the error for one that the pack has no words for.

use super::{PageError, Unreadable, Visit};
use crate::{domain::Locale, selectors::Entry};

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
