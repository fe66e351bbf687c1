//! The OpenAPI document, against the published one.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::*;

const PUBLISHED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");

fn published() -> Value {
    serde_json::from_slice(&std::fs::read(PUBLISHED).unwrap()).unwrap()
}

/// Every route, parameter, field, type and word of a list, each by the way to it.
fn promises(part: &Value, way: &str) -> BTreeSet<String> {
    match part {
        Value::Object(fields) => {
            let is_prose = |name: &str, value: &Value| {
                value.is_string() && ["description", "summary", "version"].contains(&name)
            };
            let kept = fields.iter().filter(|(name, value)| !is_prose(name, value));
            kept.flat_map(|(name, value)| promises(value, &format!("{way} {name}")))
                .chain([way.into()])
                .collect()
        }
        Value::Array(items) => items
            .iter()
            .flat_map(|item| promises(item, &format!("{way}{}", item["name"].as_str().unwrap_or(""))))
            .collect(),
        word => [format!("{way} {word}")].into(),
    }
}

fn lost(earlier: &Value, now: &Value) -> Vec<String> {
    promises(earlier, "").difference(&promises(now, "")).cloned().collect()
}

/// After adding a route or a field, run `UPDATE_OPENAPI=1 cargo test openapi`. That excuses no removal,
/// which would break someone's program.
#[tokio::test]
async fn the_document_is_the_published_one() {
    let served = World::new().get("/openapi.json").await.body;
    assert_eq!(lost(&published(), &served), [""; 0]);
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(PUBLISHED, format!("{served:#}\n")).unwrap();
    }
    assert!(served == published(), "docs/openapi.json differs");
    for reference in served.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(served.pointer(pointer).is_some(), "{pointer} is not defined");
    }
}

#[test]
fn a_removed_route_or_field_is_noticed_and_an_added_one_is_no_loss() {
    for (holder, name) in [("/paths", "/health"), ("/components/schemas/Screenshot/properties", "node")] {
        let mut smaller = published();
        smaller.pointer_mut(holder).unwrap().as_object_mut().unwrap().remove(name).unwrap();
        assert!(lost(&published(), &smaller).iter().any(|promise| promise.ends_with(name)));
        assert_eq!(lost(&smaller, &published()), [""; 0]);
    }
}
