//! A page object for each of the site's pages. Acting is async; reading is a pure function from
//! HTML or JSON to domain values.

pub mod calendar;
pub mod checkup;
mod error;
pub mod fallback;
mod gates;
mod guard;
mod language;
pub mod mend;
mod messaging;
mod press;
pub mod read;
mod reservations;
mod sign_in;
mod sources;
mod unreadable;
mod visit;
mod watch;
pub mod writing;

pub use error::PageError;
pub use guard::BlockedRequest;
use messaging::Composer;
pub use messaging::{InboxPage, InboxView, Need, ThreadPage, thread_url};
use press::Ready;
pub use reservations::ReservationsPage;
pub use sign_in::{SignInPage, sign_in_url};
pub use sources::Reading;
pub use unreadable::Unreadable;
pub use visit::{Pace, Purpose, Visit};
