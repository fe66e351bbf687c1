//! What the console shows of an account: drawn from the store at once, and read again in the background.

mod refresh;
mod stay;

use std::sync::Arc;

use chrono::{DateTime, Days, NaiveDate, Utc};

use self::refresh::{Need, Refresher};
pub use self::{
    refresh::{Standing, Urge},
    stay::StayView,
};
use super::{
    Memory, Peers, Reader, Reads,
    memory::{List, SeenNights},
    read::calendar::judge,
};
use crate::{
    domain::{
        Flag, KnownThread, ListingId, Movements, Night, Nights, Reservation, Stay, Thread, ThreadId, Trip,
    },
    pages::thread_url,
    runtime::{LivePack, Read, Result, Runtime},
};

/// A row of a stay that ended longer ago has its dates only once its thread has been read.
const STAYS_BACK: Days = Days::new(60);

/// Which threads a list shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folder {
    Latest,
    /// The same list, read to its end.
    All,
    Archive,
}

#[derive(Default)]
pub struct InboxView {
    /// In the site's order.
    pub threads: Vec<KnownThread>,
    pub is_whole: bool,
    pub standing: Standing,
}

pub struct DayView {
    pub movements: Movements,
    /// Whether the reservations have been read, over days that include this one.
    pub is_known: bool,
    pub inbox: InboxView,
}

pub struct ThreadView {
    pub known: Option<KnownThread>,
    pub thread: Option<Thread>,
    pub stay: Option<StayView>,
    /// Where it is on the site.
    pub url: String,
    pub standing: Standing,
}

#[derive(Default)]
pub struct CalendarView {
    /// Every listing, in the site's order.
    pub listings: Vec<ListingId>,
    pub nights: Vec<Night>,
    pub stays: Vec<Stay>,
    pub flags: Vec<Flag>,
    pub is_whole: bool,
    pub standing: Standing,
}

type Needs = Vec<(Need, Option<DateTime<Utc>>)>;

pub struct Desk {
    memory: Arc<Memory>,
    pack: Arc<LivePack>,
    refresher: Arc<Refresher>,
}

impl Desk {
    pub fn new(runtime: &Runtime, reads: Arc<Reads>, memory: Arc<Memory>, peers: Arc<Peers>) -> Arc<Self> {
        Arc::new(Self {
            refresher: Refresher::new(runtime, reads, memory.clone(), peers),
            memory,
            pack: runtime.pack.clone(),
        })
    }

    pub async fn inbox(&self, reader: &Reader, urge: Urge, folder: Folder) -> Result<InboxView> {
        let drawn_at = Utc::now();
        let (view, needs) = self.list(reader, folder).await?;
        Ok(self.refreshing(reader, (urge, drawn_at), view, needs))
    }

    pub async fn day(&self, reader: &Reader, urge: Urge, day: NaiveDate) -> Result<DayView> {
        let (account, drawn_at) = (reader.account(), Utc::now());
        let ((mut inbox, mut needs), table) =
            (self.list(reader, Folder::Latest).await?, self.memory.table(account).await?);
        // The page is as old as the older of its two readings.
        inbox.standing.read_at = inbox.standing.read_at.min(table.as_ref().map(|table| table.read_at));
        needs.swap(0, 1);
        let days = table.as_ref().map(|table| table.value.calendar_range);
        table.inspect(|table| inbox.standing.caveats.add(&table.caveats));
        Ok(DayView {
            movements: Movements::on(day, &self.memory.stays(account, Some(day), Some(day)).await?),
            is_known: days.is_some_and(|days| days.is_none_or(|days| (days.from..days.to).contains(&day)))
                && self.memory.keeps(day),
            inbox: self.refreshing(reader, (urge, drawn_at), inbox, needs),
        })
    }

    /// Has the listings read, unless that was done lately.
    pub async fn listings(&self, reader: &Reader, urge: Urge) -> Result<Standing> {
        let drawn_at = Utc::now();
        let read_at = self.memory.listings(reader.account()).await?.map(|listings| listings.read_at);
        // They are read once a day unless they are asked for by themselves.
        let (urge, due) = if urge == Urge::Refresh { (Urge::Visit, None) } else { (urge, read_at) };
        Ok(Standing {
            read_at,
            ..self.refresher.keep_fresh(reader, (urge, drawn_at), vec![(Need::Listings, due)])
        })
    }

    fn refreshing(
        &self,
        reader: &Reader,
        why: (Urge, DateTime<Utc>),
        mut view: InboxView,
        needs: Needs,
    ) -> InboxView {
        let Standing { read_at, caveats, .. } =
            std::mem::replace(&mut view.standing, self.refresher.keep_fresh(reader, why, needs));
        view.standing.read_at = read_at;
        view.standing.caveats.add(&caveats);
        view
    }

    /// Its first two needs are the list and the reservations.
    async fn list(&self, reader: &Reader, folder: Folder) -> Result<(InboxView, Needs)> {
        let (account, mut view) = (reader.account(), InboxView::default());
        let stored = self
            .memory
            .inbox(account, if folder == Folder::Archive { List::Archive } else { List::Inbox })
            .await?;
        let (read_at, whole_at) =
            (stored.as_ref().map(|read| read.read_at), stored.as_ref().and_then(|read| read.value.whole_at));
        if let Some(Read { value, caveats, .. }) = stored {
            let standing = Standing { read_at: Some(value.glanced_at), caveats, ..Standing::default() };
            view = InboxView { threads: value.threads, is_whole: whole_at.is_some(), standing };
        }
        let stays = self.memory.stays(account, Some(account.today(Utc::now()) - STAYS_BACK), None).await?;
        complete(&mut view.threads, &stays);
        let mut needs = vec![
            (if folder == Folder::Archive { Need::Archive } else { Need::Inbox }, read_at),
            (Need::Stays, self.memory.table(account).await?.map(|table| table.read_at)),
            (Need::Listings, self.memory.listings(account).await?.map(|listings| listings.read_at)),
        ];
        needs.extend((folder == Folder::All).then_some((Need::WholeInbox, whole_at)));
        let is_unread =
            |known: &KnownThread| known.row.awaits_reply() && !known.is_current && known.failed_on.is_none();
        needs.extend(
            (folder != Folder::Archive)
                .then(|| (Need::Waiting, read_at.filter(|_| !view.threads.iter().any(is_unread)))),
        );
        Ok((view, needs))
    }

    /// With `older`, more of its messages are read.
    pub async fn thread(
        &self,
        reader: &Reader,
        urge: Urge,
        id: &ThreadId,
        older: bool,
    ) -> Result<ThreadView> {
        let (account, drawn_at) = (reader.account(), Utc::now());
        let (known, stored) =
            (self.memory.thread(account, id).await?, self.memory.conversation(account, id).await?);
        let read_at = stored.as_ref().map(|read| read.read_at);
        let is_enough = !older && known.as_ref().is_some_and(|known| known.is_current);
        let need = if older { Need::LongThread(id.clone()) } else { Need::Thread(id.clone()) };
        let stay = self.stay_of(reader, None, Some(id), known.as_ref()).await?;
        let mut standing =
            self.refresher.keep_fresh(reader, (urge, drawn_at), vec![(need, read_at.filter(|_| is_enough))]);
        standing.is_refreshing |=
            self.keep_stay_fresh(reader, (urge, drawn_at), stay.as_ref()).await?.is_refreshing;
        standing.read_at = read_at;
        stored.as_ref().inspect(|read| standing.caveats.add(&read.caveats));
        let url = thread_url(&self.pack.get(), &account.site, id);
        Ok(ThreadView { known, url, thread: stored.map(|read| read.value.value), stay, standing })
    }

    pub async fn calendar(
        &self,
        reader: &Reader,
        urge: Urge,
        only: Option<&ListingId>,
        days: Nights,
    ) -> Result<CalendarView> {
        let (account, drawn_at) = (reader.account(), Utc::now());
        let stored = self.memory.nights(account, only, days).await?;
        let (read_at, is_whole) = (
            stored.as_ref().map(|read| read.read_at),
            stored.as_ref().is_some_and(|read| read.value.is_whole),
        );
        let listings = self.memory.rows(account).await?;
        // Until the whole calendar has been read once, the other listings could not be chosen.
        let need = Need::Nights(only.filter(|_| !listings.is_empty()).cloned(), days);
        let standing = Standing {
            read_at,
            ..self.refresher.keep_fresh(reader, (urge, drawn_at), vec![(need, read_at.filter(|_| is_whole))])
        };
        let mut view = CalendarView { listings, is_whole, standing, ..CalendarView::default() };
        if let Some(Read { value, .. }) = stored {
            view.flags = judge(&value.seen, &mut view.standing.caveats);
            let SeenNights { reading, stays } = value.seen;
            (view.nights, view.stays) = (reading.nights, stays);
        }
        Ok(view)
    }
}

/// Gives each thread its stay's dates from the reservations, which are read more often than it is.
fn complete(threads: &mut [KnownThread], stays: &[Reservation]) {
    let keys = |stay: &Reservation| {
        [Some(stay.reservation_id.clone()), stay.thread_id.as_ref().map(ThreadId::to_string)]
    };
    let by_key = std::collections::HashMap::<_, _>::from_iter(
        stays.iter().flat_map(|stay| keys(stay).into_iter().flatten().map(move |key| (key, stay))),
    );
    for known in threads {
        let by_code = known.row.reservation_id.as_ref().and_then(|code| by_key.get(code));
        if let Some(stay) = by_key.get(known.row.thread_id.as_str()).or(by_code) {
            known.trip =
                Trip { status: stay.status, check_in: Some(stay.check_in), check_out: Some(stay.check_out) };
            known.row.listing_id = known.row.listing_id.take().or_else(|| stay.listing_id.clone());
        }
    }
}
