//! The inbox: a list that loads a few rows at a time as it is scrolled.

use super::{InboxView, MOMENT, inbox_rows::Rows, list::List, slow};
use crate::{
    browser::Element,
    domain::{Inbox, PersonId, ThreadId},
    pages::{
        PageError, Reading, Unreadable, Visit,
        error::Result,
        read,
        sources::{self, GRACE, Lull},
        visit::missing,
    },
};

pub struct InboxPage<'a> {
    pub(super) visit: &'a Visit,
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
        visit.tab.let_start().await;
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
        Err(self.explain(unreadable).await)
    }

    /// Scrolls until `rows` threads are loaded, or there are no more. The list's own end marker
    /// shows too early: the responses say when it ends, or else that scrolling loads nothing more.
    pub async fn read(&self, wanted: usize) -> Result<Reading<Inbox>> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        let (mut responses, mut dom, mut bodies_read) = (Rows::default(), Rows::default(), 0);
        let (mut last_drawn, mut most, mut old_faults) = (None, 0, 0);
        let mut lacking = missing(pack.entry("operation.inbox"), "reading the inbox");
        while watch.again().await? {
            let list = List::of(visit, pack.entry("inbox.link")).await?;
            let answering = visit.tab.is_reading();
            for body in visit.responses(pack.entry("operation.inbox")).iter().skip(bodies_read) {
                // An error or a count under the inbox's name is no page of it, and leaves no gap.
                match read::inbox_response(body) {
                    Err(unreadable) if !read::holds_an_inbox(body) => lacking = unreadable,
                    part => responses.add(part),
                }
                bodies_read += 1;
            }
            let told = responses.readable();
            let drawn: Vec<_> = list.rows.iter().filter_map(thread_of).collect();
            let is_told =
                |id: &ThreadId| told.is_some_and(|told| told.threads.iter().any(|row| row.thread_id == *id));
            // Rows that show no id can only be counted.
            let are_all_told = drawn.iter().all(is_told)
                && (!drawn.is_empty() || list.count <= told.map_or(0, |told| told.threads.len()));
            let last = list.rows.last().map(|last| (thread_of(last), list.rows.len()));
            if last.is_some() && last != last_drawn {
                // Rows that no answer holds come from the page's cache, or by a call that we do not know.
                if told.is_none() || !are_all_told {
                    if answering {
                        continue;
                    }
                    dom.add(self.dom(told).await?);
                }
                (last_drawn, lull) = (last, Lull::default());
                watch.progressed();
            }

            let loaded = responses.count_with(&dom);
            if loaded > most {
                (most, old_faults, lull) = (loaded, visit.tab.faults(), Lull::default());
                watch.progressed();
            }
            let all_told = told.filter(|told| told.threads.len() == loaded && are_all_told);
            let has_more = all_told.and_then(|told| told.has_more);
            let enough = loaded >= wanted;
            let (is_whole, has_stopped) = match all_told.and_then(|told| told.threads.last()) {
                Some(last) if enough || has_more == Some(false) => (drawn.contains(&last.thread_id), true),
                _ if enough => (false, true),
                _ if list.is_drawn() && has_more == Some(true) => (false, false),
                // A page of rows that is slow, or was lost, must not pass for the list's end.
                _ if visit.tab.faults() > old_faults || self.is_loading().await? => (false, false),
                _ if list.is_drawn() => (false, true),
                // An empty first answer may be followed by another, so the page must bear it out.
                _ => match self.says_it_is_empty().await? {
                    true => (has_more == Some(false) && !answering, true),
                    false => (false, told.is_some()),
                },
            };
            let grace = if enough && list.is_drawn() { MOMENT } else { GRACE };
            if is_whole || lull.outlasts(grace, visit, has_stopped) {
                // Rows that we cannot read say nothing of where the list ends.
                let has_unread_rows = dom.readable().is_none() && !are_all_told;
                dom.add(self.dom(told).await?);
                let responses = responses.finish(lacking);
                let dom = dom.finish(missing(pack.entry("inbox.row"), "reading the inbox"));
                let mut reading =
                    Reading::join(responses, dom, read::reconcile_inbox, sources::viewer(visit))?;
                reading.value.has_more = has_more.or(Some(enough || has_unread_rows));
                visit.note_sources(&reading);
                return Ok(reading);
            }
            if !enough {
                list.step_down().await?;
            }
        }
        if most > 0 {
            return Err(slow(&format!("the inbox did not load past its first {most} threads")));
        }
        let lacking = missing(pack.entry("inbox.row"), "loading the inbox");
        let lacking =
            lacking.in_language(pack.entry("language.messaging"), visit.language().await.as_deref());
        Err(self.explain(lacking).await)
    }

    /// A list that shows its spinner is as we know it.
    pub(super) async fn explain(&self, unreadable: Unreadable) -> PageError {
        let error = sources::explain(self.visit, unreadable);
        match self.is_loading().await {
            Ok(true) if error.is_about_markup() => slow("the inbox is still loading"),
            _ => error,
        }
    }

    async fn is_loading(&self) -> Result<bool> {
        Ok(self.visit.all(self.visit.pack.entry("inbox.loader")).await?.iter().any(|loader| loader.visible))
    }

    pub(super) async fn says_it_is_empty(&self) -> Result<bool> {
        let (frames, none) = (self.visit.pack.entry("inbox.frame"), self.visit.pack.entry("row.none"));
        let frames = self.visit.all(frames).await?;
        let has_words =
            frames.iter().flat_map(|frame| frame.text.lines()).any(|line| none.is_match(line.trim()));
        Ok(has_words && self.dom(None).await?.is_ok_and(|inbox| inbox.threads.is_empty()))
    }

    async fn dom(&self, told: Option<&Inbox>) -> Result<std::result::Result<Inbox, Unreadable>> {
        let (html, clock) = sources::dom(self.visit).await?;
        let told = told.map_or(&[][..], |told| &told.threads);
        Ok(read::document(&html).and_then(|page| read::inbox_beside(&self.visit.pack, &page, told, clock)))
    }
}

/// The digits that end the test id of a row's link.
fn thread_of(link: &Element) -> Option<ThreadId> {
    link.attribute("data-testid").rsplit('_').next()?.parse().ok()
}
