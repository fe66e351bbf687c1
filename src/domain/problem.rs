//! The named reasons for which a request or an operation stops.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Invalid, NextAction, Wording};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    Restricted,
    ReadOnly,
    Paused,
    /// The operation's state does not allow this.
    Conflict,
    Duplicate,
    ThreadUnresolved,
    /// We have replied in the thread since the draft was made.
    AnsweredSince,
    /// The same proposal was declined in the last 14 days.
    Declined,
    /// The stored content is not the one that the approver was shown.
    ContentDiffers,
    NightNotEditable,
    /// Below the listing's floor, or above its ceiling.
    PriceOutOfBounds,
    SignedOut,
    Challenged,
    RateLimited,
    /// Someone other than the remembered person is signed in.
    WrongPerson,
    /// The site sent the tab to a host that is not on the exact list.
    UnknownHost,
    /// Writes on this page have met unknown markup too often, and wait for `doctor`.
    Suspended,
    MarkupChanged,
    SiteError,
    BrowserUnavailable,
    Overloaded,
    Internal,
    /// The thread or the nights changed after the draft was made.
    BasisChanged,
    DraftInComposer,
    /// The site takes no more messages in this thread.
    ThreadClosed,
    /// The reply is over the thread's own limit.
    TooLong,
    UnknownDialog,
    /// The page did not hold exactly what was approved.
    ReadBackDiffers,
    /// The request guard stopped the page's request.
    RequestBlocked,
    Withheld,
    Refused,
    NotSeen,
    Replaced,
    Canceled,
    /// It was open when the backup that was restored was made.
    Restored,
    /// A snapshot's ref names an element that has gone, or changed its name.
    StaleRef,
    /// The node that holds the account's profile, or the screenshot, does not answer.
    NodeDown,
    /// The listing has no fact for one of the template's fields.
    MissingFact,
    /// A timed reply was not sent within an hour of its time.
    Late,
    /// A scheduled message's stay, schedule or text changed after it was drafted.
    Outdated,
    StayCanceled,
    /// The site does not show the stay as confirmed, and as it was for the draft.
    StayUnsure,
}

impl Code {
    pub fn needs_a_person(self) -> bool {
        matches!(
            self,
            Self::Restricted
                | Self::Paused
                | Self::ThreadUnresolved
                | Self::ContentDiffers
                | Self::SignedOut
                | Self::Challenged
                | Self::WrongPerson
                | Self::UnknownHost
                | Self::Suspended
                | Self::MarkupChanged
                | Self::DraftInComposer
                | Self::UnknownDialog
                | Self::ReadBackDiffers
                | Self::NodeDown
        )
    }

    /// What a person must put right is never a 5xx: agents take those as leave to click by hand.
    pub fn http_status(self) -> u16 {
        match self {
            Self::Unauthorized => 401,
            Self::Forbidden | Self::Restricted | Self::ReadOnly => 403,
            Self::NotFound => 404,
            Self::InvalidRequest
            | Self::MissingFact
            | Self::TooLong
            | Self::NightNotEditable
            | Self::PriceOutOfBounds => 422,
            Self::RateLimited | Self::Overloaded => 429,
            Self::Internal => 500,
            Self::MarkupChanged | Self::SiteError => 502,
            Self::BrowserUnavailable => 503,
            _ => 409,
        }
    }

    /// Whether a request that met it may have been carried out all the same. A commit can be stored and
    /// still report a failure, and a node can fall silent after it took the request.
    pub fn leaves_doubt(self) -> bool {
        matches!(self, Self::Internal | Self::NodeDown)
    }

    /// Whether the very same request may simply be made again, and may then succeed.
    pub fn is_retry_safe(self) -> bool {
        matches!(
            self,
            Self::RateLimited
                | Self::SiteError
                | Self::BrowserUnavailable
                | Self::Overloaded
                | Self::NodeDown
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub code: Code,
    pub detail: String,
    /// Only a refusal has one, and no refusal is stored.
    #[serde(skip)]
    pub next_action: Option<Box<NextAction>>,
}

impl Problem {
    pub const HOW_TO_MEND: &str = "; run `airbnb-gateway doctor --mend`, or open Mend in the console";

    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), next_action: None }
    }

    /// Every `markup_changed` says how it is mended.
    pub fn markup_changed(cause: impl std::fmt::Display) -> Self {
        Self::new(Code::MarkupChanged, format!("{cause}{}", Self::HOW_TO_MEND))
    }

    pub fn then(self, next: NextAction) -> Self {
        Self { next_action: Some(Box::new(next)), ..self }
    }

    /// The detail, and then what its reader can do.
    pub fn told(&self, wording: &Wording) -> String {
        self.next_action.iter().fold(self.detail.clone(), |cause, next| cause + &next.told(wording))
    }

    /// Returning it as a duplicate would leave the caller waiting for a press that nobody makes.
    pub fn lent(operation: &str) -> Self {
        let detail = format!("operation {operation} has lent its permit for this to the fallback tools");
        Self::new(Code::Conflict, detail).then(NextAction::ClickOrCancel { operation_id: operation.into() })
    }

    /// A reworded second try is the commonest duplicate, so a doubtful send closes its thread.
    pub fn thread_unresolved(operation: &str) -> Self {
        let detail = format!(
            "the reply of operation {operation} may have reached this thread; it takes no other until \
             that one is confirmed or a person resolves it"
        );
        Self::new(Code::ThreadUnresolved, detail)
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        Self::new(Code::InvalidRequest, invalid.0)
    }
}
