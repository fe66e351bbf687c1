//! Every account's guests: who has waited longest, and who arrives or leaves today.

use chrono::Utc;
use futures_util::future::join_all;
use maud::{Markup, html};

use super::{
    parts::{Names, frame, typed, words},
    request::{Result, Tab, Viewer, error},
};
use crate::{
    domain::{Account, Reservation, ReservationStatus, ThreadId, ThreadSummary, listing_label},
    operations::{LatestThreads, Reader, Stays},
    runtime::{self, Read},
    wire::Lack,
};

const THREADS: usize = 200;
const ANSWERED_SHOWN: usize = 30;

fn framed(viewer: &Viewer, inside: Markup) -> Markup {
    let inside = html! {
        div.stack { header.row { h1 { "Inbox" } a href="/console/templates" { "Reply templates" } } (inside) }
    };
    viewer.page(Tab::Inbox, "Inbox", inside)
}

pub async fn page(viewer: Viewer) -> Markup {
    let is_empty = viewer.statuses.is_empty();
    framed(
        &viewer,
        if is_empty { frame::no_account() } else { frame::loading("/console/inbox/read", "the inbox") },
    )
}

struct Reading<'a> {
    account: &'a Account,
    inbox: runtime::Result<Read<LatestThreads>>,
    /// Not tried if the inbox could not be read.
    stays: Option<runtime::Result<Read<Stays>>>,
}

async fn read_account<'a>(viewer: &Viewer, reader: &'a Reader) -> Reading<'a> {
    let (gateway, account) = (&viewer.gateway, reader.account());
    let inbox = gateway.overview.latest_threads(reader, THREADS).await;
    let stays = if inbox.is_ok() { Some(gateway.overview.todays_stays(reader).await) } else { None };
    Reading { account, inbox, stays }
}

pub async fn read(viewer: Viewer) -> Result<Markup> {
    let readers = viewer.gateway.reads.readers(&viewer.caller).await?;
    let readings = join_all(readers.iter().map(|reader| read_account(&viewer, reader))).await;
    let names = &viewer.gateway.listing_names.seen_by(&viewer.caller).await?;
    let (mut threads, mut stays) = (Vec::new(), Vec::new());
    for Reading { account, inbox, stays: booked } in &readings {
        let oldest_first = inbox.iter().flat_map(|read| read.value.threads.iter().rev());
        threads.extend(oldest_first.map(|thread| (*account, thread)));
        let booked = booked.iter().flatten().flat_map(|read| &read.value.bookings);
        stays.extend(booked.filter_map(|stay| Some((movement(account, stay)?, *account, stay))));
    }
    stays.sort_by_key(|(movement, ..)| *movement);
    // The page gives no time for a message from before today, so those come first, in the site's order.
    threads.sort_by_key(|(_, thread)| thread.at);
    let (waiting, answered): (Vec<_>, Vec<_>) =
        threads.into_iter().partition(|(_, thread)| thread.awaits_reply());
    let lacks =
        |what| readings.iter().flat_map(|reading| &reading.inbox).any(|read| read.caveats.lacks(what));
    let has_all_threads = readings.iter().all(|reading| reading.inbox.is_ok())
        && !lacks(Lack::Threads)
        && !lacks(Lack::Senders);
    let has_all_stays = readings.iter().all(|reading| matches!(reading.stays, Some(Ok(_))));
    let none = |is_sure, sure: &str| html! { p.card.quiet { @if is_sure { (sure) } @else { "Not known: see the message above." } } };
    let inside = html! {
        div.stack data-part {
            @for reading in &readings { (shortfalls(&viewer, reading, names)) }
            div.columns.lopsided {
                section.stack {
                    h2 { "Today" }
                    @if stays.is_empty() { (none(has_all_stays, "Nobody arrives or leaves today.")) } @else {
                        ul.list.card { @for (movement, account, stay) in &stays { (stay_row(&viewer, account, stay, movement, names)) } }
                    }
                }
                section.stack {
                    h2 { "Waiting for a reply, " @if lacks(Lack::Times) { "from the bottom of Airbnb’s list" } @else { "longest first" } }
                    @if waiting.is_empty() { (none(has_all_threads, "No guest is waiting.")) } @else {
                        ul.list.card { @for (account, thread) in &waiting { (thread_row(&viewer, account, thread, names)) } }
                        @if !has_all_threads { p.quiet { "More guests may be waiting: see the message above." } }
                    }
                    @if !answered.is_empty() {
                        h2 { "Latest other threads" }
                        ul.list.card {
                            @for (account, thread) in answered.iter().rev().take(ANSWERED_SHOWN) { (thread_row(&viewer, account, thread, names)) }
                        }
                    }
                }
            }
        }
    };
    Ok(framed(&viewer, inside))
}

fn movement(account: &Account, stay: &Reservation) -> Option<&'static str> {
    use ReservationStatus::{Canceled, Declined, Expired, Requested};
    let today = account.today(Utc::now());
    match stay.status {
        Some(Canceled | Declined | Expired) => None,
        Some(Requested) => (stay.check_in == today).then_some("Asks to arrive"),
        _ if stay.check_in == today => Some("Arrives"),
        _ => (stay.check_out == today).then_some("Leaves"),
    }
}

fn shortfalls(viewer: &Viewer, Reading { account, inbox, stays }: &Reading<'_>, names: &Names) -> Markup {
    let failure = inbox.as_ref().err().or(stays.as_ref().and_then(|stays| stays.as_ref().err()));
    html! {
        @if let Some(failure) = failure { p { strong { "Account " (account.name) " could not be read" } } (error::problem(failure, names)) }
        @if let Ok(read) = inbox {
            (viewer.caveats(account, &read.caveats, names))
            @if read.value.has_more && !read.caveats.lacks(Lack::Threads) {
                p.notice { "Only the latest " (words::count(read.value.threads.len(), "thread")) " of " (account.name) " were read." }
            }
        }
        @if let Some(Ok(read)) = stays { (viewer.caveats(account, &read.caveats, names)) }
    }
}

fn guest(account: &Account, thread: Option<&ThreadId>, name: Option<&str>) -> Markup {
    let name = html! { bdi { (words::guest(name)) } };
    html! {
        @match thread {
            Some(thread) => a.whole href={ "/console/inbox/" (account.name) "/" (thread) } { (name) },
            None => strong { (name) },
        }
    }
}

fn stay_row(viewer: &Viewer, account: &Account, stay: &Reservation, movement: &str, names: &Names) -> Markup {
    let remembered = stay.listing_id.as_ref().and_then(|id| names.get(id)).cloned();
    let listing = remembered
        .or_else(|| Some(listing_label(stay.listing_name.as_ref()?, stay.listing_nickname.as_deref())));
    html! {
        li {
            div {
                (guest(account, stay.thread_id.as_ref(), stay.guest.as_deref()))
                p.facts {
                    @if let Some(listing) = &listing { span { bdi { (typed(listing)) } } }
                    span { (words::count((stay.check_out - stay.check_in).num_days().max(0) as usize, "night")) }
                    @if let (None, Some(status)) = (stay.status, &stay.status_text) { span { (typed(status)) } }
                    @if viewer.has_several_accounts() { span { "Account " (account.name) } }
                }
            }
            div.aside { span.badge.good[movement == "Arrives"] { (movement) } }
        }
    }
}

fn thread_row(viewer: &Viewer, account: &Account, thread: &ThreadSummary, names: &Names) -> Markup {
    html! {
        li {
            div {
                (guest(account, Some(&thread.thread_id), thread.guest.as_deref()))
                @if let Some(snippet) = &thread.snippet { p.snippet dir="auto" { (typed(snippet)) } }
                p.facts {
                    @if let Some(name) = thread.listing_id.as_ref().and_then(|id| names.get(id)) { span { bdi { (typed(name)) } } }
                    @if viewer.has_several_accounts() { span { "Account " (account.name) } }
                }
            }
            div.aside {
                @if thread.unread { span.badge.busy { "Unread" } }
                @if let Some(at) = thread.at { span.quiet { (words::length(Utc::now() - at)) " ago" } }
            }
        }
    }
}
