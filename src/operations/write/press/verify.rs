//! Proving the presses that wait for it: fresh loads in another tab, past any cache.

use std::{collections::BTreeMap, time::Duration};

use chrono::{TimeDelta, Utc};
use tokio::time::Instant;

use super::{Presser, patience::SITE_ERRORS, stopping};
use crate::{
    domain::{Attempt, Operation, Reaction, Shot, ShotKind, StepKind},
    operations::write::{
        kinds::{Seen, kind_of},
        open_tab::OpenTab,
    },
    pages::writing::Picture,
    runtime::{Failure, Loads, Result, Session},
    store::{GATEWAY, Store},
};

/// How long after a press began its request may still leave Chrome, and reach the site.
const ON_ITS_WAY: TimeDelta = TimeDelta::seconds(20);

impl Presser {
    /// The old node may only be slow, so its last press is not looked for while it can still be made.
    async fn outwait_old_node(&self, operation: &Operation) {
        let last = operation.unproven().last().and_then(|index| operation.presses[*index].attempted_at);
        let at = last.filter(|_| operation.steps.iter().any(|step| step.step == StepKind::Moved));
        if let Some(Ok(left)) = at.map(|at| (at + Attempt::LIFETIME + ON_ITS_WAY - Utc::now()).to_std()) {
            self.tasks.unless_stopping(tokio::time::sleep(left)).await;
        }
    }

    /// Judges the presses that an earlier run, or an earlier turn, left attempted.
    pub async fn verify(&self, operation: &Operation) -> Result<()> {
        self.outwait_old_node(operation).await;
        let session = self
            .patiently(&operation.id, SITE_ERRORS, || self.sessions.open_for_write(&operation.account))
            .await;
        self.verify_in(session, operation, Vec::new(), false).await.map(drop)
    }

    /// Gives all the unproven presses their verdicts in one commit. Fails only if that cannot be stored, or must
    /// wait for the next start. If the operation `goes_on` at once, this may return the next turn's tab.
    pub(super) async fn verify_in(
        &self,
        session: Result<Session<'_>>,
        operation: &Operation,
        notes: Vec<String>,
        goes_on: bool,
    ) -> Result<Option<OpenTab>> {
        let (unproven, mut found) = (operation.unproven(), Findings { notes, ..Findings::default() });
        let mut next_tab = None;
        match session {
            Err(failure) => found.note(failure),
            Ok(session) => {
                next_tab = self.look_until_seen(&session, operation, &mut found).await?;
                if let Some(tab) = next_tab.take_if(|_| !goes_on || !is_next_turn_due(&session, operation)) {
                    tab.pages.leave();
                }
                match keep_pictures(&session, &found.seen, ShotKind::After).await {
                    Ok(shots) => found.shots.extend(shots),
                    // A full disk must not keep a host from learning what was written.
                    Err(failure) => found.notes.push(format!("its picture could not be kept: {failure}")),
                }
            }
        }
        let Findings { mut seen, shots, mut notes } = found;
        if seen.len() < unproven.len() && self.tasks.is_stopping() {
            return Err(stopping());
        }
        let judged = self.ledger.update(&operation.id, GATEWAY, |operation| {
            operation.screenshots.extend(shots);
            let now = Utc::now();
            for index in &unproven {
                operation.judge(*index, seen.remove(index).map(|(sighting, _)| sighting), now);
            }
            notes.push(match (&operation.error, &unproven[..]) {
                (Some(error), _) => error.to_string(),
                (None, [first, .., last]) => {
                    format!("presses {} to {} each seen on a fresh load", first + 1, last + 1)
                }
                (None, _) => "seen on a fresh load".into(),
            });
            let step = if operation.state.has_ended() {
                StepKind::Became(operation.state)
            } else {
                StepKind::Verified
            };
            Ok((step, notes.join("; ")))
        });
        judged.await.map(|_| next_tab)
    }

    /// A load that does not complete is no absence. Returns the tab of the load that confirmed the last press.
    async fn look_until_seen(
        &self,
        session: &Session<'_>,
        operation: &Operation,
        found: &mut Findings,
    ) -> Result<Option<OpenTab>> {
        let (answered, mut wanted) = (Instant::now(), operation.unproven());
        let later = self.settings.verify_after.iter().map(|after| **after);
        for delay in Vec::from_iter([Duration::ZERO].into_iter().chain(later)) {
            tokio::time::sleep_until(answered + delay).await;
            session.count_load()?;
            let seen = std::sync::Mutex::new(BTreeMap::new());
            let look = || async {
                let (of_this_load, tab) = look(session, &self.store, operation, &wanted).await;
                seen.lock().expect("no code panics while noting a sighting").extend(of_this_load);
                tab
            };
            let outcome = self.patiently(&operation.id, 0, look).await;
            found.seen.extend(seen.into_inner().expect("no code panics while noting a sighting"));
            wanted.retain(|index| found.seen.get(index).is_none_or(|(sighting, _)| !sighting.confirms()));
            match outcome {
                Ok(tab) if wanted.is_empty() => return Ok(Some(tab.handed_on())),
                Ok(tab) => tab.pages.leave(),
                Err(failure) => {
                    let is_gate = failure.problem.code.account_state().is_some();
                    found.note(failure);
                    if is_gate {
                        break;
                    }
                }
            }
            wanted.retain(|index| !operation.presses[*index].never_left());
            if wanted.is_empty() {
                break;
            }
        }
        Ok(None)
    }
}

#[derive(Default)]
struct Findings {
    /// The latest of each press.
    seen: BTreeMap<usize, Seen>,
    shots: Vec<Shot>,
    notes: Vec<String>,
}

impl Findings {
    fn note(&mut self, failure: Failure) {
        self.shots.extend(failure.screenshot.map(|shot| *shot));
        self.notes.push(format!("a fresh load failed: {}", failure.problem));
    }
}

/// One fresh load, with what it showed of these presses, as far as it got.
pub async fn look(
    session: &Session<'_>,
    store: &Store,
    operation: &Operation,
    wanted: &[usize],
) -> (BTreeMap<usize, Seen>, Result<OpenTab>) {
    let (presses, mut seen) =
        (Vec::from_iter(wanted.iter().map(|index| &operation.presses[*index])), Vec::new());
    let next = wanted.last().and_then(|last| operation.presses.get(last + 1));
    let next = next.filter(|press| press.attempted_at.is_none() && !operation.state.has_ended());
    let tab = async {
        let tab = OpenTab::new(session, store, Loads::AtOnce).await?;
        match kind_of(operation).prove(&*tab.pages, &presses, next, &mut seen).await {
            Ok(()) => session.note(&*tab.pages, Ok(())).await.map(|()| tab),
            Err(failure) => session.end(tab.pages, Err(failure)).await,
        }
    }
    .await;
    (wanted.iter().copied().zip(seen).filter_map(|(index, seen)| Some((index, seen?))).collect(), tab)
}

/// One for each press. A picture that several share is written once.
pub async fn keep_pictures(
    session: &Session<'_>,
    seen: &BTreeMap<usize, Seen>,
    kind: ShotKind,
) -> Result<Vec<Shot>> {
    let mut shots: Vec<Shot> = Vec::new();
    for (index, (_, picture @ Picture { taken_at, focus, .. })) in seen {
        shots.push(match shots.last().filter(|last| last.at == *taken_at) {
            Some(same) => Shot { press: Some(*index), focus: *focus, ..same.clone() },
            None => session.keep_of(*index, picture, kind).await?,
        });
    }
    Ok(shots)
}

/// Not while it would have to wait for the account's pace, or someone waits for its Chrome.
fn is_next_turn_due(session: &Session<'_>, operation: &Operation) -> bool {
    let last = operation.unproven().last().copied().unwrap_or_default();
    last + 1 < operation.presses.len()
        && matches!(operation.presses[last].reaction, Some(Reaction::Accepted { .. }))
        && !session.browser.is_awaited()
        && session.is_load_due()
}
