//! Reading a saved page or response, with the readers that the service uses.

use serde_json::{Value, json};

pub use crate::pages::read::Clock;
use crate::{
    pages::{Unreadable, calendar, read},
    selectors::Pack,
};

/// What a saved file holds.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    /// The conversation list, as HTML
    Inbox,
    /// A message list, as HTML
    Thread,
    /// The JSON behind the conversation list
    InboxResponse,
    /// The JSON behind a message list
    ThreadResponse,
    /// The JSON behind the calendar
    CalendarResponse,
}

#[derive(Debug, thiserror::Error)]
pub enum SavedError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("this looks like an HTML page, not a JSON response")]
    Html,
    #[error("this is not a JSON response")]
    NotJson(#[source] serde_json::Error),
    #[error("the response holds no messages; a page's first response can be empty, so save a later one")]
    NoMessages,
}

/// What the reader for `kind` makes of `text`.
pub fn read(pack: &Pack, kind: Kind, text: &str, clock: Clock) -> Result<Value, SavedError> {
    Ok(match kind {
        Kind::Inbox => json!(read::inbox_html(pack, text, clock)?),
        Kind::Thread => json!(read::thread_html(pack, text, clock)?),
        Kind::InboxResponse => json!(read::inbox_response(&body(text)?)?),
        Kind::ThreadResponse => thread_response(&body(text)?)?,
        Kind::CalendarResponse => calendar_response(&body(text)?)?,
    })
}

fn thread_response(body: &Value) -> Result<Value, SavedError> {
    let thread = read::thread_response(body, None)?;
    if thread.messages.is_empty() { Err(SavedError::NoMessages) } else { Ok(json!(thread)) }
}

fn calendar_response(body: &Value) -> Result<Value, Unreadable> {
    Ok(json!({ "nights": calendar::response::read(body)?.nights }))
}

fn body(text: &str) -> Result<Value, SavedError> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        if text.trim_start().starts_with('<') { SavedError::Html } else { SavedError::NotJson(error) }
    })
}
