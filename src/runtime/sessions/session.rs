//! One turn at an account's browser: its tabs and their pace, who is signed in, and what a failure leaves behind.

use std::{sync::Arc, time::Duration};

use chrono::Utc;
use tokio::time::Instant;

use super::{Sessions, call_a_person};
use crate::{
    browser::Lease,
    domain::{Account, AccountState, Code, PersonId, Shot, ShotKind},
    pages::{
        Purpose, Visit,
        writing::{Pages, Picture},
    },
    runtime::{Browser, Failure, Fingerprints, Result, TabSetup},
    selectors::Pack,
};

/// A read that would wait longer than this for its turn is refused.
pub const READ_PATIENCE: Duration = Duration::from_secs(60);
/// A hung page gives no picture, and must not hold up the error.
const FAILURE_SHOT_PATIENCE: Duration = Duration::from_secs(8);

pub struct Session<'a, B: ?Sized = dyn Browser> {
    pub(super) sessions: &'a Sessions,
    pub account: Account,
    pub pack: Arc<Pack>,
    pub browser: Arc<B>,
    /// False around a sign-in, whose pages are nobody's evidence.
    pub pictures_failures: bool,
}

/// Whether a tab's further loads wait for the account's pace. They count towards it either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loads {
    Paced,
    /// For a write or its proof, where what was read must not grow old.
    AtOnce,
}

impl Session<'_, Lease> {
    /// A tab for every page object. The caller paces its first load.
    pub async fn visit(&self, purpose: Purpose, loads: Loads) -> Result<Box<Visit>> {
        let visit = self.setup().open(&self.browser, purpose).await?;
        if loads == Loads::AtOnce {
            visit.hurry();
        }
        Ok(visit)
    }
}

impl<B: Browser + ?Sized> Session<'_, B> {
    /// A tab for a write or its proof. The caller paces its first load.
    pub async fn tab(&self, loads: Loads) -> Result<Box<dyn Pages>> {
        let tab = self.browser.fresh_tab(self.setup()).await?;
        if loads == Loads::AtOnce {
            tab.hurry();
        }
        Ok(tab)
    }

    fn setup(&self) -> TabSetup {
        let (pacer, account) = (self.sessions.pacer.clone(), self.account.clone());
        let pace =
            Box::new(move || pacer.book_load(&account, Duration::MAX).unwrap_or_else(|_| Instant::now()));
        let (pack, site) = (self.pack.clone(), self.account.site.clone());
        let memory = Box::new(Fingerprints::of(&self.sessions.dir, &self.account.name));
        TabSetup { pack, site, patience: self.sessions.page_timeout, pace, memory }
    }

    /// How old a reading may be at its press's commit, from the start of its load. It is longer on a
    /// machine that has been given longer for a page.
    pub fn reading_lifetime(&self) -> Duration {
        Duration::from_secs(30).max(self.sessions.page_timeout * 3 / 2)
    }

    /// Checks who a person has signed in as, and remembers them. `otherwise` says how to accept a stranger.
    pub async fn admit(mut self, replace_person: bool, otherwise: &str) -> Result<PersonId> {
        let person = self.identify().await?;
        let Account { name, person: remembered, .. } = &self.account;
        if let Some(remembered) =
            remembered.as_ref().filter(|remembered| **remembered != person && !replace_person)
        {
            let why = format!(
                "person {person} is signed in, but `{name}` belongs to person {remembered}, so it makes no writes; \
                 sign in as them, or {otherwise}"
            );
            return Err(Failure::new(Code::WrongPerson, why));
        }
        self.sessions.store.remember_person(name, &person, true).await?;
        self.sessions.store.set_health(name, AccountState::Ready).await?;
        Ok(person)
    }

    /// Finds out who is signed in, and marks the account ready.
    pub async fn identify(&mut self) -> Result<PersonId> {
        self.pace_read().await?;
        let visit = self.tab(Loads::Paced).await?;
        let viewer = visit.viewer().await.map_err(Into::into);
        let viewer = self.end(visit, viewer).await?;
        // Someone else's sign-in does not put the account right, and work that waits for that goes on waiting.
        let is_expected = self.account.person.as_ref().is_none_or(|person| *person == viewer);
        self.sessions.store.note_stranger(&self.account.name, !is_expected).await?;
        if is_expected {
            self.sessions.store.set_health(&self.account.name, AccountState::Ready).await?;
            self.account.health = AccountState::Ready;
        }
        Ok(viewer)
    }

    /// Waits for the turn of a read's load, unless that is too far off.
    pub async fn pace_read(&self) -> Result<()> {
        tokio::time::sleep_until(self.sessions.pacer.book_load(&self.account, READ_PATIENCE)?).await;
        Ok(())
    }

    /// Waits for the turn of one more load, however long: approved work is never refused for pace. Reads go first.
    pub async fn pace(&self) -> Result<()> {
        self.sessions.pacer.give_way(&self.account).await;
        tokio::time::sleep_until(self.sessions.pacer.book_load(&self.account, Duration::MAX)?).await;
        Ok(())
    }

    /// For a load that counts towards the pace but must not wait for it.
    pub fn count_load(&self) -> Result<()> {
        self.sessions.pacer.book_load(&self.account, Duration::MAX).map(drop)
    }

    pub fn is_load_due(&self) -> bool {
        self.sessions.pacer.is_load_due(&self.account)
    }

    pub async fn shoot(&self, visit: &dyn Pages, step: ShotKind) -> Result<Shot> {
        self.keep(visit.screenshot().await?, step).await
    }

    pub async fn keep(&self, png: Vec<u8>, step: ShotKind) -> Result<Shot> {
        self.sessions.pictures.keep(&self.account.name, png, step).await
    }

    /// Keeps a picture as one of press `index`.
    pub async fn keep_of(&self, index: usize, picture: &Picture, step: ShotKind) -> Result<Shot> {
        let shot = self.keep(picture.png.to_vec(), step).await?;
        Ok(Shot { at: picture.taken_at, press: Some(index), focus: picture.focus, ..shot })
    }

    pub async fn shoot_failure(&self, visit: &dyn Pages) -> Option<Shot> {
        let png = tokio::time::timeout(FAILURE_SHOT_PATIENCE, visit.screenshot()).await.ok()?.ok()?;
        self.keep(png, ShotKind::Failure).await.ok()
    }

    /// Ends the visit, after noting a failure. A window that met one is not used again.
    pub async fn end<T>(&self, visit: Box<dyn Pages>, outcome: Result<T>) -> Result<T> {
        let outcome = self.note(&*visit, outcome).await;
        match outcome {
            Ok(_) => visit.leave(),
            Err(_) => visit.end().await,
        }
        outcome
    }

    /// Gives a failure its screenshot, and the account the state that it shows.
    pub async fn note<T>(&self, visit: &dyn Pages, outcome: Result<T>) -> Result<T> {
        let health = outcome.as_ref().err().and_then(|failure| failure.problem.code.account_state());
        if outcome.is_ok() || health.is_some() {
            self.sessions.checks().insert(self.account.name.clone(), Utc::now());
        }
        let Err(mut failure) = outcome else { return outcome };
        if std::mem::replace(&mut failure.noted, true) {
            return Err(failure);
        }
        if let Some(health) = health {
            tracing::warn!(account = %self.account.name, state = %health, "the account cannot be used");
            self.sessions.store.set_health(&self.account.name, health).await?;
            if health != AccountState::RateLimited {
                failure.problem.detail += &format!("; {}", call_a_person(&self.account.name));
            }
        }
        if matches!(failure.problem.code, Code::MarkupChanged | Code::SiteError | Code::ReadBackDiffers)
            && let Some(blame) = visit.blame_on_the_guard()
        {
            failure.problem.detail += &format!("; {blame}");
        }
        if self.pictures_failures {
            failure.screenshot = self.shoot_failure(visit).await.map(Box::new);
        }
        Err(failure)
    }

    /// Remembers the first person seen signed in, and fails for anyone else.
    pub async fn require_person(&self, viewer: &PersonId) -> Result<()> {
        let name = &self.account.name;
        if self.account.person.is_none() {
            self.sessions.store.remember_person(name, viewer, false).await?;
        }
        let is_expected = self.sessions.accounts.get(name).await?.person.as_ref() == Some(viewer);
        self.sessions.store.note_stranger(name, !is_expected).await?;
        match is_expected {
            true => Ok(()),
            false => Err(Failure::new(
                Code::WrongPerson,
                format!(
                    "someone else (person {viewer}) is signed in to account `{name}`; {}",
                    call_a_person(name)
                ),
            )),
        }
    }

    /// A read goes on under another person, but says so.
    pub async fn warnings(
        &self,
        viewer: Option<&PersonId>,
        mut disagreements: Vec<String>,
    ) -> Result<Vec<String>> {
        if let Some(viewer) = viewer {
            match self.require_person(viewer).await {
                Err(failure) if failure.problem.code == Code::WrongPerson => {
                    disagreements.push(failure.problem.detail)
                }
                other => other?,
            }
        }
        Ok(disagreements)
    }
}
