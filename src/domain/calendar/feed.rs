//! What a listing's iCal feed says.

use chrono::NaiveDate;

/// Nights that the feed shows as taken. It does not tell a host's block from a rule's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeedEvent {
    pub from: NaiveDate,
    /// Exclusive.
    pub to: NaiveDate,
    pub reserved: bool,
    pub reservation_id: Option<String>,
}
