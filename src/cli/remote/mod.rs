//! The commands that are clients of the running service.

pub mod agent;
pub mod apply;
pub mod change;
pub mod client;
pub mod day;
pub mod messages;
pub mod operations;
pub mod schedules;
pub mod stays;
mod write;
