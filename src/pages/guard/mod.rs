//! What the request guard knows of the site: which requests read, what a write's body would change,
//! and what the answer to it says.

mod answers;
mod content;
mod reaction;
mod rules;
#[cfg(test)]
mod tests;
mod write;

pub use rules::{BlockedRequest, SiteRules};
pub use write::{Approvable, Write};
