//! What a request to write comes with, and whether its caller may ask for that.

use crate::{
    domain::{Account, Approval, Caller, Code, Operation, Scope},
    runtime::{Failure, Result, Settings},
};

/// In place of the approver's name. No token can have it.
pub const WAIVED: &str = "(waived)";

/// What an approver may add to a request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Consent {
    pub approval: Option<Approval>,
    /// Lets a reply replace what a person left in the composer.
    pub replace_draft: bool,
}

impl Consent {
    /// Refuses a write that could not be made, before any page is loaded for it.
    pub fn check(self, caller: &Caller, account: &Account, settings: &Settings) -> Result<()> {
        if self.approval.is_some() || self.replace_draft {
            caller.require(Scope::Approve)?;
        }
        caller.require_any(&[Scope::Propose, Scope::Approve])?;
        if self.replace_draft && self.approval.is_none() {
            return Err(Failure::new(Code::InvalidRequest, "`replace_draft` belongs with the `approval`"));
        }
        Ok(settings.check_not_stopped(account)?)
    }
}

/// What becomes of a draft once it is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clearance {
    Waits,
    /// `also` sends a reply although the thread has been answered since its draft.
    Approved {
        replace_draft: bool,
        also: bool,
    },
    Waived,
    /// An approver lets its schedule send by itself.
    Standing,
}

impl From<Consent> for Clearance {
    fn from(Consent { approval, replace_draft }: Consent) -> Self {
        approval.map_or(Self::Waits, |_| Self::Approved { replace_draft, also: false })
    }
}

/// The operation that a new one follows from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Link {
    Retry(String),
    Undo(String),
    /// That draft, or reply that waits for its time, is withdrawn as the new one is stored.
    Edit(String),
}

impl Link {
    pub fn id(&self) -> String {
        let (Self::Retry(id) | Self::Undo(id) | Self::Edit(id)) = self;
        id.clone()
    }
}

pub struct Submitted {
    pub operation: Operation,
    /// The operation was there already.
    pub duplicate: bool,
}
