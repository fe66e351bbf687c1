//! Reading the page's own responses, which carry ids, roles and exact times.

mod envelope;
mod inbox;
mod message;
mod people;
#[cfg(test)]
mod tests;
mod thread;

pub use envelope::{plain_id, site_errors};
pub use inbox::inbox_response;
pub use thread::thread_response;
