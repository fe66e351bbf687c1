//! One press: everything up to it may be tried again, and nothing after it.

use std::{
    pin::pin,
    sync::{
        Mutex,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use chrono::Utc;

use super::{
    nights,
    patience::SITE_ERRORS,
    reply,
    tabs::{Beside, FRESH_FOR, Tabs},
};
use crate::{
    domain::{AccountState, Code, Operation, Problem, Reaction, Shot, State, Work},
    operations::{Failure, Gateway, Result, session::Session},
    pages::{Composer, Visit, calendar::Way},
    store::GATEWAY,
};

/// What the steps before a press work with.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub session: &'a Session<'a>,
    pub visit: &'a Visit,
    pub operation: &'a Operation,
}

impl Stage<'_> {
    /// Records a step with a picture of the page. No picture, no press.
    pub async fn record(&self, step: &str, picture: &str, detail: String) -> Result<()> {
        self.record_during(step, picture, detail, async { Ok(()) }).await
    }

    /// Takes the picture, and runs `next` while that is stored.
    pub async fn record_during<T>(
        &self,
        step: &str,
        picture: &str,
        detail: String,
        next: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let png = self.visit.screenshot().await?;
        let record = async {
            let shot = self.session.keep(png, picture).await?;
            let record = self.session.gateway.update(&self.operation.id, GATEWAY, |operation| {
                if operation.state.has_ended() {
                    return Err(Problem::new(Code::Conflict, "the operation ended meanwhile"));
                }
                operation.screenshots.push(shot);
                Ok((step.into(), detail))
            });
            record.await
        };
        let (recorded, next) = tokio::join!(record, next);
        recorded.and(next)
    }
}

struct Pressed {
    reaction: Reaction,
    note: String,
    picture: Option<Shot>,
}

impl Gateway {
    /// Makes press `index` and verifies it. Returns the next press's tabs, if the proof has loaded them.
    pub(super) async fn make_press(
        &self,
        operation: &Operation,
        index: usize,
        mut loaded: Option<Tabs>,
    ) -> Result<Option<Tabs>> {
        operation.may_press(index, Utc::now())?;
        self.check_prices(operation)?;
        let account = self.account(&operation.account).await?;
        self.check_not_stopped(&account)?;
        // A run that could not finish does not begin.
        let pages = Vec::from_iter((index..operation.presses.len()).map(|later| operation.page_of(later)));
        self.check_not_suspended(&account.name, &pages).await?;
        if let Some(reply) = operation.reply() {
            let mut turn = pin!(self.pace_send(&account, &reply.thread_id));
            if tokio::time::timeout(FRESH_FOR, &mut turn).await.is_err() {
                loaded = None;
                turn.await;
            }
        }
        let (loaded, tries) = (Mutex::new(loaded), AtomicU32::new(0));
        let attempt = |way| {
            let (loaded, tries) = (&loaded, &tries);
            self.patiently(&operation.id, SITE_ERRORS, move || async move {
                let (session, tabs) = self.tabs_for(operation, index, way, first_time(loaded)).await?;
                // A calendar's press takes several pages in a row, which a slow site never serves in one page's time.
                let is_patient = tries.fetch_add(1, Ordering::Relaxed) > 0 && operation.calendar().is_some();
                let lifetime = session.reading_lifetime() * if is_patient { 2 } else { 1 };
                Ok((
                    self.prepare_and_press(&session, tabs, (way, lifetime), operation, index).await?,
                    session,
                ))
            })
        };
        let is_merged = operation.presses[index].edit.as_ref().is_some_and(|edit| !edit.also.is_empty());
        let outcome = match attempt(Way::Usual).await {
            Err(failure) if failure.has_other_way && is_merged => {
                return self.split_press(operation, index, &failure).await.map(|()| None);
            }
            Err(failure) if failure.has_other_way => {
                self.note_other_way(operation, &failure).await?;
                attempt(Way::Other).await.map_err(|second| after_both_ways(failure, second))
            }
            outcome => outcome,
        };
        self.note_markup(&account.name, operation.page_of(index), &outcome).await;
        let (Pressed { reaction, note, picture }, session) = outcome?;
        let pressed = self.update(&operation.id, GATEWAY, |operation| {
            operation.presses[index].reaction = Some(reaction);
            operation.screenshots.extend(picture);
            Ok(("pressed".into(), note))
        });
        self.verify_in(Ok(session), &pressed.await?, index, true).await
    }

    /// One listing's calendar cannot change several listings, and the grid may not either.
    async fn split_press(&self, operation: &Operation, index: usize, failure: &Failure) -> Result<()> {
        let split = self.update(&operation.id, GATEWAY, |operation| {
            operation.split_press(index)?;
            operation.screenshots.extend(failure.screenshot.as_deref().cloned());
            Ok((
                "split".into(),
                format!("nothing was pressed, and each listing gets its own press, because {failure}"),
            ))
        });
        split.await.map(drop)
    }

    async fn note_other_way(&self, operation: &Operation, failure: &Failure) -> Result<()> {
        let noted = self.update(&operation.id, GATEWAY, |operation| {
            operation.screenshots.extend(failure.screenshot.as_deref().cloned());
            Ok((
                "rerouted".into(),
                format!("nothing was pressed, and the other calendar is tried, because {failure}"),
            ))
        });
        noted.await.map(drop)
    }

    /// The tabs that are `loaded`, while they will do, and otherwise new ones.
    pub(super) async fn tabs_for(
        &self,
        operation: &Operation,
        index: usize,
        way: Way,
        loaded: Option<Tabs>,
    ) -> Result<(Session<'_>, Tabs)> {
        if let Some(tabs) = loaded.filter(|tabs| tabs.ahead.is_fresh()) {
            let account = self.account(&operation.account).await?;
            if account.health == AccountState::Ready {
                return Ok((self.session_on(account, tabs.lease.clone()), tabs));
            }
        }
        let session = self.session(&operation.account).await?;
        session.pace().await?;
        let tabs = Tabs::open(&session, Beside::press(operation, index).going(way)).await?;
        Ok((session, tabs))
    }

    /// An error means that nothing was pressed.
    async fn prepare_and_press(
        &self,
        session: &Session<'_>,
        Tabs { main, form, ahead, read_from, .. }: Tabs,
        (way, lifetime): (Way, Duration),
        operation: &Operation,
        index: usize,
    ) -> Result<Pressed> {
        let stage = Stage { session, visit: &main, operation };
        let visit = form.as_ref().unwrap_or(&main);
        let outcome = async {
            let (ready, baseline) = match &operation.work {
                Work::Reply(wanted) => reply::prepare(&stage, wanted).await?,
                Work::Calendar(work) => {
                    nights::prepare(&stage, ahead, (way, form.as_ref()), work, index).await?
                }
            };
            Stage { visit, ..stage }
                .record("prepared", "before_press", "the page holds exactly what was approved".into())
                .await?;
            self.check_not_stopped(&self.account(&operation.account).await?)?;
            if self.stopping.is_cancelled() {
                return Err(Failure::new(Code::BrowserUnavailable, "the service is stopping"));
            }
            let read_from = read_from.good_until(main.read_since() + lifetime);
            let attempt =
                self.store.commit_attempt(&operation.id, index, baseline, read_from, self.run()).await??;
            self.changed.send_replace(());
            if let Some(reply) = operation.reply() {
                self.note_send(&session.account, &reply.thread_id);
            }
            let (reaction, note) = ready.press(visit, attempt).await;
            let picture = match &reaction {
                Reaction::Accepted { .. } => None,
                // A challenge or a rate limit in the answer stops the account, as one on a page does.
                Reaction::Refused(problem) => {
                    let noted = session.note::<()>(visit, Err(problem.clone().into())).await;
                    noted.err().and_then(|failure| failure.screenshot).map(|shot| *shot)
                }
                _ => session.shoot_failure(visit).await,
            };
            Ok(Pressed { reaction, note, picture })
        }
        .await;
        let outcome = session.note(visit, outcome).await;
        let may_hold_our_text = match &outcome {
            Ok(pressed) => matches!(pressed.reaction, Reaction::NeverLeft(_) | Reaction::Refused(_)),
            Err(failure) => !failure.passing,
        };
        if let Some(reply) = operation.reply().filter(|_| may_hold_our_text) {
            // If this fails, the next reply to the thread knows the text from the ledger.
            Composer::withdraw(visit, &reply.text).await.ok();
        }
        // After any other end a click may still land, so its page must be gone before the proof begins.
        let is_over = matches!(outcome, Ok(Pressed { reaction: Reaction::Accepted { .. }, .. }));
        for visit in [main].into_iter().chain(form) {
            if is_over { visit.leave() } else { visit.end().await }
        }
        outcome
    }

    /// A change whose nights were all as asked in the draft: it needs only to be seen again.
    pub(super) async fn confirm_unchanged(&self, operation: &Operation, loaded: Option<Tabs>) -> Result<()> {
        let Work::Calendar(work) = &operation.work else {
            return Err(Failure::new(Code::Internal, "a reply without a press"));
        };
        let loaded = Mutex::new(loaded);
        let look = || async {
            let (session, Tabs { main, ahead, .. }) =
                self.tabs_for(operation, 0, Way::Usual, first_time(&loaded)).await?;
            let seen =
                nights::see_unchanged(&Stage { session: &session, visit: &main, operation }, ahead, work)
                    .await;
            session.end(main, seen).await
        };
        self.patiently(&operation.id, SITE_ERRORS, look).await?;
        let confirmed = self.update(&operation.id, GATEWAY, |operation| {
            operation.require(&[State::Approved], "confirmed")?;
            operation.confirm(Utc::now());
            Ok(("confirmed".into(), "nothing was pressed".into()))
        });
        confirmed.await.map(drop)
    }
}

/// The usual calendar's error stands, unless the other has found what is really in the way.
fn after_both_ways(first: Failure, second: Failure) -> Failure {
    if !matches!(second.problem.code, Code::MarkupChanged | Code::ReadBackDiffers) {
        return second;
    }
    let detail =
        format!("{}; nor did the other calendar serve: {}", first.problem.detail, second.problem.detail);
    Failure { problem: Problem::new(first.problem.code, detail), ..second }
}

/// Only the first try can use what was loaded before it.
fn first_time(loaded: &Mutex<Option<Tabs>>) -> Option<Tabs> {
    loaded.lock().expect("no code panics while taking the tabs").take()
}
