//! The messaging readers: pure functions from a page's HTML, or one of its responses, to domain values.
//!
//! What a reader does not recognise is an [`Unreadable`](super::Unreadable), never an empty list.
//! An optional fact that the page does not settle is `None`.

mod html;
mod intent;
mod reconcile;
mod response;
mod text;
mod time;

pub use html::{inbox_html, thread_html};
pub use intent::intent;
pub use reconcile::{reconcile_inbox, reconcile_thread};
pub use response::{inbox_response, plain_id, site_errors, thread_response};
pub use time::Clock;
