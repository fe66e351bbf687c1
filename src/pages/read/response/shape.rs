//! Finding an inbox or a thread by what it holds, for the names above it differ from call to call.

use std::fmt::{Display, Write};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::envelope::refusal;
use crate::pages::Unreadable;

/// Any one of these makes an object a thread.
const THREAD_FIELDS: [&str; 5] =
    ["messageData", "threadContent", "userThreadTags", "participants", "orderedParticipants"];

/// An object in an answer.
pub struct Found<'a> {
    pub value: &'a Value,
    /// The object or list that it lies in.
    pub holder: &'a Value,
    body: &'a Value,
    path: String,
}

impl<'a> Found<'a> {
    /// The objects that `fit`, itself included, without those inside them.
    pub fn outermost(&self, fits: fn(&Value) -> bool) -> Vec<Self> {
        let mut found = Vec::new();
        self.gather(self.value, self.holder, &mut self.path.clone(), fits, &mut found);
        found
    }

    fn gather(
        &self,
        value: &'a Value,
        holder: &'a Value,
        path: &mut String,
        fits: fn(&Value) -> bool,
        found: &mut Vec<Self>,
    ) {
        if value.is_object() && fits(value) {
            return found.push(Self { value, holder, body: self.body, path: path.clone() });
        }
        let mut enter = |key: &dyn Display, child: &'a Value| {
            if child.is_object() || child.is_array() {
                let length = path.len();
                write!(path, ".{key}").expect("a string takes any text");
                self.gather(child, value, path, fits, found);
                path.truncate(length);
            }
        };
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, child)| enter(key, child)),
            Value::Array(items) => items.iter().enumerate().for_each(|(index, child)| enter(&index, child)),
            _ => {}
        }
    }

    pub fn place(&self, path: &str) -> String {
        format!("{}.{path}", self.path).trim_matches('.').to_owned()
    }

    /// The value at a dotted `path`, or with an empty one the whole. The error names the field and
    /// never quotes it, for it may be a guest's text.
    pub fn field<T: DeserializeOwned>(&self, path: &str) -> Result<T, Unreadable> {
        let unreadable = |place: &str, problem: &str| {
            refusal(self.body).unwrap_or_else(|| Unreadable::new(place.trim_end_matches('.'), problem))
        };
        let mut keys = path.split('.').filter(|key| !key.is_empty());
        let value = keys.try_fold(self.value, |value, key| value.get(key));
        let value = value.ok_or_else(|| unreadable(&self.place(path), "not found"))?;
        serde_path_to_error::deserialize(value).map_err(|error| {
            let problem = Some(error.inner().to_string()).filter(|said| said.starts_with("missing field"));
            let place = format!("{}.{}", self.place(path), error.path()).replace(".[", "[");
            unreadable(&place, problem.as_deref().unwrap_or("has a form that we do not know"))
        })
    }
}

fn root(body: &Value) -> Found<'_> {
    Found { value: body, holder: &Value::Null, body, path: String::new() }
}

pub fn inbox(body: &Value) -> Option<Found<'_>> {
    root(body).outermost(|value| value["inboxItems"].is_object()).into_iter().next()
}

/// The threads of an answer, and the stretches of messages that come without one.
pub fn threads(body: &Value) -> Vec<Found<'_>> {
    root(body)
        .outermost(|value| is_segment(value) || THREAD_FIELDS.iter().any(|field| value.get(field).is_some()))
}

/// A stretch of a conversation says what lies beyond it. Search results, scheduled replies and the
/// answer to a send are lists of messages too, and do not.
pub fn is_segment(value: &Value) -> bool {
    value["messages"].is_array() && ["hasOlder", "hasNewer"].iter().any(|field| value.get(field).is_some())
}

/// The error for an answer that lacks `field`: the site's own, or else what the answer seems to be.
pub fn absent(body: &Value, field: &str) -> Unreadable {
    let kind = match threads(body).len() {
        _ if inbox(body).is_some() => "an inbox response",
        0 if body.get("data").is_some() => "the response to another operation",
        0 => "no response of the site",
        1 => "a thread response",
        _ => "a response with several threads",
    };
    refusal(body).unwrap_or_else(|| Unreadable::new(field, format!("not found; this looks like {kind}")))
}
