//! One turn of an operation: a press, those that can follow it on the same page, and the proof of them all.

use std::sync::{
    Mutex,
    atomic::{AtomicU32, Ordering},
};

use chrono::Utc;

use super::{Pressed, Presser, patience::SITE_ERRORS};
use crate::{
    domain::{AccountState, Code, Operation, Problem, State, StepKind},
    operations::write::{kinds::kind_of, open_tab::OpenTab},
    pages::calendar::Way,
    runtime::{Failure, Result, Session},
    store::GATEWAY,
};

impl Presser {
    /// Makes press `index`, goes on while the turn `is_awaited` by nobody, and verifies. Returns the proof's
    /// tab if the next turn can use it.
    pub async fn press(
        &self,
        operation: &Operation,
        index: usize,
        loaded: Option<OpenTab>,
        is_awaited: &(dyn Fn() -> bool + Sync),
    ) -> Result<Option<OpenTab>> {
        let Some(((pressed, mut tab), session)) = self.press_first(operation, index, loaded).await? else {
            return Ok(None);
        };
        let (mut operation, mut notes) = (self.record_press(operation, index, pressed).await?, Vec::new());
        while let Some(open) = tab.take() {
            let is_free = open.pages.has_kept_a_calendar() && !is_awaited() && !session.browser.is_awaited();
            let Some(next) = operation.next_press().filter(|_| is_free) else {
                open.pages.leave();
                break;
            };
            match self.press_next(&session, open, &operation, next).await {
                Ok((pressed, open)) => {
                    (operation, tab) = (self.record_press(&operation, next, pressed).await?, open)
                }
                // No page would load. The presses that were made are proven once a person has been.
                Err(failure) if matches!(failure.problem.code, Code::Challenged | Code::SignedOut) => {
                    return Err(failure);
                }
                // If the obstacle is real, the next turn meets it again, with nothing left to prove.
                Err(failure) => {
                    notes.push(format!("press {} was not made on the same page: {failure}", next + 1));
                    operation = self.ledger.load(&operation.id).await?;
                }
            }
        }
        self.verify_in(Ok(session), &operation, notes, true).await
    }

    /// `None` if the press had to be split first.
    async fn press_first(
        &self,
        operation: &Operation,
        index: usize,
        loaded: Option<OpenTab>,
    ) -> Result<Option<((Pressed, Option<OpenTab>), Session<'_>)>> {
        let is_stale = self.clear(operation, index).await?;
        let (loaded, tries) = (Mutex::new(loaded.filter(|_| !is_stale)), AtomicU32::new(0));
        let attempt = |way| {
            let (loaded, tries) = (&loaded, &tries);
            self.patiently(&operation.id, SITE_ERRORS, move || async move {
                let (session, tab) = self.tab_for(operation, first_time(loaded)).await?;
                // A run's press takes several pages in a row, which a slow site never serves in one page's time.
                let is_patient = tries.fetch_add(1, Ordering::Relaxed) > 0 && operation.is_a_run();
                let lifetime = session.reading_lifetime() * if is_patient { 2 } else { 1 };
                Ok((self.prepare_and_press(&session, tab, (way, lifetime), operation, index).await?, session))
            })
        };
        let is_merged = operation.presses[index].edit.as_ref().is_some_and(|edit| !edit.also.is_empty());
        let outcome = match attempt(Way::Usual).await {
            Err(failure) if failure.has_other_way => {
                self.note_other_way(operation, is_merged.then_some(index), &failure).await?;
                if is_merged {
                    return Ok(None);
                }
                attempt(Way::Other).await.map_err(|second| after_both_ways(failure, second))
            }
            outcome => outcome,
        };
        let page = operation.pages_from(index).next();
        if let Some(page) = page {
            self.suspensions.note(&operation.account, page, &outcome).await;
        }
        outcome.map(Some)
    }

    /// It meets the same checks as the first, and has no second try.
    async fn press_next(
        &self,
        session: &Session<'_>,
        tab: OpenTab,
        operation: &Operation,
        index: usize,
    ) -> Result<(Pressed, Option<OpenTab>)> {
        self.clear(operation, index).await?;
        if self.store.has_urgent_job(&operation.account).await? {
            return Err(Failure::new(Code::Conflict, "other work waits for the account"));
        }
        // Another tab may have met a gate.
        let account = self.accounts.get(&operation.account).await?;
        self.sessions.check_may_load(&account)?;
        if account.health != AccountState::Ready {
            return Err(Failure::new(Code::Conflict, "the account's sign-in must be checked first"));
        }
        self.prepare_and_press(session, tab, (Way::Usual, session.reading_lifetime()), operation, index).await
    }

    /// A `merged` press is split: one listing's calendar cannot change several listings, and the grid may not either.
    async fn note_other_way(
        &self,
        operation: &Operation,
        merged: Option<usize>,
        failure: &Failure,
    ) -> Result<()> {
        let noted = self.ledger.update(&operation.id, GATEWAY, |operation| {
            let (step, then) = match merged {
                Some(index) => operation
                    .split_press(index)
                    .map(|()| (StepKind::Split, "each listing gets its own press"))?,
                None => (StepKind::Rerouted, "the other calendar is tried"),
            };
            operation.screenshots.extend(failure.screenshot.as_deref().cloned());
            Ok((step, format!("nothing was pressed, and {then}, because {failure}")))
        });
        noted.await.map(drop)
    }

    /// For work that was already as asked in the draft: it needs only to be seen again.
    pub async fn confirm_unchanged(&self, operation: &Operation, loaded: Option<OpenTab>) -> Result<()> {
        let loaded = Mutex::new(loaded);
        let look = || async {
            let (session, tab) = self.tab_for(operation, first_time(&loaded)).await?;
            let seen = kind_of(operation).see_unchanged(self.stage(&session, &tab, operation, 0)).await;
            session.end(tab.pages, seen).await
        };
        self.patiently(&operation.id, SITE_ERRORS, look).await?;
        let confirmed = self.ledger.update(&operation.id, GATEWAY, |operation| {
            operation.require(&[State::Approved], "confirmed")?;
            operation.confirm(Utc::now());
            Ok((StepKind::Became(State::Confirmed), "nothing was pressed".into()))
        });
        confirmed.await.map(drop)
    }
}

/// The usual calendar's error stands, unless the other has found what is really in the way.
fn after_both_ways(first: Failure, second: Failure) -> Failure {
    if !matches!(second.problem.code, Code::MarkupChanged | Code::ReadBackDiffers) {
        return second;
    }
    let (one, other) = (&first.problem.detail, &second.problem.detail);
    let one = if other.contains(Problem::HOW_TO_MEND) { &one.replace(Problem::HOW_TO_MEND, "") } else { one };
    let detail = format!("{one}; nor did the other calendar serve: {other}");
    Failure { problem: Problem::new(first.problem.code, detail), ..second }
}

/// Only the first try can use what was loaded before it.
fn first_time(loaded: &Mutex<Option<OpenTab>>) -> Option<OpenTab> {
    loaded.lock().expect("no code panics while taking the tab").take()
}
