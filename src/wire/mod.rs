//! What travels between the service and its callers. REST sends these types, and MCP and the command line decode them.

mod answer;
mod calendar;
mod caveats;
mod lists;
mod messages;
mod operation;
mod problem;
mod requests;
mod reservations;
mod schedules;
mod screenshot;

pub use answer::{ChangesAnswer, OneOfSeveral, OperationAnswer, ReadAnswer, SeveralAnswer};
pub use calendar::{
    CalendarPreview, CalendarRequest, CalendarResult, DryRun, FeedCheck, FeedState, HistoryResult,
    ListingsResult, Range,
};
pub use caveats::{Caveats, Lack};
pub use lists::{Operations, PendingApproval, PendingApprovals, Unsettled};
pub use messages::{
    DedupeResult, DoneResult, FoundThread, InboxResult, LastInbound, Match, SearchResult, Searched,
    ThreadResult, VerifyResult,
};
pub use operation::{PressReport, Report};
pub use problem::{Escalation, ProblemDetails, REST};
pub use requests::{
    AcceptBody, AcceptSeveralBody, ChangesBody, DoneBody, DraftBody, EditBody, FollowUpBody, ResolveBody,
    RetryBody, SendBody,
};
pub use reservations::{BookingsResult, TodayResult};
pub use schedules::{
    ChangedMessage, FactsResult, ListingFacts, RemoveScheduleBody, ScheduleBody, ScheduleReport,
    SchedulesResult, UpcomingBody, UpcomingMessage, UpcomingResult,
};
pub use screenshot::Screenshot;
