//! The inbox's own filters, and finding a reservation's thread with them.

use url::form_urlencoded::byte_serialize;

use super::InboxPage;
use crate::{
    domain::{ListingId, ThreadId},
    pages::{Visit, error::Result},
    selectors::Pack,
};

/// Which hosting threads to list. Only this filter keeps own trips out of a list read from the DOM.
#[derive(Debug, Clone, Default)]
pub struct InboxView {
    pub unread: bool,
    pub archived: bool,
    pub listing: Option<ListingId>,
    /// A reservation's confirmation code.
    pub code: Option<String>,
}

impl InboxView {
    pub(super) fn query(&self, pack: &Pack) -> String {
        let code: String = byte_serialize(self.code.as_deref().unwrap_or_default().as_bytes()).collect();
        let values = [("listing", self.listing.as_ref().map_or("", ListingId::as_str)), ("code", &code)];
        let filters = [
            (true, pack.entry("filter.hosting")),
            (self.unread, pack.entry("filter.unread")),
            (self.archived, pack.entry("filter.archived")),
            (self.listing.is_some(), pack.entry("filter.listing")),
            (self.code.is_some(), pack.entry("filter.code")),
        ];
        let chosen = filters.into_iter().filter(|(wanted, _)| *wanted);
        chosen.map(|(_, filter)| filter.filled(&values).swap_remove(0)).collect::<Vec<_>>().join("&")
    }
}

impl InboxPage<'_> {
    /// The thread that a search for a confirmation code finds, archived threads aside. `None` if it
    /// finds none, or several, as a page that ignores the search would. Use a tab of its own.
    pub async fn thread_of(visit: &Visit, code: &str) -> Result<Option<ThreadId>> {
        let view = InboxView { code: Some(code.to_owned()), ..InboxView::default() };
        let found = InboxPage::filtered(visit, &view).await?.read(2).await?.value.threads;
        Ok(match &found[..] {
            [only] => Some(only.thread_id.clone()),
            _ => None,
        })
    }
}
