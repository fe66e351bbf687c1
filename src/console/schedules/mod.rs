//! The messages to come, the schedules that make them, and the listings' facts that go into them.

pub mod facts;
pub mod rules;
pub mod upcoming;

use maud::{Markup, html};

use super::request::{Fields, Viewer, Visitor};
use crate::{
    domain::{Account, AccountName},
    runtime,
};

/// The account of a form's address.
async fn account(visitor: &Visitor, name: &str) -> runtime::Result<Account> {
    visitor.gateway.accounts.choose(&visitor.caller, Some(&name.parse()?)).await
}

/// These pages show one account at a time: the one that is asked for, or else the first.
fn shown_account<'a>(viewer: &'a Viewer, query: &Fields) -> Option<&'a Account> {
    viewer
        .accounts()
        .find(|account| account.name.as_str() == query.text("account"))
        .or(viewer.accounts().next())
}

pub fn address(page: &str, account: &AccountName) -> String {
    format!("/console/{page}?account={account}")
}

/// The page's heading, with the ways to its two neighbours and to the other accounts.
fn heading(viewer: &Viewer, account: &Account, page: &str, title: &str) -> Markup {
    let pages = [("upcoming", "Upcoming"), ("schedules", "Schedules"), ("facts", "Listing facts")];
    html! {
        h1 { (title) }
        p.row {
            @for (other, name) in pages.into_iter().filter(|(other, _)| *other != page) {
                a.button href=(address(other, &account.name)) { (name) }
            }
        }
        @if viewer.has_several_accounts() {
            p.row {
                @for other in viewer.accounts() {
                    @if other.name == account.name { strong { "Account " (other.name) } }
                    @else { a href=(address(page, &other.name)) { "Account " (other.name) } }
                }
            }
        }
    }
}
