//! `doctor`: a tour of an account's pages, and the mending of what it misses. Neither writes to the site.

mod abilities;
mod against;
mod findings;
mod mender;
mod mends;
mod sittings;

use std::{path::PathBuf, sync::Arc};

use chrono::Utc;
use serde::Serialize;
use strum::VariantArray;

pub use abilities::{Ability, Fitness};
pub use against::Comparison;
pub use findings::{EntryFinding, PageFinding, PageState, Presence, WriteFinding};
pub use mender::{MendState, Mender, Proposal, Question};
pub use mends::{KeptMend, Mends};
pub use sittings::{Answer, Sitting, Sittings};

use super::write::suspension::Suspensions;
use crate::{
    browser::Lease,
    domain::{Account, AccountName, AccountState, Code, PersonId, WritePage},
    pages::{
        Purpose,
        checkup::{Stop, Tour},
    },
    runtime::{Chromes, DataDir, Failure, LivePack, Loads, Pictures, Result, Runtime, Session, Sessions},
    store::Store,
};

#[derive(Serialize)]
pub struct Checkup {
    pub account: AccountName,
    /// Who is signed in, if the site said.
    pub person: Option<PersonId>,
    /// What ended the tour early, or keeps the account from writing whatever its pages hold.
    pub problem: Option<String>,
    pub abilities: Vec<Ability>,
    pub pages: Vec<PageFinding>,
    pub entries: Vec<EntryFinding>,
    pub writes: Vec<WriteFinding>,
}

impl Checkup {
    fn stopped(account: &Account, failure: Failure) -> Self {
        let (abilities, pages, entries, writes) = Default::default();
        let problem = Some(failure.problem.detail);
        Self { account: account.name.clone(), person: None, problem, abilities, pages, entries, writes }
    }

    /// The tour only finds a control, so a trial that left it in doubt has the last word.
    pub fn heeding(mut self, proposals: &[Proposal]) -> Self {
        for open in proposals.iter().filter(|proposal| proposal.state != MendState::Kept) {
            self.abilities.iter_mut().for_each(|ability| ability.doubt(&open.name));
        }
        self
    }

    /// All that could be checked can be done, though an entry that nothing rests on may be missing.
    pub fn serves(&self) -> bool {
        self.problem.is_none() && self.abilities.iter().all(|ability| !ability.state.needs_mending())
    }

    pub fn is_healthy(&self) -> bool {
        self.problem.is_none()
            && self.pages.iter().all(|page| page.state != PageState::Broken)
            && self.entries.iter().all(|entry| entry.result != Presence::Missing)
    }
}

pub struct Doctor {
    dir: DataDir,
    store: Store,
    pack: Arc<LivePack>,
    pictures: Arc<Pictures>,
    chromes: Arc<Chromes>,
    sessions: Arc<Sessions>,
    suspensions: Arc<Suspensions>,
}

impl Doctor {
    pub fn new(runtime: &Runtime, suspensions: Arc<Suspensions>) -> Arc<Self> {
        let Runtime { dir, store, pack, pictures, chromes, sessions, .. } = runtime.clone();
        Arc::new(Self { dir, store, pack, pictures, chromes, sessions, suspensions })
    }

    /// Checks the store, and returns where Chrome is.
    pub async fn check_machine(&self) -> Result<PathBuf> {
        self.store.check().await?;
        self.chromes.locate()
    }

    /// Its only lasting effects are on the account's state and its suspensions, its controls' fingerprints,
    /// and screenshots of what failed.
    pub async fn check_up(&self, account: &Account, keep_structure: bool) -> Result<Checkup> {
        self.dir.pack_of(&account.name)?;
        let checked =
            self.with_profile(account, async |session| self.check_in(session, keep_structure).await);
        Ok(checked.await.unwrap_or_else(|failure| Checkup::stopped(account, failure)))
    }

    async fn check_in(&self, session: &mut Session<'_, Lease>, keep_structure: bool) -> Result<Checkup> {
        let account = session.account.clone();
        // A pack of its own, in which nothing has matched yet.
        let pack = Arc::new(self.dir.pack_of(&account.name)?);
        session.pack = pack.clone();
        let (mut tour, mut pages) = (Tour::new(account.today(Utc::now())), Vec::new());
        let toured = async {
            for stop in Stop::VARIANTS {
                pages.push(self.check_page(session, &mut tour, *stop, keep_structure).await?);
            }
            let Some(viewer) = &tour.viewer else { return Ok(()) };
            self.store.set_health(&account.name, AccountState::Ready).await?;
            session.require_person(viewer).await
        };
        let problem = toured.await.err().map(|failure| failure.problem.detail);
        let mut writes = Vec::new();
        for &page in WritePage::VARIANTS {
            let lacking: Vec<_> = tour.lacking(&pack, page).into_iter().map(str::to_owned).collect();
            let was_suspended = self.suspensions.is_suspended(&account.name, page).await?;
            let possible = lacking.is_empty() && tour.rehearsed.contains(&page);
            if possible {
                self.store.clear_markup_failures(&account.name, page).await?;
            }
            writes.push(WriteFinding { page, possible, lacking, was_suspended });
        }
        let entries: Vec<_> = pack.entries().map(|entry| EntryFinding::of(entry, &tour.sought)).collect();
        pages.iter_mut().for_each(|page| page.settle(&entries));
        let abilities = if problem.is_none() { abilities::of(&tour, &pages, &writes) } else { Vec::new() };
        Ok(Checkup { account: account.name, person: tour.viewer, problem, abilities, pages, entries, writes })
    }

    /// Fails only for what would stand in front of every other page too.
    async fn check_page(
        &self,
        session: &Session<'_, Lease>,
        tour: &mut Tour,
        stop: Stop,
        keep_structure: bool,
    ) -> Result<PageFinding> {
        session.pace().await?;
        let visit = session.visit(Purpose::Fresh, Loads::Paced).await?;
        let sought_before = tour.sought.len();
        let outcome = tour.check(stop, &visit).await.map_err(Failure::from);
        let missing = tour.sought.iter().skip(sought_before).cloned().collect();
        let structure = if keep_structure { visit.structure().await.ok() } else { None };
        let (operations, blocked) = (visit.operations(), visit.blocked());
        let blocked_requests = blocked.iter().map(|each| each.name.clone()).collect();
        let unknown_requests =
            blocked.into_iter().filter(|each| !each.is_expected).map(|each| each.name).collect();
        let is_slow = outcome.as_ref().is_err_and(|failure| failure.problem.code == Code::SiteError);
        let (state, detail, screenshot) = match session.end(visit, outcome).await {
            Ok(None) => (PageState::Ok, None, None),
            Ok(Some(why)) => (PageState::Skipped, Some(why.to_owned()), None),
            Err(failure) => match failure.problem.code {
                code if code.account_state().is_some() || code == Code::UnknownHost => {
                    return Err(failure);
                }
                _ => {
                    let screenshot = failure.screenshot.map(|shot| self.pictures.describe(&shot));
                    (PageState::Broken, Some(failure.problem.detail), screenshot)
                }
            },
        };
        Ok(PageFinding {
            page: stop,
            state,
            detail,
            missing,
            screenshot,
            operations,
            blocked_requests,
            unknown_requests,
            is_slow,
            structure,
        })
    }

    /// Asks a running service for the account's profile, and gives it back afterwards. Nobody is
    /// identified first, since that may be just what is broken.
    async fn with_profile<T>(
        &self,
        account: &Account,
        work: impl AsyncFnOnce(&mut Session<'_, Lease>) -> Result<T>,
    ) -> Result<T> {
        self.sessions.check_may_load(account)?;
        self.chromes.claim(&account.name).await?;
        let outcome = async { work(&mut self.sessions.open_unchecked(account.clone()).await?).await }.await;
        self.chromes.release(&account.name).await;
        outcome
    }
}
