//! A page object for each of the site's pages. Acting is async; reading is a pure function from
//! HTML or JSON to domain values.

pub mod calendar;
pub mod checkup;
mod composer;
mod error;
mod extras;
pub mod fallback;
mod gates;
mod inbox;
mod inbox_rows;
mod inbox_view;
mod language;
mod press;
pub mod read;
mod requests;
mod reservations;
mod sign_in;
mod sources;
mod thread;
mod thread_responses;
mod thread_waits;
mod unreadable;
mod visit;
mod writes;

pub use composer::Composer;
pub use error::PageError;
pub use inbox::InboxPage;
pub use inbox_view::InboxView;
pub use press::Ready;
pub use reservations::ReservationsPage;
pub use sign_in::{SignInPage, sign_in_url};
pub use sources::Reading;
pub use thread::{Need, ThreadPage};
pub use unreadable::Unreadable;
pub use visit::{Purpose, Visit};
