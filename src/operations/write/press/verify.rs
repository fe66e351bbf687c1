//! Proving a press: fresh loads in another tab, past any cache.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use tokio::time::Instant;

use super::{Presser, patience::SITE_ERRORS, stopping};
use crate::{
    domain::{Attempt, Operation, Reaction, ShotKind, Sighting, StepKind},
    operations::write::{kinds::kind_of, tabs::Tabs},
    pages::{calendar::Way, writing::Pages},
    runtime::{Failure, Loads, Result, Session},
    store::GATEWAY,
};

/// How long after a press began its request may still leave Chrome, and reach the site.
const ON_ITS_WAY: TimeDelta = TimeDelta::seconds(20);

impl Presser {
    /// The old node may only be slow, so its press is not looked for while it can still be made.
    async fn outwait_old_node(&self, operation: &Operation, index: usize) {
        let at = operation.presses[index]
            .attempted_at
            .filter(|_| operation.steps.iter().any(|step| step.step == StepKind::Moved));
        if let Some(Ok(left)) = at.map(|at| (at + Attempt::LIFETIME + ON_ITS_WAY - Utc::now()).to_std()) {
            self.tasks.unless_stopping(tokio::time::sleep(left)).await;
        }
    }

    /// Judges a press that an earlier run, or an earlier turn, left attempted.
    pub async fn verify(&self, operation: &Operation, index: usize) -> Result<()> {
        self.outwait_old_node(operation, index).await;
        let session = self
            .patiently(&operation.id, SITE_ERRORS, || self.sessions.open_for_write(&operation.account))
            .await;
        self.verify_in(session, operation, index, false).await.map(drop)
    }

    /// Fails only if the verdict cannot be stored, or must wait for the next start.
    /// A load that does not complete is no absence. If the operation `goes_on` at once, this may
    /// return the next press's tabs.
    pub(super) async fn verify_in(
        &self,
        session: Result<Session<'_>>,
        operation: &Operation,
        index: usize,
        goes_on: bool,
    ) -> Result<Option<Tabs>> {
        let mut next_tabs = None;
        let (mut sighting, mut pictures, mut notes) = (None, Vec::new(), Vec::new());
        let mut note_failure = |failure: Failure| {
            pictures.extend(failure.screenshot.map(|shot| *shot));
            notes.push(format!("a fresh load failed: {}", failure.problem));
        };
        match session {
            Err(failure) => note_failure(failure),
            Ok(session) => {
                let (answered, mut latest) = (Instant::now(), None);
                let later = self.settings.verify_after.iter().map(|after| **after);
                for delay in Vec::from_iter([Duration::ZERO].into_iter().chain(later)) {
                    tokio::time::sleep_until(answered + delay).await;
                    session.count_load()?;
                    let look = || async {
                        match goes_on && delay.is_zero() && is_next_press_due(&session, operation, index) {
                            true => self.look_ahead(&session, operation, index).await,
                            false => Ok((look(&session, operation, index).await?, None)),
                        }
                    };
                    let is_final = match self.patiently(&operation.id, 0, look).await {
                        Ok((seen, tabs)) => {
                            next_tabs = tabs.filter(|_| seen.0.confirms());
                            latest.insert(seen).0.confirms()
                        }
                        Err(failure) => {
                            let is_gate = failure.problem.code.account_state().is_some();
                            note_failure(failure);
                            is_gate
                        }
                    };
                    if is_final || operation.presses[index].never_left() {
                        break;
                    }
                }
                if let Some((seen, png)) = latest {
                    // A full disk must not keep a host from learning what was written.
                    match session.keep(png, ShotKind::After).await {
                        Ok(picture) => pictures.push(picture),
                        Err(failure) => notes.push(format!("its picture could not be kept: {failure}")),
                    }
                    sighting = Some(seen);
                }
            }
        }
        if sighting.is_none() && self.tasks.is_stopping() {
            return Err(stopping());
        }
        let judged = self.ledger.update(&operation.id, GATEWAY, |operation| {
            operation.screenshots.extend(pictures);
            operation.judge(index, sighting, Utc::now());
            notes.push(operation.error.as_ref().map_or("seen on a fresh load".into(), ToString::to_string));
            let step = if operation.state.has_ended() {
                StepKind::Became(operation.state)
            } else {
                StepKind::Verified
            };
            Ok((step, notes.join("; ")))
        });
        judged.await.map(|_| next_tabs)
    }

    /// As [`look`], in the tabs of the next press.
    async fn look_ahead(
        &self,
        session: &Session<'_>,
        operation: &Operation,
        index: usize,
    ) -> Result<(Seen, Option<Tabs>)> {
        let extra = kind_of(operation).extra_tabs(operation, index + 1, Way::Usual);
        let mut tabs = Tabs::open(session, &self.store, extra).await?;
        let outcome = tabs.person.during(session, look_in(&*tabs.main, operation, index)).await;
        Ok((session.note(&*tabs.main, outcome).await?, Some(tabs)))
    }
}

/// What one fresh load showed, and its picture.
type Seen = (Sighting, Vec<u8>);

pub async fn look(session: &Session<'_>, operation: &Operation, index: usize) -> Result<Seen> {
    let tab = session.tab(Loads::AtOnce).await?;
    let outcome = look_in(&*tab, operation, index).await;
    session.end(tab, outcome).await
}

async fn look_in(pages: &dyn Pages, operation: &Operation, index: usize) -> Result<Seen> {
    Ok((kind_of(operation).prove(pages, &operation.presses[index]).await?, pages.screenshot().await?))
}

/// Not while it would have to wait for the account's pace, or someone waits for its Chrome.
fn is_next_press_due(session: &Session<'_>, operation: &Operation, index: usize) -> bool {
    index + 1 < operation.presses.len()
        && matches!(operation.presses[index].reaction, Some(Reaction::Accepted { .. }))
        && !session.browser.is_awaited()
        && session.is_load_due()
}
