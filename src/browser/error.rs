//! What can go wrong between us and Chrome.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BrowserError {
    #[error("{0}")]
    NotInstalled(String),
    #[error("Chrome did not start: {0}")]
    Launch(String),
    #[error("another process holds this account's Chrome profile")]
    ProfileHeld,
    #[error("a person is signing in to this account, or `doctor` is checking it")]
    SigningIn,
    #[error("no browser became free in time")]
    Busy,
    #[error("the service is stopping")]
    Stopping,
    #[error("Chrome or its tab ended unexpectedly")]
    Gone,
    #[error("Chrome did not answer {0} in time")]
    Timeout(String),
    #[error("the page did not load: {0}")]
    Unreachable(String),
    /// The document was replaced, or the element left it.
    #[error("the page changed while it was being read")]
    Stale,
    #[error("the control is {0}")]
    NotPressable(String),
    /// It names the known keys, and never the one that was given, which may be part of a password.
    #[error("a key is one character, or one of {0}")]
    UnknownKey(String),
    #[error("Chrome refused a command: {0}")]
    Protocol(String),
}

impl BrowserError {
    /// Whether the same steps may well succeed in a new tab.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Gone | Self::Stale | Self::Timeout(_))
    }

    /// Whether nothing is wrong but that someone else has the browser.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Busy | Self::SigningIn | Self::ProfileHeld)
    }
}

pub type Result<T> = std::result::Result<T, BrowserError>;
