//! The ways in: the command line, the console, the fallback tools, events and the OpenAPI document.

mod apply;
mod commands;
mod console;
mod demo;
pub mod doctor;
mod doors;
mod events;
mod fallback;
mod live_view;
pub mod mend;
mod openapi;
