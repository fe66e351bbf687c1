//! Reading the markup: the cross-check on the responses, and the fallback without them.

mod document;
pub(super) mod dom;
#[cfg(test)]
mod hostile_tests;
mod inbox;
mod item;
mod label;
mod sides;
mod snippet;
#[cfg(test)]
mod tests;
mod thread;
mod trip;

pub use document::{Html, document};
#[cfg(test)]
pub use inbox::inbox_html;
pub use inbox::{inbox_beside, inbox_in};
#[cfg(test)]
pub use thread::thread_html;
pub use thread::{thread_html_as_drawn, thread_in};
