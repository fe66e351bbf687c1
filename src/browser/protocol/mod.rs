//! Speaking the DevTools protocol.

mod connection;
pub mod json;
mod paused;

pub use self::{
    connection::{Connection, Untyped},
    json::{items, text},
    paused::{decoded, id_of, is_answer, posted},
};
