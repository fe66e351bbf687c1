//! Every account's threads: who has waited longest, all the others, and a search.

use std::cmp::Reverse;

use futures_util::future::try_join_all;
use maud::{Markup, html};

use super::{rows, standing};
use crate::{
    console::{
        parts::{Names, count, frame, typed, words},
        request::{Fields, Result, Tab, Viewer, error},
    },
    domain::Account,
    operations::{
        InboxQuery, Reader,
        desk::{Folder, InboxView},
    },
    wire::{FoundThread, SearchResult},
};

const PAGE: usize = 30;
const MOST_FOUND: usize = 100;

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let gateway = &viewer.gateway;
    let (readers, names) =
        (gateway.reads.readers(&viewer.caller).await?, gateway.listing_names.seen_by(&viewer.caller).await?);
    let content = match query.given("q") {
        _ if readers.is_empty() => frame::no_account(),
        Some(words) => search(&viewer, &readers, words, &names).await,
        None => lists(&viewer, &readers, &query, &names).await?,
    };
    let inside = html! {
        div.stack {
            header.row {
                h1 { "Inbox" }
                p.row { a href="/console/upcoming" { "Upcoming" } a href="/console/templates" { "Reply templates" } }
            }
            form.search.narrow role="search" action="/console/inbox" {
                input type="search" name="q" value=(query.text("q")) aria-label="Search messages and names" maxlength="200" placeholder="A name, or a word";
                button { "Search" }
            }
            (content)
        }
    };
    Ok(viewer.page(Tab::Inbox, "Inbox", inside))
}

async fn lists(viewer: &Viewer, readers: &[Reader], query: &Fields, names: &Names) -> Result<Markup> {
    let folder = match query.text("folder") {
        "archive" => Folder::Archive,
        "all" => Folder::All,
        _ => Folder::Latest,
    };
    let views =
        try_join_all(readers.iter().map(|reader| viewer.gateway.desk.inbox(reader, query.urge(), folder)))
            .await?;
    let views = Vec::from_iter(readers.iter().map(Reader::account).zip(&views));
    let skipped = query.text("skip").parse().unwrap_or(0);
    let is_front = skipped == 0 && folder != Folder::Archive;
    Ok(html! {
        (standing::lines(viewer, query, "the inbox", views.iter().map(|(account, view)| (*account, &view.standing)), names))
        @if !is_front { p { a href="/console/inbox" { "‹ Those who wait" } } }
        div.stack.columns[is_front].narrow[!is_front] {
            @if is_front { (rows::waiting(viewer, &views, names, "/console/inbox")) }
            (others(viewer, &views, (folder, skipped), query, names))
        }
    })
}

fn others(
    viewer: &Viewer,
    views: &[(&Account, &InboxView)],
    (folder, skipped): (Folder, usize),
    query: &Fields,
    names: &Names,
) -> Markup {
    let all =
        views.iter().flat_map(|(account, view)| view.threads.iter().map(move |known| (*account, known)));
    let mut others =
        Vec::from_iter(all.filter(|(_, known)| folder == Folder::Archive || !known.row.awaits_reply()));
    others.sort_by_key(|(_, known)| Reverse(known.row.at));
    let shown = Vec::from_iter(others.iter().skip(skipped).take(PAGE));
    let (end, is_whole) = (skipped.saturating_add(shown.len()), views.iter().all(|(_, view)| view.is_whole));
    let link = |skip: usize, folder: &str| {
        format!("?{}", query.only(&[]).query(&[("folder", folder), ("skip", &skip.to_string())]))
    };
    html! {
        section.stack data-live="others" {
            h2 { @if folder == Folder::Archive { "Archived threads" } @else { "Other threads, latest first" } }
            @if shown.is_empty() { (standing::nothing("There are none.", is_whole, views.iter().map(|(_, view)| &view.standing))) } @else {
                ul.list.card { @for (account, known) in &shown { (rows::row(viewer, account, known, names, "/console/inbox")) } }
                p.quiet { (skipped + 1) " to " (end) " of " (others.len()) @if !is_whole { " that have been read. Airbnb has more" } "." }
            }
            p.row {
                @if skipped > 0 { a.button href=(link(skipped.saturating_sub(PAGE), query.text("folder"))) { "Newer" } }
                @if end < others.len() { a.button href=(link(end, query.text("folder"))) { "Older" } }
                @else if !is_whole && folder == Folder::Latest && !others.is_empty() { a.button href=(link(end, "all")) { "Read the older threads" } }
                @if folder != Folder::Archive { a href=(link(0, "archive")) { "Archived threads" } }
            }
        }
    }
}

async fn search(viewer: &Viewer, readers: &[Reader], words: &str, names: &Names) -> Markup {
    let query = InboxQuery::latest(Some(MOST_FOUND));
    let found =
        match try_join_all(readers.iter().map(|reader| viewer.gateway.reads.search(reader, words, &query)))
            .await
        {
            Ok(found) => Vec::from_iter(found.into_iter().map(|read| read.value)),
            Err(failure) => return error::problem(&failure, names),
        };
    let sum = |of: fn(&SearchResult) -> usize| found.iter().map(of).sum::<usize>();
    let (covered, known) = (sum(|each| each.searched.threads), sum(|each| each.searched.of));
    let is_partial = covered < known || found.iter().any(|each| each.searched.inbox_has_more);
    let are_all_watched = readers.iter().all(|reader| {
        viewer.gateway.settings.accounts.get(&reader.account().name).is_some_and(|own| own.watch)
    });
    html! {
        div.narrow.stack {
            p.quiet {
                "Searched the names of " (count(known, "thread")) ", and all messages of " (covered) " of them. "
                @if is_partial && are_all_watched { "The others are being fetched, a few at a time. " }
                @else if is_partial { "The others are searched once you have opened them, or the watcher has fetched them. " }
                a href="/console/inbox" { "Back to the inbox" }
            }
            @if sum(|each| each.threads.len()) == 0 { (frame::empty("Nothing matches", html! { "Try fewer words, or only the start of one." })) } @else {
                ul.list.card {
                    @for (account, result) in readers.iter().map(Reader::account).zip(&found) {
                        @for thread in &result.threads { (found_row(viewer, account, thread, names)) }
                    }
                }
            }
            @if found.iter().any(|each| each.has_more) { p.quiet { "These are the newest matches. Add a word to find older ones." } }
        }
    }
}

fn found_row(
    viewer: &Viewer,
    account: &Account,
    FoundThread { thread, matches }: &FoundThread,
    names: &Names,
) -> Markup {
    html! {
        li {
            div {
                a.whole href=(rows::address(account, &thread.thread_id)) { bdi { (words::guest(thread.guest.as_deref())) } }
                @for found in matches { p { bdi { (typed(&found.text)) } " " span.quiet { (words::moment(found.at, account.timezone)) } } }
                @if let Some(snippet) = thread.snippet.as_ref().filter(|_| matches.is_empty()) { p.snippet dir="auto" { (typed(snippet)) } }
                p.facts {
                    @if let Some(name) = thread.listing_id.as_ref().and_then(|id| names.get(id)) { span { bdi { (typed(name)) } } }
                    @if viewer.has_several_accounts() { span { "Account " (account.name) } }
                }
            }
        }
    }
}
