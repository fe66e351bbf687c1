//! The routes, a file for each family.

pub mod approvals;
pub mod browser;
pub mod calendar;
pub mod events;
pub mod messages;
pub mod operations;
pub mod reservations;
pub mod schedules;
pub mod service;
pub mod templates;
