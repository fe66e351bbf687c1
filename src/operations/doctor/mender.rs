//! `doctor --mend`: looking over an account's pages, and keeping what may be kept without asking.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::Utc;
use serde::Serialize;
use tokio::sync::broadcast::error::RecvError;

use super::{Checkup, Doctor, mends::Mends};
use crate::{
    browser::Lease,
    domain::{Account, AccountName, Code, Problem, ShotKind},
    pages::{
        Purpose,
        checkup::{Stop, Tour},
        mend::{Candidate, Candidates, Control, Finding, Mend, Mending},
        writing::Pages,
    },
    runtime::{DataDir, Failure, Loads, Pictures, Result, Runtime, Session, Sessions, Settings, Tasks},
    selectors::Override,
    wire::Screenshot,
};

/// The price form goes before the listing's calendar, whose controls need its days.
const STOPS: [(Stop, &str); 6] = [
    (Stop::Inbox, "the inbox"),
    (Stop::Thread, "a thread"),
    (Stop::Reservations, "the reservations"),
    (Stop::Calendar, "the calendar"),
    (Stop::PriceForm, "the price form"),
    (Stop::ListingCalendar, "a listing's own calendar"),
];
/// The first three are all that reads mend by themselves.
const STOPS_OF_READS: usize = 3;
/// Markup that cannot be mended must not cost every read three more page loads.
const UNASKED_EVERY: Duration = Duration::from_hours(6);

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MendState {
    Kept,
    /// It waits for a person's yes.
    Proven,
    /// A person must choose among the candidates.
    Unsure,
    Missing,
}

#[derive(Clone, Serialize)]
pub struct Proposal {
    pub name: String,
    pub what: &'static str,
    pub state: MendState,
    /// Its proof, or why there is none.
    pub detail: String,
    /// What the page calls the likeliest control.
    pub found: Option<String>,
    pub overrides: Vec<Override>,
    #[serde(skip)]
    pub question: Option<Question>,
}

#[derive(Clone)]
pub struct Question {
    pub control: Control,
    pub picture: Screenshot,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
}

pub struct Mender {
    dir: DataDir,
    settings: Arc<Settings>,
    tasks: Tasks,
    pictures: Arc<Pictures>,
    sessions: Arc<Sessions>,
    doctor: Arc<Doctor>,
    mends: Arc<Mends>,
}

impl Mender {
    pub fn new(runtime: &Runtime, doctor: Arc<Doctor>, mends: Arc<Mends>) -> Arc<Self> {
        let Runtime { dir, settings, tasks, pictures, sessions, .. } = runtime.clone();
        Arc::new(Self { dir, settings, tasks, pictures, sessions, doctor, mends })
    }

    /// Keeps what is only read, and with `accept` all that is proven. Then checks the account with what it keeps.
    pub async fn mend(
        &self,
        account: &Account,
        accept: bool,
        keep_structure: bool,
    ) -> Result<(Vec<Proposal>, Checkup)> {
        self.dir.pack_of(&account.name)?;
        let mut proposals = Vec::new();
        let checked = self.doctor.with_profile(account, async |session| {
            proposals = self.look_over(session, Mending::default()).await?;
            for proposal in proposals.iter_mut().filter(|_| accept) {
                self.accept(&account.name, proposal).await?;
            }
            self.doctor.check_in(session, keep_structure).await
        });
        let checkup =
            checked.await.unwrap_or_else(|failure| Checkup::stopped(account, failure)).heeding(&proposals);
        Ok((proposals, checkup))
    }

    /// Keeps it, if it is proven.
    pub async fn accept(&self, account: &AccountName, proposal: &mut Proposal) -> Result<()> {
        if proposal.state == MendState::Proven {
            self.mends.keep(account, &proposal.name, &proposal.overrides, &proposal.detail).await?;
            proposal.state = MendState::Kept;
        }
        Ok(())
    }

    /// Mends what is only read whenever a read has had to do without it, until the service stops.
    pub fn start(self: &Arc<Self>) {
        if !self.settings.mend_reads {
            return;
        }
        let (mender, mut news) = (self.clone(), self.sessions.unknown_markup.subscribe());
        self.tasks.spawn_until_stop(async move {
            let mut tried = HashMap::<AccountName, Instant>::new();
            loop {
                let account = match news.recv().await {
                    Ok(account) => account,
                    Err(RecvError::Lagged(_)) => continue,
                    Err(RecvError::Closed) => return,
                };
                if tried.get(&account).is_none_or(|at| at.elapsed() >= UNASKED_EVERY) {
                    tried.insert(account.clone(), Instant::now());
                    if let Err(failure) = mender.mend_reads(&account).await {
                        tracing::warn!(%account, code = %failure.problem.code, "the reads could not be mended");
                    }
                }
            }
        });
    }

    async fn mend_reads(&self, account: &AccountName) -> Result<()> {
        self.look_over(&mut self.sessions.open(account).await?, Mending::of_reads()).await.map(drop)
    }

    /// Fails only for what would stand in front of every page.
    pub(super) async fn look_over(
        &self,
        session: &mut Session<'_, Lease>,
        mut mending: Mending,
    ) -> Result<Vec<Proposal>> {
        let (mut tour, mut proposals) = (Tour::new(session.account.today(Utc::now())), Vec::new());
        session.pack = Arc::new(self.dir.pack_of(&session.account.name)?);
        for (stop, what) in
            STOPS.into_iter().take(if mending.only_reads { STOPS_OF_READS } else { STOPS.len() })
        {
            session.pace().await?;
            let mut visit = session.visit(Purpose::Fresh, Loads::Paced).await?;
            let outcome = tour.mend(stop, &mut visit, &mut mending).await.map_err(Failure::from);
            let outcome = session.note(&*visit, outcome).await;
            session.pack = visit.pack();
            // Its window is not used again, in case it still holds something that was typed.
            visit.end().await;
            match outcome.map_err(|failure| (failure.problem.code, failure)) {
                Ok(()) => {}
                Err((code, failure)) if code.account_state().is_some() || code == Code::UnknownHost => {
                    return Err(failure);
                }
                Err((_, failure)) => mending.give_up(
                    &stop.to_string(),
                    what,
                    failure.problem.detail.replace(Problem::HOW_TO_MEND, ""),
                ),
            }
            for mend in std::mem::take(&mut mending.mends) {
                proposals.push(self.propose(session, mend).await?);
            }
        }
        Ok(proposals)
    }

    async fn propose(
        &self,
        session: &Session<'_, Lease>,
        Mend { name, what, is_only_read, finding }: Mend,
    ) -> Result<Proposal> {
        let (state, detail, overrides, question) = match finding {
            Finding::Missing(why) => (MendState::Missing, why, Vec::new(), None),
            Finding::Proven { overrides, proof } => (MendState::Proven, proof, overrides, None),
            Finding::Control(Candidates { control, is_proven, all, picture }) => {
                let picture = self.pictures.describe(&session.keep(picture, ShotKind::Read).await?);
                let (state, detail) = match is_proven {
                    true => (MendState::Proven, control.trial().into()),
                    false => (MendState::Unsure, "what passed the trial could also be something else".into()),
                };
                let overrides = all[0].overrides.clone().ok().filter(|_| is_proven).unwrap_or_default();
                (state, detail, overrides, Some(Question { control, picture, candidates: all }))
            }
        };
        let found = question.as_ref().map(|question| question.candidates[0].name.clone());
        let (mut proposal, account) =
            (Proposal { name, what, state, detail, found, overrides, question }, &session.account.name);
        if is_only_read && !self.mends.was_undone(account, &proposal.name, &proposal.overrides) {
            self.accept(account, &mut proposal).await?;
        }
        Ok(proposal)
    }
}
