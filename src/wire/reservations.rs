//! Reservations.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Range;
use crate::domain::{Movements, Reservation, Source, ThreadSummary};

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct BookingsResult {
    /// By check-in.
    pub bookings: Vec<Reservation>,
    /// How many match, on all pages.
    pub total: usize,
    pub has_more: bool,
    pub next_offset: Option<usize>,
    pub source: Source,
    /// Set if the calendar served in place of the table. Canceled stays, and those outside this range, are then missing.
    pub calendar_range: Option<Range>,
    /// What could not be read, and why. `warnings` has these too.
    pub notes: Vec<String>,
    /// The table's own rows, where they disagree with its responses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dom_bookings: Vec<Reservation>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TodayResult {
    pub date: NaiveDate,
    #[serde(flatten)]
    pub movements: Movements,
    /// The guests who wait for a reply now, whatever the date. The longest wait comes first.
    pub waiting: Vec<ThreadSummary>,
}
