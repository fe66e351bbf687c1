//! What every read shares: a session, a paced tab, its picture, and second tries.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use chrono::{DateTime, Utc};
use futures_util::future::BoxFuture;

use crate::{
    browser::Lease,
    domain::{Account, Code, ShotKind},
    pages::{Purpose, Visit, writing::Pages},
    runtime::{Failure, Loads, Result, Session, Sessions},
    wire::{Caveats, Screenshot},
};

/// The result of a read.
#[derive(Clone)]
pub struct Read<T> {
    pub value: T,
    /// When its first page load began.
    pub read_at: DateTime<Utc>,
    pub screenshots: Vec<Screenshot>,
    pub caveats: Caveats,
}

impl<T> Read<T> {
    /// One of this moment, without pictures.
    pub fn new(value: T, caveats: Caveats) -> Self {
        Self { value, read_at: Utc::now(), screenshots: Vec::new(), caveats }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Read<U> {
        self.map_noting(|value, _| change(value))
    }

    /// As [`Self::map`], for a change that finds out what the reading lacks.
    pub fn map_noting<U>(mut self, change: impl FnOnce(T, &mut Caveats) -> U) -> Read<U> {
        let value = change(self.value, &mut self.caveats);
        Read { value, read_at: self.read_at, screenshots: self.screenshots, caveats: self.caveats }
    }
}

impl Sessions {
    /// Runs `look` in a tab of its own. That returns what the page gave, and what a person should look into.
    ///
    /// Call it as `sessions.read(account, purpose, screenshot, |session, visit| Box::pin(async move { … }))`,
    /// with references to whatever else the block needs.
    pub async fn read<'s, T>(
        &'s self,
        account: &Account,
        purpose: Purpose,
        screenshot: bool,
        look: impl for<'a> Fn(&'a Session<'s, Lease>, &'a Visit) -> BoxFuture<'a, Result<(T, Vec<String>)>>,
    ) -> Result<Read<T>> {
        let purpose = if purpose == Purpose::Read && !screenshot { Purpose::PlainRead } else { purpose };
        let read = || async {
            let session = self.open(&account.name).await?;
            session.pace_read().await?;
            let read_at = Utc::now();
            let visit = session.visit(purpose, Loads::Paced).await?;
            let read = async {
                let (value, doubts) = look(&session, &visit).await?;
                visit.check_is_on_the_site().await?;
                let shot =
                    if screenshot { Some(session.shoot(&*visit, ShotKind::Read).await?) } else { None };
                let screenshots = shot.iter().map(|shot| self.pictures.describe(shot)).collect();
                Ok(Read { value, read_at, caveats: caveats_of(&*visit, doubts), screenshots })
            }
            .await;
            if visit.has_met_unknown_markup() {
                self.unknown_markup.send(account.name.clone()).ok();
            }
            session.end(visit, read).await
        };
        with_second_tries(account, read).await
    }
}

/// Repeats steps that write nothing after a passing fault, such as a crash of Chrome. That is never a
/// challenge, a sign-out or a rate limit.
pub async fn with_second_tries<T, Steps: Future<Output = Result<T>>>(
    account: &Account,
    steps: impl FnMut() -> Steps,
) -> Result<T> {
    let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(2);
    let may_pass = |failure: &Failure| failure.passing || failure.problem.code == Code::SiteError;
    let tell = |failure: &Failure, _| {
        tracing::info!(account = %account.name, code = %failure.problem.code, "a read is tried again");
    };
    steps.retry(pauses).when(may_pass).notify(tell).await
}

/// A page that gave its reading did without the requests that were blocked, so those need no person.
pub fn caveats_of(visit: &dyn Pages, doubts: Vec<String>) -> Caveats {
    let (mut caveats, blocked) = (Caveats::of_doubts(doubts), visit.blocked());
    let unknown = Vec::from_iter(blocked.iter().filter(|each| !each.is_expected).map(|each| &each.name[..]));
    if !unknown.is_empty() {
        let names = unknown.join(", ");
        caveats
            .warnings
            .push(format!("the page made requests that could write, and the guard blocked them: {names}"));
    }
    caveats.blocked_requests.extend(blocked.into_iter().map(|each| each.name));
    caveats
}
