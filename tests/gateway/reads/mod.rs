//! Reading each page, from each source, compared with the site's record.

pub mod calendar;
mod gates;
mod inbox;
mod languages;
mod messages;
mod partial;
pub mod reservations;
mod stored;
