//! Reading again in the background what a person is looking at, wherever its account lives.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
};

use chrono::{DateTime, Days, TimeDelta, Utc};

use crate::{
    domain::{AccountName, Code, ListingId, Nights, ReservationCode, ThreadId},
    operations::{
        BookingsQuery, CalendarQuery, InboxQuery, Memory, Peers, Reader, Reads, ThreadQuery, memory::List,
        read::today::THREADS_LOOKED_AT,
    },
    runtime::{Failure, Pacer, Result, Runtime, Tasks, ThisNode},
    wire::Caveats,
};

/// Only its thread tells since when a guest has waited. So many are read for one visit.
const WAITING_READ: usize = 5;
const OLDER_MESSAGES: usize = 500;
const OUTCOMES_KEPT: TimeDelta = TimeDelta::hours(1);

/// Why a page is being drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urge {
    /// It is only keeping itself up to date, and starts only what has never been read or tried.
    Follow,
    /// What is stale is read again.
    Visit,
    /// All of it is read again.
    Refresh,
}

#[derive(Clone, PartialEq)]
pub(super) enum Need {
    Inbox,
    WholeInbox,
    Archive,
    Waiting,
    Thread(ThreadId),
    LongThread(ThreadId),
    Stays,
    Stay(ReservationCode),
    Listings,
    Nights(Option<ListingId>, Nights),
}

/// How a page's readings of one account stand.
#[derive(Clone, Default)]
pub struct Standing {
    /// Of its main reading. `None` if there has been none.
    pub read_at: Option<DateTime<Utc>>,
    pub is_refreshing: bool,
    /// Why the last try gave nothing newer.
    pub failure: Option<Failure>,
    pub caveats: Caveats,
}

/// When a read ended, and how. `None` while it is under way.
type Outcome = Option<(DateTime<Utc>, Result<Caveats>)>;

pub(super) struct Refresher {
    node: Arc<ThisNode>,
    tasks: Tasks,
    pacer: Arc<Pacer>,
    reads: Arc<Reads>,
    memory: Arc<Memory>,
    peers: Arc<Peers>,
    outcomes: Mutex<HashMap<(AccountName, String), Outcome>>,
}

impl Need {
    /// How the API is asked for it.
    fn route(&self) -> String {
        match self {
            Self::Inbox => format!("messages?order=latest&limit={THREADS_LOOKED_AT}"),
            Self::WholeInbox => "messages?order=latest&offset=0".into(),
            Self::Archive => "messages?order=latest&offset=0&archived=true".into(),
            Self::Waiting => "waiting".into(),
            Self::Thread(id) => format!("messages?thread_id={id}"),
            Self::LongThread(id) => format!("messages?thread_id={id}&limit={OLDER_MESSAGES}"),
            Self::Stays => "reservations?limit=1".into(),
            Self::Stay(code) => format!("reservations?id={code}"),
            Self::Listings => "listings?".into(),
            Self::Nights(listing, days) => {
                let listing = listing.as_ref().map(|id| format!("&listing_id={id}")).unwrap_or_default();
                format!("calendar?from={}&to={}{listing}", days.first(), days.last() + Days::new(1))
            }
        }
    }

    /// How old a reading may be before a visit has it read again.
    fn lifetime(&self) -> TimeDelta {
        match self {
            Self::Waiting | Self::Thread(_) | Self::LongThread(_) => TimeDelta::seconds(5),
            Self::Inbox | Self::Nights(None, _) => TimeDelta::minutes(1),
            Self::Stays | Self::Stay(_) | Self::Archive | Self::Nights(Some(_), _) => TimeDelta::minutes(10),
            Self::WholeInbox | Self::Listings => TimeDelta::days(1),
        }
    }
}

impl Refresher {
    pub fn new(runtime: &Runtime, reads: Arc<Reads>, memory: Arc<Memory>, peers: Arc<Peers>) -> Arc<Self> {
        let Runtime { node, tasks, pacer, .. } = runtime.clone();
        Arc::new(Self { node, tasks, pacer, reads, memory, peers, outcomes: Mutex::default() })
    }

    /// Starts reading, in order, what is stale among `needs`, each of which has the time of its stored reading.
    /// The store was asked at `drawn_at`, so what has ended since is not yet on the page.
    pub fn keep_fresh(
        self: &Arc<Self>,
        reader: &Reader,
        (urge, drawn_at): (Urge, DateTime<Utc>),
        needs: Vec<(Need, Option<DateTime<Utc>>)>,
    ) -> Standing {
        let (mut outcomes, mut due, name) = (self.outcomes(), Vec::new(), &reader.account().name);
        let mut standing =
            Standing { read_at: needs.first().and_then(|(_, read_at)| *read_at), ..Standing::default() };
        outcomes.retain(|_, outcome| outcome.as_ref().is_none_or(|(at, _)| drawn_at - *at < OUTCOMES_KEPT));
        for (need, read_at) in needs {
            let key = (name.clone(), need.route());
            let is_stale = read_at.is_none_or(|at| drawn_at - at > need.lifetime());
            match outcomes.get(&key) {
                Some(outcome) if outcome.as_ref().is_none_or(|(at, _)| *at >= drawn_at) => {
                    standing.is_refreshing = true
                }
                last if urge == Urge::Refresh && need != Need::Listings
                    || is_stale && (urge != Urge::Follow || last.is_none() && read_at.is_none()) =>
                {
                    outcomes.insert(key, None);
                    standing.is_refreshing = true;
                    due.push(need);
                }
                Some(Some((at, outcome))) if read_at <= Some(*at) => match outcome {
                    Ok(caveats) => standing.caveats.add(caveats),
                    Err(failure) => drop(standing.failure.get_or_insert_with(|| failure.clone())),
                },
                _ => {}
            }
        }
        if !due.is_empty() {
            self.tasks.spawn_until_stop(self.clone().read_each(reader.clone(), due));
        }
        standing
    }

    async fn read_each(self: Arc<Self>, reader: Reader, needs: Vec<Need>) {
        let mut stop = None;
        for need in needs {
            let outcome = match stop.clone() {
                Some(failure) => Err(failure),
                None if need == Need::Waiting => Box::pin(self.read_waiting(&reader)).await,
                None => Box::pin(self.read(&reader, &need)).await,
            };
            // A site that has failed three tries is left alone until the next visit.
            let ends_the_round =
                |failure: &&Failure| stops_the_account(failure) || failure.problem.code == Code::SiteError;
            stop = outcome.as_ref().err().filter(ends_the_round).cloned();
            self.outcomes()
                .insert((reader.account().name.clone(), need.route()), Some((Utc::now(), outcome)));
        }
    }

    /// A thread that cannot be read says so on its own page.
    async fn read_waiting(&self, reader: &Reader) -> Result<Caveats> {
        let (account, today) = (reader.account(), Utc::now().date_naive());
        let mut due = self
            .memory
            .inbox(account, List::Inbox)
            .await?
            .map(|inbox| inbox.value.threads)
            .unwrap_or_default();
        due.retain(|known| known.row.awaits_reply() && !known.is_current && known.failed_on != Some(today));
        for id in due.into_iter().take(WAITING_READ).map(|known| known.row.thread_id) {
            self.pacer.give_way(account).await;
            match Box::pin(self.read(reader, &Need::Thread(id.clone()))).await {
                Err(failure) if stops_the_account(&failure) => return Err(failure),
                Err(_) => self.memory.note_failure(account, &id, today).await,
                Ok(_) => {}
            }
        }
        Ok(Caveats::default())
    }

    /// The account's own node stores what it reads.
    async fn read(&self, reader: &Reader, need: &Need) -> Result<Caveats> {
        let (reads, account) = (&self.reads, reader.account());
        if let Some(home) = self.node.elsewhere(account) {
            let path = format!("/tools/airbnb/{}&account={}", need.route(), account.name);
            // The parser's own message could quote a guest.
            let foreign =
                |_| Failure::new(Code::Internal, format!("node `{home}` answered as another release does"));
            return serde_json::from_slice(&self.peers.ask(home, reader.caller(), &path).await?)
                .map_err(foreign);
        }
        Ok(match need.clone() {
            Need::Inbox | Need::WholeInbox | Need::Archive | Need::Waiting => {
                let latest = InboxQuery::latest((*need == Need::Inbox).then_some(THREADS_LOOKED_AT));
                Box::pin(reads.inbox(
                    reader,
                    &InboxQuery { archived: *need == Need::Archive, ..latest },
                    false,
                ))
                .await?
                .caveats
            }
            Need::Thread(id) | Need::LongThread(id) => {
                let limit = matches!(need, Need::LongThread(_)).then_some(OLDER_MESSAGES);
                Box::pin(reads.thread(reader, &ThreadQuery { limit, ..ThreadQuery::latest(id) }, false))
                    .await?
                    .caveats
            }
            Need::Stays | Need::Stay(_) => {
                let id = if let Need::Stay(code) = need { Some(code.clone()) } else { None };
                Box::pin(reads.bookings(
                    reader,
                    &BookingsQuery { id, limit: Some(1), ..BookingsQuery::default() },
                    false,
                ))
                .await?
                .caveats
            }
            Need::Listings => Box::pin(reads.listings(reader, false)).await?.caveats,
            Need::Nights(listing_id, days) => {
                let (from, to) = (Some(days.first()), Some(days.last() + Days::new(1)));
                Box::pin(reads.calendar(
                    reader,
                    &CalendarQuery { from, to, listing_id, nights: false },
                    false,
                ))
                .await?
                .caveats
            }
        })
    }

    fn outcomes(&self) -> MutexGuard<'_, HashMap<(AccountName, String), Outcome>> {
        self.outcomes.lock().expect("no code panics while noting a refresh")
    }
}

fn stops_the_account(failure: &Failure) -> bool {
    let code = failure.problem.code;
    code.account_state().is_some()
        || matches!(code, Code::NodeDown | Code::Overloaded | Code::BrowserUnavailable)
}
