//! Signing in through a live view of the account's Chrome. Its pictures and keys are passed on and never kept.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{sync::Notify, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{Failure, Gateway, Gesture, Result};
use crate::{
    browser::Lease,
    domain::{AccountName, Caller, Code, PersonId, Scope, TokenName},
    pages::{Purpose, SignInPage},
};

/// Long enough to fetch a code from another app, during which a phone asks for no pictures.
const UNWATCHED: Duration = Duration::from_mins(5);
const LONGEST: Duration = Duration::from_mins(20);
const LONGEST_TEXT: usize = 1000;
const HEIGHT: u16 = 640;

struct LiveView {
    holder: TokenName,
    page: SignInPage,
    /// All of the account's turns, so that its other work waits.
    lease: Arc<Lease>,
    watched: Notify,
    closed: CancellationToken,
}

#[derive(Default)]
pub(super) struct LiveViews(Mutex<HashMap<AccountName, Arc<LiveView>>>);

impl LiveViews {
    pub fn holder(&self, account: &AccountName) -> Option<TokenName> {
        self.all().get(account).map(|view| view.holder.clone())
    }

    fn close(&self, account: &AccountName) {
        if let Some(view) = self.all().remove(account) {
            view.closed.cancel();
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<AccountName, Arc<LiveView>>> {
        self.0.lock().expect("no code panics while finding a live view")
    }
}

impl Gateway {
    /// Waits for the work that is under way. `width` is that of the person's screen.
    pub async fn open_live_view(&self, caller: &Caller, name: &AccountName, width: u16) -> Result<()> {
        caller.require(Scope::Approve)?;
        let account = self.choose_account(caller, Some(name)).await?;
        self.check_is_here(&account)?;
        let _alone = self.locks.take(format!("live view {name}")).await;
        match self.live_view(caller, name) {
            Err(failure) if failure.problem.code == Code::NotFound => {}
            open => return open.map(drop),
        }
        self.fallback_tabs.close(name);
        let lease = Arc::new(self.pool.lease_alone(&self.dir.profile(name)).await?);
        let visit = self.session_on(account, lease.clone()).unpaced_visit(Purpose::SignIn).await?;
        let page = SignInPage::open(visit, width.clamp(320, 1100), HEIGHT).await?;
        let (holder, watched, closed) = (caller.name.clone(), Notify::new(), CancellationToken::new());
        let view = Arc::new(LiveView { holder, page, lease, watched, closed });
        self.live_views.all().insert(name.clone(), view.clone());
        tracing::info!(account = %name, by = %caller.name, "the live view is open");

        let (gateway, name) = (self.clone(), name.clone());
        self.tasks.spawn(async move {
            let watched = async { while timeout(UNWATCHED, view.watched.notified()).await.is_ok() {} };
            let lapsed = gateway.stopping.run_until_cancelled(timeout(LONGEST, watched));
            if view.closed.run_until_cancelled(lapsed).await.is_some() {
                gateway.live_views.close(&name);
            }
            tracing::info!(account = %name, "the live view is closed");
        });
        Ok(())
    }

    /// A JPEG, and the origin of the page that it shows.
    pub async fn live_frame(&self, caller: &Caller, name: &AccountName) -> Result<(Vec<u8>, String)> {
        Ok(self.live_view(caller, name)?.page.frame().await?)
    }

    pub async fn live_gesture(&self, caller: &Caller, name: &AccountName, gesture: &Gesture) -> Result<()> {
        let view = self.live_view(caller, name)?;
        if matches!(gesture, Gesture::Text(text) if text.chars().count() > LONGEST_TEXT) {
            return Err(Failure::new(
                Code::InvalidRequest,
                format!("type at most {LONGEST_TEXT} characters at once"),
            ));
        }
        Ok(view.page.perform(gesture).await?)
    }

    /// Checks who is signed in. The view stays open unless that ends well.
    pub async fn finish_live_view(
        &self,
        caller: &Caller,
        name: &AccountName,
        replace_person: bool,
    ) -> Result<PersonId> {
        let view = self.live_view(caller, name)?;
        let mut session = self.session_on(self.account(name).await?, view.lease.clone());
        session.pictures_failures = false;
        let person =
            self.admit(session, replace_person, "tick that someone else takes the account over").await;
        let person = person.map_err(|failure| match failure.problem.code {
            code @ Code::SignedOut => Failure::new(code, "the site still asks for a sign-in"),
            code @ Code::Challenged => Failure::new(
                code,
                "the site still asks for a check; close the view and open it again to see it",
            ),
            _ => failure,
        })?;
        self.live_views.close(name);
        Ok(person)
    }

    /// Any approver of the account may, so that a forgotten view holds nobody up.
    pub async fn close_live_view(&self, caller: &Caller, name: &AccountName) -> Result<()> {
        caller.require(Scope::Approve)?;
        self.choose_account(caller, Some(name)).await?;
        self.live_views.close(name);
        Ok(())
    }

    /// Only whoever opened it sees it.
    fn live_view(&self, caller: &Caller, name: &AccountName) -> Result<Arc<LiveView>> {
        caller.require(Scope::Approve)?;
        let view = self.live_views.all().get(name).filter(|_| caller.sees(name)).cloned();
        match view {
            Some(view) if !view.page.is_open() => self.live_views.close(name),
            Some(view) if view.holder != caller.name => {
                return Err(Failure::new(
                    Code::Conflict,
                    format!("`{}` is signing in to `{name}`", view.holder),
                ));
            }
            Some(view) => {
                view.watched.notify_one();
                return Ok(view);
            }
            None => {}
        }
        Err(Failure::new(Code::NotFound, "the live view is closed"))
    }
}
