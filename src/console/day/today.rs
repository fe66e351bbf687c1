//! Who arrives and leaves on a day, and who waits.

use chrono::Days;
use futures_util::future::try_join_all;
use maud::{Markup, html};

use super::{rows, standing, stay};
use crate::{
    console::{
        parts::{Names, count, frame, typed, words},
        request::{Fields, Result, Tab, Viewer},
    },
    domain::{Account, Movements, Reservation, When},
    operations::Reader,
};

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let (gateway, today) = (&viewer.gateway, viewer.today());
    let (readers, names) =
        (gateway.reads.readers(&viewer.caller).await?, &gateway.listing_names.seen_by(&viewer.caller).await?);
    let (when, urge) = (query.parsed::<When>("date")?, query.urge());
    let day = when.map_or(today, |when| when.given(today));
    let views = try_join_all(readers.iter().map(|reader| gateway.desk.day(reader, urge, day))).await?;
    let views = Vec::from_iter(readers.iter().map(Reader::account).zip(&views));
    let inboxes = Vec::from_iter(views.iter().map(|(account, view)| (*account, &view.inbox)));
    let is_known = views.iter().all(|(_, view)| view.is_known);
    let list = |title: &str, none: Option<&str>, of: fn(&Movements) -> &Vec<Reservation>| {
        let stays =
            Vec::from_iter(views.iter().flat_map(|(account, view)| {
                of(&view.movements).iter().map(move |stay| (*account, view, stay))
            }));
        html! {
            @if !stays.is_empty() {
                h2 { (title) }
                ul.list.card { @for (account, view, stay) in stays { (row(&viewer, account, stay, &view.movements, names)) } }
            } @else if let Some(none) = none {
                h2 { (title) }
                (standing::nothing(none, is_known, inboxes.iter().map(|(_, inbox)| &inbox.standing)))
            }
        }
    };
    let title = match (day - today).num_days() {
        0 => "Today".into(),
        1 => "Tomorrow".into(),
        _ => day.format("%A").to_string(),
    };
    let turnovers = views.iter().map(|(_, view)| view.movements.turnovers.len()).sum();
    let inside = html! {
        div.stack {
            header.row {
                div { h1 { (title) } p.quiet { (day.format("%a %-d %B %Y")) } }
                form.row action="/console/today" {
                    a.button href={ "?date=" (day - Days::new(1)) } aria-label="The day before" { "‹" }
                    a.button href={ "?date=" (day + Days::new(1)) } aria-label="The day after" { "›" }
                    input type="date" name="date" value=(day) aria-label="Day";
                    button { "Go" }
                }
            }
            @if readers.is_empty() { (frame::no_account()) } @else {
                (standing::lines(&viewer, &query, "your stays", inboxes.iter().map(|(account, inbox)| (*account, &inbox.standing)), names))
                div.columns.lopsided {
                    section.stack data-live="stays" {
                        @if turnovers > 0 { p.notice.warn { (count(turnovers, "same-day turnover")) ": one guest leaves, and the next arrives." } }
                        (list("Arriving", Some("Nobody arrives."), |day| &day.arrivals))
                        (list("Leaving", Some("Nobody leaves."), |day| &day.departures))
                        (list("Asking to arrive", None, |day| &day.requests))
                    }
                    (rows::waiting(&viewer, &inboxes, names, &format!("/console/today?{}", query.only(&["date"]).query(&[]))))
                }
            }
        }
    };
    Ok(viewer.page(Tab::Today, &title, inside))
}

fn row(viewer: &Viewer, account: &Account, stay: &Reservation, day: &Movements, names: &Names) -> Markup {
    let is_turnover =
        stay.goes_ahead() && day.turnovers.iter().any(|arrival| arrival.shares_a_listing_with(stay));
    let address = stay
        .thread_id
        .as_ref()
        .map_or_else(|| stay::address(account, &stay.reservation_id), |id| rows::address(account, id));
    html! {
        li {
            div {
                a.whole href=(address) { bdi { (words::guest(stay.guest.as_deref())) } }
                p.facts {
                    @if let Some(listing) = stay::listing(stay, names) { span { bdi { (listing) } } }
                    span { (stay::length(stay)) }
                    @if let Some(party) = stay::party(stay) { span { (party) } }
                    @if let (None, Some(status)) = (stay.status, &stay.status_text) { span { (typed(status)) } }
                    @if viewer.has_several_accounts() { span { "Account " (account.name) } }
                }
            }
            @if is_turnover { div.aside { span.badge.warn { "Same-day turnover" } } }
        }
    }
}
