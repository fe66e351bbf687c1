//! One press: everything up to it may be tried again, and nothing after it.

use chrono::Utc;

use super::{nights, patience::SITE_ERRORS, reply};
use crate::{
    domain::{Code, Operation, Problem, Reaction, Shot, State, Work},
    operations::{Failure, Gateway, Result, session::Session},
    pages::{Composer, Purpose, Visit},
    store::GATEWAY,
};

/// What the steps before a press work with.
pub struct Stage<'a> {
    pub gateway: &'a Gateway,
    pub session: &'a Session<'a>,
    pub visit: &'a Visit,
    pub operation: &'a Operation,
}

impl Stage<'_> {
    /// Records a step with a picture of the page. No picture, no press.
    pub async fn record(&self, step: &str, picture: &str, detail: String) -> Result<()> {
        let shot = self.session.shoot(self.visit, picture).await?;
        let record = self.gateway.update(&self.operation.id, GATEWAY, |operation| {
            if operation.state.has_ended() {
                return Err(Problem::new(Code::Conflict, "the operation ended meanwhile"));
            }
            operation.screenshots.push(shot);
            Ok((step.into(), detail))
        });
        record.await.map(drop)
    }
}

struct Pressed {
    reaction: Reaction,
    note: String,
    picture: Option<Shot>,
}

impl Gateway {
    /// Makes press `index` and verifies it.
    pub(super) async fn make_press(&self, operation: &Operation, index: usize) -> Result<()> {
        operation.may_press(index, Utc::now())?;
        self.check_prices(operation)?;
        let account = self.account(&operation.account).await?;
        self.check_not_stopped(&account)?;
        // A run that could not finish does not begin.
        let pages = Vec::from_iter((index..operation.presses.len()).map(|later| operation.page_of(later)));
        self.check_not_suspended(&account.name, &pages).await?;
        if let Some(reply) = operation.reply() {
            self.pace_send(&account, &reply.thread_id).await;
        }
        let attempt = || async {
            let session = self.session(&operation.account).await?;
            Ok((self.prepare_and_press(&session, operation, index).await?, session))
        };
        let outcome = self.patiently(&operation.id, SITE_ERRORS, attempt).await;
        self.note_markup(&account.name, operation.page_of(index), &outcome).await;
        let (Pressed { reaction, note, picture }, session) = outcome?;
        let pressed = self.update(&operation.id, GATEWAY, |operation| {
            operation.presses[index].reaction = Some(reaction);
            operation.screenshots.extend(picture);
            Ok(("pressed".into(), note))
        });
        self.verify_in(Ok(session), &pressed.await?, index).await
    }

    /// An error means that nothing was pressed. The acting tab is closed either way.
    async fn prepare_and_press(
        &self,
        session: &Session<'_>,
        operation: &Operation,
        index: usize,
    ) -> Result<Pressed> {
        session.pace().await?;
        let read_from = self.store.mark().await?;
        let visit = session.unpaced_visit(Purpose::Fresh).await?;
        let stage = Stage { gateway: self, session, visit: &visit, operation };
        let outcome = async {
            let (ready, baseline) = match &operation.work {
                Work::Reply(wanted) => reply::prepare(&stage, wanted).await?,
                Work::Calendar(work) => nights::prepare(&stage, work, index).await?,
            };
            stage
                .record("prepared", "before_press", "the page holds exactly what was approved".into())
                .await?;
            self.check_not_stopped(&self.account(&operation.account).await?)?;
            if self.stopping.is_cancelled() {
                return Err(Failure::new(Code::BrowserUnavailable, "the service is stopping"));
            }
            let attempt = self.store.commit_attempt(&operation.id, index, baseline, read_from).await??;
            self.changed.send_replace(());
            if let Some(reply) = operation.reply() {
                self.note_send(&session.account, &reply.thread_id);
            }
            let (reaction, note) = ready.press(&visit, attempt).await;
            let is_accepted = matches!(reaction, Reaction::Accepted { .. });
            let picture = if is_accepted { None } else { session.shoot_failure(&visit).await };
            Ok(Pressed { reaction, note, picture })
        }
        .await;
        let outcome = session.note(&visit, outcome).await;
        let may_hold_our_text = match &outcome {
            Ok(pressed) => matches!(pressed.reaction, Reaction::NeverLeft(_) | Reaction::Refused(_)),
            Err(failure) => !failure.passing,
        };
        if let Some(reply) = operation.reply().filter(|_| may_hold_our_text) {
            // If this fails, the next reply to the thread knows the text from the ledger.
            Composer::withdraw(&visit, &reply.text).await.ok();
        }
        visit.end().await;
        outcome
    }

    /// A change whose nights were all as asked in the draft: it needs only to be seen again.
    pub(super) async fn confirm_unchanged(&self, operation: &Operation) -> Result<()> {
        let Work::Calendar(work) = &operation.work else {
            return Err(Failure::new(Code::Internal, "a reply without a press"));
        };
        let look = || async {
            let session = self.session(&operation.account).await?;
            session.pace().await?;
            let visit = session.unpaced_visit(Purpose::Fresh).await?;
            let seen = nights::see_unchanged(
                &Stage { gateway: self, session: &session, visit: &visit, operation },
                work,
            )
            .await;
            session.end(visit, seen).await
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
