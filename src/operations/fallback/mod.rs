//! The fallback tools: one recorded call at a time in an account's fenced tab.

mod status;
mod tab;

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use url::Url;
use utoipa::ToSchema;

pub use status::{BrowserStatus, FallbackTab};
pub(super) use tab::Tabs;

use self::tab::OpenTab;
use super::{Failure, Gateway, Read, Result, session::READ_PATIENCE};
use crate::{
    browser::{Effects, Wait},
    domain::{Account, AccountState, Caller, Code, Scope},
    pages::fallback::{Action, Blocked, BlockedKind, Refs, SnapshotQuery, destination},
    store::Bookmark,
};

const LARGEST_INPUT: usize = 64 << 10;
const SMALLEST_SNAPSHOT: usize = 100;
/// How long an answer waits for the decision on a write, which takes a fresh load and may queue.
const DECISION_PATIENCE: Duration = Duration::from_secs(120);

pub enum Tool {
    Navigate(String),
    Snapshot(SnapshotQuery),
    Action {
        verb: String,
        args: Vec<String>,
    },
    Eval(String),
    /// Refuses a script with side effects.
    Inspect(String),
}

/// A tool whose arguments have been checked.
enum Job {
    Go(Url),
    Snapshot(SnapshotQuery),
    Act(Action),
    Run(String, Effects),
}

#[derive(Serialize, ToSchema)]
pub struct ToolResult {
    /// Where the tab is now.
    pub url: String,
    pub title: String,
    /// A script's value.
    pub result: Value,
    /// The page's requests that did not leave Chrome, since the last answer.
    pub blocked: Vec<Blocked>,
    /// The manual operation whose press has left since the last answer. Only its `state` tells whether that took.
    pub operation_id: Option<String>,
}

impl ToolResult {
    /// `blocked` if a write or a destination was, and otherwise `ok`.
    pub fn state(&self) -> &'static str {
        if self.blocked.iter().any(|blocked| blocked.kind != BlockedKind::Other) { "blocked" } else { "ok" }
    }
}

impl Tool {
    fn name(&self) -> &'static str {
        match self {
            Self::Navigate(_) => "navigate",
            Self::Snapshot(_) => "snapshot",
            Self::Action { .. } => "action",
            Self::Eval(_) => "eval",
            Self::Inspect(_) => "evaluate",
        }
    }

    fn job(self, account: &Account) -> Result<Job> {
        Ok(match self {
            Self::Navigate(address) => Job::Go(destination(&account.site, &address)?),
            Self::Snapshot(SnapshotQuery { max_bytes: Some(..SMALLEST_SNAPSHOT), .. }) => {
                return Err(Failure::new(
                    Code::InvalidRequest,
                    format!("`max_bytes` is at least {SMALLEST_SNAPSHOT}"),
                ));
            }
            Self::Snapshot(query) => Job::Snapshot(query),
            Self::Action { verb, args } => Job::Act(Action::parse(&verb, &args)?),
            Self::Eval(script) => Job::Run(script, Effects::Allowed),
            Self::Inspect(script) => Job::Run(script, Effects::Refused),
        })
    }
}

impl Gateway {
    /// `input` is the request as it came, for the record. A call that cannot be recorded is not made.
    pub async fn use_tool(
        &self,
        caller: &Caller,
        account: &Account,
        tool: Tool,
        input: &Value,
        screenshot: bool,
    ) -> Result<Read<ToolResult>> {
        caller.require(Scope::Browser)?;
        if input.to_string().len() > LARGEST_INPUT {
            return Err(Failure::new(Code::InvalidRequest, "a fallback tool takes at most 64 KiB"));
        }
        let id = self.store.add_browser_call(&account.name, &caller.name, tool.name(), input).await?;
        tracing::info!(account = %account.name, by = %caller.name, tool = tool.name(), call = id, "a fallback tool is used");
        // On a task of its own, so that a caller who hangs up leaves no button half pressed.
        let (gateway, account) = (self.clone(), account.clone());
        let call = self.tasks.spawn(async move {
            let outcome = async { gateway.take_turn(&account, tool.job(&account)?, screenshot).await }.await;
            let record = match &outcome {
                Ok(Read { value, screenshots, .. }) => json!({
                    "state": value.state(),
                    "url": value.url,
                    "blocked": value.blocked,
                    "operation_id": value.operation_id,
                    "screenshot_url": screenshots.first().map(|shot| &shot.url),
                }),
                Err(failure) => json!({ "code": failure.problem.code }),
            };
            if let Err(error) = gateway.store.end_browser_call(id, &record).await {
                tracing::warn!(%error, call = id, "the call's outcome could not be recorded");
            }
            outcome
        });
        call.await.map_err(|error| Failure::new(Code::Internal, error.to_string()))?
    }

    async fn take_turn(&self, account: &Account, job: Job, screenshot: bool) -> Result<Read<ToolResult>> {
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
        let mut session = self.session_on(account.clone(), tab.lease.clone());
        session.pictures_failures = matches!(job, Job::Go(_) | Job::Act(_));
        let outcome = async {
            let (result, mut warnings) = self.run_job(&account, &tab, &mut refs, &job).await?;
            let (mut blocked, mut operation_id) = (Vec::new(), None);
            // A snapshot is plain text, so what it would have to say waits for the next answer.
            if !matches!(job, Job::Snapshot(_)) {
                match tab.await_decisions().await {
                    Some(pressed) => operation_id = pressed,
                    None => warnings.push(
                        "a write is still held; do not click again, and ask for its operation's state".into(),
                    ),
                }
                blocked = tab.page.take_blocked();
            }
            let seen = async {
                tab.page.check_gates().await?;
                let wants_a_picture = screenshot || session.pictures_failures;
                let shot = if wants_a_picture {
                    Some(session.shoot(&tab.page.visit, "browser").await?)
                } else {
                    None
                };
                Ok::<_, Failure>((tab.page.standing().await?, shot))
            };
            let (standing, shot) = match seen.await {
                // An error would invite another click.
                Err(failure) if operation_id.is_some() => {
                    warnings.push(format!(
                        "the write has left, but the page could not be seen afterwards: {failure}"
                    ));
                    Default::default()
                }
                seen => seen?,
            };
            let value =
                ToolResult { url: standing.url, title: standing.title, result, blocked, operation_id };
            Ok(Read { value, warnings, screenshots: shot.iter().map(|shot| self.describe(shot)).collect() })
        }
        .await;
        let outcome = session.note(&tab.page.visit, outcome).await;
        tab.touch();
        let ends_the_tab = |code| {
            matches!(code, Code::SignedOut | Code::Challenged | Code::RateLimited | Code::BrowserUnavailable)
        };
        if outcome.as_ref().is_err_and(|failure| ends_the_tab(failure.problem.code)) {
            tab.closed.cancel();
        }
        outcome
    }

    /// Its result, and what the caller should know.
    async fn run_job(
        &self,
        account: &Account,
        tab: &OpenTab,
        refs: &mut Refs,
        job: &Job,
    ) -> Result<(Value, Vec<String>)> {
        let (page, mut warnings) = (&tab.page, Vec::new());
        let go = |url: Url| async move {
            tokio::time::sleep_until(self.book_load(account, READ_PATIENCE)?).await;
            Ok::<_, Failure>(page.navigate(&url).await?)
        };
        if !matches!(job, Job::Go(_)) {
            if !page.is_on_the_site().await? {
                if matches!(job, Job::Act(_)) {
                    return Err(Failure::new(
                        Code::StaleRef,
                        "the tab holds no page of the site; navigate, and take a snapshot",
                    ));
                }
                go(page.home()?).await?;
                warnings.push("the tab held no page of the site, so it went to the inbox".into());
            }
            // Nothing is done to a challenge, however late it came.
            page.check_gates().await?;
        }
        let result = match job {
            Job::Go(url) => go(url.clone()).await.map(|()| Value::Null)?,
            Job::Act(action) => page.act(refs, action).await.map(|()| Value::Null)?,
            Job::Run(script, effects) => page.evaluate(script, *effects).await?,
            Job::Snapshot(query) => {
                let text = page.snapshot(refs, query).await?;
                self.store.move_bookmark(&Bookmark::Refs(account.name.clone()), &refs.last, &[]).await?;
                text.into()
            }
        };
        if matches!(job, Job::Act(_) | Job::Run(_, Effects::Allowed)) {
            page.let_react().await?;
        }
        Ok((result, warnings))
    }
}

impl OpenTab {
    /// The operation whose press has left, if any has. `None` if a write is still undecided.
    async fn await_decisions(&self) -> Option<Option<String>> {
        let mut wait = Wait::at_most(DECISION_PATIENCE);
        while wait.again().await {
            if let (false, Ok(mut pressed)) = (self.page.is_holding(), self.pressed.try_lock()) {
                return Some(pressed.take());
            }
        }
        None
    }
}
