//! Where the schedules learn of stays: the site's reservations, or in the rules' tests a site in memory.

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use crate::{
    domain::{Account, Code, Reservation},
    operations::{BookingsQuery, Reads},
    runtime::{Failure, Result},
};

/// When the reading began, and all that it showed.
pub type StaysRead = (DateTime<Utc>, Vec<Reservation>);

#[async_trait]
pub trait Stays: Send + Sync {
    /// The last reading that anyone made, if it began after `after`.
    async fn stored(&self, account: &Account, after: Option<DateTime<Utc>>) -> Result<Option<StaysRead>>;
    async fn all(&self, account: &Account) -> Result<StaysRead>;
    /// Live, and with its thread if that can be found.
    async fn one(&self, account: &Account, code: &str) -> Result<Option<Reservation>>;
}

#[async_trait]
impl Stays for Reads {
    async fn stored(&self, account: &Account, after: Option<DateTime<Utc>>) -> Result<Option<StaysRead>> {
        self.stored_stays(account, after).await
    }

    async fn all(&self, account: &Account) -> Result<StaysRead> {
        let read = self.live_bookings(account, &BookingsQuery::all(), false).await?;
        Ok((read.read_at, read.value.bookings))
    }

    async fn one(&self, account: &Account, code: &str) -> Result<Option<Reservation>> {
        let query = BookingsQuery { id: Some(code.parse()?), ..BookingsQuery::default() };
        let mut found = match self.live_bookings(account, &query, false).await {
            Err(failure) if failure.problem.code == Code::NotFound => return Ok(None),
            read => read?.value,
        };
        if found.dom_bookings.iter().any(|shown| shown.reservation_id == code) {
            let why = format!("the page and its responses disagree about the stay {code}");
            return Err(Failure::new(Code::StayUnsure, why));
        }
        Ok(found.bookings.pop())
    }
}
