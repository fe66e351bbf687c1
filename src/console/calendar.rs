//! Every account's listings by days, and proposing a change.

use axum::response::Redirect;
use chrono::{Datelike, Days, NaiveDate, Utc, Weekday};
use futures_util::future::join_all;
use maud::{Markup, html};

use super::{
    parts::{Names, change, frame, words},
    request::{ErrorPage, Fields, Posted, Result, Tab, Viewer, error, nothing_set, submitted},
};
use crate::{
    domain::{Account, BlockReason, Flag, Night, NightState, Nights},
    operations::{ChangeOptions, Consent, Reader},
    wire::Lack,
};

const DAYS: u64 = 28;

/// One listing's nights.
struct Row<'a> {
    account: &'a Account,
    nights: &'a [Night],
    flags: &'a [Flag],
}

impl Row<'_> {
    /// How a form names the listing.
    fn key(&self) -> String {
        format!("{}/{}", self.account.name, self.nights[0].listing_id)
    }

    fn name(&self, viewer: &Viewer, names: &Names) -> String {
        let name = words::listing(&self.nights[0].listing_id, names);
        if viewer.has_several_accounts() { format!("{name} ({})", self.account.name) } else { name }
    }
}

fn days(viewer: &Viewer, query: &Fields) -> Result<Nights> {
    let today = viewer.accounts().map(|account| account.today(Utc::now())).min();
    let first = query.day("from")?.or(today).unwrap_or(Utc::now().date_naive());
    Ok(Nights::new(first, first + Days::new(DAYS - 1))?)
}

fn framed(viewer: &Viewer, days: Nights, inside: Markup) -> Markup {
    let from = |day: NaiveDate| format!("/console/calendar?from={day}");
    let inside = html! {
        div.stack {
            header.row {
                div { h1 { "Calendar" } p.quiet { (words::nights(days)) } }
                form.row action="/console/calendar" {
                    a.button href=(from(days.first() - Days::new(DAYS))) aria-label="Earlier" { "‹" }
                    a.button href=(from(days.first() + Days::new(DAYS))) aria-label="Later" { "›" }
                    input type="date" name="from" value=(days.first()) aria-label="First day";
                    button { "Go" }
                }
            }
            (inside)
        }
    };
    viewer.page(Tab::Calendar, "Calendar", inside)
}

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let days = days(&viewer, &query)?;
    let loading = frame::loading(&format!("/console/calendar/read?from={}", days.first()), "the calendar");
    Ok(framed(&viewer, days, if viewer.statuses.is_empty() { frame::no_account() } else { loading }))
}

pub async fn read(viewer: Viewer, query: Fields) -> Result<Markup> {
    let readers = viewer.gateway.reads.readers(&viewer.caller).await?;
    let days = days(&viewer, &query)?;
    let readings =
        join_all(readers.iter().map(|reader| viewer.gateway.overview.flagged_nights(reader, days))).await;
    let (names, mut rows) = (&viewer.gateway.listing_names.seen_by(&viewer.caller).await?, Vec::new());
    for (account, reading) in readers.iter().map(Reader::account).zip(&readings) {
        let Ok(read) = reading else { continue };
        let listings = read.value.nights.chunk_by(|a, b| a.listing_id == b.listing_id);
        rows.extend(listings.map(|nights| Row { account, nights, flags: &read.value.flags }));
    }
    let flags = Vec::from_iter(readings.iter().flatten().flat_map(|read| &read.value.flags));
    let is_whole = readings.iter().all(|reading| {
        reading
            .as_ref()
            .is_ok_and(|read| !read.caveats.lacks(Lack::Prices) && !read.caveats.lacks(Lack::Stays))
    });
    let inside = html! {
        div.stack data-part {
            @for (account, reading) in readers.iter().map(Reader::account).zip(&readings) {
                @match reading {
                    Ok(read) => (viewer.caveats(account, &read.caveats, names)),
                    Err(failure) => { p { strong { "Account " (account.name) " could not be read" } } (error::problem(failure, names)) }
                }
            }
            @if !rows.is_empty() {
                (grid(&viewer, &rows, days, names))
                div.columns {
                    @if viewer.may_propose() { (viewer.form("/calendar", "card stack propose", proposal(&viewer, &rows, names))) }
                    section.card.stack {
                        h2 { "Worth a look" }
                        @if !is_whole { p.notice.warn { "Not all could be checked: see the message above." } }
                        @else if flags.is_empty() { p.quiet { "Nothing stands out in these nights." } }
                        (change::flags(flags, names))
                        (notes(&viewer, &rows, names))
                    }
                }
            }
        }
    };
    Ok(framed(&viewer, days, inside))
}

fn grid(viewer: &Viewer, rows: &[Row<'_>], days: Nights, names: &Names) -> Markup {
    html! {
        div.grid tabindex="0" role="region" aria-label="Listings by nights" {
            table {
                thead {
                    tr {
                        th scope="col" { span.unseen { "Listing" } }
                        @for day in days.dates() {
                            th scope="col" .weekend[matches!(day.weekday(), Weekday::Sat | Weekday::Sun)] {
                                span.month { @if day == days.first() || day.day() == 1 { (day.format("%b")) } }
                                (day.format("%a")) " " strong { (day.day()) }
                            }
                        }
                    }
                }
                tbody {
                    @for row in rows {
                        tr data-listing=(row.key()) {
                            th scope="row" {
                                bdi { (row.name(viewer, names)) }
                                @if let Some(currency) = &row.nights[0].currency { " " span.quiet { (currency) } }
                            }
                            @for day in days.dates() {
                                @match row.nights.iter().find(|night| night.date == day) {
                                    Some(night) => (cell(night, row)),
                                    None => td { "?" span.unseen { "not read" } },
                                }
                            }
                        }
                    }
                }
            }
        }
        p.key {
            span.night.open { "Open" } span.night.booked { "Booked" } span.night.blocked { "Blocked or closed" }
            span.night.open.gap { "Too short to book" } span.night.open.flagged { "Worth a look" }
            span.night.open.noted { "Has a note" } span.night.open { "2+ is the minimum stay" }
        }
    }
}

fn cell(night: &Night, row: &Row<'_>) -> Markup {
    let next = row.nights.iter().find(|next| next.date.pred_opt() == Some(night.date));
    let stay_goes_on = night.reservation_id.is_some()
        && next.is_some_and(|next| next.reservation_id == night.reservation_id);
    let is_flagged =
        row.flags.iter().any(|flag| (&flag.listing_id, flag.date) == (&night.listing_id, night.date));
    let state = match (night.state, night.reason) {
        (NightState::Blocked, Some(BlockReason::Rule)) => "closed by a rule".into(),
        (NightState::Blocked, Some(BlockReason::Imported)) => "closed by another calendar".into(),
        _ if night.is_in_a_gap() => "open, but too short to book".into(),
        (state, _) => state.to_string(),
    };
    let minimum = night.min_nights.filter(|nights| *nights > 1 && night.state == NightState::Open);
    let remarks = [
        Some(state),
        minimum.map(|nights| format!("at least {nights} nights")),
        night.note.as_ref().map(|note| format!("note: {}", words::typed(note))),
    ];
    let said = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
    html! {
        td.night.(night.state).flagged[is_flagged].goes-on[stay_goes_on].gap[night.is_in_a_gap()].noted[night.note.is_some()]
            data-date=(night.date) title=(said) {
            @if let Some(price) = night.price.filter(|_| night.state != NightState::Booked) { (price) }
            @if let Some(nights) = minimum { span.minimum aria-hidden="true" { (nights) "+" } }
            span.unseen { " " (said) @if is_flagged { ", worth a look" } }
        }
    }
}

/// A phone has no pointer to rest on a night, so the notes are also listed.
fn notes(viewer: &Viewer, rows: &[Row<'_>], names: &Names) -> Markup {
    let stretches = rows
        .iter()
        .flat_map(|row| row.nights.chunk_by(|a, b| a.note == b.note).map(move |nights| (row, nights)));
    let notes = Vec::from_iter(stretches.filter_map(|(row, nights)| {
        Some((row, Nights::new(nights[0].date, nights.last()?.date).ok()?, nights[0].note.as_ref()?))
    }));
    html! {
        @if !notes.is_empty() { h2 { "Your notes" } }
        @for (row, nights, note) in notes {
            p { strong { (words::nights(nights)) " · " bdi { (row.name(viewer, names)) } } br; bdi { (words::typed(note)) } }
        }
    }
}

fn proposal(viewer: &Viewer, rows: &[Row<'_>], names: &Names) -> Markup {
    html! {
        h2 { "Propose a change" }
        p.quiet { "Tap the first and the last night above, or fill in the dates. Both nights are included." }
        label { "Listing"
            select name="listing" { (frame::options("", rows.iter().map(|row| (row.key(), row.name(viewer, names))))) }
        }
        div.fields { (change::fields(0, None)) }
        button.primary { "Review the change" }
    }
}

pub async fn propose(Posted(visitor, form): Posted) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let (account, listing) = form.text("listing").split_once('/').unwrap_or_default();
    let account = gateway.accounts.choose(caller, Some(&account.parse()?)).await?;
    let change = form.change(0, listing)?.ok_or_else(nothing_set)?;
    match gateway
        .writes
        .change_calendar(caller, &account, vec![change], ChangeOptions::default(), Consent::default())
        .await
    {
        Ok(draft) => Ok(submitted(draft)),
        Err(failure) => Err(ErrorPage::from(failure).naming(gateway.listing_names.seen_by(caller).await?)),
    }
}
