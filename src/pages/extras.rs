//! Changes that can ride along in a write's body, beside the approved one.

use serde_json::Value;

/// Parts of field names. A body holds much that changes nothing, such as `isCalendarV2`, so a
/// field is not suspect merely for being unknown.
const CHANGES: [&str; 9] = [
    "note",
    "ruleset",
    "smartpricing",
    "minnights",
    "maxnights",
    "promotion",
    "discount",
    "attachment",
    "media",
];

/// The name of a field, at any depth, that sets something which no approval can name.
pub fn extra_change(value: &Value) -> Option<&str> {
    match value {
        Value::Array(items) => items.iter().find_map(extra_change),
        Value::Object(fields) => fields.iter().find_map(|(name, value)| {
            let folded = name.to_lowercase();
            let is_change = CHANGES.iter().any(|part| folded.contains(part)) && is_set(value);
            if is_change { Some(name.as_str()) } else { extra_change(value) }
        }),
        _ => None,
    }
}

/// An empty text counts: it erases a note.
fn is_set(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
        && value.as_array().is_none_or(|items| !items.is_empty())
}
