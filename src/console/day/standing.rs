//! How old a page's readings are, and what keeps them from being newer.

use chrono::Utc;
use maud::{Markup, html};

use crate::{
    console::{
        parts::{Names, words},
        request::{Fields, Viewer, error},
    },
    domain::Account,
    operations::desk::Standing,
};

/// Milliseconds between a page's looks while a reading is under way.
const FOLLOW_EVERY: u32 = 800;

/// A line for each account. `what` is being read, such as "the inbox".
pub fn lines<'a>(
    viewer: &Viewer,
    query: &Fields,
    what: &str,
    all: impl IntoIterator<Item = (&'a Account, &'a Standing)>,
    names: &Names,
) -> Markup {
    let all = Vec::from_iter(all);
    let (again, is_refreshing) =
        (query.query(&[("refresh", "1"), ("following", "")]), all.iter().any(|(_, each)| each.is_refreshing));
    html! {
        div.standing data-live="standing" data-refresh=[is_refreshing.then_some(FOLLOW_EVERY)] {
            @for (account, Standing { read_at, is_refreshing, failure, caveats }) in all {
                @let is_signing_in = viewer.statuses.iter().any(|status| status.account.name == account.name && status.signing_in.is_some());
                p.age.loading[*is_refreshing] {
                    span {
                        @if viewer.has_several_accounts() { strong { (account.name) ": " } }
                        @match read_at {
                            Some(at) => { "Read " (words::length(Utc::now() - *at)) " ago. " },
                            None => @if !is_refreshing { "Not read yet. " },
                        }
                        @if !is_refreshing { a href={ "?" (again) } { "Read again" } }
                        @else if is_signing_in { "Waiting for a sign-in to end. " a href="/console/accounts" { "Go to the accounts" } }
                        @else if read_at.is_some() { "Updating…" }
                        @else { "Reading " (what) " from Airbnb…" }
                    }
                }
                @if let Some(failure) = failure { (error::problem(failure, names)) }
                (viewer.caveats(account, caveats, names))
            }
        }
    }
}

/// In place of an empty list. It says that there is nothing only if that is known.
pub fn nothing<'a>(sure: &str, is_sure: bool, mut all: impl Iterator<Item = &'a Standing>) -> Markup {
    html! {
        p.card.quiet {
            @if is_sure { (sure) }
            @else if all.any(|each| each.is_refreshing) { "Still reading." }
            @else { "Not known: see the message above." }
        }
    }
}
