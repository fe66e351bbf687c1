//! What a host can do about each kind of error.

use maud::{Markup, html};

use crate::domain::Code;

/// `None` where the error's own words say what to put right.
pub fn sentence(code: Code) -> Option<&'static str> {
    use Code::*;
    Some(match code {
        InvalidRequest | TooLong | AnsweredSince | Unauthorized | DraftInComposer => return None,
        NotFound => "Go back, and choose it from a list.",
        Forbidden => "If you should be able to do this, sign in with another token or link.",
        ReadOnly => "Use Airbnb’s app, or have the gateway started without its read-only setting.",
        Restricted | ThreadClosed | Withheld | Refused => "Look at it in Airbnb’s app.",
        Paused => "Resume the account, and try again.",
        SignedOut | Challenged | WrongPerson => "Sign in to Airbnb again, as the account’s own host.",
        RateLimited | Overloaded | SiteError | BrowserUnavailable => {
            "Try again in a few minutes, or use Airbnb’s app meanwhile."
        }
        MarkupChanged | Suspended => "Mend it, which takes about two minutes, or use Airbnb’s app meanwhile.",
        UnknownHost | UnknownDialog | RequestBlocked | ReadBackDiffers | StaleRef => {
            "Open Airbnb yourself to see what it asks for, and then try again."
        }
        NightNotEditable => "Choose other nights.",
        PriceOutOfBounds => "Choose another price, or change the listing’s limits in the gateway’s settings.",
        Conflict | ContentDiffers | BasisChanged => "Look at it as it is now, and decide again.",
        Duplicate | ThreadUnresolved | Declined | NotSeen | Replaced | Canceled | Restored => {
            "Look under Activity at what has become of it."
        }
        MissingFact => "Give the listing that fact, under Upcoming.",
        Late | Outdated | StayCanceled | StayUnsure => {
            "Look at it under Upcoming, and at the stay on Airbnb."
        }
        Internal => "Look under Activity before you try again. The gateway’s log says more.",
        NodeDown => "Start the machine that holds this account, or move the account to another.",
    })
}

/// The way to where it is put right, if that is another page.
pub fn button(code: Code) -> Markup {
    use Code::*;
    let way = match code {
        SignedOut | Challenged | WrongPerson | Paused | NodeDown => {
            Some(("/console/accounts", "Go to the accounts"))
        }
        MarkupChanged | Suspended => Some(("/console/mend", "Open Mend")),
        MissingFact => Some(("/console/facts", "Go to the listings’ facts")),
        AnsweredSince => Some(("/console", "See the draft under that answer")),
        Duplicate | ThreadUnresolved | Declined | Internal => Some(("/console/operations", "Go to Activity")),
        _ => None,
    };
    html! { @if let Some((address, label)) = way { p { a.button href=(address) { (label) } } } }
}

/// Whether looking at the same page again is the next step.
pub fn asks_for_a_reload(code: Code) -> bool {
    matches!(code, Code::Conflict | Code::ContentDiffers | Code::BasisChanged)
}
