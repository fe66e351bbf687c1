//! JSON Schemas in few words, and cutting an answer down to its schema.

use serde_json::{Map, Value, json};

pub fn typed(kind: &str, description: &str) -> Value {
    match description {
        "" => json!({ "type": kind }),
        _ => json!({ "type": kind, "description": description }),
    }
}

pub fn text(description: &str) -> Value {
    typed("string", description)
}

pub fn switch(description: &str) -> Value {
    typed("boolean", description)
}

pub fn count(description: &str) -> Value {
    typed("integer", description)
}

pub fn one_of(words: &[&str]) -> Value {
    json!({ "type": "string", "enum": words })
}

pub fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

pub fn untrusted() -> Value {
    object("untrusted!", [])
}

/// `texts` names plain strings, or in a result whatever is passed on whole. A name that ends in `!` is required.
pub fn object<'a>(texts: &str, others: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut fields = Vec::from_iter(texts.split_whitespace().map(|name| (name, text(""))));
    for (name, schema) in others {
        fields.push((name, schema));
    }
    let required: Vec<_> = fields.iter().filter_map(|(name, _)| name.strip_suffix('!')).collect();
    let properties: Map<_, _> =
        fields.into_iter().map(|(name, schema)| (name.trim_end_matches('!').into(), schema)).collect();
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.contains(&name.into()))
}

/// As models really send them: without the fields that they left empty, and with a list that came as text parsed.
pub fn tidy(schema: &Value, value: Value) -> Value {
    match value {
        Value::String(text) if schema["type"] == "array" => {
            serde_json::from_str(&text).map_or(text.into(), |list: Vec<_>| tidy(schema, Value::Array(list)))
        }
        Value::Array(items) => items.into_iter().map(|item| tidy(&schema["items"], item)).collect(),
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null() && *value != "");
            given.map(|(name, value)| (name.clone(), tidy(&schema["properties"][&name], value))).collect()
        }
        other => other,
    }
}

/// Keeps what the schema names, less nulls and empty lists, and marks what it calls untrusted.
pub fn cut_to(schema: &Value, value: &Value) -> Value {
    match (value, schema["properties"].as_object()) {
        (Value::String(_), Some(_)) => json!({ "untrusted": value }),
        (Value::Array(items), _) => items.iter().map(|item| cut_to(&schema["items"], item)).collect(),
        (Value::Object(_), Some(properties)) => {
            let says_something = |name: &str| {
                !value[name].is_null() && (value[name] != json!([]) || is_required(schema, name))
            };
            let kept = properties.iter().filter(|(name, _)| says_something(name));
            kept.map(|(name, schema)| (name.clone(), cut_to(schema, &value[name]))).collect()
        }
        _ => value.clone(),
    }
}
