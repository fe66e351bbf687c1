//! What a thread's page holds at one moment: the site's answers, its markup, and the two as one reading.

use std::sync::Arc;

use chrono::Utc;
use serde_json::{Value, json};

use super::{Need, ThreadPage, scrollback};
use crate::{
    browser::Script,
    domain::Thread,
    pages::{
        Reading, Unreadable,
        error::Result,
        read::{self, Clock, Shortfall, Told},
        sources,
        visit::{between_documents, missing},
    },
};

const HTML_AS_DRAWN: Script = Script(include_str!("../scripts/html-as-drawn.js"));

/// The message list.
pub struct Shown {
    pub thread: std::result::Result<Thread, Unreadable>,
    /// How many rows it has drawn, whether or not we know their words.
    pub rows: usize,
}

impl Shown {
    pub fn len(&self) -> usize {
        self.thread.as_ref().map_or(self.rows, |thread| thread.messages.len())
    }

    pub fn extended(self, look: Self) -> Self {
        let thread = match (self.thread, look.thread) {
            (Ok(held), Ok(look)) => Ok(scrollback::extend(held, look)),
            (held, look) => held.or(look),
        };
        Self { thread, rows: self.rows.max(look.rows) }
    }
}

impl ThreadPage<'_> {
    pub(super) fn answers(&self) -> Vec<Arc<Value>> {
        self.visit.responses(self.visit.pack.entry("operation.thread"))
    }

    pub(super) fn check_exists(&self) -> Result<()> {
        let refusal = self.answers().last().and_then(|body| read::thread_refusal(body));
        let said = refusal.or_else(|| self.visit.tab.refused_with(404).then(|| "404 Not Found".into()));
        said.map_or(Ok(()), |said| Err(sources::refusal(self.visit, &format!("thread {}", self.id), &said)))
    }

    pub(super) fn told(&self) -> std::result::Result<Told, Unreadable> {
        // Unlike the list, a thread's row is the same whichever tab a shared worker asked for.
        let inbox = self.visit.pack.entry("operation.inbox");
        let bodies = [self.visit.tab.responses(|topic| topic.name == inbox.name), self.answers()].concat();
        read::thread_responses(bodies.iter().map(Arc::as_ref), self.id, sources::viewer(self.visit).as_ref())
    }

    pub(super) async fn shown(&self) -> Result<Shown> {
        let (visit, entry) = (self.visit, self.visit.pack.entry("thread.message"));
        let candidates =
            json!({ "row": entry.filled(&[]), "start": visit.pack.entry("thread.start").filled(&[]) });
        let (drawn, is_here, location) = tokio::join!(biased; visit.tab.run(HTML_AS_DRAWN, candidates), self.is_here(), visit.tab.location());
        let (html, tops, is_start_far): (String, Vec<f64>, bool) = between_documents(drawn)?;
        if tops.is_empty() || !is_here? {
            return Ok(Shown { thread: Err(missing(entry, "reading the thread")), rows: 0 });
        }
        let (_, zone) = location?;
        let clock = Clock { now: Utc::now(), zone: zone.parse().unwrap_or(chrono_tz::UTC), day_first: None };
        let mut thread = read::thread_html_as_drawn(&visit.pack, &html, &tops, clock);
        if let Ok(thread) = &mut thread {
            // A list that draws only the rows in view may keep its start's mark all the same.
            thread.has_older |= is_start_far;
            thread.messages.retain(|message| message.id.as_ref().is_none_or(|id| !self.lost.contains(id)));
        }
        let rows = if thread.is_ok() { tops.len() } else { self.rows_like_messages().await? };
        Ok(Shown { thread, rows })
    }

    /// Without the list, an override may match other groups too. Where we know the words, the labels tell.
    async fn rows_like_messages(&self) -> Result<usize> {
        let pack = &self.visit.pack;
        let rows = self.visit.all(pack.entry("thread.message")).await?;
        let labelled =
            rows.iter().filter(|row| pack.entry("label.parts").is_match(row.attribute("aria-label")));
        Ok(Some(labelled.count()).filter(|count| *count > 0).unwrap_or(rows.len()))
    }

    /// One reading of both, if they meet the need. Take `told` after `shown`, for the page draws what it was told.
    pub(super) fn join(
        &self,
        need: Need,
        told: std::result::Result<Told, Unreadable>,
        shown: &Shown,
    ) -> std::result::Result<Reading<Thread>, Shortfall> {
        let (pack, viewer) = (&self.visit.pack, sources::viewer(self.visit));
        let mut responses = match told.map(|told| told.completed(shown.thread.as_ref().ok())) {
            Ok(Err(Shortfall::Behind)) => return Err(Shortfall::Behind),
            Ok(Err(Shortfall::Unreadable(unreadable))) | Err(unreadable) => Err(unreadable),
            Ok(Ok(thread)) => {
                thread.ok_or_else(|| missing(pack.entry("operation.thread"), "reading the thread"))
            }
        };
        // Rows that we cannot read and that no answer holds come from the page's cache.
        let mut unread = shown.thread.as_ref().err().filter(|_| shown.rows == 0);
        if let (Ok(thread), Err(unreadable)) = (&mut responses, &shown.thread)
            && shown.rows > thread.messages.len()
        {
            (thread.has_older, unread) = (true, Some(unreadable));
        }
        let nobody =
            viewer.is_none().then(|| missing(pack.entry("operation.inbox"), "checking who is signed in"));
        let shortfall = match need {
            Need::Either => None,
            Need::Responses => responses.as_ref().err().cloned(),
            Need::Everything => responses.as_ref().err().or(unread).cloned().or(nobody),
        };
        let joined = || Reading::join(responses, shown.thread.clone(), read::reconcile_thread, viewer);
        shortfall.map_or_else(joined, Err).map_err(Shortfall::Unreadable)
    }
}
