//! A tab's requests: which may leave, and which answers are kept.

pub mod backstop;
pub mod fence;
pub mod guard;
pub mod loading;
pub mod request;
pub mod rules;
pub mod traffic;
pub mod watcher;
