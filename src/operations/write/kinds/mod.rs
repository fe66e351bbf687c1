//! The one definition of a kind of write: all that the write path does differently for each.

mod calendar;
mod reply;

use async_trait::async_trait;

use super::open_tab::PersonCheck;
use crate::{
    domain::{AccountName, Baseline, Code, Operation, Press, Problem, ShotKind, Sighting, StepKind, Work},
    operations::Ledger,
    pages::{
        calendar::Way,
        writing::{Button, Pages, Picture},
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

/// What a fresh load showed of one press.
pub type Seen = (Sighting, Picture);

#[async_trait]
pub trait Kind: Send + Sync {
    /// Asked at the approval and at each press, since a restart may have changed the settings.
    fn check_settings(&self, _: &Settings, _: &AccountName) -> Result<(), Problem> {
        Ok(())
    }

    /// Checks that the page still stands as it did for the draft, and records that. An agent has entered the write.
    async fn read_basis(&self, stage: Stage<'_>) -> Result<Baseline>;

    /// The same, and then enters the write and reads it back.
    async fn prepare<'a>(&'a self, stage: Stage<'a>, way: Way) -> Result<(Box<dyn Button + 'a>, Baseline)>;

    /// Takes back what was entered and did not leave, if the site would keep it.
    async fn withdraw(&self, _: &dyn Pages) {}

    /// Looks for presses that were made, on one load in a new tab, and adds to `seen` what it finds of each in turn.
    /// The `next` press may be made on the same load.
    async fn prove(
        &self,
        pages: &dyn Pages,
        presses: &[&Press],
        next: Option<&Press>,
        seen: &mut Vec<Option<Seen>>,
    ) -> Result<()>;

    /// For work that needs no press: checks that it is still as asked, and records that.
    async fn see_unchanged(&self, _: Stage<'_>) -> Result<()> {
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
    pub person: &'a PersonCheck,
    pub operation: &'a Operation,
    pub index: usize,
    pub ledger: &'a Ledger,
    pub store: &'a Store,
}

impl Stage<'_> {
    /// Records a step with a picture of the page. No picture, no press.
    pub async fn record(&self, step: StepKind, kind: ShotKind, detail: String) -> Result<()> {
        self.record_during(step, (kind, self.picture().await?), detail, async { Ok(()) }).await
    }

    async fn picture(&self) -> Result<Picture> {
        Ok(Picture::now(self.pages.screenshot().await?))
    }

    /// Runs `next` while the step and its picture are stored.
    async fn record_during<T>(
        &self,
        step: StepKind,
        (kind, picture): (ShotKind, Picture),
        detail: String,
        next: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let record = async {
            let shot = self.session.keep_of(self.index, &picture, kind).await?;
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
