//! One call's turn at the tab.

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use url::Url;

use super::{Fallback, Job, ToolResult, tab::OpenTab};
use crate::{
    browser::{Effects, Lease, Wait},
    domain::{Account, AccountState, Code, ShotKind},
    pages::fallback::{Refs, Standing},
    runtime::{Failure, READ_PATIENCE, Read, Result, Session},
    store::Bookmark,
    wire::Caveats,
};

/// How long an answer waits for the decision on a write, which takes a fresh load and may queue.
const DECISION_PATIENCE: Duration = Duration::from_secs(120);
const ENDS_THE_TAB: [Code; 4] =
    [Code::SignedOut, Code::Challenged, Code::RateLimited, Code::BrowserUnavailable];

struct Turn<'a> {
    fallback: &'a Fallback,
    session: &'a Session<'a, Lease>,
    tab: &'a OpenTab,
    refs: &'a mut Refs,
    warnings: Vec<String>,
}

impl Fallback {
    pub(super) async fn take_turn(
        self: &Arc<Self>,
        account: &Account,
        job: Job,
        screenshot: bool,
    ) -> Result<Read<ToolResult>> {
        let turn = tokio::time::timeout(READ_PATIENCE, self.turns.take(account.name.to_string())).await;
        let _turn =
            turn.map_err(|_| Failure::new(Code::Overloaded, "other calls are using this account's tab"))?;
        let account = self.accounts.get(&account.name).await?;
        if account.health != AccountState::Ready {
            self.tabs.close(&account.name);
        }
        let tab = self.tab(&account).await?;
        let mut refs = tab.refs.lock().await;
        let mut session = self.sessions.on(account, tab.lease.clone());
        session.pictures_failures = screenshot || matches!(job, Job::Go(_) | Job::Act(_));
        let turn =
            Turn { fallback: self, session: &session, tab: &tab, refs: &mut refs, warnings: Vec::new() };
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
            let shot = if screenshot {
                Some(self.session.shoot(&page.visit, ShotKind::Browser).await?)
            } else {
                None
            };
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
            read_at: chrono::Utc::now(),
            value: ToolResult { url, title, result, blocked, operation_id: decided.flatten() },
            caveats: Caveats { blocked_requests, ..Caveats::of_doubts(self.warnings) },
            screenshots: shot.iter().map(|shot| self.fallback.pictures.describe(shot)).collect(),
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
                self.fallback.store.move_bookmark(&bookmark, &self.refs.last, &[]).await?;
                text.into()
            }
        })
    }

    async fn go(&self, url: &Url) -> Result<()> {
        self.session.pace_read().await?;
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
