//! The use cases, as services that each hold only what they use. Every rule lives here or in the domain;
//! the adapters have none.

mod accounts;
mod audit;
mod cluster;
pub mod desk;
pub mod doctor;
mod events;
mod fallback;
mod gateway;
pub mod import;
mod inspection;
mod ledger;
mod memory;
mod monitor;
mod read;
mod report;
mod schedules;
mod templates;
mod timetable;
mod write;

#[cfg(test)]
pub use self::timetable::stays::{Stays, StaysRead};
use self::{
    accounts::{AccountAdmin, access::Access},
    cluster::peers::Peers,
    events::{alerts::Alerts, webhooks::Webhooks},
    fallback::Fallback,
    ledger::Ledger,
    memory::Memory,
    read::{Reads, listing_names::ListingNames},
    write::queue::Queue,
};
pub use self::{
    accounts::{
        access::console::{SESSION_LIFETIME, SessionId},
        status::AccountStatus,
    },
    audit::history::{Found, SearchRequest, export::LedgerFormat},
    cluster::peers::{Forwarded, Subject},
    fallback::{BrowserStatus, FallbackTab, Tool, ToolResult},
    gateway::Gateway,
    inspection::Inspection,
    read::{
        Reader,
        calendar::CalendarQuery,
        inbox::{InboxFilter, InboxOrder, InboxQuery},
        reservations::BookingsQuery,
        thread::ThreadQuery,
    },
    write::{
        approve::Acceptance,
        consent::{Consent, Submitted},
        follow_up::Amendment,
        propose::{
            calendar::ChangeOptions,
            reply::{Basis, COMPOSER_WAS_TAKEN, ReplyRequest},
        },
    },
};
pub use crate::{
    browser::VIEWPORT,
    evidence::{Difference, Region},
    pages::{fallback::SnapshotQuery, mend::Candidate},
    store::BrowserCall,
};
