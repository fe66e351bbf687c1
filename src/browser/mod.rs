//! Chrome: the pool, profiles, tabs, input, seen responses and the request guard.
//!
//! Nothing here knows any site. Commands are chromiumoxide's types, but they travel over Chrome's
//! pipe instead of that crate's WebSocket: a debugging port would hand the cookies to every local
//! process, and Chrome exits when its pipe closes, so it cannot outlive us.

mod backstop;
mod chrome;
mod command;
mod connection;
mod element;
mod error;
mod evaluate;
mod fence;
mod guard;
mod input;
mod json;
mod lifeline;
mod loading;
mod locate;
mod outline;
mod pool;
mod profile;
mod remote;
mod rules;
mod service_workers;
mod sign_in;
mod tab;
#[cfg(test)]
mod tests;
mod traffic;
mod wait;
mod watcher;
mod window;

pub use element::{Element, Handle, Script};
pub use error::BrowserError;
pub use evaluate::{Effects, Evaluated};
pub use fence::{Fence, Held, Verdict};
pub use guard::{Answer, Inspection, Passage, Permit};
pub use loading::Loading;
pub use locate::locate;
pub use outline::{Node, Outline};
pub use pool::{Lease, Pool, PoolConfig};
pub use remote::Gesture;
pub use rules::{Asked, Request, Rules, Topic};
pub use sign_in::SignInWindow;
pub use tab::Tab;
pub use wait::Wait;
pub use window::VIEWPORT;
