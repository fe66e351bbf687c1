//! The error of every use case.

use crate::{
    browser::BrowserError,
    domain::{Code, Fault, Invalid, Problem, Shot},
    evidence::EvidenceError,
    pages::PageError,
    selectors::PackError,
    store::StoreError,
    wire::REST,
};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", .problem.told(&REST))]
pub struct Failure {
    pub problem: Problem,
    /// The page at the moment of failure, if there was one to see.
    pub screenshot: Option<Box<Shot>>,
    /// Each change of the request that is refused.
    pub faults: Vec<Fault>,
    /// When to ask again, if that is known.
    pub retry_after_seconds: Option<u32>,
    /// The same steps may well succeed in a new tab.
    pub passing: bool,
    /// Someone else has the browser for now.
    pub busy: bool,
    /// The tab that met it has given it its picture, and the account its state.
    pub noted: bool,
    /// One calendar could not be prepared, and the other may do.
    pub has_other_way: bool,
}

impl Failure {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Problem::new(code, detail).into()
    }

    /// Fails, in the first one's words, if there are any.
    pub fn unless_none(faults: Vec<Fault>) -> Result<()> {
        let Some(Fault { index, problem }) = faults.first() else { return Ok(()) };
        let more = match faults.len() - 1 {
            0 => String::new(),
            others => format!("; `errors` lists {others} more"),
        };
        let failure = Self::new(problem.code, format!("changes[{index}]: {problem}{more}"));
        Err(Self { faults, ..failure })
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self {
            problem,
            screenshot: None,
            faults: Vec::new(),
            retry_after_seconds: None,
            passing: false,
            busy: false,
            noted: false,
            has_other_way: false,
        }
    }
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Problem::from(invalid).into()
    }
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Self {
        let code = match error {
            BrowserError::Busy => Code::Overloaded,
            BrowserError::UnknownKey(_) => Code::InvalidRequest,
            BrowserError::Unreachable(_) => Code::SiteError,
            BrowserError::NotPressable(_) => Code::UnknownDialog,
            _ => Code::BrowserUnavailable,
        };
        Self { passing: error.is_passing(), busy: error.is_busy(), ..Self::new(code, error.to_string()) }
    }
}

impl From<PageError> for Failure {
    fn from(error: PageError) -> Self {
        match error {
            PageError::Browser(error) => error.into(),
            PageError::Site(problem) => problem.into(),
        }
    }
}

impl From<PackError> for Failure {
    fn from(error: PackError) -> Self {
        Self::new(Code::Internal, error.to_string())
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        let code = if matches!(error, StoreError::Nul) { Code::InvalidRequest } else { Code::Internal };
        Self::new(code, error.to_string())
    }
}

impl From<EvidenceError> for Failure {
    fn from(error: EvidenceError) -> Self {
        let code = if matches!(error, EvidenceError::Missing) { Code::NotFound } else { Code::Internal };
        Self::new(code, error.to_string())
    }
}
