//! One thread, reached by its address.

use std::time::Duration;

use super::{
    Reading, Unreadable, Visit,
    error::Result,
    read,
    sources::{self, GRACE, Lull},
    visit::missing,
};
use crate::domain::{Source, Thread, ThreadId};

/// For what is drawn already, and may only be filling in.
pub(super) const MOMENT: Duration = Duration::from_secs(1);

/// What a reading must rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Either,
    /// For a proof: the DOM may show a bubble that the site never stored.
    Responses,
    /// Before a write: the responses, who is signed in, and a message list whose structure we know.
    /// Its words are only a cross-check, so a write needs none.
    Everything,
}

pub struct ThreadPage<'a> {
    pub(super) visit: &'a Visit,
    pub(super) id: &'a ThreadId,
    path: String,
}

impl<'a> ThreadPage<'a> {
    pub async fn open(visit: &'a Visit, id: &'a ThreadId) -> Result<Self> {
        let path = visit.go(visit.pack.entry("address.thread"), &[("thread", id.as_str())]).await?;
        Ok(Self { visit, id, path })
    }

    /// Reads the latest messages, and leaves the last of them in view.
    pub async fn read(&self, need: Need) -> Result<Reading<Thread>> {
        self.read_back(need, |_| true).await
    }

    /// Loads older messages until the thread is `enough`, has no more, or cannot be scrolled.
    pub async fn read_back(&self, need: Need, enough: impl Fn(&Thread) -> bool) -> Result<Reading<Thread>> {
        let mut reading = self.settled(need).await?;
        while reading.value.has_older && !enough(&reading.value) && self.load_older().await? {
            reading = self.now(need).await??;
        }
        self.visit.reveal_last(self.visit.pack.entry("thread.message")).await?;
        Ok(reading)
    }

    /// Waits for both sources, and goes on without one that does not come.
    async fn settled(&self, need: Need) -> Result<Reading<Thread>> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        let mut lacking = missing(pack.entry("operation.thread"), "reading the thread");
        while watch.again().await? {
            let viewer = sources::viewer(visit);
            let answered = self.responses(viewer.as_ref()).is_ok();
            if !answered {
                self.check_exists()?;
            }
            let drawn = self.is_drawn().await?;
            let grace = if drawn && (!answered || viewer.is_some()) { MOMENT } else { GRACE };
            let settled = lull.outlasts(grace, visit, drawn || answered);
            if settled || drawn && answered && viewer.is_some() {
                match self.now(need).await? {
                    Ok(reading) if reading.source == Source::Both || settled => return Ok(reading),
                    Ok(_) => {}
                    Err(unreadable) => lacking = unreadable,
                }
            }
        }
        Err(sources::explain(visit, lacking))
    }

    /// What the sources hold at this moment, if it meets the need.
    async fn now(&self, need: Need) -> Result<std::result::Result<Reading<Thread>, Unreadable>> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let undrawn =
            (!self.is_drawn().await?).then(|| missing(pack.entry("thread.message"), "reading the thread"));
        let dom = match undrawn.clone() {
            Some(undrawn) => Err(undrawn),
            None => sources::dom(visit).await.map(|(html, clock)| read::thread_html(pack, &html, clock))?,
        };
        let viewer = sources::viewer(visit);
        let responses = self.responses(viewer.as_ref());
        let nobody =
            viewer.is_none().then(|| missing(pack.entry("operation.inbox"), "checking who is signed in"));
        let shortfall = match need {
            Need::Either => None,
            Need::Responses => responses.as_ref().err().cloned(),
            Need::Everything => responses.as_ref().err().cloned().or(undrawn).or(nobody),
        };
        Ok(shortfall.map_or_else(|| Reading::join(responses, dom, read::reconcile_thread, viewer), Err))
    }

    async fn is_drawn(&self) -> Result<bool> {
        Ok(self.is_here().await?
            && !self.visit.all(self.visit.pack.entry("thread.message")).await?.is_empty())
    }

    /// Whether the tab still shows this thread, and has not moved to another.
    pub(super) async fn is_here(&self) -> Result<bool> {
        Ok(self.visit.path().await? == self.path)
    }
}
