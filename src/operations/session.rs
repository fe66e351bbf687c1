//! Work in an account's Chrome: whether the account may be used, who is signed in, and what a
//! failure leaves behind.

use std::{sync::Arc, time::Duration};

use backon::ExponentialBuilder;
use chrono::Utc;
use tokio::time::Instant;

use super::{Caveats, Failure, Gateway, Result, Screenshot};
use crate::{
    browser::Lease,
    domain::{Account, AccountName, AccountState, Code, KeptOn, PersonId, Shot},
    pages::{InboxPage, Purpose, Visit},
    selectors::Pack,
};

/// A read that would wait longer than this for its turn is refused.
pub const READ_PATIENCE: Duration = Duration::from_secs(60);
/// A hung page gives no picture, and must not hold up the error.
const FAILURE_SHOT_PATIENCE: Duration = Duration::from_secs(8);

/// For steps that write nothing, after a crash of Chrome or a tab.
pub fn second_tries() -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(2)
}

/// The result of a read.
#[derive(Clone)]
pub struct Read<T> {
    pub value: T,
    pub screenshots: Vec<Screenshot>,
    pub caveats: Caveats,
}

impl<T> Read<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Read<U> {
        self.map_noting(|value, _| change(value))
    }

    /// As [`Self::map`], for a change that finds out what the reading lacks.
    pub fn map_noting<U>(mut self, change: impl FnOnce(T, &mut Caveats) -> U) -> Read<U> {
        let value = change(self.value, &mut self.caveats);
        Read { value, screenshots: self.screenshots, caveats: self.caveats }
    }
}

pub struct Session<'a> {
    pub gateway: &'a Gateway,
    pub account: Account,
    pub pack: Arc<Pack>,
    pub lease: Arc<Lease>,
    /// False around a sign-in, whose pages are nobody's evidence.
    pub pictures_failures: bool,
}

impl Gateway {
    /// After a sign-out or a rest, a good identity check makes the account ready again.
    pub(super) async fn session(&self, name: &AccountName) -> Result<Session<'_>> {
        if self.node.is_some() {
            self.check_is_here(&self.account(name).await?)?;
        }
        // The turn comes first: work that waits out a sign-in must find the account as that left it.
        let lease = self.pool.lease(&self.dir.profile(name)).await?;
        let account = self.account(name).await?;
        self.check_may_load(&account)?;
        let mut session = self.session_on(account, Arc::new(lease));
        if session.account.health != AccountState::Ready {
            session.identify().await?;
        }
        Ok(session)
    }

    /// A challenge stops the account until a person has been, and a rate limit until it has rested.
    pub(super) fn check_may_load(&self, account: &Account) -> Result<()> {
        self.check_is_here(account)?;
        let name = &account.name;
        let back_off = self.pacing(account).map_or(Duration::ZERO, |pacing| pacing.back_off);
        let rested = (Utc::now() - account.health_since).to_std().unwrap_or_default();
        match account.health {
            AccountState::Challenged => {
                let why =
                    format!("the site challenged this account, so it is stopped; {}", call_a_person(name));
                Err(Failure::new(Code::Challenged, why))
            }
            AccountState::RateLimited if rested < back_off => {
                let left = u32::try_from((back_off - rested).as_secs() + 1).unwrap_or(u32::MAX);
                let why = format!("the site limited this account, which rests for {left} more seconds");
                Err(Failure { retry_after_seconds: Some(left), ..Failure::new(Code::RateLimited, why) })
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn unchecked_session(&self, account: Account) -> Result<Session<'_>> {
        let lease = self.pool.lease(&self.dir.profile(&account.name)).await?;
        Ok(self.session_on(account, Arc::new(lease)))
    }

    pub(super) fn session_on(&self, account: Account, lease: Arc<Lease>) -> Session<'_> {
        Session { gateway: self, account, pack: self.pack.get(), lease, pictures_failures: true }
    }
}

impl Session<'_> {
    /// Finds out who is signed in, and marks the account ready.
    pub async fn identify(&mut self) -> Result<PersonId> {
        let visit = self.visit(Purpose::Fresh).await?;
        let viewer = async { Ok(InboxPage::open(&visit).await?.viewer().await?) }.await;
        let viewer = self.end(visit, viewer).await?;
        // Someone else's sign-in does not put the account right, and work that waits for that goes on waiting.
        if self.account.person.as_ref().is_none_or(|person| *person == viewer) {
            self.gateway.store.set_health(&self.account.name, AccountState::Ready).await?;
            self.account.health = AccountState::Ready;
        }
        Ok(viewer)
    }

    /// A tab for a read, once the account's pace allows a load.
    pub async fn visit(&self, purpose: Purpose) -> Result<Visit> {
        self.pace_read().await?;
        self.begin(purpose, true).await
    }

    pub async fn pace_read(&self) -> Result<()> {
        tokio::time::sleep_until(self.gateway.book_load(&self.account, READ_PATIENCE)?).await;
        Ok(())
    }

    /// Waits for the turn of one more load, however long: approved work is never refused for pace.
    pub async fn pace(&self) -> Result<()> {
        tokio::time::sleep_until(self.gateway.book_load(&self.account, Duration::MAX)?).await;
        Ok(())
    }

    /// For a load that counts towards the pace but must not wait for it.
    pub fn count_load(&self) -> Result<()> {
        self.gateway.book_load(&self.account, Duration::MAX).map(drop)
    }

    /// A tab for a write or its proof. What was read must not grow old, so further loads in it
    /// count towards the pace but do not wait for it.
    pub async fn unpaced_visit(&self, purpose: Purpose) -> Result<Visit> {
        self.begin(purpose, false).await
    }

    /// A tab whose first load the caller has paced. If it `waits`, further loads wait for their turn.
    pub async fn begin(&self, purpose: Purpose, waits: bool) -> Result<Visit> {
        let (gateway, account) = (self.gateway.clone(), self.account.clone());
        let pace = move || {
            gateway.book_load(&account, Duration::MAX).ok().filter(|_| waits).unwrap_or_else(Instant::now)
        };
        let (pack, site) = (self.pack.clone(), self.account.site.clone());
        let patience = self.gateway.settings.page_timeout;
        Ok(Visit::begin(&self.lease, pack, site, purpose, patience, Box::new(pace)).await?)
    }

    pub async fn shoot(&self, visit: &Visit, step: &str) -> Result<Shot> {
        self.keep(visit.screenshot().await?, step).await
    }

    pub async fn keep(&self, png: Vec<u8>, step: &str) -> Result<Shot> {
        let sha256 = self.gateway.evidence.save(png).await?;
        let path = self.gateway.evidence.path(&sha256).display().to_string();
        let kept_on = self.gateway.node.clone().map(|node| KeptOn { node, path });
        let shot = Shot { step: step.to_owned(), sha256, at: Utc::now(), removed_at: None, kept_on };
        self.gateway.store.add_screenshot(&self.account.name, &shot).await?;
        Ok(shot)
    }

    pub async fn shoot_failure(&self, visit: &Visit) -> Option<Shot> {
        let png = tokio::time::timeout(FAILURE_SHOT_PATIENCE, visit.screenshot()).await.ok()?.ok()?;
        self.keep(png, "failure").await.ok()
    }

    /// Ends the visit, after noting a failure. A window that met one is not used again.
    pub async fn end<T>(&self, visit: Visit, outcome: Result<T>) -> Result<T> {
        let outcome = self.note(&visit, outcome).await;
        match outcome {
            Ok(_) => visit.leave(),
            Err(_) => visit.end().await,
        }
        outcome
    }

    /// Gives a failure its screenshot, and the account the state that it shows.
    pub async fn note<T>(&self, visit: &Visit, outcome: Result<T>) -> Result<T> {
        self.gateway.checks.note(&self.account.name, outcome.as_ref().err());
        let Err(mut failure) = outcome else { return outcome };
        if std::mem::replace(&mut failure.noted, true) {
            return Err(failure);
        }
        let health = match failure.problem.code {
            Code::SignedOut => Some(AccountState::SignedOut),
            Code::Challenged => Some(AccountState::Challenged),
            Code::RateLimited => Some(AccountState::RateLimited),
            _ => None,
        };
        if let Some(health) = health {
            tracing::warn!(account = %self.account.name, state = %health, "the account cannot be used");
            self.gateway.store.set_health(&self.account.name, health).await?;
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

    /// Ends a read, with its picture if one is wanted.
    pub async fn end_read<T>(
        &self,
        visit: Visit,
        outcome: Result<(T, Vec<String>)>,
        screenshot: bool,
    ) -> Result<Read<T>> {
        let read = async {
            let (value, warnings) = outcome?;
            let shot = if screenshot { Some(self.shoot(&visit, "read").await?) } else { None };
            Ok(Read {
                value,
                caveats: Caveats::of_doubts(warnings).with_blocked(&visit),
                screenshots: shot.iter().map(|shot| self.gateway.describe(shot)).collect(),
            })
        }
        .await;
        self.end(visit, read).await
    }

    /// Remembers the first person seen signed in, and fails for anyone else.
    pub async fn require_person(&self, viewer: &PersonId) -> Result<()> {
        let name = &self.account.name;
        if self.account.person.is_none() {
            self.gateway.store.remember_person(name, viewer, false).await?;
        }
        match self.gateway.account(name).await?.person {
            Some(person) if person == *viewer => Ok(()),
            _ => Err(Failure::new(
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

fn call_a_person(account: &AccountName) -> String {
    format!(
        "a person must run `airbnb-gateway account login {account}`, or sign in under Accounts in the console"
    )
}
