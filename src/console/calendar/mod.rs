//! Every account's listings by days.

mod grid;
pub mod history;
pub mod propose;
pub mod sheet;

use chrono::{Days, NaiveDate};
use futures_util::future::try_join_all;
use maud::{Markup, html};

use self::grid::Row;
use super::{
    day::standing,
    parts::{Names, change, frame, words},
    request::{Fields, Result, Tab, Viewer},
};
use crate::{
    domain::{Account, Flag, Nights, When},
    operations::{Reader, desk::CalendarView},
    wire::Lack,
};

const DAYS: u64 = 28;

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let (gateway, today, only) = (&viewer.gateway, viewer.today(), query.listing()?);
    let first = query.parsed("from")?.map_or(today, |from: When| from.given(today));
    let days = Nights::new(first, first + Days::new(DAYS - 1))?;
    let readers = gateway.reads.readers(&viewer.caller).await?;
    let is_shown =
        |reader: &&Reader| only.as_ref().is_none_or(|(account, _)| *account == reader.account().name);
    let listing = only.as_ref().map(|(_, listing)| listing);
    let views = try_join_all(
        readers
            .iter()
            .filter(is_shown)
            .map(|reader| gateway.desk.calendar(reader, query.urge(), listing, days)),
    )
    .await?;
    let views = Vec::from_iter(readers.iter().filter(is_shown).map(Reader::account).zip(&views));
    let names = &gateway.listing_names.seen_by(&viewer.caller).await?;
    let name = |account: &Account, id| match viewer.has_several_accounts() {
        true => format!("{} ({})", words::listing(id, names), account.name),
        false => words::listing(id, names),
    };
    let mut rows = Vec::from_iter(views.iter().flat_map(|&(account, view)| {
        view.listings.iter().map(move |listing| {
            let nights = view
                .nights
                .chunk_by(|a, b| a.listing_id == b.listing_id)
                .find(|nights| nights[0].listing_id == *listing);
            Row { account, listing, name: name(account, listing), nights: nights.unwrap_or_default(), view }
        })
    }));
    let choices = [(String::new(), "All listings".to_owned())]
        .into_iter()
        .chain(rows.iter().map(|row| (row.key(), row.name.clone())));
    let choices = frame::options(query.text("listing"), choices);
    let proposal = propose::form(&rows, query.text("listing"));
    rows.retain(|row| listing.is_none_or(|only| only == row.listing));
    let from = |day: NaiveDate| format!("?{}", query.only(&["listing"]).query(&[("from", &day.to_string())]));
    let inside = html! {
        div.stack {
            header.row {
                div { h1 { "Calendar" } p.facts { span { (words::nights(days)) } span { a href="/console/sheets" { "Download or upload a sheet" } } } }
                form.row.place action="/console/calendar" {
                    select name="listing" aria-label="Show" data-live="choices" data-submits { (choices) }
                    a.button href=(from(first - Days::new(DAYS))) aria-label="Earlier" { "‹" }
                    a.button href=(from(first + Days::new(DAYS))) aria-label="Later" { "›" }
                    input type="date" name="from" value=(first) aria-label="First day";
                    button { "Go" }
                }
            }
            @if readers.is_empty() { (frame::no_account()) }
            (standing::lines(&viewer, &query, "the calendar", views.iter().map(|(account, view)| (*account, &view.standing)), names))
            div.stack data-live="grid" { @if !rows.is_empty() { (grid::grid(&rows, days)) } }
            div.columns {
                div data-live="proposal" {
                    @if viewer.may_propose() && !rows.is_empty() { (viewer.form("/calendar", "card stack propose", proposal)) }
                }
                div data-live="remarks" { @if !rows.is_empty() { (remarks(&views, &rows, &query, days, names)) } }
            }
        }
    };
    Ok(viewer.page(Tab::Calendar, "Calendar", inside))
}

fn remarks(
    views: &[(&Account, &CalendarView)],
    rows: &[Row<'_>],
    query: &Fields,
    days: Nights,
    names: &Names,
) -> Markup {
    let is_whole = views.iter().all(|(_, view)| {
        view.is_whole && ![Lack::Prices, Lack::Stays].iter().any(|what| view.standing.caveats.lacks(*what))
    });
    // A host knows a stay by its guest.
    let by_guests = |view: &CalendarView, flag: &Flag| {
        let named = view.stays.iter().filter_map(|stay| Some((&stay.reservation_id, stay.guest.as_ref()?)));
        Flag {
            detail: named.fold(flag.detail.clone(), |detail, (code, guest)| detail.replace(code, guest)),
            ..flag.clone()
        }
    };
    let flags = Vec::from_iter(
        views.iter().flat_map(|(_, view)| view.flags.iter().map(|flag| by_guests(view, flag))),
    );
    let history = query
        .only(&["listing"])
        .query(&[("from", &days.first().to_string()), ("to", &days.last().to_string())]);
    html! {
        section.card.stack {
            h2 { "Worth a look" }
            @if !is_whole { p.notice.warn { "Not all could be checked: see the top of this page." } }
            @else if flags.is_empty() { p.quiet { "Nothing stands out in these nights." } }
            (change::flags(&flags, names))
            (notes(rows))
            p { a href={ "/console/calendar/history?" (history) } { "What has changed in these four weeks" } }
        }
    }
}

/// A phone has no pointer to rest on a night, so the notes are also listed.
fn notes(rows: &[Row<'_>]) -> Markup {
    let stretches = rows
        .iter()
        .flat_map(|row| row.nights.chunk_by(|a, b| a.note == b.note).map(move |nights| (row, nights)));
    let notes = Vec::from_iter(stretches.filter_map(|(row, nights)| {
        Some((row, Nights::new(nights[0].date, nights.last()?.date).ok()?, nights[0].note.as_ref()?))
    }));
    html! {
        @if !notes.is_empty() { h2 { "Your notes" } }
        @for (row, nights, note) in notes {
            p { strong { (words::nights(nights)) " · " bdi { (row.name) } } br; bdi { (words::typed(note)) } }
        }
    }
}
