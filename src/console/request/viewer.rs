//! A visitor to a whole page, and the tabs that surround it.

use axum::{
    extract::FromRequestParts,
    http::request::Parts,
    response::{IntoResponse, Response},
};
use chrono::{NaiveDate, Utc};
use chrono_tz::Tz;
use maud::{Markup, html};

use super::{error::ErrorPage, visitor::Visitor};
use crate::{
    console::parts::{Names, document, explained},
    domain::{Account, AccountName, AccountState},
    operations::{AccountStatus, Gateway},
    wire::Caveats,
};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Tab {
    Approvals,
    Today,
    Inbox,
    Calendar,
    Activity,
    Accounts,
}

/// Each tab's address under `/console`, and its icon.
const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Approvals, "", "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M8 12l3 3l5-6"),
    (
        Tab::Today,
        "/today",
        "M12 8a4 4 0 1 0 0 8a4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5",
    ),
    (Tab::Inbox, "/inbox", "M4 5h16v11H10l-4 4v-4H4z"),
    (Tab::Calendar, "/calendar", "M4 6h16v14H4zM4 11h16M8 3v4M16 3v4"),
    (Tab::Activity, "/operations", "M4 6h1M9 6h11M4 12h1M9 12h11M4 18h1M9 18h11"),
    (Tab::Accounts, "/accounts", "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8M4 21c1-8 15-8 16 0"),
];

/// A visitor to a whole page, with the accounts that they see.
pub struct Viewer {
    pub visitor: Visitor,
    pub statuses: Vec<AccountStatus>,
}

impl FromRequestParts<Gateway> for Viewer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Response> {
        let visitor = Visitor::from_request_parts(parts, gateway).await?;
        let statuses = gateway.admin.statuses(&visitor.caller).await;
        Ok(Self { statuses: statuses.map_err(|failure| ErrorPage::from(failure).into_response())?, visitor })
    }
}

impl std::ops::Deref for Viewer {
    type Target = Visitor;

    fn deref(&self) -> &Visitor {
        &self.visitor
    }
}

impl Viewer {
    pub fn accounts(&self) -> impl Iterator<Item = &Account> {
        self.statuses.iter().map(|status| &status.account)
    }

    pub fn has_several_accounts(&self) -> bool {
        self.statuses.len() > 1
    }

    /// The earliest among the accounts.
    pub fn today(&self) -> NaiveDate {
        self.accounts().map(|account| account.today(Utc::now())).min().unwrap_or(Utc::now().date_naive())
    }

    /// What one account's reading says of itself, on a page that may show several.
    pub fn caveats(&self, account: &Account, caveats: &Caveats, names: &Names) -> Markup {
        html! {
            @for warning in &caveats.warnings {
                p.notice.warn {
                    @if self.has_several_accounts() { strong { "Account " (account.name) ". " } }
                    (explained(warning, Some(names)))
                }
            }
        }
    }

    /// UTC for an account that has been removed.
    pub fn zone(&self, name: &AccountName) -> Tz {
        self.accounts().find(|account| account.name == *name).map_or(Tz::UTC, |account| account.timezone)
    }

    /// How many things under `tab` wait for a person.
    pub fn waiting(&self, tab: Tab) -> i64 {
        let count = |status: &AccountStatus| match tab {
            Tab::Approvals => status.backlog.drafts,
            Tab::Activity => status.backlog.needing_a_person,
            Tab::Accounts => (status.has_a_stranger
                || matches!(status.account.health, AccountState::SignedOut | AccountState::Challenged))
            .into(),
            _ => 0,
        };
        self.statuses.iter().map(count).sum()
    }

    /// `title` names the browser's tab; the page brings its own heading.
    pub fn page(&self, current: Tab, title: &str, inside: Markup) -> Markup {
        document(
            title,
            html! {
                a.skip href="#main" { "Skip to the content" }
                nav aria-label="Console" {
                    span.brand { "airbnb-gateway" }
                    @for (tab, path, icon) in TABS {
                        a href={ "/console" (path) } aria-current=[(tab == current).then_some("page")] {
                            svg viewBox="0 0 24 24" aria-hidden="true" { path d=(icon) {} }
                            (tab)
                            @if self.waiting(tab) > 0 {
                                span.count { (self.waiting(tab)) span.unseen { " waiting" } }
                            }
                        }
                    }
                }
                main #main {
                    @if self.gateway.settings.read_only {
                        p.notice.warn { "The gateway is running read-only, so nothing can be sent or changed." }
                    }
                    (inside)
                }
                p #announcer .unseen role="status" {}
            },
        )
    }
}
