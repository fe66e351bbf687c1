//! Mending the two calendars. Nights are selected and controls are tried, and nothing is saved.

mod cells;
mod days;
mod panel;
mod sidebar;

use chrono::NaiveDate;

use self::{
    cells::{Cells, MonthList, Stays},
    days::Days,
};
use super::{
    Calendar, checkup,
    read::{CalendarResponse, Seen},
    selection::Selection,
};
use crate::{
    domain::{Availability, Cell, Edit, ListingId, Night, Nights, Setting},
    pages::{
        Visit,
        checkup::Tour,
        error::Result,
        mend::{Mending, Part, Proof, mend_part},
    },
};

pub async fn grid(visit: &mut Visit, tour: &mut Tour, mending: &mut Mending) -> Result<()> {
    let mut calendar = Calendar::open(visit).await?;
    tour.has_grid = calendar.has_grid();
    // Where cells are unknown the grid cannot be scrolled to count its rows, and one listing is enough.
    let first = match calendar.listings_seen().first() {
        Some(first) => Some(first.clone()),
        None => calendar.listings().await?.into_iter().next(),
    };
    let Some(listing) = first else { return Ok(()) };
    match checkup::find_open_night(&mut calendar, listing.listing_id, tour).await {
        Err(error) if !error.is_about_markup() => return Err(error),
        _ => drop(calendar),
    }
    if !tour.has_grid || !mend_part(&Cells, visit, mending).await? {
        return Ok(());
    }
    mend_part(&Stays, visit, mending).await?;
    mend_part(&MonthList, visit, mending).await?;
    if let Some(open) = checkup::edit(tour) {
        let blocked = blocked_night(&Cells.told(visit).unwrap_or_default(), tour.today);
        mending.has_panel = panel::mend(visit, mending, &open, blocked.as_ref()).await?;
    }
    Ok(())
}

pub async fn price_form(visit: &mut Visit, tour: &mut Tour, mending: &mut Mending) -> Result<()> {
    let Some(edit) = checkup::edit(tour) else { return Ok(()) };
    Selection::open(visit, visit.pack.entry("address.price_form"), &edit).await?;
    if mend_part(&Days(&edit), visit, mending).await? {
        let told = Days(&edit).told(visit).unwrap_or_default();
        let price = nights(&told)
            .find(|night| edit.names(&night.listing_id, night.date))
            .and_then(|night| night.price);
        sidebar::mend_price(visit, mending, price).await?;
    }
    Ok(())
}

/// Only where the grid does not serve.
pub async fn listing(visit: &mut Visit, tour: &mut Tour, mending: &mut Mending) -> Result<()> {
    let Some(open) = checkup::edit(tour).filter(|_| !mending.has_panel) else { return Ok(()) };
    let on_open = sidebar::offered(visit, &open).await?;
    let blocked = blocked_night(&Days(&open).told(visit).unwrap_or_default(), tour.today);
    sidebar::mend_availability(visit, mending, (&open, on_open), blocked.as_ref()).await
}

fn nights(told: &[CalendarResponse]) -> impl Iterator<Item = &Night> {
    told.iter().flat_map(|response| &response.nights)
}

fn private_names(told: &[CalendarResponse]) -> Vec<String> {
    let guests = told.iter().flat_map(|response| &response.stays).filter_map(|stay| stay.guest.clone());
    told.iter()
        .flat_map(|response| &response.listings)
        .map(|listing| listing.name.clone())
        .chain(guests)
        .collect()
}

/// A night that the host has blocked, to see which controls differ on it.
fn blocked_night(told: &[CalendarResponse], today: NaiveDate) -> Option<Edit> {
    let night = nights(told)
        .filter(|night| night.host_blocked() && night.date > today)
        .min_by_key(|night| night.date)?;
    Some(Edit::new(night.listing_id.clone(), Nights::one(night.date), Setting::State(Availability::Open)))
}

/// Holds if a week or more of the cells are nights that the responses tell of, and none contradicts them.
fn compare(told: &[CalendarResponse], cells: Vec<Cell>) -> Proof {
    let mut seen = Seen::default();
    told.iter().cloned().for_each(|response| seen.add_response(response));
    let places: Vec<(ListingId, _)> = cells.iter().map(|cell| (cell.listing_id.clone(), cell.date)).collect();
    let places =
        Vec::from_iter(places.into_iter().filter(|(listing, date)| seen.has_response(listing, *date)));
    cells.into_iter().for_each(|cell| seen.add_cell(cell));
    let agrees = |(listing, date): &(ListingId, NaiveDate)| {
        seen.reading(std::slice::from_ref(listing), Nights::one(*date))
            .is_ok_and(|read| read.disagreeing.is_empty())
    };
    match places.len() {
        ..7 => Err("the nights that we know are not on the page".into()),
        count if places.iter().all(agrees) => {
            Ok(format!("{count} nights show the states and prices that the responses say"))
        }
        _ => Err("the nights on the page contradict the responses".into()),
    }
}
