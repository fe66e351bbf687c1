//! The two calendars: the grid of all listings, and one listing's own.

mod availability;
pub(super) mod checkup;
mod either;
mod grid;
mod listing;
mod panel;
pub mod price_form;
pub mod read;
mod rows;
mod scroll;
mod selection;
mod view;

pub use either::{Calendar, Kept};
use grid::Grid;
pub use view::View;
