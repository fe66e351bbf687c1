//! Listings and their calendars.

use backon::Retryable;
use chrono::{Days, NaiveDate, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Failure, Gateway, Read, Result, session::second_tries};
use crate::{
    domain::{Account, Code, Flag, FlagKind, Listing, ListingId, Night, Nights, Span, flags, horizon, spans},
    pages::{Purpose, calendar::Grid},
};

const DEFAULT_DAYS: Days = Days::new(60);
const FURTHEST_BACK: Days = Days::new(365);

pub struct CalendarQuery {
    pub from: Option<NaiveDate>,
    /// Exclusive.
    pub to: Option<NaiveDate>,
    pub listing_id: Option<ListingId>,
    pub nights: bool,
}

#[derive(Serialize, ToSchema)]
pub struct ListingsResult {
    pub listings: Vec<Listing>,
}

/// `to` is exclusive.
#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct Range {
    pub from: NaiveDate,
    pub to: NaiveDate,
}

#[derive(Serialize, ToSchema)]
pub struct CalendarResult {
    pub range: Range,
    pub spans: Vec<Span>,
    pub flags: Vec<Flag>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nights: Option<Vec<Night>>,
}

impl Gateway {
    pub async fn list_listings(&self, account: &Account, screenshot: bool) -> Result<Read<ListingsResult>> {
        let read = || async {
            let session = self.session(&account.name).await?;
            let visit = session.visit(Purpose::Read).await?;
            let outcome = async {
                let listings = Grid::open(&visit).await?.listings().await?;
                Ok((ListingsResult { listings }, Vec::new()))
            }
            .await;
            session.end_read(visit, outcome, screenshot).await
        };
        read.retry(second_tries()).when(|failure| failure.passing).await
    }

    pub async fn inspect_calendar(
        &self,
        account: &Account,
        query: &CalendarQuery,
        screenshot: bool,
    ) -> Result<Read<CalendarResult>> {
        let (range, wanted) = range(query, account.today(Utc::now()))?;
        let read = || async {
            let session = self.session(&account.name).await?;
            let visit = session.visit(Purpose::Read).await?;
            let outcome = async {
                let mut grid = Grid::open(&visit).await?;
                let listings = match &query.listing_id {
                    Some(listing) => vec![listing.clone()],
                    None => grid.listings().await?.into_iter().map(|listing| listing.listing_id).collect(),
                };
                let mut nights = Vec::new();
                for listing in &listings {
                    nights.extend(Vec::from(grid.nights(listing, wanted).await?));
                }
                if let Some(listing) = listings.first().filter(|_| screenshot) {
                    grid.show(listing, range.from).await?;
                }
                let flags = flags(&nights, grid.stays());
                let alarms = flags.iter().filter(|flag| flag.kind == FlagKind::DoubleBooking);
                let warnings = alarms
                    .map(|flag| format!("listing {} is double booked on {}", flag.listing_id, flag.date))
                    .collect();
                Ok((
                    CalendarResult {
                        range,
                        spans: spans(&nights),
                        flags,
                        nights: query.nights.then_some(nights),
                    },
                    warnings,
                ))
            }
            .await;
            session.end_read(visit, outcome, screenshot).await
        };
        read.retry(second_tries()).when(|failure| failure.passing).await
    }
}

fn range(query: &CalendarQuery, today: NaiveDate) -> Result<(Range, Nights)> {
    let from = query.from.unwrap_or(today);
    let (earliest, end) = (today - FURTHEST_BACK, horizon(today) + Days::new(1));
    let to = query.to.unwrap_or((from + DEFAULT_DAYS).min(end));
    let why = if from < earliest || from >= end || to > end {
        format!("the calendar can be read from {earliest} up to {end}")
    } else if to <= from {
        format!(
            "the range is empty or reversed: `to` ({to}) is exclusive and must come after `from` ({from})"
        )
    } else {
        return Ok((Range { from, to }, Nights::new(from, to - Days::new(1))?));
    };
    Err(Failure::new(Code::InvalidRequest, why))
}
