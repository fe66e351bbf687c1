//! Listings, their calendars, and a change to them.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Cell, Change, FeedDifference, Flag, Listing, ListingId, Night, NightChange, NightResult, PriceBounds,
    Skipped, Source, Span,
};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ListingsResult {
    pub listings: Vec<Listing>,
}

/// `to` is exclusive.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Range {
    pub from: NaiveDate,
    pub to: NaiveDate,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CalendarResult {
    pub range: Range,
    /// In the account's time zone.
    #[serde(default)]
    pub today: NaiveDate,
    pub spans: Vec<Span>,
    pub flags: Vec<Flag>,
    /// The listings' titles by their ids, as far as they are known, each with its nickname in brackets.
    #[schema(value_type = BTreeMap<String, String>)]
    pub listing_names: BTreeMap<ListingId, String>,
    /// By listing, for those that have a floor or a ceiling.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = BTreeMap<String, PriceBounds>)]
    pub price_bounds: BTreeMap<ListingId, PriceBounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nights: Option<Vec<Night>>,
    pub source: Source,
    /// The cells that disagree with the page's responses, which the rest follows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dom_nights: Vec<Cell>,
    /// One for each listing whose iCal feed is in the settings.
    pub feeds: Vec<FeedCheck>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct HistoryResult {
    /// The latest seen first.
    pub changes: Vec<NightChange>,
    /// There are older ones: narrow the listing or the days.
    pub has_more: bool,
    #[schema(value_type = BTreeMap<String, String>)]
    pub listing_names: BTreeMap<ListingId, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FeedState {
    Agrees,
    Differs,
    /// It holds no event although nights are taken. That is no word of any cancellation.
    Empty,
    Unavailable,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FeedCheck {
    pub listing_id: ListingId,
    pub state: FeedState,
    /// Why it is unavailable.
    pub detail: Option<String>,
    pub differences: Vec<FeedDifference>,
}

/// A body for `POST /tools/airbnb/calendar/changes`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CalendarRequest {
    pub changes: Vec<Change>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct CalendarPreview {
    /// What is planned, in one sentence for a host.
    #[serde(default)]
    pub summary: Option<String>,
    /// The nights that were asked for and are left as they are.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    pub before: Vec<Night>,
    /// As planned until the operation ends, and then as seen. A night that was pressed and never
    /// seen again is left out.
    pub after: Vec<Night>,
    /// Restores each night's own earlier value. Null if nothing was, or would be, written.
    pub inverse: Option<CalendarRequest>,
    /// What became, or is to become, of each named night.
    pub results: Vec<NightResult>,
    /// Prices that move by more than half, or are held at a floor or a ceiling.
    pub flags: Vec<Flag>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DryRun {
    /// Always true.
    pub dry_run: bool,
    /// The exact nights and prices that the request comes to.
    #[serde(default)]
    pub changes: Vec<Change>,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    pub listing_names: BTreeMap<ListingId, String>,
    #[serde(flatten)]
    pub preview: CalendarPreview,
}
