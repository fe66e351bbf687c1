//! A day's arrivals and departures, and who waits.

use chrono::{Days, NaiveDate};

use super::{
    Reader, Reads,
    inbox::{InboxFilter, InboxQuery},
    reservations::BookingsQuery,
};
use crate::{
    domain::Movements,
    runtime::{Read, Result},
    wire::TodayResult,
};

/// How far down the inbox a waiting guest is found.
pub const THREADS_LOOKED_AT: usize = 200;

impl Reads {
    /// As old as the older of its two readings.
    pub async fn today(
        &self,
        reader: &Reader,
        date: NaiveDate,
        screenshot: bool,
    ) -> Result<Read<TodayResult>> {
        let stays = BookingsQuery { from: Some(date), to: Some(date + Days::new(1)), ..BookingsQuery::all() };
        let mut read = Box::pin(self.bookings(reader, &stays, screenshot)).await?;
        let waiting =
            InboxQuery { filter: InboxFilter::AwaitingReply, ..InboxQuery::latest(Some(THREADS_LOOKED_AT)) };
        let inbox = Box::pin(self.inbox(reader, &waiting, screenshot)).await?;
        read.caveats.add(&inbox.caveats);
        read.screenshots.extend(inbox.screenshots);
        read.read_at = read.read_at.min(inbox.read_at);
        let mut waiting = inbox.value.threads;
        // Without times, the bottom of the site's list has waited longest.
        waiting.reverse();
        waiting.sort_by_key(|thread| thread.waiting_since);
        Ok(read.map(|found| TodayResult { date, movements: Movements::on(date, &found.bookings), waiting }))
    }
}
