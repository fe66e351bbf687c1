//! The one definition of a kind of write: all that the write path does differently for each.

mod calendar;
mod reply;

use async_trait::async_trait;

use super::tabs::{ExtraTabs, PersonCheck};
use crate::{
    domain::{AccountName, Baseline, Code, Operation, Press, Problem, ShotKind, Sighting, StepKind, Work},
    operations::Ledger,
    pages::{
        calendar::Way,
        writing::{Button, Pages},
    },
    runtime::{Failure, Result, Session, Settings},
    store::{GATEWAY, Store},
};

pub fn kind_of(operation: &Operation) -> &dyn Kind {
    match &operation.work {
        Work::Reply(reply) => &**reply,
        Work::Calendar(run) => &**run,
    }
}

#[async_trait]
pub trait Kind: Send + Sync {
    /// Asked at the approval and at each press, since a restart may have changed the settings.
    fn check_settings(&self, _: &Settings, _: &AccountName) -> Result<(), Problem> {
        Ok(())
    }

    fn extra_tabs<'a>(&self, _: &'a Operation, _index: usize, _: Way) -> ExtraTabs<'a> {
        ExtraTabs::default()
    }

    /// Checks that the page still stands as it did for the draft, and records that. An agent has entered the write.
    async fn read_basis(&self, stage: Stage<'_>, person: PersonCheck) -> Result<Baseline>;

    /// The same, and then enters the write and reads it back. `form` is the tab of [`ExtraTabs::price_form`].
    async fn prepare<'a>(
        &'a self,
        stage: Stage<'a>,
        person: PersonCheck,
        way: Way,
        form: Option<&'a dyn Pages>,
    ) -> Result<(Box<dyn Button + 'a>, Baseline)>;

    /// Takes back what was entered and did not leave, if the site would keep it.
    async fn withdraw(&self, _: &dyn Pages) {}

    /// Looks for a press that was made, in a new tab.
    async fn prove(&self, pages: &dyn Pages, press: &Press) -> Result<Sighting>;

    /// For work that needs no press: checks that it is still as asked, and records that.
    async fn see_unchanged(&self, _: Stage<'_>, _: PersonCheck) -> Result<()> {
        Err(Failure::new(Code::Internal, "this kind of write always has a press"))
    }

    /// What a recheck saw, in words, and why that proves nothing if it does not.
    fn describe(&self, press: &Press, sighting: &Sighting) -> (String, Option<&'static str>);
}

/// What the steps before press `index` work with.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub session: &'a Session<'a>,
    pub pages: &'a dyn Pages,
    pub operation: &'a Operation,
    pub index: usize,
    pub ledger: &'a Ledger,
    pub store: &'a Store,
}

impl Stage<'_> {
    /// Records a step with a picture of the page. No picture, no press.
    pub async fn record(&self, step: StepKind, picture: ShotKind, detail: String) -> Result<()> {
        self.record_during(step, picture, detail, async { Ok(()) }).await
    }

    /// Takes the picture, and runs `next` while that is stored.
    async fn record_during<T>(
        &self,
        step: StepKind,
        picture: ShotKind,
        detail: String,
        next: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let png = self.pages.screenshot().await?;
        let record = async {
            let shot = self.session.keep(png, picture).await?;
            let record = self.ledger.update(&self.operation.id, GATEWAY, |operation| {
                if operation.state.has_ended() {
                    return Err(Problem::new(Code::Conflict, "the operation ended meanwhile"));
                }
                operation.screenshots.push(shot);
                Ok((step, detail))
            });
            record.await
        };
        let (recorded, next) = tokio::join!(record, next);
        recorded.and(next)
    }
}

fn never_made() -> Failure {
    Failure::new(Code::Conflict, "this press was never made")
}
