//! Reservations, and what has changed in them.

pub mod movements;
pub mod reconcile;
pub mod reservation;
pub mod stay_marks;
