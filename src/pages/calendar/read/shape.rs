//! Finds data by what it holds, since the names above it differ between a response and the HTML's first data.

use serde_json::Value;

/// The first object, at any depth, in which `key` is not null.
pub(super) fn holder_of<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        Value::Object(_) if !value[key].is_null() => Some(value),
        Value::Object(fields) => fields.values().find_map(|field| holder_of(field, key)),
        Value::Array(items) => items.iter().find_map(|item| holder_of(item, key)),
        _ => None,
    }
}
