//! Names a call to Chrome by its place in the code. Polling repeats a call any number of times,
//! and ids and dates differ from write to write, so neither is part of the name.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

static SCRIPT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"exported (\w+)").unwrap());
static OPERATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"/api/v3/(\w+)").unwrap());

/// `addresses` are those of the page's requests, by id. Starting and closing Chrome have no name.
pub fn of(call: &Value, addresses: &HashMap<String, String>) -> Option<String> {
    let (method, parameters) = (call["method"].as_str()?, &call["params"]);
    let detail = match method {
        "Target.setDiscoverTargets" | "Browser.close" => return None,
        "Runtime.callFunctionOn" => {
            let script = SCRIPT.captures_iter(parameters["functionDeclaration"].as_str()?).last();
            let sought = parameters["arguments"][0]["value"]["candidates"][0].as_str().unwrap_or_default();
            format!("{} {sought}", script.map_or(String::new(), |found| found[1].into()))
        }
        _ if parameters["requestId"].is_string() => {
            let address = addresses.get(&parameters["requestId"].to_string())?;
            let other = if address.contains("/tracking/") { "tracking" } else { "the document" };
            OPERATION.captures(address).map_or(other.into(), |found| found[1].into())
        }
        "Page.navigate" => parameters["url"].as_str()?.to_owned(),
        _ => parameters["type"].as_str().unwrap_or_default().to_owned(),
    };
    let whole_chrome = if call["sessionId"].is_null() { " (Chrome)" } else { "" };
    Some(
        format!("{method}{whole_chrome} {}", detail.replace(|c: char| c.is_ascii_digit(), ""))
            .trim()
            .to_owned(),
    )
}
