//! The two calendars: the grid of all listings, and one listing's own.

mod availability;
pub(super) mod checkup;
mod controls;
mod either;
mod grid;
mod listing;
pub(super) mod mend;
mod price_form;
pub mod read;
mod selection;
mod view;

pub(super) use availability::SecondStep;
pub(super) use either::Shown;
pub use either::{Calendar, Way};
use grid::Grid;
pub use view::View;
