//! One thread, reached by its address.

use super::{
    PageError, Reading, Unreadable, Visit,
    error::Result,
    read,
    sources::{self, Lull},
    visit::missing,
};
use crate::domain::{Code, PersonId, Source, Thread, ThreadId};

/// What a reading must rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Either,
    /// For a proof: the DOM may show a bubble that the site never stored.
    Responses,
    /// Before a write: the responses, who is signed in, and markup that we know.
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
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        let mut lacking = missing(pack.entry("operation.thread"), "reading the thread");
        while watch.again().await? {
            let viewer = sources::viewer(visit);
            let responses = self.responses(viewer.as_ref());
            if responses.is_err() {
                self.check_exists()?;
            }
            let drawn = self.is_here().await? && !visit.all(pack.entry("thread.message")).await?.is_empty();
            let settled = lull.outlasts_grace(visit, drawn || responses.is_ok());
            let complete = drawn && responses.is_ok() && viewer.is_some();
            if !complete && !settled {
                continue;
            }
            let dom = if drawn {
                let (html, clock) = sources::dom(visit).await?;
                read::thread_html(pack, &html, clock)
            } else {
                Err(missing(pack.entry("thread.message"), "reading the thread"))
            };
            let shortfall = match need {
                Need::Either => None,
                Need::Responses => responses.as_ref().err().cloned(),
                Need::Everything => responses.as_ref().err().or(dom.as_ref().err()).cloned().or_else(|| {
                    viewer
                        .is_none()
                        .then(|| missing(pack.entry("operation.inbox"), "checking who is signed in"))
                }),
            };
            match (shortfall, Reading::join(responses, dom, read::reconcile_thread, viewer)) {
                (Some(unreadable), _) | (None, Err(unreadable)) => lacking = unreadable,
                (None, Ok(reading)) if reading.source == Source::Both || settled => {
                    visit.reveal_last(pack.entry("thread.message")).await?;
                    return Ok(reading);
                }
                (None, Ok(_)) => {}
            }
        }
        let lacking =
            lacking.in_language(pack.entry("language.messaging"), visit.language().await.as_deref());
        Err(sources::explain(visit, lacking))
    }

    /// Gives the page a moment to mark the thread as read. It asks for that only if it is unread.
    pub async fn let_mark_read(&self) -> Result<()> {
        let (mut watch, mut lull) = (self.visit.watch(), Lull::default());
        let answered = || !self.visit.responses(self.visit.pack.entry("operation.mark_read")).is_empty();
        while watch.again().await? && !answered() && !lull.outlasts_grace(self.visit, true) {}
        Ok(())
    }

    /// Whether the tab still shows this thread, and has not moved to another.
    pub(super) async fn is_here(&self) -> Result<bool> {
        Ok(self.visit.path().await? == self.path)
    }

    fn check_exists(&self) -> Result<()> {
        let bodies = self.visit.responses(self.visit.pack.entry("operation.thread"));
        let refusal = bodies
            .last()
            .filter(|body| body["data"]["threadData"].is_null())
            .and_then(|body| read::site_errors(body));
        match refusal.or_else(|| self.visit.tab.refused_with(404).then(|| "HTTP 404".into())) {
            Some(said) => Err(PageError::new(
                Code::NotFound,
                format!("this account cannot open thread {}: the site says {said:?}", self.id),
            )),
            None => Ok(()),
        }
    }

    /// This thread's responses so far, as one. The first can be empty, which is no reading.
    fn responses(&self, viewer: Option<&PersonId>) -> std::result::Result<Thread, Unreadable> {
        let operation = self.visit.pack.entry("operation.thread");
        let mut whole = Err(missing(operation, "reading the thread"));
        for body in self.visit.responses(operation) {
            match (read::thread_response(&body, viewer), &mut whole) {
                (Ok(part), _) if part.messages.is_empty() || part.thread_id.as_ref() != Some(self.id) => {}
                (Ok(part), Ok(whole)) => merge(whole, part),
                (part, Err(_)) => whole = part,
                (Err(unreadable), Ok(_)) => return Err(unreadable),
            }
        }
        whole
    }
}

fn merge(whole: &mut Thread, part: Thread) {
    whole.has_older &= part.has_older;
    whole.reservation_id = whole.reservation_id.take().or(part.reservation_id);
    for message in part.messages {
        match whole.messages.iter_mut().find(|known| known.id == message.id) {
            Some(known) => *known = message,
            None => whole.messages.push(message),
        }
    }
    whole.messages.sort_by_key(|message| message.at);
}
