//! One call's turn at the tab.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::{Job, ToolResult, tab::OpenTab};
use crate::{
    browser::{Effects, Wait},
    domain::{Account, AccountState, Code},
    operations::{
        Caveats, Failure, Gateway, Read, Result,
        session::{READ_PATIENCE, Session},
    },
    pages::fallback::{Refs, Standing},
    store::Bookmark,
};

/// How long an answer waits for the decision on a write, which takes a fresh load and may queue.
const DECISION_PATIENCE: Duration = Duration::from_secs(120);
const ENDS_THE_TAB: [Code; 4] =
    [Code::SignedOut, Code::Challenged, Code::RateLimited, Code::BrowserUnavailable];

struct Turn<'a> {
    gateway: &'a Gateway,
    session: &'a Session<'a>,
    tab: &'a OpenTab,
    refs: &'a mut Refs,
    warnings: Vec<String>,
}

impl Gateway {
    pub(super) async fn take_turn(
        &self,
        account: &Account,
        job: Job,
        screenshot: bool,
    ) -> Result<Read<ToolResult>> {
        let turn =
            tokio::time::timeout(READ_PATIENCE, self.locks.take(format!("fallback {}", account.name))).await;
        let _turn =
            turn.map_err(|_| Failure::new(Code::Overloaded, "other calls are using this account's tab"))?;
        let account = self.account(&account.name).await?;
        if account.health != AccountState::Ready {
            self.fallback_tabs.close(&account.name);
        }
        let tab = self.fallback_tab(&account).await?;
        let mut refs = tab.refs.lock().await;
        let mut session = self.session_on(account, tab.lease.clone());
        session.pictures_failures = screenshot || matches!(job, Job::Go(_) | Job::Act(_));
        let turn =
            Turn { gateway: self, session: &session, tab: &tab, refs: &mut refs, warnings: Vec::new() };
        let outcome = turn.take(&job, session.pictures_failures).await;
        let outcome = session.note(&tab.page.visit, outcome).await;
        tab.touch();
        if outcome.as_ref().is_err_and(|failure| ENDS_THE_TAB.contains(&failure.problem.code)) {
            tab.closed.cancel();
        }
        outcome
    }
}

impl Turn<'_> {
    async fn take(mut self, job: &Job, screenshot: bool) -> Result<Read<ToolResult>> {
        let page = &self.tab.page;
        let mut result = self.run(job).await;
        // Also after an error: a script can click, and then throw.
        if matches!(job, Job::Act(_) | Job::Run(_, Effects::Allowed)) {
            let reacted = page.let_react().await;
            result = result.and_then(|result| Ok(reacted.map(|()| result)?));
        }
        // A snapshot is plain text, so what it would have to say waits for the next answer.
        let tells = !matches!(job, Job::Snapshot(_));
        let decided = if tells { self.await_decisions().await } else { Some(None) };
        if decided.is_none() {
            self.warnings
                .push("a write is still held; do not click again, and ask for its operation's state".into());
        }
        let seen = async {
            let result = result?;
            page.check_gates().await?;
            let shot =
                if screenshot { Some(self.session.shoot(&page.visit, "browser").await?) } else { None };
            Ok::<_, Failure>((result, page.standing().await?, shot))
        };
        let (result, Standing { url, title, .. }, shot) = match seen.await {
            // An error would invite another click.
            Err(failure) if decided != Some(None) => {
                self.warnings
                    .push(format!("the page has made its write, although the call then failed: {failure}"));
                (Value::Null, page.standing().await.unwrap_or_default(), None)
            }
            seen => seen?,
        };
        let blocked = if tells { page.take_blocked() } else { Vec::new() };
        let blocked_requests = blocked.iter().map(|each| each.request.clone()).collect();
        Ok(Read {
            value: ToolResult { url, title, result, blocked, operation_id: decided.flatten() },
            caveats: Caveats { blocked_requests, ..Caveats::of_doubts(self.warnings) },
            screenshots: shot.iter().map(|shot| self.gateway.describe(shot)).collect(),
        })
    }

    async fn run(&mut self, job: &Job) -> Result<Value> {
        let page = &self.tab.page;
        if !matches!(job, Job::Go(_)) {
            if !page.is_on_the_site().await? {
                if matches!(job, Job::Act(_)) {
                    return Err(Failure::new(
                        Code::StaleRef,
                        "the tab holds no page of the site; navigate, and take a snapshot",
                    ));
                }
                self.go(&page.home()?).await?;
                self.warnings.push("the tab held no page of the site, so it went to the inbox".into());
            }
            // Nothing is done to a challenge, however late it came.
            page.check_gates().await?;
        }
        Ok(match job {
            Job::Go(url) => self.go(url).await.map(|()| Value::Null)?,
            Job::Act(action) => page.act(self.refs, action).await.map(|()| Value::Null)?,
            Job::Run(script, effects) => page.evaluate(script, *effects).await?,
            Job::Snapshot(query) => {
                let text = page.snapshot(self.refs, query).await?;
                let bookmark = Bookmark::Refs(self.session.account.name.clone());
                self.gateway.store.move_bookmark(&bookmark, &self.refs.last, &[]).await?;
                text.into()
            }
        })
    }

    async fn go(&self, url: &Url) -> Result<()> {
        tokio::time::sleep_until(self.gateway.book_load(&self.session.account, READ_PATIENCE)?).await;
        Ok(self.tab.page.navigate(url).await?)
    }

    /// The operation whose press has left, if any has. `None` if a write is still undecided.
    async fn await_decisions(&self) -> Option<Option<String>> {
        let mut wait = Wait::at_most(DECISION_PATIENCE);
        while wait.again().await {
            if let (false, Ok(mut pressed)) = (self.tab.page.is_holding(), self.tab.pressed.try_lock()) {
                return Some(pressed.take());
            }
        }
        None
    }
}
