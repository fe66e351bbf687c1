//! What the reader of a problem or of an escalation can do about it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AccountName;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum NextAction {
    MendAccount,
    UnsendCopies,
    LookAndResolve { operation_id: String, place: String },
    LookAndDecide { place: String },
    Dismiss { operation_id: String },
    RetryOrDismiss { operation_id: String },
    DoByHand,
    ClickOrCancel { operation_id: String },
    RetryWithText { operation_id: String },
    SendAlso,
    NameAccount { accounts: Vec<AccountName> },
}

/// How one adapter's reader takes each step. `{id}` stands for the operation.
pub struct Wording {
    pub resolve: &'static str,
    pub retry: &'static str,
    pub retry_with_text: &'static str,
    pub cancel: &'static str,
    pub send_also: &'static str,
    pub account: &'static str,
}

impl NextAction {
    /// A sentence of its own for an escalation, and for a problem what follows its detail.
    pub fn told(&self, wording: &Wording) -> String {
        let Wording { resolve, retry, retry_with_text, cancel, send_also, account } = wording;
        match self {
            Self::MendAccount => "Put the account right before the approval expires, or cancel the operation.".into(),
            Self::UnsendCopies => "Open the thread on Airbnb and unsend the extra copies.".into(),
            Self::LookAndResolve { operation_id, place } => {
                format!("Look at the {place} on Airbnb, then record what you saw{resolve}.").replace("{id}", operation_id)
            }
            Self::LookAndDecide { place } => {
                format!("Look at the {place} and the screenshots, then decide whether to make a new request.")
            }
            Self::Dismiss { operation_id } => {
                format!("Look at the thread, then dismiss this{resolve}.").replace("{id}", operation_id)
            }
            Self::RetryOrDismiss { operation_id } => format!(
                "If it is still wanted, put the cause right and try again{retry}. Otherwise dismiss it{resolve}."
            )
            .replace("{id}", operation_id),
            Self::DoByHand => "The host does this on Airbnb, by hand.".into(),
            Self::ClickOrCancel { operation_id } => {
                format!("; click it through, or {cancel} and ask again").replace("{id}", operation_id)
            }
            Self::RetryWithText { operation_id } => {
                format!("; once it has ended, an approver can send this one with {retry_with_text}").replace("{id}", operation_id)
            }
            Self::SendAlso => (*send_also).into(),
            Self::NameAccount { accounts } => {
                let names = Vec::from_iter(accounts.iter().map(AccountName::as_str));
                format!("add {account} with one of: {}", names.join(", "))
            }
        }
    }
}
