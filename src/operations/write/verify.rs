//! Proving a press: fresh loads in another tab, past any cache.

use std::time::Duration;

use chrono::Utc;
use tokio::time::Instant;

use super::{
    nights,
    patience::SITE_ERRORS,
    reply,
    tabs::{Beside, Tabs},
};
use crate::{
    domain::{Baseline, Code, Operation, Reaction, Sighting},
    operations::{Failure, Gateway, Result, session::Session},
    pages::{Purpose, Visit, calendar::Kept},
    store::GATEWAY,
};

impl Gateway {
    /// Judges a press that an earlier run, or an earlier turn, left attempted.
    pub(super) async fn verify(&self, operation: &Operation, index: usize) -> Result<()> {
        self.outwait_old_node(operation, index).await;
        let session = self.patiently(&operation.id, SITE_ERRORS, || self.session(&operation.account)).await;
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
                        match goes_on && delay.is_zero() && may_look_ahead(&session, operation, index) {
                            true => look_ahead(&session, operation, index).await,
                            false => Ok((look(&session, operation, index).await?, None)),
                        }
                    };
                    let is_final = match self.patiently(&operation.id, 0, look).await {
                        Ok((seen, tabs)) => {
                            next_tabs = tabs.filter(|_| seen.0.confirms());
                            latest.insert(seen).0.confirms()
                        }
                        Err(failure) => {
                            let is_gate = matches!(
                                failure.problem.code,
                                Code::SignedOut | Code::Challenged | Code::RateLimited
                            );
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
                    match session.keep(png, "after").await {
                        Ok(picture) => pictures.push(picture),
                        Err(failure) => notes.push(format!("its picture could not be kept: {failure}")),
                    }
                    sighting = Some(seen);
                }
            }
        }
        if sighting.is_none() && self.stopping.is_cancelled() {
            return Err(Failure::new(Code::BrowserUnavailable, "the service is stopping"));
        }
        let judged = self.update(&operation.id, GATEWAY, |operation| {
            operation.screenshots.extend(pictures);
            operation.judge(index, sighting, Utc::now());
            notes.push(operation.error.as_ref().map_or("seen on a fresh load".into(), ToString::to_string));
            let step =
                if operation.state.has_ended() { operation.state.to_string() } else { "verified".into() };
            Ok((step, notes.join("; ")))
        });
        judged.await.map(|_| next_tabs)
    }
}

/// One fresh load, and its picture.
pub(super) async fn look(
    session: &Session<'_>,
    operation: &Operation,
    index: usize,
) -> Result<(Sighting, Vec<u8>)> {
    let visit = session.unpaced_visit(Purpose::Fresh).await?;
    let outcome = look_in(&visit, operation, index).await;
    Ok(session.end(visit, outcome).await?.0)
}

/// Not while the next press would have to wait for the account's pace, or someone waits for its Chrome.
/// Nor on a node, where the next press is another job.
fn may_look_ahead(session: &Session<'_>, operation: &Operation, index: usize) -> bool {
    index + 1 < operation.presses.len()
        && matches!(operation.presses[index].reaction, Some(Reaction::Accepted { .. }))
        && session.gateway.node.is_none()
        && !session.lease.is_awaited()
        && session.gateway.is_load_due(&session.account)
}

/// As [`look`], in the tabs of the next press.
async fn look_ahead(
    session: &Session<'_>,
    operation: &Operation,
    index: usize,
) -> Result<((Sighting, Vec<u8>), Option<Tabs>)> {
    let mut tabs = Tabs::open(session, Beside::press(operation, index + 1)).await?;
    let outcome = tabs.ahead.during(session, look_in(&tabs.main, operation, index)).await;
    let (seen, calendar) = session.note(&tabs.main, outcome).await?;
    Ok((seen, Some(tabs.kept(calendar))))
}

async fn look_in(
    visit: &Visit,
    operation: &Operation,
    index: usize,
) -> Result<((Sighting, Vec<u8>), Option<Kept>)> {
    let press = &operation.presses[index];
    let (sighting, calendar) = match (&press.baseline, operation.reply(), &press.edit) {
        (Some(Baseline::Thread { last_message, sender }), Some(wanted), _) => {
            let id = match &press.reaction {
                Some(Reaction::Accepted { message_id }) => message_id.as_ref(),
                _ => None,
            };
            (Sighting::Reply(reply::look(visit, wanted, last_message, sender, id).await?), None)
        }
        (Some(Baseline::Nights(before)), _, Some(edit)) => {
            let (sighting, calendar) = nights::look(visit, edit, before).await?;
            (Sighting::Nights(sighting), Some(calendar.keep()))
        }
        _ => return Err(Failure::new(Code::Conflict, "this press was never made")),
    };
    Ok(((sighting, visit.screenshot().await?), calendar))
}
