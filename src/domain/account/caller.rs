//! Who is asking, and what they may do.

use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::domain::{AccountName, Code, Invalid, Operation, Problem, TokenName};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Scope {
    Read,
    Propose,
    Approve,
    Browser,
}

/// The holder of a token.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub name: TokenName,
    pub scopes: Vec<Scope>,
    /// The one account that the token is limited to.
    pub account: Option<AccountName>,
    /// Of the request that they are making. It is stored in the transaction that gives the request its operation.
    pub idempotency_key: Option<IdempotencyKey>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdempotencyKey {
    pub key: String,
    /// Of the one request that the key stands for.
    pub request_sha256: String,
}

impl Caller {
    pub fn new(name: TokenName, scopes: Vec<Scope>, account: Option<AccountName>) -> Self {
        Self { name, scopes, account, idempotency_key: None }
    }

    /// The serving machine's own user, who could make any token.
    pub fn local() -> Self {
        Self::new(TokenName::local(), vec![Scope::Read, Scope::Propose, Scope::Approve], None)
    }

    pub fn local_agent() -> Self {
        Self::new(TokenName::local_agent(), vec![Scope::Read, Scope::Propose], None)
    }

    pub fn schedule() -> Self {
        Self::new(TokenName::schedule(), vec![Scope::Read, Scope::Propose], None)
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.contains(&scope)
    }

    /// For what the site showed of guests: an approver must see what a draft answers.
    pub fn require_sight(&self) -> Result<(), Problem> {
        self.require_any(&[Scope::Read, Scope::Approve])
    }

    pub fn require(&self, scope: Scope) -> Result<(), Problem> {
        self.require_any(&[scope])
    }

    pub fn require_any(&self, scopes: &[Scope]) -> Result<(), Problem> {
        if scopes.iter().any(|scope| self.scopes.contains(scope)) {
            return Ok(());
        }
        Err(Problem::new(
            Code::Forbidden,
            format!("the token `{}` lacks the `{}` scope", self.name, scopes[0]),
        ))
    }

    pub fn sees(&self, account: &AccountName) -> bool {
        self.account.as_ref().is_none_or(|own| own == account)
    }

    /// A token for one account sees nothing of a removed one that had the same name. A scheduled
    /// reply holds its listing's facts.
    pub fn sees_operation(&self, operation: &Operation) -> bool {
        self.account.as_ref().is_none_or(|own| *own == operation.account && !operation.of_former_account)
            && (operation.occasion().is_none() || self.require_sight().is_ok())
    }
}

/// The word APPROVED (or APPROVE), in any case, alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Approval;

impl Serialize for Approval {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str("APPROVED")
    }
}

impl FromStr for Approval {
    type Err = Invalid;

    fn from_str(word: &str) -> Result<Self, Invalid> {
        if ["approved", "approve"].iter().any(|known| word.trim().eq_ignore_ascii_case(known)) {
            Ok(Self)
        } else {
            Err(Invalid::value(word, "is no approval: that is the word APPROVED, alone"))
        }
    }
}

impl TryFrom<String> for Approval {
    type Error = Invalid;

    fn try_from(word: String) -> Result<Self, Invalid> {
        word.parse()
    }
}
