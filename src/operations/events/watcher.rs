//! Looks at an account's inbox and reservations now and then, and turns what is new into events.

use std::{sync::Arc, time::Duration};

use chrono::{TimeDelta, Utc};
use tokio::{sync::watch, time::Instant};

use crate::{
    domain::{
        Account, AccountName, AccountState, Code, Direction, Event, EventType, InboxMarks, MessageKind,
        Problem, Source, StayMarks, Thread, ThreadId, ThreadMark, ThreadSummary,
    },
    operations::{BookingsQuery, InboxQuery, Memory, Reads, ThreadQuery, memory::List},
    pages::{InboxPage, Need, Purpose, ThreadPage},
    runtime::{Accounts, Meters, Pacer, Result, Runtime, Sessions, Settings, Tasks, ThisNode},
    store::{Bookmark, Store},
};

/// How many of the inbox's rows are read, and how many if all of those are new.
const DEPTHS: [usize; 2] = [15, 1000];
const OLDER_THREADS_A_LOOK: usize = 2;
const MOST_MESSAGES: usize = 500;
/// A look that fails leaves a screenshot, so a lasting fault is asked about less and less.
const LONGEST_PAUSE: Duration = Duration::from_mins(30);
/// Asking faster than about every 40 seconds is said to have got accounts blocked.
const SHORTEST_PAUSE: Duration = Duration::from_mins(1);
const STOPS_THE_LOOK: [Code; 5] =
    [Code::SignedOut, Code::Challenged, Code::RateLimited, Code::Overloaded, Code::Internal];

pub struct Watcher {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    sessions: Arc<Sessions>,
    pacer: Arc<Pacer>,
    meters: Meters,
    tasks: Tasks,
    changed: watch::Sender<()>,
    reads: Arc<Reads>,
    memory: Arc<Memory>,
}

impl Watcher {
    pub fn new(runtime: &Runtime, reads: Arc<Reads>, memory: Arc<Memory>) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, sessions, pacer, meters, tasks, changed, .. } =
            runtime.clone();
        Arc::new(Self {
            store,
            settings,
            accounts,
            node,
            sessions,
            pacer,
            meters,
            tasks,
            changed,
            reads,
            memory,
        })
    }

    pub fn start(self: &Arc<Self>) {
        for (name, _) in self.settings.accounts.iter().filter(|(_, settings)| settings.watch) {
            self.tasks.spawn_until_stop(self.clone().watch(name.clone()));
        }
    }

    async fn watch(self: Arc<Self>, name: AccountName) {
        let (pacing, mut stays_due, mut failures) = (&self.settings.pacing, Instant::now(), 0);
        let mut listed_at = None;
        loop {
            let mut pause = pacing.watch_every.max(Duration::from_millis(100));
            // An account that needs a person is left alone, and one that rests refuses by itself.
            let may_look = |account: &Account| {
                self.node.is_here(account)
                    && matches!(account.health, AccountState::Ready | AccountState::RateLimited)
            };
            if let Some(account) = self.accounts.get(&name).await.ok().filter(may_look) {
                match self.look_over(&account, &mut stays_due).await {
                    Ok(()) => {
                        failures = 0;
                        self.meters.note_look(&name);
                        if let Err(failure) = Box::pin(self.fetch_older(&account, &mut listed_at)).await {
                            tracing::warn!(account = %name, code = %failure.problem.code, "an older thread could not be read");
                        }
                    }
                    Err(failure) => {
                        failures += 1;
                        tracing::warn!(account = %name, code = %failure.problem.code, "the watcher could not look");
                    }
                }
                if !account.site.is_practice() {
                    pause = pause.max(SHORTEST_PAUSE);
                }
            }
            tokio::time::sleep(
                pause.max(pause.saturating_mul(1 << failures.min(10) >> 1).min(LONGEST_PAUSE)),
            )
            .await;
        }
    }

    /// One thread that cannot be read holds up nothing else, and is tried again later.
    async fn look_over(&self, account: &Account, stays_due: &mut Instant) -> Result<()> {
        let bookmark = Bookmark::Inbox(account.name.clone());
        let mut marks: InboxMarks = self.store.bookmark(&bookmark).await?.unwrap_or_default();
        let rows = self.watched_rows(account, &marks).await?;
        let due = marks.look(&rows, Utc::now());
        self.store.move_bookmark(&bookmark, &marks, &[]).await?;
        for (id, mark) in due {
            let thread = match self.watched_thread(account, &id, &mark).await {
                Err(failure) if !STOPS_THE_LOOK.contains(&failure.problem.code) => {
                    tracing::warn!(thread = %id, code = %failure.problem.code, "the watcher could not read a thread");
                    marks.tell(&id, None, Utc::now());
                    self.store.move_bookmark(&bookmark, &marks, &[]).await?;
                    continue;
                }
                thread => thread?,
            };
            let news = mark.news(&thread);
            // The site tells of a booking and of its changes with a card.
            if news.iter().any(|message| message.kind == MessageKind::Card) {
                *stays_due = Instant::now();
            }
            let received = news.iter().filter(|message| {
                message.direction == Direction::Inbound
                    && matches!(message.kind, MessageKind::Text | MessageKind::Media)
            });
            let events: Vec<_> = received
                .map(|message| Event::message_received(&account.name, &id, &thread, message))
                .collect();
            marks.tell(&id, Some(&thread), Utc::now());
            self.store.move_bookmark(&bookmark, &marks, &events).await?;
            self.changed.send_replace(());
        }
        if *stays_due <= Instant::now() {
            *stays_due = Instant::now() + self.settings.pacing.watch_reservations_every;
            self.look_over_stays(account).await?;
        }
        Ok(())
    }

    /// Reads a little more for the search: the whole list once a day, and then a few threads, those who wait first.
    async fn fetch_older(&self, account: &Account, listed_at: &mut Option<Instant>) -> Result<()> {
        let Some(inbox) = self.memory.inbox(account, List::Inbox).await? else { return Ok(()) };
        let is_listed = inbox.value.whole_at.is_some_and(|at| Utc::now() - at < TimeDelta::days(1));
        if !is_listed && listed_at.is_none_or(|at| at.elapsed() > Duration::from_hours(24)) {
            *listed_at = Some(Instant::now());
            let reader = self.reads.idle_reader(account).await;
            return self.reads.inbox(&reader, &InboxQuery::latest(None), false).await.map(drop);
        }
        let (mut due, today, oldest) =
            (inbox.value.threads, Utc::now().date_naive(), self.settings.retention.oldest_reading());
        due.retain(|known| {
            !known.is_covered() && known.failed_on != Some(today) && known.row.at >= Some(oldest)
        });
        due.sort_by_key(|known| !known.row.awaits_reply());
        for id in due.into_iter().take(OLDER_THREADS_A_LOOK).map(|known| known.row.thread_id) {
            let read = self
                .reads
                .thread(&self.reads.idle_reader(account).await, &ThreadQuery::whole(id.clone()), false)
                .await;
            if !self.memory.thread(account, &id).await?.is_some_and(|known| known.is_covered()) {
                self.memory.note_failure(account, &id, today).await;
            }
            read?;
        }
        Ok(())
    }

    async fn watched_rows(&self, account: &Account, marks: &InboxMarks) -> Result<Vec<ThreadSummary>> {
        let read = self.sessions.read(account, Purpose::Read, false, |session, visit| {
            Box::pin(async move {
                let page = InboxPage::open(visit).await?;
                session.require_person(&page.viewer().await?).await?;
                let mut reading = page.read(DEPTHS[0]).await?;
                let oldest = reading.value.threads.last().and_then(|row| row.at);
                if marks.newest.is_some() && oldest >= marks.newest {
                    reading = page.read(DEPTHS[1]).await?;
                }
                if reading.source == Source::Dom {
                    return Err(Problem::markup_changed(
                        "the inbox's responses, which have the times, were not seen",
                    )
                    .into());
                }
                Ok((reading, Vec::new()))
            })
        });
        self.pacer.give_way(account).await;
        let mut read = read.await?;
        self.memory.see_rows(account, List::Glance, &mut read).await;
        Ok(read.value.value.threads)
    }

    async fn watched_thread(&self, account: &Account, id: &ThreadId, mark: &ThreadMark) -> Result<Thread> {
        let enough = |thread: &Thread| {
            mark.news(thread).len() < thread.messages.len() || thread.messages.len() >= MOST_MESSAGES
        };
        let read = self.sessions.read(account, Purpose::Read, false, |_, visit| {
            Box::pin(async move {
                let reading = ThreadPage::open(visit, id).await?.read_back(Need::Responses, enough).await?;
                let doubts = reading
                    .disagreements
                    .iter()
                    .cloned()
                    .chain(reading.value.unrecognised_warning())
                    .collect();
                Ok((reading, doubts))
            })
        });
        self.pacer.give_way(account).await;
        let read = read.await?;
        self.memory.see_thread(account, id, &read).await;
        Ok(read.value.value)
    }

    async fn look_over_stays(&self, account: &Account) -> Result<()> {
        self.pacer.give_way(account).await;
        let found = self.reads.live_bookings(account, &BookingsQuery::all(), false).await?.value;
        let today = account.today(Utc::now());
        let bookmark = Bookmark::Stays(account.name.clone());
        let earlier: Option<StayMarks> = self.store.bookmark(&bookmark).await?;
        let (is_first, mut marks) = (earlier.is_none(), earlier.unwrap_or_default());
        let changes = marks.look(&found.bookings, found.calendar_range.is_some(), today).into_iter();
        let events = changes.map(|change| Event::new(EventType::ReservationChanged, &account.name, change));
        let events = if is_first { Vec::new() } else { events.collect() };
        self.store.move_bookmark(&bookmark, &marks, &events).await?;
        self.changed.send_replace(());
        Ok(())
    }
}
