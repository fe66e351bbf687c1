//! The readers: pure functions from a page, one of its responses or an export to domain values.
//!
//! What a reader does not recognise is an [`Unreadable`](super::Unreadable), never an empty list.
//! An optional fact that the page does not settle is `None`.

mod date;
#[cfg(test)]
mod formats_tests;
mod html;
mod ical;
mod intent;
mod money;
mod reconcile;
mod reservations;
mod response;
mod text;
mod time;

pub use date::written_date;
pub use html::{inbox_html, thread_html};
pub use ical::ical;
pub use intent::intent;
pub use money::{exact_money, money};
pub use reconcile::{reconcile_inbox, reconcile_thread};
pub use reservations::{reservations_csv, reservations_html, reservations_response};
pub use response::{inbox_response, plain_id, site_errors, thread_response};
pub use time::Clock;
