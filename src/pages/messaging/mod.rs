//! The messaging page: the inbox, the open thread and its composer.

mod backlog;
mod composer;
mod inbox;
mod inbox_rows;
mod inbox_view;
mod list;
pub(super) mod mend;
mod scrollback;
mod thread;
mod thread_sources;
mod thread_waits;

use std::time::Duration;

pub use composer::Composer;
pub(super) use composer::visible;
pub use inbox::InboxPage;
pub use inbox_view::InboxView;
pub use thread::{Need, ThreadPage, thread_url};

use super::PageError;
use crate::domain::Code;

/// For what is drawn already, and may only be filling in.
const MOMENT: Duration = Duration::from_secs(1);

/// A page that we can read and that has not finished. A new load may do better.
fn slow(what: &str) -> PageError {
    PageError::new(Code::SiteError, format!("the site is slow: {what}"))
}
