//! The tour's stops at the listings and the calendars. Nights are selected, and never changed.

use chrono::Days;

use super::{Calendar, availability, listing::ListingCalendar, price_form, selection::Selection};
use crate::{
    domain::{Availability, Edit, ListingId, NightState, Nights, Problem, Setting, WritePage},
    pages::{
        Unreadable, Visit,
        checkup::{Skipped, Tour},
        error::Result,
        mend::Control,
        sources::Lull,
    },
    selectors::{Entry, Pack},
};

const NO_NIGHT: &str = "the calendar gave no open night to select";
const FORTNIGHT: u64 = 14;

/// The grid's frame, rows and columns are only short cuts: all three can be measured from the cells.
pub fn grid_entries(pack: &Pack) -> [&Entry; 2] {
    [pack.entry("grid.any_cell"), pack.entry("grid.cell_label")]
}

pub fn panel_entries(pack: &Pack) -> [&Entry; 4] {
    [
        pack.entry("grid.cell"),
        pack.entry("panel.available"),
        pack.entry("panel.blocked"),
        pack.entry("panel.save"),
    ]
}

pub async fn listings(visit: &Visit, _: &mut Tour) -> Result<Skipped> {
    ListingCalendar::new(visit).listings().await.map(|_| None)
}

pub async fn calendar(visit: &Visit, tour: &mut Tour) -> Result<Skipped> {
    let pack = &visit.pack;
    let opened = Calendar::open(visit).await;
    tour.has_grid = opened.as_ref().map_or(true, Calendar::has_grid);
    let mut is_drawn = false;
    if tour.has_grid {
        tour.seek(&[pack.entry("operation.calendar")]);
        is_drawn = tour.find(visit, &grid_entries(pack)).await?;
    }
    let mut calendar = opened?;
    let Some(listing) = calendar.listings().await?.into_iter().next() else {
        return Ok(Some("the account has no listing"));
    };
    find_open_night(&mut calendar, listing.listing_id, tour).await?;
    let Some(edit) = edit(tour) else { return Ok(None) };
    // A request with the right name proves nothing until its answer has been read.
    let told = calendar.proof(std::slice::from_ref(&edit.listing_id), edit.nights, &[]).await;
    tour.reads_prices = told.is_ok();
    if is_drawn {
        tour.seek(&panel_entries(pack)[..1]);
        for short_cut in [pack.entry("grid.scroller"), pack.entry("grid.column")] {
            visit.all(short_cut).await?;
        }
        if tour.find(visit, &[pack.entry("grid.month_select")]).await? {
            calendar.go_by_month_list(&edit.listing_id, edit.nights.first() + Days::new(150)).await?;
        }
        calendar.show(&edit.listing_id, edit.nights.first()).await?;
        // A control that is found by its name lacks nothing.
        let has_price = calendar.find_panel(&edit).await.inspect_err(|_| tour.seek(&panel_entries(pack)))?;
        tour.rehearsed.push(WritePage::Availability);
        tour.rehearsed.extend((has_price && tour.reads_prices).then_some(WritePage::PriceForm));
    }
    told?;
    Ok((!tour.has_grid).then_some("this account has no grid, so each listing's own calendar serves"))
}

pub(super) async fn find_open_night(
    calendar: &mut Calendar<'_>,
    listing: ListingId,
    tour: &mut Tour,
) -> Result<()> {
    for start in (2..365).step_by(FORTNIGHT as usize) {
        let first = tour.today + Days::new(start);
        let nights = Nights::new(first, first + Days::new(FORTNIGHT - 1)).map_err(Problem::from)?;
        let reading = calendar.read(std::slice::from_ref(&listing), nights).await?;
        tour.reads_nights = true;
        let open = reading.nights.iter().find(|night| night.state == NightState::Open);
        tour.night = open.map(|night| (listing.clone(), night.date));
        if let Some(cell) = reading.disagreeing.first() {
            let why = format!("the page and its responses disagree on {}", cell.date);
            return Err(Unreadable::new("grid.cell", why).into());
        }
        if tour.night.is_some() {
            break;
        }
    }
    Ok(())
}

pub async fn listing(visit: &Visit, tour: &mut Tour) -> Result<Skipped> {
    let pack = &visit.pack;
    let Some(edit) = edit(tour) else { return Ok(Some(NO_NIGHT)) };
    tour.seek(&[pack.entry("operation.listing_calendar")]);
    let mut calendar = ListingCalendar::new(visit);
    let read = calendar.cover(&edit.listing_id, edit.nights).await;
    visit.all(pack.entry("listing.scroller")).await?;
    if !tour.find(visit, &[pack.entry("listing.day")]).await? {
        return read.map(|()| None);
    }
    read?;
    let selection = Selection::open(visit, pack.entry("address.listing_nights"), &edit).await?;
    // With a grid that serves, nights are blocked there.
    let is_needed = !tour.rehearsed.contains(&WritePage::Availability);
    let (mut watch, mut lull, mut is_ready) = (visit.watch(), Lull::default(), false);
    while !is_ready && watch.again().await? {
        let control = availability::control(visit, Availability::Blocked).await?;
        let is_selected = selection.shortfall().await?.is_none();
        is_ready = is_selected && control.is_some();
        if lull.outlasts_grace(visit, is_selected && !is_needed) {
            break;
        }
    }
    tour.seek(&[pack.entry("listing.selected_day")]);
    if is_needed {
        tour.seek(&[pack.entry("listing.sidebar_button")]);
        if !is_ready {
            tour.seek(&[availability::words(pack, Availability::Blocked)]);
        }
        tour.rehearsed.extend(is_ready.then_some(WritePage::Availability));
    }
    if calendar.known.seen.has_response(&edit.listing_id, edit.nights.first()) {
        return Ok(None);
    }
    let lacking = Unreadable::new("operation.listing_calendar", "no answer of that name told of the night");
    Err(calendar.known.seen.unreadable.unwrap_or(lacking).into())
}

pub async fn price_form(visit: &Visit, tour: &mut Tour) -> Result<Skipped> {
    let pack = &visit.pack;
    let Some(edit) = edit(tour) else { return Ok(Some(NO_NIGHT)) };
    let (input, submit) = (pack.entry("price_form.input"), pack.entry("price_form.submit"));
    let selection = Selection::open(visit, pack.entry("address.price_form"), &edit).await?;
    let mut watch = visit.watch();
    while watch.again().await? {
        let controls = (price_form::field(visit).await?, price_form::submit(visit).await?);
        if selection.shortfall().await?.is_none()
            && let (Some(field), Some(button)) = &controls
        {
            visit.remember(Control::Price, field);
            visit.remember(Control::SavePrice, button);
            tour.rehearsed.extend(tour.reads_prices.then_some(WritePage::PriceForm));
            return Ok(None);
        }
        if controls.0.is_none() {
            price_form::open_field(visit).await?;
        }
    }
    tour.seek(&[input, submit]);
    Err(Unreadable::new(&input.name, "the form did not open for exactly the night in its address").into())
}

/// Only names the night to select.
pub(super) fn edit(tour: &Tour) -> Option<Edit> {
    let (listing_id, date) = tour.night.clone()?;
    Some(Edit::new(listing_id, Nights::one(date), Setting::State(Availability::Blocked)))
}
