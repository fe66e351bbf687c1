//! The reads that the console makes of every account at once, wherever each lives.

use chrono::{Days, Utc};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    domain::{Account, Caller, Code, Flag, Night, Nights, Reservation, ThreadSummary},
    operations::{
        BookingsQuery, CalendarQuery, Caveats, Failure, Gateway, InboxFilter, InboxOrder, InboxQuery, Read,
        Result,
    },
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

impl Gateway {
    pub async fn latest_threads(
        &self,
        caller: &Caller,
        account: &Account,
        limit: usize,
    ) -> Result<Read<LatestThreads>> {
        let query = InboxQuery {
            limit: Some(limit),
            offset: None,
            filter: InboxFilter::All,
            order: InboxOrder::Latest,
            listing_id: None,
            archived: false,
        };
        let here = async {
            let read = self.check_inbox(account, &query, false).await?;
            Ok(read.map(|inbox| LatestThreads { threads: inbox.threads, has_more: inbox.has_more }))
        };
        self.at_home(caller, account, &format!("messages?limit={limit}&order=latest"), here).await
    }

    pub async fn todays_stays(&self, caller: &Caller, account: &Account) -> Result<Read<Stays>> {
        let from = account.today(Utc::now());
        let to = from + Days::new(1);
        let query = BookingsQuery { from: Some(from), to: Some(to), ..BookingsQuery::default() };
        let here = async {
            Ok(self.bookings(account, &query, false).await?.map(|found| Stays { bookings: found.bookings }))
        };
        self.at_home(caller, account, &format!("reservations?from={from}&to={to}"), here).await
    }

    pub async fn flagged_nights(
        &self,
        caller: &Caller,
        account: &Account,
        days: Nights,
    ) -> Result<Read<FlaggedNights>> {
        let (from, to) = (days.first(), days.last() + Days::new(1));
        let query = CalendarQuery { from: Some(from), to: Some(to), listing_id: None, nights: true };
        let here = async {
            let read = self.inspect_calendar(account, &query, false).await?;
            Ok(read
                .map(|found| FlaggedNights { nights: found.nights.unwrap_or_default(), flags: found.flags }))
        };
        self.at_home(caller, account, &format!("calendar?from={from}&to={to}&nights=true"), here).await
    }

    /// `route` is the API's way of asking for what `here` reads.
    async fn at_home<T: DeserializeOwned>(
        &self,
        caller: &Caller,
        account: &Account,
        route: &str,
        here: impl Future<Output = Result<Read<T>>>,
    ) -> Result<Read<T>> {
        let Some(home) = self.elsewhere(account) else { return here.await };
        let body = self.ask(home, caller, &format!("/tools/airbnb/{route}&account={}", account.name)).await?;
        // The parser's own message could quote a guest.
        let foreign =
            |_| Failure::new(Code::Internal, format!("node `{home}` answered as another release does"));
        let Answer { value, caveats } = serde_json::from_slice(&body).map_err(foreign)?;
        Ok(Read { value, caveats, screenshots: Vec::new() })
    }
}
