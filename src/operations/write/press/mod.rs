//! A press: everything up to it may be tried again, and nothing after it. [`Presser::clear`] and
//! [`Presser::commit`] are the checks before every press, whether we click or an agent does.

mod manual;
mod patience;
mod turn;
pub mod verify;

use std::{pin::pin, sync::Arc, time::Duration};

use chrono::Utc;

use super::{
    kinds::{Stage, kind_of},
    open_tab::OpenTab,
    suspension::Suspensions,
};
use crate::{
    domain::{AccountState, Attempt, Baseline, Code, Operation, Reaction, Shot, ShotKind, StepKind},
    operations::Ledger,
    pages::{calendar::Way, writing::FRESH_FOR},
    runtime::{
        Accounts, Failure, Loads, Pacer, Result, Runtime, Session, Sessions, Settings, Tasks, ThisNode,
    },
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

    async fn record_press(&self, operation: &Operation, index: usize, pressed: Pressed) -> Result<Operation> {
        let recorded = self.ledger.update(&operation.id, GATEWAY, |operation| {
            operation.presses[index].reaction = Some(pressed.reaction);
            operation.screenshots.extend(pressed.picture.map(|shot| Shot { press: Some(index), ..shot }));
            Ok((StepKind::Pressed, pressed.note))
        });
        recorded.await
    }

    /// The tab that is `loaded`, while it will do, and otherwise a new one.
    async fn tab_for(
        &self,
        operation: &Operation,
        loaded: Option<OpenTab>,
    ) -> Result<(Session<'_>, OpenTab)> {
        if let Some(tab) = loaded.filter(OpenTab::is_fresh) {
            let account = self.accounts.get(&operation.account).await?;
            if account.health == AccountState::Ready {
                return Ok((self.sessions.on(account, tab.browser.clone()), tab));
            }
        }
        let session = self.sessions.open_for_write(&operation.account).await?;
        session.pace().await?;
        let tab = OpenTab::new(&session, &self.store, Loads::AtOnce).await?;
        Ok((session, tab))
    }

    fn stage<'a>(
        &'a self,
        session: &'a Session<'a>,
        tab: &'a OpenTab,
        operation: &'a Operation,
        index: usize,
    ) -> Stage<'a> {
        let (pages, person) = (&*tab.pages, &tab.person);
        Stage { session, pages, person, operation, index, ledger: &self.ledger, store: &self.store }
    }

    /// An error means that nothing was pressed. The tab comes back if the site has accepted the press.
    async fn prepare_and_press(
        &self,
        session: &Session<'_>,
        tab: OpenTab,
        (way, lifetime): (Way, Duration),
        operation: &Operation,
        index: usize,
    ) -> Result<(Pressed, Option<OpenTab>)> {
        let (kind, stage) = (kind_of(operation), self.stage(session, &tab, operation, index));
        let pages = stage.pages;
        let outcome = async {
            let (button, baseline) = kind.prepare(stage, way).await?;
            let basis = (baseline, tab.read_from.good_until(pages.read_since() + lifetime));
            let attempt = self.commit(stage, basis, || true).await?;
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
        if let Ok(pressed @ Pressed { reaction: Reaction::Accepted { .. }, .. }) = outcome {
            return Ok((pressed, Some(tab)));
        }
        tab.pages.end().await;
        outcome.map(|pressed| (pressed, None))
    }
}

fn stopping() -> Failure {
    Failure::new(Code::BrowserUnavailable, "the service is stopping")
}
