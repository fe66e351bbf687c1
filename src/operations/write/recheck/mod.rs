//! Looking again at an operation that has ended. It only reads.

mod schedule;

use std::{collections::BTreeMap, sync::Arc};

use chrono::Utc;

use super::{
    kinds::kind_of,
    press::verify::{keep_pictures, look},
};
use crate::{
    domain::{
        CalendarWork, Caller, Code, NightMap, Operation, Shot, ShotKind, State, StepKind, Work, still_ahead,
    },
    operations::Ledger,
    pages::calendar::View,
    runtime::{Accounts, Failure, Loads, Locks, Result, Runtime, Sessions, Settings, Tasks},
    store::{GATEWAY, Store},
};

#[derive(Clone, Copy)]
enum Asker<'a> {
    Caller(&'a Caller),
    /// Its looks leave a picture, and a new verdict, only if they find the write.
    Schedule,
}

pub struct Rechecks {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    sessions: Arc<Sessions>,
    tasks: Tasks,
    ledger: Arc<Ledger>,
    schedules: Locks,
}

impl Rechecks {
    pub fn new(runtime: &Runtime, ledger: Arc<Ledger>) -> Arc<Self> {
        let Runtime { store, settings, accounts, sessions, tasks, .. } = runtime.clone();
        Arc::new(Self { store, settings, accounts, sessions, tasks, ledger, schedules: Default::default() })
    }

    /// A doubtful press that now shows is confirmed. Of a settled one, only what is seen is recorded:
    /// by now the same text or the same block may be someone else's.
    pub async fn recheck(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require_sight()?;
        let mut operation = self.ledger.operation(caller, id).await?;
        self.accounts.of(&operation).await?;
        let has_written = operation.attempted_at().is_some() || operation.state == State::Confirmed;
        if !operation.state.has_ended() || !has_written {
            let why = format!(
                "operation {id} is {}; only one that was pressed and has ended can be rechecked",
                operation.state
            );
            return Err(Failure::new(Code::Conflict, why));
        }
        let is_one_look =
            operation.calendar().is_none() || operation.is_unresolved() && operation.presses.len() == 1;
        if is_one_look || operation.is_unresolved() {
            operation = self.recheck_press(&operation, Asker::Caller(caller)).await?;
        }
        match operation.calendar().filter(|_| !is_one_look) {
            Some(work) => self.recheck_nights(&operation, work, caller).await,
            None => Ok(operation),
        }
    }

    /// Looks for the presses that are in doubt, or else for the only one.
    async fn recheck_press(&self, operation: &Operation, asker: Asker<'_>) -> Result<Operation> {
        let wanted = Some(operation.doubted()).filter(|doubted| !doubted.is_empty()).unwrap_or(vec![0]);
        let (actor, is_asked) = match asker {
            Asker::Caller(caller) => (caller.name.as_str(), true),
            Asker::Schedule => (GATEWAY, false),
        };
        let seen = async {
            let session = self.sessions.open_for_write(&operation.account).await?;
            session.pace().await?;
            let (seen, tab) = look(&session, &self.store, operation, &wanted).await;
            match tab {
                Ok(tab) => tab.pages.leave(),
                Err(failure) if seen.is_empty() => return Err(failure),
                Err(_) => {}
            }
            let mut counted = seen.clone();
            counted.retain(|_, (sighting, _)| is_asked || sighting.confirms());
            Ok::<_, Failure>((seen, keep_pictures(&session, &counted, ShotKind::Recheck).await?))
        }
        .await;
        // Asked after the look, so that it knows of every press that the look can have seen.
        let mut rivals = BTreeMap::new();
        for index in &wanted {
            rivals.insert(*index, self.store.pressed_over(operation, *index).await?);
        }
        self.ledger
            .update(&operation.id, actor, |operation| {
                let (now, is_unresolved) = (Utc::now(), operation.is_unresolved());
                operation.looked_again_at = if is_asked { operation.looked_again_at } else { Some(now) };
                operation.held_at_recheck = Some(seen.as_ref().is_ok_and(|(seen, _)| {
                    seen.values().filter(|(sighting, _)| sighting.confirms()).count() == wanted.len()
                }));
                let (seen, shots) = match seen {
                    Ok(seen) => seen,
                    Err(failure) => return Ok((StepKind::Rechecked, failed(operation, failure))),
                };
                let mut details = Vec::new();
                for (index, (sighting, _)) in seen {
                    let (detail, doubt) = kind_of(operation).describe(&operation.presses[index], &sighting);
                    details.push(detail);
                    if let Some(Some(rival)) = rivals.get(&index) {
                        details.push(format!(
                            "operation {rival} has pressed there since, so this proves nothing"
                        ));
                    } else if let Some(doubt) = doubt {
                        details.push(format!("{doubt}, so this proves nothing"));
                    } else if operation.presses[index].never_left() {
                        // Whatever shows there is someone else's.
                    } else if is_unresolved && (is_asked || sighting.confirms()) {
                        operation.judge(index, Some(sighting), now);
                    }
                }
                operation.screenshots.extend(shots);
                Ok((StepKind::Rechecked, details.join("; ")))
            })
            .await
    }

    /// Finds, on one load, the nights of a run that something else has changed since.
    async fn recheck_nights(
        &self,
        operation: &Operation,
        work: &CalendarWork,
        caller: &Caller,
    ) -> Result<Operation> {
        let seen = self.look_for_changes(operation, work).await;
        self.ledger
            .update(&operation.id, caller.name.as_str(), |operation| {
                let is_unchanged = seen.as_ref().is_ok_and(|(changed, _)| changed.iter().next().is_none());
                operation.held_at_recheck = Some(is_unchanged && operation.state == State::Confirmed);
                let detail = match seen {
                    Ok((changed, shot)) => {
                        let detail =
                            format!("nights changed by something else since: {}", changed.iter().count());
                        if let Work::Calendar(work) = &mut operation.work {
                            work.changed_since = changed;
                        }
                        operation.screenshots.push(shot);
                        detail
                    }
                    Err(failure) => failed(operation, failure),
                };
                Ok((StepKind::Rechecked, detail))
            })
            .await
    }

    /// The picture shows the first night that has changed, or else the run's first.
    async fn look_for_changes(&self, operation: &Operation, work: &CalendarWork) -> Result<(NightMap, Shot)> {
        let session = self.sessions.open_for_write(&operation.account).await?;
        let ahead = still_ahead(&work.changes, session.account.today(Utc::now()));
        session.pace_read().await?;
        let visit = session.tab(Loads::Paced).await?;
        let outcome = async {
            let mut calendar = visit.calendar(View::of_changes(&ahead)).await?;
            let live = calendar.named_nights(&ahead).await?;
            let changed = work.changed_in(&live, &operation.presses, operation.state);
            if let Some(night) = changed.iter().chain(live.iter()).next() {
                calendar.show(&night.listing_id, night.date).await?;
            }
            Ok((changed, session.shoot(&*visit, ShotKind::Recheck).await?))
        }
        .await;
        session.end(visit, outcome).await
    }
}

fn failed(operation: &mut Operation, failure: Failure) -> String {
    operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
    format!("the fresh load failed: {}", failure.problem)
}
