//! Threads, as the rows of a list.

use chrono::Utc;
use maud::{Markup, html};

use super::standing;
use crate::{
    console::{
        parts::{Names, typed, words},
        request::Viewer,
    },
    domain::{Account, KnownThread, ThreadId, ThreadSummary},
    operations::desk::InboxView,
    wire::Lack,
};

pub fn address(account: &Account, thread: &ThreadId) -> String {
    format!("/console/inbox/{}/{thread}", account.name)
}

/// `next` is the page to come back to.
pub fn settle_form(viewer: &Viewer, account: &Account, row: &ThreadSummary, next: &str) -> Markup {
    let inside = html! {
        input type="hidden" name="next" value=(next);
        input type="hidden" name="last_at" value=[row.at.map(|at| at.to_rfc3339())];
        @if row.no_reply_needed { button.small name="undo" value="1" { "It needs a reply" } }
        @else { button.small { "No reply needed" span.unseen { " for " (words::guest(row.guest.as_deref())) } } }
    };
    html! {
        @if viewer.may_propose() && (row.awaits_reply() || row.no_reply_needed) {
            (viewer.form(&format!("/inbox/{}/{}/done", account.name, row.thread_id), "settle", inside))
        }
    }
}

pub fn row(
    viewer: &Viewer,
    account: &Account,
    KnownThread { row, trip, .. }: &KnownThread,
    names: &Names,
    next: &str,
) -> Markup {
    let stay = trip.check_in.zip(trip.check_out);
    html! {
        li {
            div {
                a.whole href=(address(account, &row.thread_id)) { bdi { (words::guest(row.guest.as_deref())) } }
                @if row.request { " " span.badge.warn { "Request" } }
                @if row.unread { " " span.badge.busy { "Unread" } }
                @if row.no_reply_needed { " " span.badge { "No reply needed" } }
                @if let Some(snippet) = &row.snippet { p.snippet dir="auto" { (typed(snippet)) } }
                p.facts {
                    @if let Some(name) = row.listing_id.as_ref().and_then(|id| names.get(id)) { span { bdi { (typed(name)) } } }
                    @if let Some((arrival, departure)) = stay { span { (words::stay(arrival, departure)) } }
                    @if viewer.has_several_accounts() { span { "Account " (account.name) } }
                }
            }
            div.aside {
                @match (row.waiting_since, row.at) {
                    (Some(since), _) => span.quiet { "Waiting " (words::length(Utc::now() - since)) },
                    (None, Some(at)) => span.quiet { (words::length(Utc::now() - at)) " ago" },
                    (None, None) => {},
                }
                @if row.awaits_reply() { (settle_form(viewer, account, row, next)) }
            }
        }
    }
}

/// Every account's guests who wait.
pub fn waiting(viewer: &Viewer, views: &[(&Account, &InboxView)], names: &Names, next: &str) -> Markup {
    let all = views
        .iter()
        .flat_map(|(account, view)| view.threads.iter().rev().map(move |known| (*account, known)));
    let mut waiting = Vec::from_iter(all.filter(|(_, known)| known.row.awaits_reply()));
    // The page gives no time for a message from before today, so those come first, from the bottom of the site's list.
    waiting.sort_by_key(|(_, known)| known.row.waiting_since);
    let standings = || views.iter().map(|(_, view)| &view.standing);
    let lacks = |what| standings().any(|each| each.caveats.lacks(what));
    let is_sure = standings().all(|each| each.read_at.is_some() && each.failure.is_none())
        && !lacks(Lack::Threads)
        && !lacks(Lack::Senders);
    html! {
        section.stack data-live="waiting" {
            h2 { "Waiting for a reply, " @if lacks(Lack::Times) { "from the bottom of Airbnb’s list" } @else { "longest first" } }
            @if waiting.is_empty() { (standing::nothing("No guest is waiting.", is_sure, standings())) } @else {
                ul.list.card { @for (account, known) in waiting { (row(viewer, account, known, names, next)) } }
                @if !is_sure { p.quiet { "More guests may be waiting: see the top of this page." } }
            }
            @for (account, view) in views.iter().filter(|(_, view)| !view.is_whole && view.standing.read_at.is_some()) {
                p.quiet {
                    "Only the latest " (words::count(view.threads.len(), "thread")) " of " (account.name) " have been read. "
                    a href="/console/inbox?folder=all" { "Read them all" }
                }
            }
        }
    }
}
