//! The two ways to read a messaging page: its own responses, and its DOM.

use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use chrono::Utc;

use super::{
    PageError, Unreadable, Visit,
    error::Result,
    read::{self, Clock},
};
use crate::domain::{Code, PersonId, Source};

/// How long one source may lag behind the other before we go on without it.
pub(super) const GRACE: Duration = Duration::from_secs(3);
/// How long a page that has all it asked for may lack a control, before another way is tried.
const SETTLING: Duration = Duration::from_secs(5);
const FEWEST_LOOKS: usize = 6;

#[derive(Debug, Clone)]
pub struct Reading<T> {
    pub value: T,
    pub source: Source,
    /// Who is signed in. Only the inbox's response tells.
    pub viewer: Option<PersonId>,
    /// Material facts on which the sources differ. `value` follows the responses.
    pub disagreements: Vec<String>,
    /// Why the other source gave nothing, if only one did.
    pub unread: Option<Unreadable>,
    /// The DOM's own reading, if it disagrees.
    pub dom: Option<T>,
}

impl<T> Reading<T> {
    /// Joins what the sources gave. With neither, the error is the responses'.
    pub(super) fn join(
        responses: std::result::Result<T, Unreadable>,
        dom: std::result::Result<T, Unreadable>,
        reconcile: fn(T, &T) -> (T, Vec<String>),
        viewer: Option<PersonId>,
    ) -> std::result::Result<Self, Unreadable> {
        let unread = responses.as_ref().err().or(dom.as_ref().err()).cloned();
        let (value, source, disagreements, dom) = match (responses, dom) {
            (Ok(responses), Ok(dom)) => {
                let (value, disagreements) = reconcile(responses, &dom);
                let dom = (!disagreements.is_empty()).then_some(dom);
                (value, Source::Both, disagreements, dom)
            }
            (Ok(responses), Err(_)) => (responses, Source::Responses, Vec::new(), None),
            (Err(_), Ok(dom)) => (dom, Source::Dom, Vec::new(), None),
            (Err(responses), Err(dom)) => {
                return Err(Unreadable::new(&responses.entry, format!("{}; and {dom}", responses.problem)));
            }
        };
        Ok(Self { value, source, viewer, disagreements, unread, dom })
    }
}

impl Visit {
    /// Notes a reading whose rows were not found, as opposed to one whose words we do not know.
    pub(super) fn note_sources<T>(&self, reading: &Reading<T>) {
        let is_about_rows = |unread: &Unreadable| {
            ["inbox.list", "inbox.row", "thread.list", "thread.message", "reservations.row"]
                .contains(&&*unread.entry)
        };
        self.met_unknown_markup.fetch_or(reading.unread.as_ref().is_some_and(is_about_rows), Relaxed);
    }

    pub fn has_met_unknown_markup(&self) -> bool {
        self.met_unknown_markup.load(Relaxed)
    }
}

/// Times how long a page has had something to show and nothing on its way.
#[derive(Default)]
pub(super) struct Lull(Option<(Instant, usize)>);

impl Lull {
    pub fn outlasts_grace(&mut self, visit: &Visit, has_something: bool) -> bool {
        self.outlasts(GRACE, visit, has_something)
    }

    /// Whether the page has had its time to draw a control. One may come with a script that loads late.
    pub fn has_settled(&mut self, visit: &Visit) -> bool {
        self.outlasts(SETTLING, visit, !visit.tab.lacks_code())
    }

    pub fn outlasts(&mut self, limit: Duration, visit: &Visit, has_something: bool) -> bool {
        if !has_something || visit.tab.is_reading() {
            self.0 = None;
            return false;
        }
        let (since, looks) = self.0.get_or_insert((Instant::now(), 0));
        *looks += 1;
        // On a busy machine one look can outlast the limit, without the page having had a turn.
        since.elapsed() >= limit && *looks >= FEWEST_LOOKS
    }
}

pub(super) fn viewer(visit: &Visit) -> Option<PersonId> {
    let operation = visit.pack.entry("operation.inbox");
    let bodies = visit.tab.responses(|topic| topic.name == operation.name);
    bodies.iter().rev().find_map(|body| read::inbox_viewer(body))
}

/// The page's HTML, and the clock by which its times are to be read.
pub(super) async fn dom(visit: &Visit) -> Result<(String, Clock)> {
    let (html, (_, zone)) = tokio::try_join!(visit.tab.html(), visit.tab.location())?;
    let clock = Clock { now: Utc::now(), zone: zone.parse().unwrap_or(chrono_tz::UTC), day_first: None };
    Ok((html, clock))
}

/// The error for a page that gave no reading: the site's own, if it answered with one.
pub(super) fn explain(visit: &Visit, unreadable: Unreadable) -> PageError {
    let said = visit.tab.responses(|_| true).iter().find_map(|body| read::site_errors(body));
    let status = (500..600)
        .find(|status| visit.tab.anything_refused_with(*status))
        .map(|status| format!("HTTP {status}"));
    match said.or(status) {
        Some(error) => PageError::new(Code::SiteError, format!("the site answered with an error: {error}")),
        None if visit.tab.is_reading() => {
            PageError::new(Code::SiteError, "the site is slow: it did not answer in time")
        }
        None => unreadable.into(),
    }
}

/// The error for a page that the site will not give. Only its words tell a wrong id from a fault of its own.
pub(super) fn refusal(visit: &Visit, what: &str, said: &str) -> PageError {
    let code =
        if visit.pack.entry("error.not_found").is_match(said) { Code::NotFound } else { Code::SiteError };
    PageError::new(code, format!("this account cannot open {what}: the site says {said:?}"))
}
