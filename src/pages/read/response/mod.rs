//! Reading the page's own responses, which carry ids, roles and exact times.

mod envelope;
mod inbox;
mod message;
mod people;
mod shape;
#[cfg(test)]
mod tests;
mod thread;
mod thread_part;

pub use envelope::{plain_id, site_errors};
pub use inbox::{holds_an_inbox, inbox_response, inbox_viewer};
pub use thread::{thread_refusal, thread_response, thread_responses};
