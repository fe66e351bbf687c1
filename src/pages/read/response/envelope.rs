//! What all responses share: errors, ids, connections and tags.

use std::str::FromStr;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

use crate::{
    domain::{ListingId, ReservationStatus},
    pages::Unreadable,
};

/// The messages of a GraphQL `errors` array, which can come with HTTP 200.
pub fn site_errors(body: &Value) -> Option<String> {
    let errors = body.get("errors")?.as_array().filter(|errors| !errors.is_empty())?;
    let messages =
        errors.iter().map(|error| error["message"].as_str().unwrap_or("an error without a message"));
    Some(messages.collect::<Vec<_>>().join("; "))
}

/// The digits of an id, given as they are or as the base64 of `Kind:<digits>`.
pub fn plain_id(id: &str) -> Option<String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    if is_digits(id) {
        return Some(id.to_owned());
    }
    let decoded = String::from_utf8(STANDARD_NO_PAD.decode(id.trim_end_matches('=')).ok()?).ok()?;
    let (_, digits) = decoded.split_once(':')?;
    is_digits(digits).then(|| digits.to_owned())
}

/// The site's own account of why a response holds less than it should.
pub fn refusal(body: &Value) -> Option<Unreadable> {
    site_errors(body).map(|errors| Unreadable::new("errors", format!("the site answered: {errors}")))
}

/// An id or a count of milliseconds, in any of the forms that the site writes digits in.
pub struct Digits<T>(pub T);

impl<'de, T: FromStr> Deserialize<'de> for Digits<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let digits = match Value::deserialize(from)? {
            Value::String(text) => plain_id(&text),
            other => other.as_u64().map(|number| number.to_string()),
        };
        digits.and_then(|digits| digits.parse().ok()).map(Self).ok_or_else(|| D::Error::custom("not digits"))
    }
}

#[derive(Deserialize)]
pub struct Connection<T> {
    edges: Vec<Edge<T>>,
}

#[derive(Deserialize)]
struct Edge<T> {
    node: T,
}

impl<T> Connection<T> {
    pub fn nodes(&self) -> impl Iterator<Item = &T> {
        self.edges.iter().map(|edge| &edge.node)
    }

    pub fn into_nodes(self) -> impl Iterator<Item = T> {
        self.edges.into_iter().map(|edge| edge.node)
    }
}

#[derive(Deserialize)]
pub struct Tags(Vec<Tag>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tag {
    user_thread_tag_name: String,
    additional_values: Option<Vec<String>>,
}

impl Tags {
    pub fn unread(&self) -> bool {
        self.get("unread").is_some()
    }

    /// The thread's listing, unless it has several.
    pub fn listing(&self) -> Option<ListingId> {
        match self.get("stay_listing_ids")?.additional_values.as_deref()? {
            [id] => id.parse().ok(),
            _ => None,
        }
    }

    /// The stage of the thread's reservation, unless it has several.
    pub fn stage(&self) -> Option<ReservationStatus> {
        let [stage] = self.get("trip_stages")?.additional_values.as_deref()? else { return None };
        match stage.as_str() {
            // The one value that no capture shows.
            "RESERVATION_REQUESTS" => Some(ReservationStatus::Requested),
            "UPCOMING_RESERVATIONS" => Some(ReservationStatus::Confirmed),
            "CURRENTLY_HOSTING" => Some(ReservationStatus::Current),
            "PAST_RESERVATIONS" => Some(ReservationStatus::Completed),
            "CANCELED_RESERVATIONS" => Some(ReservationStatus::Canceled),
            _ => None,
        }
    }

    fn get(&self, name: &str) -> Option<&Tag> {
        self.0.iter().find(|tag| tag.user_thread_tag_name == name)
    }
}
