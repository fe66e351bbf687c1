//! Threads, the inbox, replies and their templates.

pub mod contact;
pub mod facts;
pub mod inbox;
pub mod inbox_marks;
pub mod known;
pub mod reply;
pub mod template;
pub mod thread;
pub mod words;
