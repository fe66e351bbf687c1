//! A stay: on its own page, beside its thread, and on a draft's card.

use axum::extract::Path;
use chrono::{Days, Utc};
use maud::{Markup, html};

use super::{rows, standing};
use crate::{
    console::{
        parts::{Names, count, typed, words},
        request::{Fields, Result, Tab, Viewer},
    },
    domain::{Account, Night, NightState, Reservation, listing_label},
    operations::desk::StayView,
};

pub fn address(account: &Account, code: &str) -> String {
    format!(
        "/console/stays/{}/{}",
        account.name,
        String::from_iter(url::form_urlencoded::byte_serialize(code.as_bytes()))
    )
}

pub async fn page(
    viewer: Viewer,
    Path((account, code)): Path<(String, String)>,
    query: Fields,
) -> Result<Markup> {
    let gateway = &viewer.gateway;
    let reader = gateway.reads.reader(&viewer.caller, Some(&account.parse()?)).await?;
    let (view, standing) = gateway.desk.stay(&reader, query.urge(), &code.parse()?).await?;
    let (account, names) = (reader.account(), &gateway.listing_names.seen_by(&viewer.caller).await?);
    let guest = view.as_ref().and_then(|view| view.stay.guest.as_deref());
    let inside = html! {
        div.narrow.stack {
            p { a href="/console/calendar" { "‹ Calendar" } }
            h1 data-live="guest" { @if guest.is_some() { bdi { (words::guest(guest)) } "’s stay" } @else { "A stay" } }
            (standing::lines(&viewer, &query, "the stay", [(account, &standing)], names))
            div.stack data-live="stay" {
                @if let Some(view) = &view {
                    div.card { (facts(account, view, names)) }
                    @if let Some(thread) = &view.stay.thread_id { p { a.button.primary href=(rows::address(account, thread)) { "Open the thread" } } }
                }
            }
        }
    };
    Ok(viewer.page(Tab::Calendar, "A stay", inside))
}

pub fn listing(stay: &Reservation, names: &Names) -> Option<String> {
    let remembered = stay.listing_id.as_ref().and_then(|id| names.get(id)).cloned();
    remembered
        .or_else(|| Some(listing_label(stay.listing_name.as_ref()?, stay.listing_nickname.as_deref())))
        .map(|name| typed(&name))
}

pub fn length(stay: &Reservation) -> String {
    count((stay.check_out - stay.check_in).num_days().max(0) as usize, "night")
}

pub fn party(stay: &Reservation) -> Option<String> {
    let kinds = [
        (stay.adults, "adult", "adults"),
        (stay.children, "child", "children"),
        (stay.infants, "infant", "infants"),
    ];
    let parts = Vec::from_iter(kinds.into_iter().filter_map(|(number, one, several)| match number? {
        0 => None,
        1 => Some(format!("1 {one}")),
        number => Some(format!("{number} {several}")),
    }));
    (!parts.is_empty()).then(|| parts.join(", "))
}

pub fn facts(
    account: &Account,
    StayView { stay, before, after, nights_read_at }: &StayView,
    names: &Names,
) -> Markup {
    let today = account.today(Utc::now());
    let night = |night: &Option<Night>| match night.as_ref().map(|night| night.state) {
        Some(NightState::Open) => "Free",
        Some(NightState::Blocked) => "Blocked",
        Some(NightState::Booked) => "Booked",
        None => "Not read yet",
    };
    let status = stay
        .status
        .map(|status| words::capitalised(&status.to_string()))
        .or(stay.status_text.as_deref().map(typed));
    html! {
        dl.stay {
            @if let Some(listing) = listing(stay, names) { dt { "Listing" } dd { bdi { (listing) } } }
            dt { "Stay" } dd { (words::stay(stay.check_in, stay.check_out)) ", " (length(stay).replace(' ', "\u{a0}")) }
            @if let Some(party) = party(stay) { dt { "Party" } dd { (party) } }
            @if status.is_some() || !stay.reservation_id.is_empty() {
                dt { "Booking" }
                dd.facts {
                    @if let Some(status) = status { span { (status) } }
                    @if !stay.reservation_id.is_empty() { span { (typed(&stay.reservation_id)) } }
                }
            }
            @if let Some(listing) = stay.listing_id.as_ref().filter(|_| stay.check_out >= today) {
                @if stay.check_in > today { dt { "Night before" } dd { (night(before)) } }
                dt { "Night after" }
                dd {
                    (night(after))
                    p.quiet {
                        @if let Some(at) = nights_read_at { "Read " (words::length(Utc::now() - *at)) " ago. " }
                        a href={ "/console/calendar?listing=" (account.name) "/" (listing) "&from=" (stay.check_in - Days::new(2)) } { "In the calendar" }
                    }
                }
            }
        }
    }
}
