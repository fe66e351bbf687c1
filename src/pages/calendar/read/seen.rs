//! What a calendar's responses and its cells have shown, and where the two differ.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::{CalendarResponse, Rights};
use crate::{
    domain::{
        Amount, BlockReason, Cell, Currency, ListingId, Night, NightMap, NightState, Nights, Source, Stay,
    },
    pages::Unreadable,
};

#[derive(Debug, Clone)]
pub struct NightsReading {
    /// By listing and then by date. They follow the responses.
    pub nights: Vec<Night>,
    pub source: Source,
    /// The cells that contradict the responses.
    pub disagreeing: Vec<Cell>,
    /// Set if the responses gave only some of the nights.
    pub shortfall: Option<String>,
}

type Place = (ListingId, NaiveDate);

#[derive(Debug, Default)]
pub struct Seen {
    responses: NightMap,
    promoted: BTreeMap<Place, Amount>,
    cells: BTreeMap<Place, Cell>,
    pub stays: Vec<Stay>,
    pub rights: Vec<Rights>,
    /// Why a response could not be read.
    pub unreadable: Option<Unreadable>,
}

impl Seen {
    pub fn add_response(&mut self, response: CalendarResponse) {
        response.nights.into_iter().for_each(|night| self.responses.insert(night));
        self.promoted
            .extend(response.promoted.into_iter().map(|(listing, date, price)| ((listing, date), price)));
        self.rights.extend(response.rights);
        for stay in response.stays {
            self.stays.retain(|known| known.reservation_id != stay.reservation_id);
            self.stays.push(stay);
        }
    }

    pub fn add_cell(&mut self, cell: Cell) {
        self.cells.insert((cell.listing_id.clone(), cell.date), cell);
    }

    pub fn has_response(&self, listing: &ListingId, date: NaiveDate) -> bool {
        self.responses.get(listing, date).is_some()
    }

    pub fn has_cell(&self, listing: &ListingId, date: NaiveDate) -> bool {
        self.cell(listing, date).is_some()
    }

    pub fn cell(&self, listing: &ListingId, date: NaiveDate) -> Option<&Cell> {
        self.cells.get(&(listing.clone(), date))
    }

    pub fn currency(&self, listing: &ListingId) -> Option<Currency> {
        let nights = self.responses.iter().map(|night| (&night.listing_id, &night.currency));
        let mut known = nights.chain(self.cells.values().map(|cell| (&cell.listing_id, &cell.currency)));
        known.find_map(|(id, currency)| currency.clone().filter(|_| id == listing))
    }

    /// Every one of these nights, or an error.
    pub fn reading(&self, listings: &[ListingId], wanted: Nights) -> Result<NightsReading, Unreadable> {
        let shows_prices = self.cells.values().any(|cell| cell.state == NightState::Open && !cell.is_a_gap);
        let (mut nights, mut disagreeing, mut used) = (Vec::new(), Vec::new(), (false, false));
        for place in listings.iter().flat_map(|listing| wanted.dates().map(|date| (listing.clone(), date))) {
            let (night, cell) = (self.responses.get(&place.0, place.1), self.cells.get(&place));
            used = (used.0 || night.is_some(), used.1 || cell.is_some());
            nights.push(match (night, cell) {
                (Some(night), cell) => {
                    let promoted = self.promoted.get(&place).copied();
                    disagreeing.extend(cell.filter(|cell| contradicts(cell, night, promoted)).cloned());
                    night.clone()
                }
                (None, Some(cell)) if shows_prices || !cell.is_only_bare() => cell.night(),
                (None, _) => {
                    let (listing, date) = place;
                    let why = format!("neither a response nor a cell with a price tells whether {date} on listing {listing} is open");
                    return Err(Unreadable::new("operation.calendar", why));
                }
            });
        }
        let source = match used {
            (true, true) => Source::Both,
            (false, true) => Source::Dom,
            _ => Source::Responses,
        };
        let untold = nights.iter().filter(|night| !self.has_response(&night.listing_id, night.date)).count();
        let shortfall = (source == Source::Both && untold > 0).then(|| {
            let cause = self.unreadable.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
            format!("{untold} nights are known only from their cells, without prices or codes{cause}")
        });
        Ok(NightsReading { nights, source, disagreeing, shortfall })
    }
}

fn contradicts(cell: &Cell, night: &Night, promoted: Option<Amount>) -> bool {
    let by_state = match (cell.state, night.state) {
        // A night beyond the booking window shows its price, as does one that only cannot be booked.
        (NightState::Open, NightState::Blocked) => {
            matches!(night.reason, Some(BlockReason::Host | BlockReason::Imported))
        }
        _ if cell.is_a_gap => false,
        (NightState::Blocked, _) if cell.is_only_bare() => false,
        (drawn, told) => drawn != told,
    };
    let same_currency = cell.currency.is_none() || cell.currency == night.currency;
    let by_price = cell.shown_price.zip(night.price).filter(|_| same_currency).is_some_and(|(shown, set)| {
        let above = |price: Amount| shown.as_f64() - price.as_f64();
        match promoted {
            Some(promoted) => above(set).abs() > 1.0 && above(promoted).abs() > 1.0,
            None => above(set) > 1.0,
        }
    });
    by_state || by_price
}

#[cfg(test)]
#[path = "seen_tests.rs"]
mod tests;
