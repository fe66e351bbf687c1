//! One operation's page.

use axum::extract::Path;
use chrono::Days;
use maud::{Markup, html};

use super::{draft, follow_up, news, pictures};
use crate::{
    console::{
        parts::{address, advice, count, nights::Folding, record, words},
        request::{Fields, Result, Tab, Viewer},
    },
    domain::{Operation, Progress, State},
    runtime::clock,
};

pub async fn page(viewer: Viewer, Path(id): Path<String>, query: Fields) -> Result<Markup> {
    let operation = &viewer.gateway.ledger.operation(&viewer.caller, id.trim()).await?;
    let (zone, title) = (viewer.zone(&operation.account), record::title(operation));
    let (is_draft, drafts) = (operation.state == State::Drafted, viewer.waiting(Tab::Approvals) as usize);
    let is_running = !is_draft && !operation.state.has_ended() && !operation.waits_for_its_time(clock::now());
    // The earlier operation's success must not pass for this request's.
    let is_no_news = query.has("repeated") && operation.reply().is_some() && operation.went_through();
    let stay = draft::stay(&viewer, operation, true).await?;
    let has_many_presses = operation.presses.len() > 1;
    let asked = html! {
        @if !is_draft { section.card.stack { h2 { "What was asked" } (record::content(operation, zone, Folding::WhenLong)) } }
    };
    let inside = html! {
        div.stack.narrow[is_draft] data-refresh=[is_running.then_some(if operation.is_large() { 5000 } else { 1000 })] {
            header {
                p data-announce {
                    @if is_no_news { span.badge.warn { "Not sent again" } } @else { (words::badge(operation)) }
                }
                h1.sentence[operation.calendar().is_some()] { (title) }
                p.facts { (record::place(operation)) span { "Account " (operation.account) } (record::people(operation)) }
            }
            @if is_no_news {
                p.notice.warn {
                    "Nothing was sent just now. The same text went to this guest on "
                    (words::moment(operation.attempted_at().unwrap_or(operation.created_at), zone))
                    ", and your reply answers no newer message. Below is that earlier reply."
                }
            } @else if query.has("repeated") {
                p.notice.warn {
                    "This was asked for before, so nothing new was made. Here is the earlier one."
                    @if operation.calendar().is_some_and(|work| work.asked.is_relative()) { " The same percentage is applied only once in 24 hours." }
                }
            }
            @if let Some(columns) = query.given("ignored").filter(|_| operation.calendar().is_some()) {
                p.notice.warn { "These columns of the sheet were not read: " bdi { (words::typed(columns)) } }
            }
            @if is_running && operation.held_by().is_none() { (progress(operation)) }
            @if !is_no_news { (record::verdict(operation, zone, Folding::WhenLong)) }
            @if let Some(error) = operation.error.as_ref().filter(|_| operation.escalation().is_some()) { (advice::button(error.code)) }
            (follow_up::forms(&viewer, operation))
            @if let Some(days) = operation.calendar().and_then(|work| work.drafted.extent()).filter(|_| !is_draft) {
                p { a href={ "/console/calendar?from=" (days.first() - Days::new(2)) } data-place { "Back to the calendar" } }
            }
            @if !is_draft && drafts > 0 { p { a href="/console" { "Go on to " (count(drafts, "waiting draft")) } } }
            @if is_draft {
                article.card.stack { (stay) (record::content(operation, zone, Folding::WhenLong)) (news::loading(&viewer, operation)) (draft::decision(&viewer, operation)) }
            }
            // Of many presses, the nights say more than the pictures.
            @if has_many_presses { (asked) }
            @if !operation.screenshots.is_empty() {
                section.card.stack { h2 { "Screenshots" } (pictures::gallery(operation, zone)) }
            }
            div.stack.columns[!is_draft && !has_many_presses] {
                @if !has_many_presses { (asked) }
                section.card.stack {
                    h2 { "Timeline" }
                    (record::timeline(operation, zone, Folding::WhenLong))
                    p.row {
                        a href={ (address(&operation.id)) "/report.html" } download { "Download as a report" }
                        @if let Some(earlier) = &operation.linked_to { a href=(address(earlier)) { "The operation that it follows" } }
                        @if let Some(reply) = operation.reply() {
                            a href={ "/console/inbox/" (operation.account) "/" (reply.thread_id) } { "The thread as it is now" }
                        }
                    }
                }
            }
        }
    };
    Ok(viewer.page(if is_draft { Tab::Approvals } else { Tab::Activity }, &title, inside))
}

fn progress(operation: &Operation) -> Markup {
    let nights =
        operation.calendar().map(|work| work.results(&operation.presses_as_known(), operation.state));
    html! {
        p.loading { "Under way. You can leave this page; the work goes on." }
        @if let Some(Progress { nights, nights_done, .. }) = nights.map(|nights| Progress::of(&operation.presses, &nights)) {
            label { (nights_done) " of " (count(nights, "night")) " done" progress max=(nights) value=(nights_done) {} }
        }
    }
}
