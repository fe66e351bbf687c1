//! The pieces of HTML and the words that pages share.

pub mod change;
pub mod conversation;
pub mod frame;
pub mod record;
pub mod words;

pub use self::{
    conversation::bubble,
    frame::{document, options},
    words::{CONSOLE, Names, address, count, explained, moment, typed},
};
