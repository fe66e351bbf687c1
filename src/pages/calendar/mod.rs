//! The two calendars: the grid of all listings, and one listing's price form.

mod grid;
mod label;
mod month;
mod panel;
mod price_form;
pub mod response;
mod scroll;

pub use grid::Grid;
pub use price_form::PriceForm;
