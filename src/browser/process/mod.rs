//! A Chrome process, with its profile and its windows.

pub mod chrome;
pub mod command;
pub mod lifeline;
pub mod locate;
pub mod profile;
mod service_workers;
pub mod sign_in;
pub mod window;
