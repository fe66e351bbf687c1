//! The fallback tools: one recorded call at a time in an account's fenced tab.

mod status;
mod tab;
mod turn;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use url::Url;
use utoipa::ToSchema;

pub use status::{BrowserStatus, FallbackTab};
use tab::Tabs;

use super::write::permits::Permits;
use crate::{
    browser::Effects,
    domain::{Account, AccountName, Caller, Code, Scope},
    pages::fallback::{Action, Blocked, BlockedKind, SnapshotQuery, destination},
    runtime::{
        Accounts, Chromes, Failure, Locks, Pictures, Read, Result, Runtime, Sessions, Settings, Tasks,
        ThisNode,
    },
    store::Store,
};

const LARGEST_INPUT: usize = 64 << 10;
const SMALLEST_SNAPSHOT: usize = 100;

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

pub struct Fallback {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    node: Arc<ThisNode>,
    pictures: Arc<Pictures>,
    chromes: Arc<Chromes>,
    sessions: Arc<Sessions>,
    tasks: Tasks,
    permits: Arc<Permits>,
    turns: Locks,
    tabs: Tabs,
}

impl Fallback {
    pub fn new(runtime: &Runtime, permits: Arc<Permits>) -> Arc<Self> {
        let Runtime { store, settings, accounts, node, pictures, chromes, sessions, tasks, .. } =
            runtime.clone();
        Arc::new(Self {
            store,
            settings,
            accounts,
            node,
            pictures,
            chromes,
            sessions,
            tasks,
            permits,
            turns: Default::default(),
            tabs: Default::default(),
        })
    }

    /// The account whose tab the caller may steer.
    pub async fn account_for(&self, caller: &Caller, name: Option<&AccountName>) -> Result<Account> {
        caller.require(Scope::Browser)?;
        self.accounts.choose(caller, name).await
    }

    pub fn close_tab(&self, account: &AccountName) {
        self.tabs.close(account);
    }

    /// `input` is the request as it came, for the record. A call that cannot be recorded is not made.
    pub async fn use_tool(
        self: &Arc<Self>,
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
        // A caller who hangs up must leave no button half pressed.
        let (fallback, account) = (self.clone(), account.clone());
        let call = self.tasks.detached(async move {
            let outcome = async { fallback.take_turn(&account, tool.job(&account)?, screenshot).await }.await;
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
            if let Err(error) = fallback.store.end_browser_call(id, &record).await {
                tracing::warn!(%error, call = id, "the call's outcome could not be recorded");
            }
            outcome
        });
        call.await
    }
}
