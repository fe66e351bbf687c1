//! The inbox: a list that loads a few rows at a time as it is scrolled.

use super::{
    InboxView, Reading, Unreadable, Visit,
    error::Result,
    inbox_rows::Rows,
    read,
    sources::{self, Lull},
    visit::missing,
};
use crate::{
    browser::Element,
    domain::{Inbox, PersonId, Source},
};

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
    /// shows too early: the responses say when it ends, or else that scrolling loads nothing more.
    pub async fn read(&self, rows: usize) -> Result<Reading<Inbox>> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        let (mut responses, mut dom, mut bodies_read) = (Rows::default(), Rows::default(), 0);
        let (mut last_drawn, mut most, mut old_faults) = (None, 0, 0);
        while watch.again().await? {
            let drawn = visit.all(pack.entry("inbox.link")).await?;
            let answering = visit.tab.is_reading();
            for body in visit.responses(pack.entry("operation.inbox")).iter().skip(bodies_read) {
                responses.add(read::inbox_response(body));
                bodies_read += 1;
            }
            let last = drawn.last().map(|link| link.attributes.get("data-testid").cloned());
            if last.is_some() && last != last_drawn {
                if responses.readable().is_none() {
                    if answering {
                        continue;
                    }
                    dom.add(self.dom().await?);
                }
                (last_drawn, lull) = (last, Lull::default());
                watch.progressed();
            }

            let loaded = responses.readable().or(dom.readable()).map_or(0, |inbox| inbox.threads.len());
            if loaded > most {
                (most, old_faults, lull) = (loaded, visit.tab.faults(), Lull::default());
                watch.progressed();
            }
            let enough =
                loaded >= rows || responses.readable().is_some_and(|inbox| inbox.has_more == Some(false));
            let (is_whole, has_stopped) = match responses.readable() {
                Some(inbox) => (enough && has_drawn(inbox, &drawn), enough || drawn.is_empty()),
                // A page of rows that is slow, or was lost, must not pass for the list's end.
                None if !enough && (visit.tab.faults() > old_faults || self.is_loading().await?) => {
                    (false, false)
                }
                None => (false, !drawn.is_empty() || self.is_empty().await?),
            };
            if is_whole || lull.outlasts_grace(visit, has_stopped) {
                dom.add(self.dom().await?);
                let responses = responses.finish(missing(pack.entry("operation.inbox"), "reading the inbox"));
                let dom = dom.finish(missing(pack.entry("inbox.row"), "reading the inbox"));
                let mut reading =
                    Reading::join(responses, dom, read::reconcile_inbox, sources::viewer(visit))?;
                if reading.source == Source::Dom {
                    reading.value.has_more = Some(enough);
                }
                return Ok(reading);
            }
            if let Some(last) = drawn.last().filter(|_| !enough) {
                visit.reveal(last, "start").await?;
            }
        }
        let lacking =
            missing(pack.entry("inbox.row"), &format!("loading the inbox past its first {most} threads"));
        let lacking =
            lacking.in_language(pack.entry("language.messaging"), visit.language().await.as_deref());
        Err(sources::explain(visit, lacking))
    }

    async fn is_loading(&self) -> Result<bool> {
        Ok(self.visit.all(self.visit.pack.entry("inbox.loader")).await?.iter().any(|loader| loader.visible))
    }

    async fn is_empty(&self) -> Result<bool> {
        let has_words = self
            .visit
            .all(self.visit.pack.entry("inbox.frame"))
            .await?
            .iter()
            .any(|frame| !frame.text.is_empty());
        Ok(has_words && self.dom().await?.is_ok_and(|inbox| inbox.threads.is_empty()))
    }

    async fn dom(&self) -> Result<std::result::Result<Inbox, Unreadable>> {
        let (html, clock) = sources::dom(self.visit).await?;
        Ok(read::inbox_html(&self.visit.pack, &html, clock))
    }
}

/// Whether the page has caught up with the responses. A long list may hold only some of its rows.
fn has_drawn(inbox: &Inbox, links: &[Element]) -> bool {
    inbox.threads.last().is_none_or(|last| {
        let end = format!("_{}", last.thread_id);
        links.iter().any(|link| link.attributes.get("data-testid").is_some_and(|id| id.ends_with(&end)))
    })
}
