//! One press: everything up to it may be tried again, and nothing after it. [`Presser::clear`] and
//! [`Presser::commit`] are the checks before every press, whether we click or an agent does.

mod manual;
mod patience;
pub mod verify;

use std::{
    pin::pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use chrono::Utc;

use self::patience::SITE_ERRORS;
use super::{
    kinds::{Stage, kind_of},
    suspension::Suspensions,
    tabs::{FRESH_FOR, Tabs},
};
use crate::{
    domain::{
        AccountState, Attempt, Baseline, Code, Operation, Problem, Reaction, Shot, ShotKind, State, StepKind,
    },
    operations::Ledger,
    pages::{calendar::Way, writing::Pages},
    runtime::{Accounts, Failure, Pacer, Result, Runtime, Session, Sessions, Settings, Tasks, ThisNode},
    store::{GATEWAY, Mark, Store},
};

struct Pressed {
    reaction: Reaction,
    note: String,
    picture: Option<Shot>,
}

pub struct Presser {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    pacer: Arc<Pacer>,
    sessions: Arc<Sessions>,
    tasks: Tasks,
    ledger: Arc<Ledger>,
    suspensions: Arc<Suspensions>,
}

impl Presser {
    pub fn new(runtime: &Runtime, ledger: Arc<Ledger>, suspensions: Arc<Suspensions>) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, pacer, sessions, tasks, .. } = runtime.clone();
        Arc::new(Self { store, settings, accounts, node, pacer, sessions, tasks, ledger, suspensions })
    }

    /// The checks before any page is read for a press. It then waits for a send's turn, and returns
    /// whether that took so long that an earlier reading is stale.
    async fn clear(&self, operation: &Operation, index: usize) -> Result<bool> {
        operation.may_press(index, Utc::now())?;
        kind_of(operation).check_settings(&self.settings, &operation.account)?;
        let account = self.accounts.get(&operation.account).await?;
        self.settings.check_not_stopped(&account)?;
        // An agent needs none of our selectors. For us, a run that could not finish does not begin.
        if !operation.manual {
            self.suspensions.check(&account.name, &Vec::from_iter(operation.pages_from(index))).await?;
        }
        let Some(reply) = operation.reply() else { return Ok(false) };
        let mut turn = pin!(self.pacer.pace_send(&account, &reply.thread_id));
        let is_late = tokio::time::timeout(FRESH_FOR, &mut turn).await.is_err();
        if is_late {
            turn.await;
        }
        Ok(is_late)
    }

    /// The last checks, and the commit that alone allows a press. `None` if the service is stopping,
    /// or the press `is_wanted` no longer.
    async fn commit(
        &self,
        stage: Stage<'_>,
        (baseline, read_from): (Baseline, Mark),
        is_wanted: impl Fn() -> bool,
    ) -> Result<Option<Attempt>> {
        let Stage { session, operation, index, .. } = stage;
        let detail = match operation.manual {
            true => "the page's request is exactly what was approved",
            false => "the page holds exactly what was approved",
        };
        stage.record(StepKind::Prepared, ShotKind::BeforePress, detail.into()).await?;
        self.settings.check_not_stopped(&self.accounts.get(&operation.account).await?)?;
        if self.tasks.is_stopping() || !is_wanted() {
            return Ok(None);
        }
        let attempt =
            self.store.commit_attempt(&operation.id, index, baseline, read_from, self.node.run()).await??;
        self.ledger.note_change();
        if let Some(reply) = operation.reply() {
            self.pacer.note_send(&session.account, &reply.thread_id);
        }
        Ok(Some(attempt))
    }

    /// Makes press `index` and verifies it. If it `may_look_ahead`, the proof may load the next press's tabs.
    pub async fn press(
        &self,
        operation: &Operation,
        index: usize,
        loaded: Option<Tabs>,
        may_look_ahead: bool,
    ) -> Result<Option<Tabs>> {
        let is_stale = self.clear(operation, index).await?;
        let (loaded, tries) = (Mutex::new(loaded.filter(|_| !is_stale)), AtomicU32::new(0));
        let attempt = |way| {
            let (loaded, tries) = (&loaded, &tries);
            self.patiently(&operation.id, SITE_ERRORS, move || async move {
                let (session, tabs) = self.tabs_for(operation, index, way, first_time(loaded)).await?;
                // A run's press takes several pages in a row, which a slow site never serves in one page's time.
                let is_patient = tries.fetch_add(1, Ordering::Relaxed) > 0 && operation.is_a_run();
                let lifetime = session.reading_lifetime() * if is_patient { 2 } else { 1 };
                Ok((
                    self.prepare_and_press(&session, tabs, (way, lifetime), operation, index).await?,
                    session,
                ))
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
        let (pressed, session) = outcome?;
        let operation = self.record_press(operation, index, pressed).await?;
        self.verify_in(Ok(session), &operation, index, may_look_ahead).await
    }

    async fn record_press(&self, operation: &Operation, index: usize, pressed: Pressed) -> Result<Operation> {
        let recorded = self.ledger.update(&operation.id, GATEWAY, |operation| {
            operation.presses[index].reaction = Some(pressed.reaction);
            operation.screenshots.extend(pressed.picture);
            Ok((StepKind::Pressed, pressed.note))
        });
        recorded.await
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

    /// The tabs that are `loaded`, while they will do, and otherwise new ones.
    async fn tabs_for(
        &self,
        operation: &Operation,
        index: usize,
        way: Way,
        loaded: Option<Tabs>,
    ) -> Result<(Session<'_>, Tabs)> {
        if let Some(tabs) = loaded.filter(|tabs| tabs.person.is_reading_fresh()) {
            let account = self.accounts.get(&operation.account).await?;
            if account.health == AccountState::Ready {
                return Ok((self.sessions.on(account, tabs.browser.clone()), tabs));
            }
        }
        let session = self.sessions.open_for_write(&operation.account).await?;
        session.pace().await?;
        let tabs =
            Tabs::open(&session, &self.store, kind_of(operation).extra_tabs(operation, index, way)).await?;
        Ok((session, tabs))
    }

    fn stage<'a>(
        &'a self,
        session: &'a Session<'a>,
        pages: &'a dyn Pages,
        operation: &'a Operation,
        index: usize,
    ) -> Stage<'a> {
        Stage { session, pages, operation, index, ledger: &self.ledger, store: &self.store }
    }

    /// An error means that nothing was pressed.
    async fn prepare_and_press(
        &self,
        session: &Session<'_>,
        Tabs { main, form, person, read_from, .. }: Tabs,
        (way, lifetime): (Way, Duration),
        operation: &Operation,
        index: usize,
    ) -> Result<Pressed> {
        let (kind, stage) = (kind_of(operation), self.stage(session, &*main, operation, index));
        let pages = form.as_deref().unwrap_or(&*main);
        let outcome = async {
            let (button, baseline) = kind.prepare(stage, person, way, form.as_deref()).await?;
            let basis = (baseline, read_from.good_until(main.read_since() + lifetime));
            let attempt = self.commit(Stage { pages, ..stage }, basis, || true).await?;
            let (reaction, note) = button.press(attempt.ok_or_else(stopping)?).await;
            let picture = match &reaction {
                Reaction::Accepted { .. } => None,
                // A challenge or a rate limit in the answer stops the account, as one on a page does.
                Reaction::Refused(problem) => {
                    let noted = session.note::<()>(pages, Err(problem.clone().into())).await;
                    noted.err().and_then(|failure| failure.screenshot).map(|shot| *shot)
                }
                _ => session.shoot_failure(pages).await,
            };
            Ok(Pressed { reaction, note, picture })
        }
        .await;
        let outcome = session.note(pages, outcome).await;
        let may_hold_our_input = match &outcome {
            Ok(pressed) => matches!(pressed.reaction, Reaction::NeverLeft(_) | Reaction::Refused(_)),
            Err(failure) => !failure.passing,
        };
        if may_hold_our_input {
            kind.withdraw(pages).await;
        }
        // After any other end a click may still land, so its page must be gone before the proof begins.
        let is_over = matches!(outcome, Ok(Pressed { reaction: Reaction::Accepted { .. }, .. }));
        for tab in [main].into_iter().chain(form) {
            if is_over { tab.leave() } else { tab.end().await }
        }
        outcome
    }

    /// For work that was already as asked in the draft: it needs only to be seen again.
    pub async fn confirm_unchanged(&self, operation: &Operation, loaded: Option<Tabs>) -> Result<()> {
        let loaded = Mutex::new(loaded);
        let look = || async {
            let (session, Tabs { main, person, .. }) =
                self.tabs_for(operation, 0, Way::Usual, first_time(&loaded)).await?;
            let seen =
                kind_of(operation).see_unchanged(self.stage(&session, &*main, operation, 0), person).await;
            session.end(main, seen).await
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

fn stopping() -> Failure {
    Failure::new(Code::BrowserUnavailable, "the service is stopping")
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
fn first_time(loaded: &Mutex<Option<Tabs>>) -> Option<Tabs> {
    loaded.lock().expect("no code panics while taking the tabs").take()
}
