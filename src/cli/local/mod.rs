//! The commands that work on the data directory itself.

pub mod account;
pub mod backup;
pub mod console_link;
pub mod copy_store;
pub mod doctor;
pub mod evidence;
pub mod node;
pub mod notify;
pub mod template;
pub mod token;
pub mod webhook;
