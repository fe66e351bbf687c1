//! A Chrome process, with its profile and its windows.

pub mod chrome;
pub mod command;
mod front;
pub mod lifeline;
pub mod locate;
mod platform;
pub mod profile;
mod service_workers;
pub mod sign_in;
mod target;
pub mod window;
