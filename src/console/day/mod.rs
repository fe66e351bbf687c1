//! A host's day: who comes and goes, the inbox, a thread and its stay.

pub mod inbox;
mod rows;
pub mod standing;
pub mod stay;
pub mod thread;
pub mod today;
