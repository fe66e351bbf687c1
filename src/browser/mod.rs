//! Chrome: the pool, profiles, tabs, input, seen responses and the request guard.
//!
//! Nothing here knows any site. Commands are chromiumoxide's types, but they travel over Chrome's
//! pipe instead of that crate's WebSocket: a debugging port would hand the cookies to every local
//! process, and Chrome exits when its pipe closes, so it cannot outlive us.

mod error;
mod network;
mod pool;
mod process;
mod protocol;
mod tab;
#[cfg(test)]
mod tests;
mod wait;

pub use error::BrowserError;
use error::Result;
pub use network::{
    fence::{Fence, Held, Verdict},
    guard::{Answer, Inspection, Passage, Permit},
    loading::Loading,
    request::{Asked, Request, Topic},
    rules::Rules,
    traffic::Timing,
};
pub use pool::{Lease, Pool, PoolConfig};
pub use process::{locate::locate, sign_in::SignInWindow, window::VIEWPORT};
pub use tab::{
    Tab,
    element::{Element, Handle, Script},
    evaluate::{Effects, Evaluated},
    outline::{Node, Outline},
    remote::{DropDown, Gesture},
};
pub use wait::Wait;
