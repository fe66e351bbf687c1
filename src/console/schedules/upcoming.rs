//! The messages to come, by day, and what an approver does with one.

use axum::{extract::Path, response::Redirect};
use chrono::{NaiveDate, TimeDelta};
use maud::{Markup, html};

use super::{account, address, heading, shown_account};
use crate::{
    console::{
        parts::{self, Names, advice, count, explained, frame, moment, typed, words},
        request::{ErrorPage, Fields, Posted, Result, Tab, Viewer, submitted},
    },
    domain::{Account, AccountState, Code, UpcomingState::*},
    runtime::{Failure, clock},
    wire::{UpcomingBody, UpcomingMessage},
};

/// A page holds whole days, until it has so many messages.
const A_PAGE: usize = 40;
/// As many as can be approved at once.
const TOGETHER: usize = 100;
/// For so long after a schedule is made, the page waits for its first reading.
const FIRST_READING: TimeDelta = TimeDelta::minutes(3);

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let (gateway, caller) = (&viewer.gateway, &viewer.caller);
    let Some(account) = shown_account(&viewer, &query) else {
        return Ok(viewer.page(Tab::Inbox, "Upcoming", frame::no_account()));
    };
    let (schedules, read) =
        (gateway.schedules.list(caller, account).await?, gateway.upcoming.stored(caller, account).await?);
    let (names, now, from) =
        (&gateway.listing_names.seen_by(caller).await?, clock::now(), query.day("from")?);
    let (messages, read_at) = (&read.value.messages, read.value.stays_read_at);
    let is_reading = schedules
        .iter()
        .any(|its| read_at < Some(its.schedule.created_at) && now - its.schedule.created_at < FIRST_READING);
    let is_drafting = account.state() == AccountState::Ready
        && !gateway.settings.read_only
        && messages.iter().any(|message| message.offered_at.is_some_and(|at| at <= now));
    let (stuck, rest): (Vec<_>, Vec<_>) = messages.iter().partition(|message| message.state == NeedsAPerson);
    let (mut days, mut later, mut shown) = (Vec::new(), None, 0);
    for its in rest.chunk_by(|a, b| account.today(a.send_at) == account.today(b.send_at)) {
        let day = account.today(its[0].send_at);
        if shown >= A_PAGE {
            later = later.or(Some(day));
        } else if from.is_none_or(|from| from <= day) {
            shown += its.len();
            days.push((day, its));
        }
    }
    let card = |message| card(&viewer, account, message, names);
    let inside = html! {
        div.narrow.stack {
            (heading(&viewer, account, "upcoming", "Upcoming"))
            @if let Ok(approved) = query.text("approved").parse() {
                p.notice.good role="status" { "You approved " (count(approved, "message")) ". Each goes at its time." }
            }
            // Only until its drafts are made, and nothing can be approved meanwhile: a card must not move under a finger.
            div.stack data-live="standing" data-refresh=[(is_reading || is_drafting).then_some(1500)] {
                (viewer.caveats(account, &read.caveats, names))
                @if is_reading { p.loading.age { "Reading your stays…" } }
                @else if is_drafting { p.loading.age { "Drafting the next messages…" } }
                @else if let Some(at) = read_at { p.quiet { "Your stays were read " (words::length(now - at)) " ago. Times are in " (account.timezone) "." } }
            }
            div.stack data-live="messages" {
                @if !stuck.is_empty() {
                    h2 { "These do not go unless you act" }
                    @for message in &stuck { (card(message)) }
                }
                @for (day, its) in &days {
                    section.stack {
                        h2 { (day_name(*day, account.today(now))) }
                        @for message in *its { (card(message)) }
                        @if viewer.may_approve() && !is_drafting { (together(&viewer, account, its)) }
                    }
                }
                @if let Some(day) = later { p { a.button href={ (address("upcoming", &account.name)) "&from=" (day) } { "Later days" } } }
                @if messages.is_empty() && schedules.is_empty() {
                    (frame::empty("No message is scheduled", html! {
                        "A schedule sends each guest a message, such as the door code on the day before they arrive. "
                        a href=(address("facts", &account.name)) { "Write down your door codes" } ", and then "
                        a href=(address("schedules", &account.name)) { "make a schedule" } "."
                    }))
                } @else if messages.is_empty() && !is_reading {
                    (frame::empty("No message is to come", html! { "Your schedules have nothing for the stays that are booked now." }))
                }
            }
        }
    };
    Ok(viewer.page(Tab::Inbox, "Upcoming", inside))
}

fn day_name(day: NaiveDate, today: NaiveDate) -> String {
    let date = day.format("%a %-d %b %Y");
    match (day - today).num_days() {
        0 => format!("Today, {date}"),
        1 => format!("Tomorrow, {date}"),
        _ => date.to_string(),
    }
}

/// Approves a day's drafts as they are shown, less those with a warning.
fn together(viewer: &Viewer, account: &Account, messages: &[&UpcomingMessage]) -> Markup {
    let plain = messages.iter().filter(|message| message.warnings.is_empty());
    let drafts =
        plain.filter_map(|message| message.operation_id.as_ref().zip(message.content_sha256.as_ref()));
    let drafts = Vec::from_iter(drafts.take(TOGETHER));
    let inside = html! {
        @for (id, sha256) in &drafts { input type="hidden" name="draft" value={ (id) " " (sha256) }; }
        input type="hidden" name="next" value=(address("upcoming", &account.name));
        button.primary name="approval" value="APPROVED" {
            @if drafts.len() == 1 { "Approve this message" } @else { "Approve these " (drafts.len()) " messages" }
        }
    };
    html! { @if !drafts.is_empty() { (viewer.form("/approvals/accept", "stack", inside)) } }
}

fn card(viewer: &Viewer, account: &Account, message: &UpcomingMessage, names: &Names) -> Markup {
    let UpcomingMessage { state, problem, .. } = message;
    let (tone, standing) = match state {
        Planned if message.sends_itself => ("", "Goes by itself"),
        Planned => ("", "Planned"),
        Drafted => ("warn", "Waits for your approval"),
        Approved => ("good", "Approved"),
        Sent => ("good", "Sent"),
        Skipped => ("", "Skipped"),
        Dropped => ("", "Stay canceled"),
        NeedsAPerson => ("bad", "Needs you"),
    };
    let at = message.send_at.with_timezone(&account.timezone);
    html! {
        article.card.stack.message {
            header {
                div.row.spread {
                    h3 {
                        time datetime=(at.to_rfc3339()) { (at.format(if *state == NeedsAPerson { "%a %-d %b, %R" } else { "%R" })) }
                        " to " bdi { (words::guest(message.guest.as_deref())) }
                    }
                    span class={ "badge " (tone) } { (standing) }
                }
                p.facts {
                    span { @match &message.schedule { Some(name) => bdi { (name) }, None => "A reply" } }
                    @if let Some(id) = &message.listing_id { span { bdi { (words::listing(id, names)) } } }
                    @if let Some((first, last)) = message.check_in.zip(message.check_out) { span { (words::stay(first, last)) } }
                }
            }
            @if let Some(text) = message.text.as_ref().filter(|_| !matches!(state, Skipped | Dropped)) {
                p.notice.said dir="auto" { (typed(text.as_str())) }
            }
            @if let Some(problem) = problem {
                div.notice.stack.bad[*state == NeedsAPerson].warn[*state != NeedsAPerson] {
                    p { (explained(&problem.detail, Some(names))) }
                    @if problem.code == Code::MissingFact { p { a href=(address("facts", &account.name)) { "Add it to the listing’s facts" } } }
                    @else { (advice::button(problem.code)) }
                }
            }
            (frame::warnings(&message.warnings, names))
            @if let Some(at) = message.offered_at.filter(|at| *at > clock::now() && !message.sends_itself && problem.is_none()) {
                p.quiet { "You are asked to approve it on " (moment(at, account.timezone)) "." }
            }
            details {
                summary { @if viewer.may_approve() && !matches!(state, Sent | Dropped) { "Skip, edit or send now" } @else { "More" } }
                div.stack {
                    @if viewer.may_approve() && !matches!(state, Sent | Dropped) { (actions(viewer, account, message)) }
                    p.row {
                        @if let Some(thread) = &message.thread_id { a href={ "/console/inbox/" (account.name) "/" (thread) } { "The thread" } }
                        @if let Some(id) = &message.operation_id { a href=(parts::address(id)) { "Its record" } }
                    }
                }
            }
        }
    }
}

fn actions(viewer: &Viewer, account: &Account, message: &UpcomingMessage) -> Markup {
    let form = |action: &str, class, inside: Markup| {
        let which = html! {
            @if let Some((schedule, code)) = message.schedule.as_ref().zip(message.reservation_id.as_ref()) {
                input type="hidden" name="schedule" value=(schedule);
                input type="hidden" name="reservation_id" value=(code);
            } @else { input type="hidden" name="operation_id" value=[&message.operation_id]; }
        };
        viewer.form(&format!("/upcoming/{}/{action}", account.name), class, html! { (which) (inside) })
    };
    let may_have_it = message.problem.as_ref().is_some_and(|problem| problem.code == Code::Duplicate);
    let question = if may_have_it {
        "The guest may already have this message. Send it all the same?"
    } else {
        "Send this message now?"
    };
    let source = message.template.as_deref().or(message.text.as_ref().map(|text| text.as_str()));
    html! {
        div.actions {
            @if message.state == Skipped { (form("skip", "", html! { button name="undo" value="1" { "Put it back" } })) }
            @else {
                (form("skip", "", html! { button { "Skip" } }))
                @if let Some(text) = &message.text {
                    (form("send", "", html! {
                        input type="hidden" name="text" value=(text.as_str());
                        @if may_have_it { input type="hidden" name="send_again" value="1"; }
                        button name="approval" value="APPROVED" data-confirm=(question) { "Send now" }
                    }))
                }
            }
        }
        @if message.state != Skipped {
            (form("edit", "stack", html! {
                label { "Its text, for this guest only" textarea name="text" rows="5" required dir="auto" { (source.unwrap_or_default()) } }
                button { "Save the text" }
            }))
        }
    }
}

pub async fn act(
    Path((name, action)): Path<(String, String)>,
    Posted(visitor, form): Posted,
) -> Result<Redirect> {
    let (upcoming, caller) = (&visitor.gateway.upcoming, &visitor.caller);
    let done = async {
        let account = &account(&visitor, &name).await?;
        let body = &UpcomingBody {
            schedule: form.parsed("schedule")?,
            reservation_id: form.parsed("reservation_id")?,
            operation_id: form.given("operation_id").map(Into::into),
            text: form.parsed("text")?,
            approval: form.parsed("approval")?,
            send_again: form.has("send_again"),
            undo: form.has("undo"),
        };
        match action.as_str() {
            "skip" => drop(Box::pin(upcoming.skip(caller, account, body)).await?),
            "edit" => drop(Box::pin(upcoming.edit(caller, account, body)).await?),
            "send" => return Ok(submitted(Box::pin(upcoming.send_now(caller, account, body)).await?)),
            _ => return Err(Failure::new(Code::NotFound, "there is no such action")),
        }
        Ok(Redirect::to(&address("upcoming", &account.name)))
    };
    done.await.map_err(|failure| ErrorPage::from(failure).keeping(&form))
}

/// For the approvals' page: what waits for a person under Upcoming, on each account.
pub async fn notices(viewer: &Viewer) -> Result<Markup> {
    let mut notices = Vec::new();
    for account in viewer.accounts().filter(|_| viewer.caller.require_sight().is_ok()) {
        let messages = viewer.gateway.upcoming.stored(&viewer.caller, account).await?.value.messages;
        let how_many = |wanted: &dyn Fn(&UpcomingMessage) -> bool| {
            messages.iter().filter(|its| its.schedule.is_some() && wanted(its)).count()
        };
        // One with an operation is counted among those that did not end well.
        let stuck = how_many(&|its| its.state == NeedsAPerson && its.operation_id.is_none());
        let drafts = how_many(&|its| its.content_sha256.is_some());
        let (to, on) = (
            address("upcoming", &account.name),
            if viewer.has_several_accounts() { format!(" on {}", account.name) } else { String::new() },
        );
        notices.extend((stuck > 0).then(|| html! { p.notice.bad { a href=(to) { "Look at " (count(stuck, "scheduled message")) (on) " that cannot go" } } }));
        notices.extend((drafts > 0).then(|| html! { p.notice.warn { a href=(to) { "Approve " (count(drafts, "scheduled message")) (on) } } }));
    }
    Ok(html! { @for notice in notices { (notice) } })
}
