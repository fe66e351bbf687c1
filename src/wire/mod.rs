//! What travels between the service and its callers. REST sends these types, and MCP and the command line decode them.

mod calendar;
mod caveats;
mod messages;
mod operation;
mod reservations;
mod screenshot;

pub use calendar::{
    CalendarPreview, CalendarRequest, CalendarResult, FeedCheck, FeedState, ListingsResult, Range,
};
pub use caveats::{Caveats, Lack};
pub use messages::{DedupeResult, InboxResult, LastInbound, ThreadResult, VerifyResult};
pub use operation::{PressReport, Report};
pub use reservations::BookingsResult;
pub use screenshot::Screenshot;
