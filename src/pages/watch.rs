//! The wait that every page object shares. It tells a page that is slow from one that has changed.

use std::time::{Duration, Instant};

use super::{PageError, Visit, error::Result, gates};
use crate::{browser::Wait, domain::Code};

/// How long a page that a request has failed may lie idle. Longer than one source waits for the other.
const RECOVERY: Duration = Duration::from_secs(4);
/// A gate mostly comes with the site's answers, so until they are in it is looked for less often.
const GATES_EVERY: Duration = Duration::from_millis(250);
/// How long a page must have had all that it asked for, before what it lacks counts against its markup.
const SETTLED: Duration = Duration::from_millis(1500);
/// A look takes milliseconds. With fewer in a whole wait, the page or the machine was too busy to draw.
const FEWEST_LOOKS: usize = 8;

/// A wait that races its goal against sign-in, challenges and a crash, and clears known notices.
pub(super) struct Watch<'a> {
    visit: &'a Visit,
    wait: Wait,
    looks: usize,
    idle_since: Option<Instant>,
}

impl<'a> Watch<'a> {
    pub fn new(visit: &'a Visit) -> Self {
        Self { visit, wait: Wait::at_most(visit.patience), looks: 0, idle_since: None }
    }

    /// False once the time is up and the page has settled. A page that has not is an error: it is slow.
    pub async fn again(&mut self) -> Result<bool> {
        let tab = &self.visit.tab;
        if !self.wait.again_in(tab).await {
            return self.check_settled().await.map(|()| false);
        }
        self.looks += 1;
        let answers = tab.answers();
        gates::check_statuses(self.visit)?;
        let is_answered = |then| then != answers && !tab.is_reading();
        let checked = *self.visit.gates_checked();
        if checked.is_none_or(|(at, then)| is_answered(then) || at.elapsed() >= GATES_EVERY) {
            gates::check(self.visit).await?;
        }
        // A poll that brings us nothing is waited for, but gives the page no more time to recover.
        if tab.faults() == 0 || tab.is_reading() {
            self.idle_since = None;
        } else if self.idle_since.get_or_insert_with(Instant::now).elapsed() >= RECOVERY && !tab.is_fetching()
        {
            let status = (500..600).find(|status| tab.anything_refused_with(*status));
            let what = status.map_or("lost its answer".into(), |status| format!("got HTTP {status}"));
            return Err(PageError::new(Code::SiteError, format!("the page did not load: a request {what}")));
        }
        Ok(true)
    }

    /// Starts the deadline afresh, for a long job that is getting on.
    pub fn progressed(&mut self) {
        (self.idle_since, self.looks) = (None, 0);
        self.wait.restart(self.visit.patience);
    }

    async fn check_settled(&self) -> Result<()> {
        let visit = self.visit;
        let state = if !visit.tab.has_rested_for(SETTLED) {
            "still loading"
        } else if self.looks < FEWEST_LOOKS {
            "still too busy to be read"
        } else if visit.all(visit.pack.entry("composer.page")).await?.iter().all(|page| page.text.is_empty())
        {
            "still blank"
        } else {
            return Ok(());
        };
        let seconds = visit.patience.as_secs();
        Err(PageError::new(
            Code::SiteError,
            format!("the site is slow: its page was {state} after {seconds} seconds"),
        ))
    }
}
