//! The pieces of HTML and the words that pages share.

pub mod advice;
pub mod album;
pub mod change;
pub mod conversation;
pub mod frame;
pub mod nights;
pub mod record;
pub mod sentences;
pub mod stopped;
pub mod words;

pub use self::{
    conversation::bubble,
    frame::{document, options},
    sentences::explained,
    words::{CONSOLE, Names, address, count, moment, typed},
};
