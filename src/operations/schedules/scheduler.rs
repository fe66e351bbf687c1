//! Each account's round: it follows the stays, drafts what is due, and tells a person of what cannot go.
//! A round starts from the store, so one that is cut short loses nothing.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::JoinSet;

use super::Schedules;
use crate::{
    domain::{
        Account, AccountState, Caller, Code, Event, EventType, GRACE, Planned, Problem, State, UpcomingState,
    },
    operations::{Ledger, timetable::Timetables, write::Writes},
    runtime::{Accounts, Locks, Pacer, Result, Runtime, Settings, Tasks, ThisNode},
    store::{Bookmark, Store, clock},
};

const EVERY: Duration = Duration::from_secs(30);
/// What has failed is not tried sooner, since each try loads a page.
const REST: TimeDelta = TimeDelta::minutes(5);

/// What a person has been told.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Told {
    drafts: BTreeSet<String>,
    of_unread_stays: bool,
}

pub struct Scheduler {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    pacer: Arc<Pacer>,
    tasks: Tasks,
    ledger: Arc<Ledger>,
    writes: Arc<Writes>,
    schedules: Arc<Schedules>,
    timetables: Arc<Timetables>,
    rounds: Locks,
    failures: Mutex<HashMap<String, (DateTime<Utc>, Problem)>>,
}

impl Scheduler {
    pub fn new(runtime: &Runtime, writes: Arc<Writes>, schedules: Arc<Schedules>) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, pacer, tasks, .. } = runtime.clone();
        let (ledger, timetables) = (schedules.ledger.clone(), schedules.timetables.clone());
        let (rounds, failures) = Default::default();
        Arc::new(Self {
            store,
            settings,
            accounts,
            node,
            pacer,
            tasks,
            ledger,
            writes,
            schedules,
            timetables,
            rounds,
            failures,
        })
    }

    pub async fn start(self: &Arc<Self>) -> Result<()> {
        self.store.end_blank(clock::now()).await?;
        if !self.settings.read_only {
            self.tasks.spawn_until_stop(self.clone().go_round());
        }
        Ok(())
    }

    /// No account waits for another's round.
    async fn go_round(self: Arc<Self>) {
        let (mut changes, mut rounds) = (self.timetables.changes(), JoinSet::new());
        loop {
            for account in self.accounts.all().await.unwrap_or_default() {
                // One round may wait behind the one that is under way, which may have missed a change.
                let Some(next) = self.rounds.try_take(format!("next {}", account.name)) else { continue };
                let scheduler = self.clone();
                rounds.spawn(async move {
                    let _alone = scheduler.rounds.take(account.name.to_string()).await;
                    drop(next);
                    if let Err(failure) = Box::pin(scheduler.make_round(&account)).await {
                        tracing::warn!(account = %account.name, code = %failure.problem.code, "the schedules could not be looked at");
                    }
                });
            }
            tokio::time::timeout(EVERY, changes.changed()).await.ok();
            while rounds.try_join_next().is_some() {}
        }
    }

    #[cfg(test)]
    pub async fn round(&self, account: &Account) -> Result<()> {
        let _alone = self.rounds.take(account.name.to_string()).await;
        Box::pin(self.make_round(account)).await
    }

    async fn make_round(&self, account: &Account) -> Result<()> {
        let account = &self.accounts.get(&account.name).await?;
        if !self.node.is_here(account) {
            return Ok(());
        }
        if self.store.schedules(&account.name).await?.is_empty() {
            return self.schedules.withdraw(account).await;
        }
        self.ledger.expire_overdue().await?;
        let max_age = TimeDelta::from_std(self.settings.pacing.watch_reservations_every)
            .unwrap_or(GRACE)
            .min(GRACE / 2);
        let unread =
            self.unless_resting(account, "stays", self.timetables.follow(account, max_age)).await.err();
        self.schedules.withdraw(account).await?;
        let messages = self.timetables.messages(account).await?;
        self.keep_owed(account, &messages).await?;
        for message in messages.iter().filter(|message| message.needs_a_look(clock::now())) {
            Box::pin(self.see_to(account, message)).await?;
        }
        self.tell(account, unread).await
    }

    async fn keep_owed(&self, account: &Account, messages: &[Planned]) -> Result<()> {
        let now = clock::now();
        let changed =
            Vec::from_iter(messages.iter().filter(|message| message.owed.is_none() || message.is_over(now)));
        if changed.is_empty() {
            return Ok(());
        }
        let mut transaction = self.store.begin().await?;
        for message in changed {
            transaction.owe(&account.name, message.key(), |owed| owed.is_over = message.is_over(now)).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Drafts a message whose offer is due, or raises it.
    async fn see_to(&self, account: &Account, message: &Planned) -> Result<()> {
        let (code, schedule) = message.key();
        // The calendar shows no canceled stay, but a look-up by its code can.
        if message.followed.is_missing && message.raised().is_none() {
            self.unless_resting(account, code, self.timetables.look_up(account, code)).await.ok();
        }
        // The drafts before it have taken their time.
        let message = match self.timetables.message(account, schedule, code).await {
            Err(failure) if failure.problem.code == Code::NotFound => return Ok(()),
            message => message?,
        };
        let problem = if message.is_due_a_draft(clock::now()) {
            let draft = async {
                self.pacer.give_way(account).await;
                self.writes.draft_scheduled(&Caller::schedule(), account, &message, None).await
            };
            let failure = self.unless_resting(account, &format!("{code} {schedule}"), draft).await.err();
            // What may pass is raised once the message is late.
            failure.filter(|problem| {
                !problem.code.is_retry_safe() && !problem.code.holds_work() && problem.code != Code::Conflict
            })
        } else {
            let is_stuck =
                message.state == UpcomingState::NeedsAPerson && message.lacks_an_operation(clock::now());
            message.problem.clone().filter(|_| is_stuck)
        };
        let is_news = |problem: &Problem| message.raised().is_none_or(|raised| raised.code != problem.code);
        let Some(problem) = problem.filter(is_news) else { return Ok(()) };
        let data = json!({ "schedule": schedule, "reservation_id": code, "send_at": message.send_at, "code": problem.code });
        let mut transaction = self.store.begin().await?;
        transaction.owe(&account.name, (code, schedule), |owed| owed.raised = Some(problem)).await?;
        transaction.add_event(&Event::new(EventType::ScheduleProblem, &account.name, data)).await?;
        transaction.commit().await?;
        self.ledger.note_change();
        Ok(())
    }

    /// Runs `work`, unless it has just failed or the account needs a person.
    async fn unless_resting<T>(
        &self,
        account: &Account,
        what: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T, Problem> {
        let key = format!("{} {what}", account.name);
        match account.health {
            AccountState::SignedOut => {
                return Err(Problem::new(Code::SignedOut, "the account is signed out"));
            }
            AccountState::Challenged => {
                return Err(Problem::new(Code::Challenged, "the site challenged the account"));
            }
            _ => {}
        }
        if let Some((_, problem)) = self.failures().get(&key) {
            return Err(problem.clone());
        }
        let problem = match Box::pin(work).await {
            Ok(done) => return Ok(done),
            Err(failure) => failure.problem,
        };
        if !problem.code.holds_work() && problem.code != Code::Conflict {
            tracing::warn!(account = %account.name, code = %problem.code, "a schedule's work failed, and is tried again");
            self.failures().insert(key, (clock::now(), problem.clone()));
        }
        Err(problem)
    }

    fn failures(&self) -> MutexGuard<'_, HashMap<String, (DateTime<Utc>, Problem)>> {
        let mut failures = self.failures.lock().expect("no code panics while noting a failure");
        failures.retain(|_, (at, _)| clock::now() - *at < REST);
        failures
    }

    /// One event for all of a round's drafts, and one once new bookings have gone unseen for an hour.
    async fn tell(&self, account: &Account, unread: Option<Problem>) -> Result<()> {
        let (name, bookmark) = (&account.name, Bookmark::Told(account.name.clone()));
        let told: Told = self.store.bookmark(&bookmark).await?.unwrap_or_default();
        let mut drafts = self.store.timed_replies(name).await?;
        drafts.retain(|draft| {
            draft.state == State::Drafted && draft.operator == Caller::schedule().name.as_str()
        });
        let made_at = self.store.schedules(name).await?.iter().map(|schedule| schedule.created_at).min();
        let is_long_unread =
            self.timetables.read_at(account).await?.or(made_at).is_some_and(|at| clock::now() - at > GRACE);
        let unread = unread.filter(|_| is_long_unread);
        let now = Told {
            drafts: drafts.into_iter().map(|draft| draft.id).collect(),
            of_unread_stays: unread.is_some(),
        };
        let mut events = Vec::new();
        if !now.drafts.is_subset(&told.drafts) {
            events.push(Event::new(EventType::ScheduleOffered, name, json!({ "slugs": now.drafts })));
        }
        if let Some(problem) = unread.filter(|_| !told.of_unread_stays) {
            let data =
                json!({ "schedule": null, "reservation_id": null, "send_at": null, "code": problem.code });
            events.push(Event::new(EventType::ScheduleProblem, name, data));
        }
        if now != told {
            self.store.move_bookmark(&bookmark, &now, &events).await?;
            self.ledger.note_change();
        }
        Ok(())
    }
}
