//! One thread, reached by its address.

use std::time::Instant;

use super::{
    InboxPage, MOMENT,
    backlog::{Backlog, Glance},
    list::List,
    slow,
    thread_sources::Shown,
};
use crate::{
    browser::Element,
    domain::{Direction, Message, MessageId, Site, Source, Thread, ThreadId},
    pages::{
        PageError, Reading, Visit,
        error::Result,
        read::Shortfall,
        sources::{self, GRACE, Lull},
        visit::missing,
    },
    selectors::Pack,
};

/// How many messages the site sends at a time.
const FIRST_PAGE: usize = 50;

/// What a reading must rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Either,
    /// For a proof: the DOM may show a bubble that the site never stored.
    Responses,
    /// Before a write: the responses, who is signed in, and a message list whose structure we know.
    /// Its words are only a cross-check, so a write needs none unless the responses lack some messages.
    Everything,
}

/// Where a person finds it on the site.
pub fn thread_url(pack: &Pack, site: &Site, id: &ThreadId) -> String {
    site.url(&pack.entry("address.thread").filled(&[("thread", id.as_str())])[0])
}

pub struct ThreadPage<'a> {
    pub(in crate::pages) visit: &'a Visit,
    pub(super) id: &'a ThreadId,
    path: String,
    /// Messages that only the page's cache holds, as we know.
    pub(super) lost: Vec<MessageId>,
}

impl<'a> ThreadPage<'a> {
    pub async fn open(visit: &'a Visit, id: &'a ThreadId) -> Result<Self> {
        let path = visit.go(visit.pack.entry("address.thread"), &[("thread", id.as_str())]).await?;
        visit.tab.let_start().await;
        Ok(Self { visit, id, path, lost: Vec::new() })
    }

    /// The same page, read as if it did not draw these messages. The responses still count.
    #[must_use]
    pub fn disregarding(&self, lost: Vec<MessageId>) -> Self {
        Self { lost, path: self.path.clone(), ..*self }
    }

    /// Reads the latest messages, and leaves the last of them in view.
    pub async fn read(&self, need: Need) -> Result<Reading<Thread>> {
        self.read_back(need, |_| true).await
    }

    /// Loads older messages until the thread is `enough`, has no more, or gives no more.
    pub async fn read_back(&self, need: Need, enough: impl Fn(&Thread) -> bool) -> Result<Reading<Thread>> {
        self.read_towards(need, None, enough).await
    }

    /// Loads older messages until it has `count`. Knowing the number, it need not load pages on a guess.
    pub async fn read_latest(&self, need: Need, count: usize) -> Result<Reading<Thread>> {
        self.read_towards(need, Some(count), |thread| thread.messages.len() >= count).await
    }

    async fn read_towards(
        &self,
        need: Need,
        goal: Option<usize>,
        enough: impl Fn(&Thread) -> bool,
    ) -> Result<Reading<Thread>> {
        // The markup may hold only the few in view, which would let an earlier copy of a reply go unseen.
        let is_thin = |thread: &Thread| {
            let is_only_drawn =
                |said: &Message| said.direction != Direction::System && said.sender_id.is_none();
            thread.messages.len() < FIRST_PAGE && thread.messages.iter().any(is_only_drawn)
        };
        let wants_older = |thread: &Thread| thread.has_older && (!enough(thread) || is_thin(thread));
        let (mut reading, shown) = self.settled(need).await?;
        if wants_older(&reading.value) && shown.rows > 0 {
            reading = self.scroll_back(need, (reading, shown), goal, wants_older).await?;
        }
        self.list().await?.go_to_bottom().await?;
        self.visit.note_sources(&reading);
        Ok(reading)
    }

    /// Waits for both sources to agree, and goes on without one that does not come.
    async fn settled(&self, need: Need) -> Result<(Reading<Thread>, Shown)> {
        let (visit, mut watch, mut lull) = (self.visit, self.visit.watch(), Lull::default());
        let mut lacking =
            Shortfall::Unreadable(missing(visit.pack.entry("operation.thread"), "reading the thread"));
        while watch.again().await? {
            let has_viewer = sources::viewer(visit).is_some();
            let answered = self.told().is_ok_and(|told| !told.thread.messages.is_empty());
            if !answered {
                self.check_exists()?;
            }
            let list = self.list().await?;
            let grace = if list.is_drawn() && (!answered || has_viewer) { MOMENT } else { GRACE };
            let settled = lull.outlasts(grace, visit, list.is_drawn() || answered);
            if settled || list.is_drawn() && answered && has_viewer {
                let shown = self.shown().await?;
                let told = self.told();
                let is_behind = told.as_ref().is_ok_and(|told| told.is_behind(shown.thread.as_ref().ok()));
                match self.join(need, told, &shown) {
                    Ok(reading) if settled || is_agreed(&reading) && !is_behind => {
                        return Ok((reading, shown));
                    }
                    Ok(_) => {}
                    Err(shortfall) => lacking = shortfall,
                }
            }
            // The page may open at the first unread message, and load or draw the later ones only in view.
            list.go_to_bottom().await?;
        }
        Err(self.explain(lacking).await)
    }

    async fn scroll_back(
        &self,
        need: Need,
        (mut reading, mut shown): (Reading<Thread>, Shown),
        goal: Option<usize>,
        wants_older: impl Fn(&Thread) -> bool,
    ) -> Result<Reading<Thread>> {
        let (visit, mut watch, mut lull) = (self.visit, self.visit.watch(), Lull::default());
        let (mut backlog, mut pause, mut old_faults) =
            (Backlog::new(goal), Lull::default(), visit.tab.faults());
        let (mut progressed, mut most_rows) = (Instant::now(), shown.rows);
        while watch.again().await? {
            // Before the rows are read, so that the list is never scrolled past one that was not.
            let list = self.list().await?;
            let mark = |row: &Element| (row.handle.clone(), row.attributes.clone());
            let glance = Glance {
                rows: list.count,
                highest: list.rows.first().map(mark),
                lowest: list.rows.last().map(mark),
                answers: self.answers().len(),
            };
            let has_stalled = pause.outlasts(MOMENT, visit, true) || progressed.elapsed() >= GRACE;
            let step = backlog.step(glance, shown.len(), has_stalled);
            let had = (reading.value.messages.len(), shown.len(), most_rows);
            most_rows = most_rows.max(list.count);
            if step.reads_rows {
                shown = shown.extended(self.shown().await?);
            }
            if step.joins {
                match self.join(need, self.told(), &shown) {
                    Ok(fuller) => reading = fuller,
                    Err(Shortfall::Behind) => {}
                    Err(unreadable) => return Err(self.explain(unreadable).await),
                }
            }
            if reading.value.messages.len() > had.0 || shown.len() > had.1 || most_rows > had.2 {
                (lull, pause, old_faults) = (Lull::default(), Lull::default(), visit.tab.faults());
                progressed = Instant::now();
                watch.progressed();
            }
            let is_done = !wants_older(&reading.value);
            // A page of messages that was lost must not pass for all that the list gives.
            let has_stopped = lull.outlasts_grace(visit, visit.tab.faults() == old_faults);
            if has_stopped && has_stalled || is_done && reading.disagreements.is_empty() {
                return Ok(reading);
            }
            if !is_done {
                list.step_up().await?;
            }
        }
        Err(slow(&format!("the messages before the latest {} did not load", reading.value.messages.len())))
    }

    async fn explain(&self, shortfall: Shortfall) -> PageError {
        match shortfall {
            Shortfall::Behind => slow("the page did not load the thread's latest messages"),
            // The inbox beside the thread tells who is signed in.
            Shortfall::Unreadable(unreadable) if sources::viewer(self.visit).is_none() => {
                InboxPage { visit: self.visit }.explain(unreadable).await
            }
            Shortfall::Unreadable(unreadable) => sources::explain(self.visit, unreadable),
        }
    }

    /// The messages that are drawn, or none if the tab has moved to another thread.
    pub(super) async fn list(&self) -> Result<List<'a>> {
        let list = List::by_its_ends(self.visit, self.visit.pack.entry("thread.message"));
        let (mut list, is_here) = tokio::try_join!(biased; list, self.is_here())?;
        if !is_here {
            (list.rows, list.count) = (Vec::new(), 0);
        }
        Ok(list)
    }

    /// Whether the tab still shows this thread, and has not moved to another.
    pub(super) async fn is_here(&self) -> Result<bool> {
        Ok(self.visit.path().await? == self.path)
    }
}

fn is_agreed(reading: &Reading<Thread>) -> bool {
    reading.source == Source::Both && reading.disagreements.is_empty()
}
