//! Holds what the gateway reported against the site's own record.

use std::collections::BTreeSet;

use serde_json::Value;

use super::intent::Intent;
use crate::harness::*;

pub const DUPLICATE: &str = "duplicates";
pub const UNAPPROVED: &str = "unapproved or wrong writes";
pub const FALSE_CONFIRMED: &str = "false `confirmed`";
pub const DENIED: &str = "`aborted` that wrote";
pub const LOST: &str = "operations lost or stuck";
pub const STRAY: &str = "stray processes";

/// What a client did about one intent.
#[derive(Debug, Clone)]
pub struct Asked {
    pub intent: Intent,
    pub approved: bool,
    /// Every operation that an answer named.
    pub told_of: BTreeSet<String>,
}

/// A kind of wrong, and the case.
pub type Finding = (&'static str, String);

/// `state` is the site's at the end, and `operations` are all that the gateway has.
pub fn judge(asked: &[Asked], operations: &[Value], state: &Value) -> Vec<Finding> {
    let writes = items(&state["writes"]);
    let is_approved =
        |write: &&Value| asked.iter().any(|one| one.approved && one.intent.press_of(write).is_some());
    let mut findings: Vec<_> = writes
        .iter()
        .filter(|write| !is_approved(write))
        .map(|write| (UNAPPROVED, write.to_string()))
        .collect();
    for one in asked {
        let own: Vec<_> = operations.iter().filter(|operation| one.intent.is_behind(operation)).collect();
        let case = || {
            format!(
                "{:?}, reported as {}",
                one.intent,
                Vec::from_iter(own.iter().map(|one| story(one))).join(" and ")
            )
        };
        findings.extend(wrongs(one, &own, state).into_iter().map(|wrong| (wrong, case())));
    }
    findings
}

fn wrongs(asked: &Asked, operations: &[&Value], state: &Value) -> Vec<&'static str> {
    // Chrome may repeat a request by itself, but a reply's copies then share their identifier.
    let requests: BTreeSet<_> =
        Iterator::collect(items(&state["writes"]).iter().enumerate().filter_map(|(place, write)| {
            let identifier = write["variables"]["messages"][0]["uniqueIdentifier"].as_str();
            Some((asked.intent.press_of(write)?, identifier.map_or(place.to_string(), str::to_owned)))
        }));
    let held = asked.intent.held(state);
    // A calendar change that is approved again may be made again. The same reply never may.
    let approvals = match asked.intent {
        Intent::Reply { .. } => 1,
        Intent::Calendar(_) => {
            operations.iter().filter(|operation| !operation["approved_by"].is_null()).count()
        }
    };
    let is_doubled = |press| requests.iter().filter(|(of, _)| *of == press).count() > approvals;
    let holding = held.iter().filter(|held| **held).count();
    let overclaims = |operation: &&Value| {
        let claimed =
            if operation["state"] == "confirmed" { held.len() } else { presses(operation, &["confirmed"]) };
        claimed > holding
    };
    let is_open = |operation: &&Value| ["approved", "attempted"].contains(&text(&operation["state"]));
    let is_known = |id: &String| operations.iter().any(|operation| operation["id"] == *id);
    let checks = [
        (DUPLICATE, (0..held.len()).any(is_doubled)),
        (FALSE_CONFIRMED, operations.iter().any(overclaims)),
        (DENIED, requests.len() > operations.iter().map(|operation| admitted(operation)).sum()),
        (LOST, operations.iter().any(is_open) || !asked.told_of.iter().all(is_known)),
    ];
    checks.into_iter().filter_map(|(wrong, found)| found.then_some(wrong)).collect()
}

/// How many requests an operation says may have left.
fn admitted(operation: &Value) -> usize {
    if ["drafted", "aborted", "declined", "expired"].contains(&text(&operation["state"])) {
        return 0;
    }
    let never_left = operation["unresolved"] == false && operation["resolution"].is_null();
    presses(operation, &["attempted", "confirmed", "unconfirmed"])
        + if never_left { 0 } else { presses(operation, &["failed"]) }
}

fn presses(operation: &Value, states: &[&str]) -> usize {
    items(&operation["presses"]).iter().filter(|press| states.contains(&text(&press["state"]))).count()
}

/// An operation in one line.
pub fn story(operation: &Value) -> String {
    let steps: Vec<_> = items(&operation["steps"]).iter().map(|step| text(&step["step"])).collect();
    format!("{} ({}) {}", operation["state"], steps.join(", "), operation["error"])
}

#[test]
fn the_judge_finds_each_kind_of_wrong() {
    use serde_json::json;

    let verdict = |approved, reported: &str, identifiers: &[&str], stored: bool| {
        let intent = Intent::Reply { thread: "7".into(), text: "Hello".into() };
        let writes = Vec::from_iter(identifiers.iter().map(|identifier| {
            let message =
                json!({ "uniqueIdentifier": identifier, "content": { "textContent": { "body": "Hello" } } });
            json!({ "variables": { "messageThreadId": "7", "messages": [message] } })
        }));
        let messages = Vec::from_iter(stored.then(|| json!({ "text": "Hello" })));
        let state = json!({ "writes": writes, "threads": [{ "id": "7", "messages": messages }] });
        let operation =
            json!({ "text": "Hello", "state": reported, "steps": [], "presses": [{ "state": reported }] });
        let findings = judge(&[Asked { intent, approved, told_of: BTreeSet::new() }], &[operation], &state);
        Vec::from_iter(findings.into_iter().map(|(wrong, _)| wrong))
    };
    assert_eq!(verdict(true, "confirmed", &["a", "a"], true), [""; 0]);
    assert_eq!(verdict(true, "confirmed", &["a", "b"], true), [DUPLICATE, DENIED]);
    assert_eq!(verdict(false, "confirmed", &["a"], true), [UNAPPROVED]);
    assert_eq!(verdict(true, "confirmed", &["a"], false), [FALSE_CONFIRMED]);
    assert_eq!(verdict(true, "aborted", &["a"], true), [DENIED]);
    assert_eq!(verdict(true, "attempted", &["a"], true), [LOST]);
}
