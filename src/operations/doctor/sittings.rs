//! Mending with a person in the console: one look over the pages, then a question for each control.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex, MutexGuard},
};

use super::{
    Doctor,
    abilities::Ability,
    mender::{MendState, Mender, Proposal, Question},
    mends::{KeptMend, Mends},
};
use crate::{
    domain::{Account, AccountName, Caller, Code, Scope},
    pages::mend::{Candidate, Mending},
    runtime::{Accounts, Chromes, Failure, Locks, Result, Runtime, Sessions, Tasks, ThisNode},
};

/// How far beside a control a tap may land, in the picture's pixels. A phone shows it at a third of its size.
const REACH: f64 = 45.0;

#[derive(Clone)]
pub enum Sitting {
    Looking,
    /// It has a proposal that waits for a person.
    Asking(Vec<Proposal>),
    Done(Vec<Proposal>, Vec<Ability>),
    Stopped(Failure),
}

impl Proposal {
    pub fn awaits_a_person(&self) -> bool {
        matches!(self.state, MendState::Proven | MendState::Unsure)
    }

    /// Tells it from the same question about another load of the page.
    pub fn key(&self) -> String {
        let picture = self.question.as_ref().map_or("", |question| &question.picture.sha256);
        format!("{} {picture}", self.name)
    }
}

pub enum Answer {
    /// By its place. The first is the one that was offered.
    Candidate(usize),
    Tap(f64, f64),
    No,
}

pub struct Sittings {
    accounts: Accounts,
    node: Arc<ThisNode>,
    tasks: Tasks,
    chromes: Arc<Chromes>,
    sessions: Arc<Sessions>,
    doctor: Arc<Doctor>,
    mender: Arc<Mender>,
    mends: Arc<Mends>,
    locks: Locks,
    /// Each with the names to which the person has said no.
    all: Mutex<HashMap<AccountName, (Sitting, BTreeSet<String>)>>,
}

impl Sittings {
    pub fn new(runtime: &Runtime, doctor: Arc<Doctor>, mender: Arc<Mender>, mends: Arc<Mends>) -> Arc<Self> {
        let Runtime { accounts, node, tasks, chromes, sessions, .. } = runtime.clone();
        let (locks, all) = Default::default();
        Arc::new(Self { accounts, node, tasks, chromes, sessions, doctor, mender, mends, locks, all })
    }

    /// The account's sitting, if it has had one since the service started, and the mends that it keeps.
    pub async fn of(&self, caller: &Caller, name: &AccountName) -> Result<(Option<Sitting>, Vec<KeptMend>)> {
        self.account_for(caller, name).await?;
        Ok((self.all().get(name).map(|(sitting, _)| sitting.clone()), self.mends.of(name)?))
    }

    pub async fn begin(self: &Arc<Self>, caller: &Caller, name: &AccountName) -> Result<()> {
        let account = self.account_for(caller, name).await?;
        self.sessions.check_may_load(&account)?;
        let _alone = self.locks.take(name.to_string()).await;
        if !matches!(self.all().get(name), Some((Sitting::Looking, _))) {
            self.look(account, BTreeSet::new());
        }
        Ok(())
    }

    /// Whatever a person picks must also have passed its trial.
    pub async fn answer(
        self: &Arc<Self>,
        caller: &Caller,
        name: &AccountName,
        key: &str,
        answer: Answer,
    ) -> Result<()> {
        let account = self.account_for(caller, name).await?;
        let _alone = self.locks.take(name.to_string()).await;
        let stale = || Failure::new(Code::Conflict, "that question is no longer open; reload the page");
        let Some((Sitting::Asking(mut proposals), mut declined)) = self.all().get(name).cloned() else {
            return Err(stale());
        };
        let proposal = proposals
            .iter_mut()
            .find(|each| each.awaits_a_person())
            .filter(|each| each.key() == key)
            .ok_or_else(stale)?;
        let mut is_as_expected = proposal.state == MendState::Proven;
        match (answer, &proposal.question) {
            (Answer::No, _) => {
                is_as_expected = false;
                declined.insert(proposal.name.clone());
            }
            (answer, Some(question)) => {
                let (place, candidate) = chosen(question, &answer)?;
                let refuse = |why| {
                    Failure::new(
                        Code::InvalidRequest,
                        format!("that cannot be {}, because {why}", proposal.what),
                    )
                };
                proposal.overrides = candidate.overrides.clone().map_err(refuse)?;
                proposal.detail = format!("{}, and a person confirmed it", question.control.trial());
                proposal.state = MendState::Proven;
                is_as_expected &= place == 0;
                self.mender.accept(name, proposal).await?;
            }
            (_, None) => self.mender.accept(name, proposal).await?,
        }
        // The later proposals were proven with the expected answer in force.
        if is_as_expected && proposals.iter().any(Proposal::awaits_a_person) {
            self.all().insert(name.clone(), (Sitting::Asking(proposals), declined));
        } else {
            self.look(account, declined);
        }
        Ok(())
    }

    pub async fn undo(&self, caller: &Caller, name: &AccountName, mend: &str) -> Result<()> {
        self.account_for(caller, name).await?;
        self.mends.undo(name, mend)?;
        // What it found no longer holds.
        self.all().retain(|account, (sitting, _)| account != name || matches!(sitting, Sitting::Looking));
        Ok(())
    }

    async fn account_for(&self, caller: &Caller, name: &AccountName) -> Result<Account> {
        caller.require(Scope::Approve)?;
        let account = self.accounts.choose(caller, Some(name)).await?;
        self.node.check_is_here(&account).map(|()| account)
    }

    fn look(self: &Arc<Self>, account: Account, declined: BTreeSet<String>) {
        let (sittings, name) = (self.clone(), account.name.clone());
        self.all().insert(name.clone(), (Sitting::Looking, declined.clone()));
        self.tasks.spawn_until_stop(async move {
            let sitting =
                Box::pin(sittings.look_over(account, &declined)).await.unwrap_or_else(Sitting::Stopped);
            sittings.all().insert(name, (sitting, declined));
        });
    }

    /// The account's other work waits, so that no reply meets a letter of a trial in its composer.
    async fn look_over(&self, account: Account, declined: &BTreeSet<String>) -> Result<Sitting> {
        self.sessions.check_may_load(&account)?;
        let lease = self.chromes.lease_alone(&account.name).await?;
        let mut session = self.sessions.on(account, lease);
        let mut proposals = self.mender.look_over(&mut session, Mending::declining(declined.clone())).await?;
        if proposals.iter().any(Proposal::awaits_a_person) {
            return Ok(Sitting::Asking(proposals));
        }
        proposals.retain(|proposal| proposal.state == MendState::Missing);
        let checkup = self.doctor.check_in(&mut session, false).await?.heeding(&proposals);
        match checkup.problem {
            Some(problem) => Err(Failure::new(Code::Conflict, problem)),
            None => Ok(Sitting::Done(proposals, checkup.abilities)),
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<AccountName, (Sitting, BTreeSet<String>)>> {
        self.all.lock().expect("no code panics while finding a sitting")
    }
}

fn chosen<'a>(question: &'a Question, answer: &Answer) -> Result<(usize, &'a Candidate)> {
    let mut candidates = question.candidates.iter().enumerate();
    let found = match *answer {
        Answer::Candidate(place) => candidates.nth(place),
        Answer::Tap(x, y) => {
            let distance = |Candidate { centre, size, .. }: &Candidate| {
                let beyond = |at: f64, centre: f64, size: f64| ((at - centre).abs() - size / 2.0).max(0.0);
                beyond(x, centre.0, size.0).hypot(beyond(y, centre.1, size.1))
            };
            let near =
                candidates.filter(|(_, each)| x.is_finite() && y.is_finite() && distance(each) <= REACH);
            near.min_by(|(_, a), (_, b)| distance(a).total_cmp(&distance(b)))
        }
        Answer::No => None,
    };
    found.ok_or_else(|| {
        Failure::new(
            Code::InvalidRequest,
            format!("nothing at that spot can be {}; tap closer to it", question.control.what()),
        )
    })
}
