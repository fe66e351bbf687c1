//! Reservations, from the table, from its response and from the CSV export.

mod cells;
mod export;
mod response;
mod table;

pub use export::reservations_csv;
pub use response::{ToldPage, reservations_response};
pub use table::{reservations_html, reservations_in};
