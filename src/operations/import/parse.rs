//! Reading a saved page, response or export, with the readers that the service uses.

use std::cell::OnceCell;

use clap::ValueEnum;
use serde_json::{Value, json};

pub use crate::pages::read::Clock;
use crate::{
    domain::{FeedEvent, NightState, Reservation, sort_by_check_in, unread_texts},
    pages::{Unreadable, calendar, read},
    selectors::Pack,
};

/// The JSON parser's own limit.
const DEEPEST_JSON: usize = 127;

/// What a saved file holds.
#[derive(Debug, Clone, Copy, ValueEnum)]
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
    /// The reservations table, as HTML
    Reservations,
    /// The JSON behind the reservations table
    ReservationsResponse,
    /// The page of listings, as HTML
    Listings,
    /// The reservations export
    ReservationsCsv,
    /// A listing's calendar feed
    Ical,
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Inbox => "the inbox",
            Self::Thread => "a thread",
            Self::InboxResponse => "an inbox response",
            Self::ThreadResponse => "a JSON response with a thread",
            Self::CalendarResponse => "a calendar response",
            Self::Reservations => "the reservations table",
            Self::ReservationsResponse => "a reservations response",
            Self::Listings => "the listings",
            Self::ReservationsCsv => "a reservations export in CSV",
            Self::Ical => "an iCal feed",
        }
    }

    fn is_html(self) -> bool {
        matches!(self, Self::Inbox | Self::Thread | Self::Reservations | Self::Listings)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("this looks like {0}")]
    OtherKind(String),
    #[error("the file is empty")]
    Empty,
    #[error("this is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")")]
    NotText,
    #[error("this is not a JSON response")]
    NotJson(#[source] serde_json::Error),
    #[error("the response holds no messages; a page's first response can be empty, so save a later one")]
    NoMessages,
}

/// A file's bytes as text.
pub fn text(bytes: &[u8]) -> Result<String, ParseError> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, _, true) => Err(ParseError::NotText),
        (text, ..) if text.trim().is_empty() => Err(ParseError::Empty),
        (text, ..) => Ok(text.into_owned()),
    }
}

/// What the reader for `kind` makes of `text`. If it fails and another reader does not, the error says so.
pub fn read(pack: &Pack, kind: Kind, text: &str, clock: Clock) -> Result<Value, ParseError> {
    let parsed = OnceCell::new();
    read_as(pack, kind, text, &parsed, clock).map_err(|error| {
        if matches!(&error, ParseError::Unreadable(unreadable) if unreadable.is_past_limit()) {
            return error;
        }
        let fits =
            Kind::value_variants().iter().find(|other| read_as(pack, **other, text, &parsed, clock).is_ok());
        let other = fits.and_then(|other| Some((other.noun(), other.to_possible_value()?)));
        match (other, text.trim_start().chars().next()) {
            (Some((noun, name)), first) => {
                let form = match first {
                    Some('<') if !kind.is_html() => "an HTML page with ",
                    _ => "",
                };
                ParseError::OtherKind(format!("{form}{noun}; read it with `parse {}`", name.get_name()))
            }
            (None, Some('<')) if !kind.is_html() => {
                ParseError::OtherKind(format!("an HTML page, not {}", kind.noun()))
            }
            (None, Some('{')) if matches!(kind, Kind::ReservationsCsv | Kind::Ical) => {
                ParseError::OtherKind(format!("a JSON response, not {}", kind.noun()))
            }
            _ => error,
        }
    })
}

/// What the reader for `kind` alone makes of `text`. All readers of HTML share the one page in `parsed`.
fn read_as(
    pack: &Pack,
    kind: Kind,
    text: &str,
    parsed: &OnceCell<Result<read::Html, Unreadable>>,
    clock: Clock,
) -> Result<Value, ParseError> {
    let page = || parsed.get_or_init(|| read::document(text)).as_ref().map_err(Unreadable::clone);
    Ok(match kind {
        Kind::Inbox => json!(read::inbox_in(pack, page()?, clock)?),
        Kind::Thread => json!(read::thread_in(pack, page()?, &[], clock)?),
        Kind::InboxResponse => json!(read::inbox_response(&body(text)?)?),
        Kind::ThreadResponse => thread_response(&body(text)?)?,
        Kind::CalendarResponse => calendar_response(&body(text)?)?,
        Kind::Reservations => bookings(read::reservations_in(pack, page()?, text, clock.day_first)?),
        Kind::ReservationsResponse => bookings(read::reservations_response(pack, &body(text)?)?.bookings),
        Kind::Listings => json!({ "listings": calendar::read::listings_in(pack, page()?)? }),
        Kind::ReservationsCsv => bookings(read::reservations_csv(pack, text, clock.day_first)?),
        Kind::Ical => spans(&read::ical(pack, text)?),
    })
}

fn bookings(mut bookings: Vec<Reservation>) -> Value {
    sort_by_check_in(&mut bookings);
    let mut notes = unread_texts(&bookings);
    notes.extend(bookings.is_empty().then(|| "the file lists no reservations".into()));
    json!({ "bookings": bookings, "notes": notes })
}

fn spans(events: &[FeedEvent]) -> Value {
    let span = |event: &FeedEvent| {
        let state = if event.reserved { NightState::Booked } else { NightState::Blocked };
        json!({ "from": event.from, "to": event.to, "state": state, "reservation_id": event.reservation_id })
    };
    let notes = Vec::from_iter(events.is_empty().then_some("the feed has no events"));
    json!({ "spans": events.iter().map(span).collect::<Value>(), "notes": notes })
}

fn thread_response(body: &Value) -> Result<Value, ParseError> {
    let thread = read::thread_response(body, None)?;
    if thread.messages.is_empty() { Err(ParseError::NoMessages) } else { Ok(json!(thread)) }
}

fn calendar_response(body: &Value) -> Result<Value, Unreadable> {
    Ok(json!({ "nights": calendar::read::response(body, &"0".parse().expect("digits are an id"))?.nights }))
}

fn body(text: &str) -> Result<Value, ParseError> {
    serde_json::from_str(text).map_err(|error| {
        if error.to_string().starts_with("recursion limit") {
            Unreadable::past_limit(format!("the JSON nests more than {DEEPEST_JSON} deep")).into()
        } else {
            ParseError::NotJson(error)
        }
    })
}
