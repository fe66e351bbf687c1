//! Looking again at an operation that has ended. It only reads.

use chrono::Utc;

use super::verify::look;
use crate::{
    domain::{
        Availability, Caller, Code, NightMap, Operation, Setting, Shot, Sighting, State, Work, still_ahead,
    },
    operations::{Failure, Gateway, Result},
    pages::{
        Purpose,
        calendar::{Calendar, View},
    },
    store::GATEWAY,
};

#[derive(Clone, Copy)]
pub enum Asker<'a> {
    Caller(&'a Caller),
    /// Its looks leave a picture, and a new verdict, only if they find the write.
    Schedule,
}

impl Gateway {
    /// A doubtful press that now shows is confirmed. Of a settled one, only what is seen is recorded:
    /// by now the same text or the same block may be someone else's.
    pub async fn recheck(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require_sight()?;
        let mut operation = self.operation(caller, id).await?;
        self.account_of(&operation).await?;
        let has_written = operation.attempted_at().is_some() || operation.state == State::Confirmed;
        if !operation.state.has_ended() || !has_written {
            let why = format!(
                "operation {id} is {}; only one that was pressed and has ended can be rechecked",
                operation.state
            );
            return Err(Failure::new(Code::Conflict, why));
        }
        let is_one_look =
            operation.reply().is_some() || operation.is_unresolved() && operation.presses.len() == 1;
        if is_one_look || operation.is_unresolved() {
            operation = self.recheck_press(&operation, Asker::Caller(caller)).await?;
        }
        if is_one_look { Ok(operation) } else { self.recheck_nights(&operation, caller).await }
    }

    /// Looks for the last press that was made.
    pub(super) async fn recheck_press(&self, operation: &Operation, asker: Asker<'_>) -> Result<Operation> {
        let index = operation.presses.iter().rposition(|press| press.attempted_at.is_some()).unwrap_or(0);
        let (actor, is_asked) = match asker {
            Asker::Caller(caller) => (caller.name.as_str(), true),
            Asker::Schedule => (GATEWAY, false),
        };
        let seen = async {
            let session = self.session(&operation.account).await?;
            session.pace().await?;
            let (sighting, png) = look(&session, operation, index).await?;
            let shot = if is_asked || sighting.confirms() {
                Some(session.keep(png, "recheck").await?)
            } else {
                None
            };
            Ok::<_, Failure>((sighting, shot))
        }
        .await;
        // Asked after the look, so that it knows of every press that the look can have seen.
        let rival = self.store.pressed_over(operation, index).await?;
        self.update(&operation.id, actor, |operation| {
            let now = Utc::now();
            operation.looked_again_at = if is_asked { operation.looked_again_at } else { Some(now) };
            operation.held_at_recheck = Some(seen.as_ref().is_ok_and(|(sighting, _)| sighting.confirms()));
            let detail = match seen {
                Ok((sighting, shot)) => {
                    let mut detail = describe(operation, index, &sighting);
                    if let Some(rival) = rival {
                        detail +=
                            &format!("; operation {rival} has pressed there since, so this proves nothing");
                    } else if is_anyones_block(operation, index, &sighting) {
                        detail += "; but this calendar does not say by whom a night is closed, so this proves nothing";
                    } else if operation.is_unresolved() && shot.is_some() {
                        operation.judge(index, Some(sighting), now);
                    }
                    operation.screenshots.extend(shot);
                    detail
                }
                Err(failure) => failed(operation, failure),
            };
            Ok(("rechecked".into(), detail))
        })
        .await
    }

    /// Finds, on one load, the nights of a run that something else has changed since.
    async fn recheck_nights(&self, operation: &Operation, caller: &Caller) -> Result<Operation> {
        let seen = self.look_for_changes(operation).await;
        self.update(&operation.id, caller.name.as_str(), |operation| {
            let is_unchanged = seen.as_ref().is_ok_and(|(changed, _)| changed.iter().next().is_none());
            operation.held_at_recheck = Some(is_unchanged && operation.state == State::Confirmed);
            let detail = match (seen, &mut operation.work) {
                (Ok((changed, shot)), Work::Calendar(work)) => {
                    let detail =
                        format!("nights changed by something else since: {}", changed.iter().count());
                    work.changed_since = changed;
                    operation.screenshots.push(shot);
                    detail
                }
                (Ok(_), Work::Reply(_)) => String::new(),
                (Err(failure), _) => failed(operation, failure),
            };
            Ok(("rechecked".into(), detail))
        })
        .await
    }

    /// The picture shows the first night that has changed, or else the run's first.
    async fn look_for_changes(&self, operation: &Operation) -> Result<(NightMap, Shot)> {
        let work =
            operation.calendar().ok_or_else(|| Failure::new(Code::Internal, "a reply has no nights"))?;
        let session = self.session(&operation.account).await?;
        let ahead = still_ahead(&work.changes, session.account.today(Utc::now()));
        let visit = session.visit(Purpose::Fresh).await?;
        let outcome = async {
            let mut calendar = Calendar::open_at(&visit, View::of_changes(&ahead)).await?;
            let live = calendar.named_nights(&ahead).await?;
            let changed = work.changed_in(&live, &operation.presses, operation.state);
            if let Some(night) = changed.iter().chain(live.iter()).next() {
                calendar.show(&night.listing_id, night.date).await?;
            }
            Ok((changed, session.shoot(&visit, "recheck").await?))
        }
        .await;
        session.end(visit, outcome).await
    }
}

/// By now a rule or an import may have closed the nights.
fn is_anyones_block(operation: &Operation, index: usize, sighting: &Sighting) -> bool {
    let (Sighting::Nights(seen), Some(edit)) = (sighting, &operation.presses[index].edit) else {
        return false;
    };
    sighting.confirms()
        && edit.setting == Setting::State(Availability::Blocked)
        && seen.nights.iter().any(|night| night.coarse)
}

fn failed(operation: &mut Operation, failure: Failure) -> String {
    operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
    format!("the fresh load failed: {}", failure.problem)
}

fn describe(operation: &Operation, index: usize, sighting: &Sighting) -> String {
    match (sighting, &operation.presses[index].edit) {
        (Sighting::Nights(sighting), Some(edit)) => {
            let faults = operation.presses[index].faults(sighting).into_iter();
            let wrong = Vec::from_iter(
                faults.filter(|(date, _)| edit.nights.contains(*date)).map(|(_, words)| words),
            );
            if wrong.is_empty() {
                format!("{edit}: as approved")
            } else {
                format!("{edit}: not as approved on {}", wrong.join(", "))
            }
        }
        _ if sighting.confirms() => "the reply is in the thread".into(),
        _ => "the reply is not in the thread".into(),
    }
}
