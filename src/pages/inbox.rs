//! The inbox: a list that loads a few rows at a time as it is scrolled.

use std::collections::HashSet;

use super::{
    InboxView, Reading, Unreadable, Visit,
    error::Result,
    read,
    sources::{self, Lull},
    visit::missing,
};
use crate::domain::{Inbox, PersonId, Source};

pub struct InboxPage<'a> {
    visit: &'a Visit,
}

impl<'a> InboxPage<'a> {
    /// The page goes on to open a thread by itself; the guard keeps that from marking it read.
    pub async fn open(visit: &'a Visit) -> Result<Self> {
        visit.go(visit.pack.entry("address.inbox"), &[]).await?;
        Ok(Self { visit })
    }

    /// The hosting threads that the site itself finds for `view`.
    pub async fn filtered(visit: &'a Visit, view: &InboxView) -> Result<Self> {
        visit.go(visit.pack.entry("address.inbox_view"), &[("filters", &view.query(&visit.pack))]).await?;
        Ok(Self { visit })
    }

    /// Who is signed in.
    pub async fn viewer(&self) -> Result<PersonId> {
        let mut watch = self.visit.watch();
        while watch.again().await? {
            if let Some(viewer) = sources::viewer(self.visit) {
                return Ok(viewer);
            }
        }
        let unreadable = missing(self.visit.pack.entry("operation.inbox"), "checking who is signed in");
        Err(sources::explain(self.visit, unreadable))
    }

    /// Scrolls until `rows` threads are loaded, or there are no more. The list's own end marker
    /// shows too early, so only the responses can say that.
    pub async fn read(&self, rows: usize) -> Result<Reading<Inbox>> {
        let (visit, row) = (self.visit, self.visit.pack.entry("inbox.row"));
        let (mut watch, mut lull, mut most) = (visit.watch(), Lull::default(), 0);
        while watch.again().await? {
            let (responses, drawn) = (self.responses().ok(), visit.all(row).await?.len());
            let loaded = responses.as_ref().map_or(drawn, |inbox| inbox.threads.len());
            if loaded > most {
                (most, lull) = (loaded, Lull::default());
                watch.progressed();
            }
            let enough =
                loaded >= rows || responses.as_ref().is_some_and(|inbox| inbox.has_more == Some(false));
            let can_ask_for_more = !enough && responses.is_some() && drawn > 0;
            let settled = lull.outlasts_grace(visit, loaded > 0 && !can_ask_for_more);
            if settled || enough && responses.is_some() && drawn >= loaded {
                return self.reading(enough).await;
            }
            if !enough {
                visit.reveal_last(row).await?;
            }
        }
        Err(sources::explain(
            visit,
            missing(row, &format!("loading the inbox past its first {most} threads")),
        ))
    }

    async fn reading(&self, reached_goal: bool) -> Result<Reading<Inbox>> {
        let (html, clock) = sources::dom(self.visit).await?;
        let dom = read::inbox_html(&self.visit.pack, &html, clock);
        let mut reading =
            Reading::join(self.responses(), dom, read::reconcile_inbox, sources::viewer(self.visit))?;
        if reading.source == Source::Dom {
            reading.value.has_more = Some(reached_goal);
        }
        Ok(reading)
    }

    /// Every page that has arrived, as one list.
    fn responses(&self) -> std::result::Result<Inbox, Unreadable> {
        let operation = self.visit.pack.entry("operation.inbox");
        let mut pages = self.visit.responses(operation).into_iter().map(|body| read::inbox_response(&body));
        let mut whole = pages.next().ok_or_else(|| missing(operation, "reading the inbox"))??;
        let mut known: HashSet<_> = whole.threads.iter().map(|thread| thread.thread_id.clone()).collect();
        for page in pages {
            let (page, before) = (page?, whole.threads.len());
            whole
                .threads
                .extend(page.threads.into_iter().filter(|thread| known.insert(thread.thread_id.clone())));
            // The first page may be fetched again, and says nothing then about the list's end.
            if whole.threads.len() > before || page.has_more == Some(false) {
                whole.has_more = page.has_more;
            }
        }
        Ok(whole)
    }
}
