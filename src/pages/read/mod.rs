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
mod told;
#[cfg(test)]
mod told_tests;

pub use date::{month as month_named, written_date};
pub use html::{Html, document, inbox_beside, inbox_in, thread_html_as_drawn, thread_in};
#[cfg(test)]
pub use html::{inbox_html, thread_html};
pub use ical::ical;
pub use intent::intent;
pub use money::{currencies_of_sign, exact_money, money};
pub use reconcile::{reconcile_inbox, reconcile_thread};
pub use reservations::{
    ToldPage, reservations_csv, reservations_html, reservations_in, reservations_response,
};
pub use response::{
    holds_an_inbox, inbox_response, inbox_viewer, plain_id, site_errors, thread_refusal, thread_response,
    thread_responses,
};
pub use text::plain;
pub use time::Clock;
pub use told::{Shortfall, Told};
