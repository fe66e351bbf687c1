//! The calendars' readers: pure functions from responses and drawn cells to domain values.

mod grid_cells;
mod grid_response;
mod label;
mod listing_days;
mod listing_response;
mod listings;
mod month;
mod seen;
mod shape;
mod shown_dates;
mod stay;

use serde_json::Value;

pub use grid_cells::{DrawnCell, grid_cells};
pub use grid_response::{CalendarResponse, Rights, grid_response};
pub use label::is_selected;
pub use listing_days::{DrawnDay, day_of, listing_day};
pub use listing_response::listing_response;
pub use listings::{listings, listings_in, told_listings};
pub use month::option_for;
pub use seen::{NightsReading, Seen};
pub use shown_dates::names_nights;
pub use stay::{payouts, reservation};

use crate::{domain::ListingId, pages::Unreadable};

/// Either calendar's response. One listing's does not name the listing, so its nights get `unnamed`.
pub fn response(body: &Value, unnamed: &ListingId) -> Result<CalendarResponse, Unreadable> {
    if listing_response::sections(body).is_some() {
        listing_response(body, unnamed)
    } else {
        grid_response(body)
    }
}
