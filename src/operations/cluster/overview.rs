//! The reads that the console makes of every account at once, wherever each lives.

use std::sync::Arc;

use chrono::{Days, Utc};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    domain::{Code, Flag, Night, Nights, Reservation, ThreadSummary},
    operations::{BookingsQuery, CalendarQuery, InboxFilter, InboxOrder, InboxQuery, Peers, Reader, Reads},
    runtime::{Failure, Read, Result, Runtime, ThisNode},
    wire::Caveats,
};

#[derive(Deserialize)]
pub struct LatestThreads {
    /// In the site's own order.
    pub threads: Vec<ThreadSummary>,
    pub has_more: bool,
}

#[derive(Deserialize)]
pub struct Stays {
    pub bookings: Vec<Reservation>,
}

#[derive(Deserialize)]
pub struct FlaggedNights {
    pub nights: Vec<Night>,
    pub flags: Vec<Flag>,
}

#[derive(Deserialize)]
struct Answer<T> {
    #[serde(flatten)]
    value: T,
    #[serde(flatten)]
    caveats: Caveats,
}

pub struct Overview {
    node: Arc<ThisNode>,
    reads: Arc<Reads>,
    peers: Arc<Peers>,
}

impl Overview {
    pub fn new(runtime: &Runtime, reads: Arc<Reads>, peers: Arc<Peers>) -> Arc<Self> {
        let Runtime { node, .. } = runtime.clone();
        Arc::new(Self { node, reads, peers })
    }

    pub async fn latest_threads(&self, reader: &Reader, limit: usize) -> Result<Read<LatestThreads>> {
        let query = InboxQuery {
            limit: Some(limit),
            offset: None,
            filter: InboxFilter::All,
            order: InboxOrder::Latest,
            listing_id: None,
            archived: false,
        };
        let here = async {
            let read = self.reads.inbox(reader, &query, false).await?;
            Ok(read.map(|inbox| LatestThreads { threads: inbox.threads, has_more: inbox.has_more }))
        };
        self.at_home(reader, &format!("messages?limit={limit}&order=latest"), here).await
    }

    pub async fn todays_stays(&self, reader: &Reader) -> Result<Read<Stays>> {
        let from = reader.account().today(Utc::now());
        let to = from + Days::new(1);
        let query = BookingsQuery { from: Some(from), to: Some(to), ..BookingsQuery::default() };
        let here = async {
            Ok(self
                .reads
                .bookings(reader, &query, false)
                .await?
                .map(|found| Stays { bookings: found.bookings }))
        };
        self.at_home(reader, &format!("reservations?from={from}&to={to}"), here).await
    }

    pub async fn flagged_nights(&self, reader: &Reader, days: Nights) -> Result<Read<FlaggedNights>> {
        let (from, to) = (days.first(), days.last() + Days::new(1));
        let query = CalendarQuery { from: Some(from), to: Some(to), listing_id: None, nights: true };
        let here = async {
            let read = self.reads.calendar(reader, &query, false).await?;
            Ok(read
                .map(|found| FlaggedNights { nights: found.nights.unwrap_or_default(), flags: found.flags }))
        };
        self.at_home(reader, &format!("calendar?from={from}&to={to}&nights=true"), here).await
    }

    /// `route` is the API's way of asking for what `here` reads.
    async fn at_home<T: DeserializeOwned>(
        &self,
        reader: &Reader,
        route: &str,
        here: impl Future<Output = Result<Read<T>>>,
    ) -> Result<Read<T>> {
        let (caller, account) = (reader.caller(), reader.account());
        let Some(home) = self.node.elsewhere(account) else { return here.await };
        let body =
            self.peers.ask(home, caller, &format!("/tools/airbnb/{route}&account={}", account.name)).await?;
        // The parser's own message could quote a guest.
        let foreign =
            |_| Failure::new(Code::Internal, format!("node `{home}` answered as another release does"));
        let Answer { value, caveats } = serde_json::from_slice(&body).map_err(foreign)?;
        Ok(Read { value, caveats, screenshots: Vec::new() })
    }
}
