//! Signing in through a live view of the account's Chrome. Its pictures and keys are passed on and never kept.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{sync::Notify, time::timeout};
use tokio_util::sync::CancellationToken;

use super::access::{Access, console::SessionId};
use crate::{
    browser::{DropDown, Gesture, Lease},
    domain::{Account, AccountName, AccountState, Caller, Code, PersonId, Scope, TokenName},
    operations::Fallback,
    pages::{Purpose, SignInPage},
    runtime::{Accounts, Chromes, Failure, Loads, Locks, Result, Runtime, Sessions, Tasks, ThisNode},
};

/// Long enough to fetch a code from another app, during which a phone asks for no pictures.
const UNWATCHED: Duration = Duration::from_mins(5);
const LONGEST: Duration = Duration::from_mins(20);
const LOOK_EVERY: Duration = Duration::from_secs(1);
const CHECK_AGAIN_AFTER: Duration = Duration::from_secs(10);
const LONGEST_TEXT: usize = 1000;
const HEIGHT: u16 = 640;

struct LiveView {
    holder: TokenName,
    /// The console session that opened it, unless a bearer token did.
    session: Option<SessionId>,
    page: SignInPage,
    /// All of the account's turns, so that its other work waits.
    lease: Arc<Lease>,
    watched: Notify,
    closed: CancellationToken,
}

pub struct LiveFrame {
    pub jpeg: Vec<u8>,
    /// Of the page that it shows.
    pub origin: String,
    /// The requests that the guard has kept in Chrome.
    pub blocked: Vec<String>,
}

pub struct LiveViews {
    accounts: Accounts,
    node: Arc<ThisNode>,
    chromes: Arc<Chromes>,
    sessions: Arc<Sessions>,
    tasks: Tasks,
    access: Arc<Access>,
    fallback: Arc<Fallback>,
    locks: Locks,
    open: Mutex<HashMap<AccountName, Arc<LiveView>>>,
}

impl LiveViews {
    pub fn new(runtime: &Runtime, access: Arc<Access>, fallback: Arc<Fallback>) -> Arc<Self> {
        let Runtime { accounts, node, chromes, sessions, tasks, .. } = runtime.clone();
        Arc::new(Self {
            accounts,
            node,
            chromes,
            sessions,
            tasks,
            access,
            fallback,
            locks: Default::default(),
            open: Default::default(),
        })
    }

    pub fn holder(&self, account: &AccountName) -> Option<TokenName> {
        self.all().get(account).map(|view| view.holder.clone())
    }

    /// The account, if the caller may sign in to it.
    pub async fn account_for(&self, caller: &Caller, name: &AccountName) -> Result<Account> {
        caller.require(Scope::Approve)?;
        self.accounts.choose(caller, Some(name)).await
    }

    fn end(&self, account: &AccountName) {
        if let Some(view) = self.all().remove(account) {
            view.closed.cancel();
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<AccountName, Arc<LiveView>>> {
        self.open.lock().expect("no code panics while finding a live view")
    }

    /// Waits for the work that is under way. `width` is that of the person's screen.
    pub async fn open(
        self: &Arc<Self>,
        caller: &Caller,
        session: Option<SessionId>,
        name: &AccountName,
        width: u16,
    ) -> Result<()> {
        let account = self.account_for(caller, name).await?;
        self.node.check_is_here(&account)?;
        let _alone = self.locks.take(name.to_string()).await;
        match self.view_of(caller, name) {
            Err(failure) if failure.problem.code == Code::NotFound => {}
            open => return open.map(drop),
        }
        self.fallback.close_tab(name);
        let lease = self.chromes.lease_alone(name).await?;
        let visit = self.sessions.on(account, lease.clone()).visit(Purpose::SignIn, Loads::AtOnce).await?;
        let page = SignInPage::open(*visit, width.clamp(320, 1100), HEIGHT).await?;
        let (holder, watched, closed) = (caller.name.clone(), Notify::new(), CancellationToken::new());
        let view = Arc::new(LiveView { holder, session, page, lease, watched, closed });
        self.all().insert(name.clone(), view.clone());
        tracing::info!(account = %name, by = %caller.name, "the live view is open");

        let (views, name) = (self.clone(), name.clone());
        self.tasks.spawn(async move {
            let watched = async { while timeout(UNWATCHED, view.watched.notified()).await.is_ok() {} };
            let served = async {
                tokio::select! {
                    () = watched => {}
                    () = views.until_its_holder_is_out(&view) => {}
                    () = views.until_signed_in(&name, &view) => {}
                }
            };
            let lapsed = views.tasks.unless_stopping(timeout(LONGEST, served));
            if view.closed.run_until_cancelled(lapsed).await.is_some() {
                views.end(&name);
            }
            tracing::info!(account = %name, "the live view is closed");
        });
        Ok(())
    }

    async fn until_its_holder_is_out(&self, view: &LiveView) {
        while self.access.is_still_in(&view.holder, view.session.as_ref()).await.unwrap_or(true) {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Each check is a page load, so there is one only for each page that asks for nothing. With someone
    /// else signed in the view stays, so that they can be signed out or take the account over.
    async fn until_signed_in(&self, name: &AccountName, view: &LiveView) {
        let mut checked = None;
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let Some(page) = view.page.past_the_gates().await else {
                checked = None;
                continue;
            };
            if checked.replace(page.clone()) == Some(page) {
                continue;
            }
            match self.check(name, view, false).await.map_err(|failure| failure.problem.code) {
                Ok(_) => return,
                Err(Code::SiteError | Code::BrowserUnavailable) => {
                    checked = None;
                    tokio::time::sleep(CHECK_AGAIN_AFTER).await;
                }
                Err(_) => {}
            }
        }
    }

    async fn check(&self, name: &AccountName, view: &LiveView, replace_person: bool) -> Result<PersonId> {
        let mut session = self.sessions.on(self.accounts.get(name).await?, view.lease.clone());
        session.pictures_failures = false;
        session.admit(replace_person, "tick that someone else takes the account over").await
    }

    pub async fn frame(&self, caller: &Caller, name: &AccountName) -> Result<LiveFrame> {
        let view = self.view_of(caller, name)?;
        let (jpeg, origin) = view.page.frame().await?;
        Ok(LiveFrame { jpeg, origin, blocked: view.page.blocked() })
    }

    pub async fn perform(
        &self,
        caller: &Caller,
        name: &AccountName,
        gesture: &Gesture,
    ) -> Result<Option<DropDown>> {
        let view = self.view_of(caller, name)?;
        if matches!(gesture, Gesture::Text(text) if text.chars().count() > LONGEST_TEXT) {
            return Err(Failure::new(
                Code::InvalidRequest,
                format!("type at most {LONGEST_TEXT} characters at once"),
            ));
        }
        Ok(view.page.perform(gesture).await?)
    }

    /// Checks who is signed in. The view stays open unless that ends well.
    pub async fn finish(
        &self,
        caller: &Caller,
        name: &AccountName,
        replace_person: bool,
    ) -> Result<PersonId> {
        let view = match self.view_of(caller, name) {
            // It may have ended by itself a moment ago.
            Err(closed) if closed.problem.code == Code::NotFound => {
                let account = self.accounts.choose(caller, Some(name)).await?;
                return account.person.filter(|_| account.health == AccountState::Ready).ok_or(closed);
            }
            view => view?,
        };
        let person = self.check(name, &view, replace_person).await;
        let person = person.map_err(|failure| match failure.problem.code {
            code @ Code::SignedOut => Failure::new(code, "the site still asks for a sign-in"),
            code @ Code::Challenged => Failure::new(
                code,
                "the site still asks for a check; close the view and open it again to see it",
            ),
            _ => failure,
        })?;
        self.end(name);
        Ok(person)
    }

    /// Any approver of the account may, so that a forgotten view holds nobody up.
    pub async fn close(&self, caller: &Caller, name: &AccountName) -> Result<()> {
        self.account_for(caller, name).await?;
        self.end(name);
        Ok(())
    }

    /// Only whoever opened it sees it.
    fn view_of(&self, caller: &Caller, name: &AccountName) -> Result<Arc<LiveView>> {
        caller.require(Scope::Approve)?;
        let view = self.all().get(name).filter(|_| caller.sees(name)).cloned();
        match view {
            Some(view) if !view.page.is_open() => self.end(name),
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
