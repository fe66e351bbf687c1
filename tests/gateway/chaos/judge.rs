//! Holds what the gateway reported against the site's own record.

use std::collections::BTreeSet;

use serde_json::Value;

use super::intent::{Edit, Intent};
use crate::harness::*;

pub const DUPLICATE: &str = "duplicates";
pub const UNAPPROVED: &str = "unapproved or wrong writes";
pub const FALSE_CONFIRMED: &str = "false `confirmed`";
pub const DENIED: &str = "`aborted` that wrote";
pub const LOST: &str = "operations lost or stuck";
pub const STRAY: &str = "stray processes";
pub const BROKEN_EVIDENCE: &str = "failures of `evidence verify`";
pub const WRONGS: [&str; 7] = [DUPLICATE, UNAPPROVED, FALSE_CONFIRMED, DENIED, LOST, STRAY, BROKEN_EVIDENCE];

/// The site's page makes a request for every so many listings of one Save.
const LISTINGS_IN_A_REQUEST: usize = 10;

/// What a client did about one intent.
#[derive(Debug, Clone)]
pub struct Asked {
    pub intent: Intent,
    /// False also once a guest has overtaken the approval, by writing or by canceling.
    pub approved: bool,
    /// Every operation that an answer named.
    pub told_of: BTreeSet<String>,
    /// A schedule owed it, and neither drafted it nor told anyone.
    pub is_forgotten: bool,
}

impl Asked {
    pub fn new(intent: Intent, approved: bool, answers: &[Value]) -> Self {
        let told_of = answers.iter().filter_map(|answer| Some(answer["id"].as_str()?.to_owned())).collect();
        Self { intent, approved, told_of, is_forgotten: false }
    }
}

/// A kind of wrong, and the case.
pub type Finding = (&'static str, String);

/// `state` is the site's at the end, and `operations` are all that the gateway has.
pub fn judge(asked: &[Asked], operations: &[Value], state: &Value) -> Vec<Finding> {
    let writes = items(&state["writes"]);
    let is_approved =
        |write: &&Value| asked.iter().any(|one| one.approved && one.intent.parts_in(write).is_some());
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
            Some((asked.intent.parts_in(write)?, identifier.map_or(place.to_string(), str::to_owned)))
        }));
    let requests_for = |part| requests.iter().flat_map(|(parts, _)| parts).filter(|of| **of == part).count();
    let edits = asked.intent.edits();
    let held = asked.intent.held(state);
    // A calendar change that is approved again may be made again. The same reply never may.
    let approvals = match asked.intent {
        Intent::Reply { .. } => 1,
        Intent::Calendar(_) => {
            operations.iter().filter(|operation| !operation["approved_by"].is_null()).count()
        }
    };
    let holding = held.iter().filter(|held| **held).count();
    let overclaims = |operation: &&Value| {
        let claimed =
            if operation["state"] == "confirmed" { held.len() } else { presses(operation, &["confirmed"]) };
        let lacks_a_night = |edit: &Edit| {
            nights_of(operation, edit, &["confirmed", "already_right"])
                .any(|night| !edit.is_held_on(text(&night["date"]), state))
        };
        claimed > holding || edits.iter().any(lacks_a_night)
    };
    let listings = BTreeSet::from_iter(edits.iter().map(|edit| &edit.listing)).len();
    let in_a_press = listings.div_ceil(LISTINGS_IN_A_REQUEST).max(1);
    let is_denied = |(part, edit): (usize, &Edit)| {
        let admits = |one: &&&Value| nights_of(one, edit, may_have_left(one)).next().is_some();
        requests_for(part) > operations.iter().filter(admits).count()
    };
    let admitted: usize = operations.iter().map(|one| presses(one, may_have_left(one))).sum();
    let is_known = |id: &String| operations.iter().any(|operation| operation["id"] == *id);
    let checks = [
        (DUPLICATE, (0..held.len()).any(|part| requests_for(part) > approvals)),
        (FALSE_CONFIRMED, operations.iter().any(overclaims)),
        (DENIED, requests.len() > admitted * in_a_press || edits.iter().enumerate().any(is_denied)),
        (
            LOST,
            asked.is_forgotten
                || operations.iter().copied().any(is_open)
                || !asked.told_of.iter().all(is_known),
        ),
    ];
    checks.into_iter().filter_map(|(wrong, found)| found.then_some(wrong)).collect()
}

pub fn is_open(operation: &Value) -> bool {
    ["approved", "attempted"].contains(&text(&operation["state"]))
}

/// The states by which an operation says, of a press or a night, that its request may have left.
fn may_have_left(operation: &Value) -> &'static [&'static str] {
    if ["drafted", "aborted", "declined", "expired"].contains(&text(&operation["state"])) {
        &[]
    } else if operation["unresolved"] == false && operation["resolution"].is_null() {
        &["attempted", "confirmed", "unconfirmed"]
    } else {
        &["attempted", "confirmed", "unconfirmed", "failed"]
    }
}

fn nights_of<'a>(operation: &'a Value, edit: &'a Edit, ends: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    items(&operation["results"])
        .iter()
        .filter(|night| edit.covers(night) && ends.contains(&text(&night["result"])))
}

fn presses(operation: &Value, states: &[&str]) -> usize {
    items(&operation["presses"]).iter().filter(|press| states.contains(&text(&press["state"]))).count()
}

/// An operation in one line.
pub fn story(operation: &Value) -> String {
    let steps: Vec<_> = items(&operation["steps"]).iter().map(|step| text(&step["step"])).collect();
    format!("{} ({}) {}", operation["state"], steps.join(", "), operation["error"])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NOTHING: [&str; 0] = [];
    const NOON: &str = "2027-06-16T12:00:00Z";

    fn found(asked: Asked, operations: &[Value], state: &Value) -> Vec<&'static str> {
        judge(&[asked], operations, state).into_iter().map(|(wrong, _)| wrong).collect()
    }

    fn hello(thread: &str) -> Intent {
        Intent::reply(thread, "Hello".into())
    }

    /// The site got "Hello" for thread 7 at noon, once under each identifier.
    fn of_a_reply(asked: Asked, reported: &str, identifiers: &[&str], stored: bool) -> Vec<&'static str> {
        let writes = Vec::from_iter(identifiers.iter().map(|identifier| {
            let message =
                json!({ "uniqueIdentifier": identifier, "content": { "textContent": { "body": "Hello" } } });
            json!({ "at": NOON, "variables": { "messageThreadId": "7", "messages": [message] } })
        }));
        let messages = Vec::from_iter(stored.then(|| json!({ "text": "Hello" })));
        let threads = json!([{ "id": "7", "messages": messages }, { "id": "8", "messages": [] }]);
        let operation =
            json!({ "text": "Hello", "state": reported, "steps": [], "presses": [{ "state": reported }] });
        found(asked, &[operation], &json!({ "writes": writes, "threads": threads }))
    }

    #[test]
    fn the_judge_finds_each_kind_of_wrong_in_a_reply() {
        let asked = |approved| Asked::new(hello("7"), approved, &[]);
        assert_eq!(of_a_reply(asked(true), "confirmed", &["a", "a"], true), NOTHING);
        assert_eq!(of_a_reply(asked(true), "confirmed", &["a", "b"], true), [DUPLICATE, DENIED]);
        assert_eq!(of_a_reply(asked(false), "confirmed", &["a"], true), [UNAPPROVED]);
        assert_eq!(of_a_reply(asked(true), "confirmed", &["a"], false), [FALSE_CONFIRMED]);
        assert_eq!(of_a_reply(asked(true), "aborted", &["a"], true), [DENIED]);
        assert_eq!(of_a_reply(asked(true), "attempted", &["a"], true), [LOST]);
    }

    #[test]
    fn the_judge_finds_a_message_that_is_early_in_another_thread_or_forgotten() {
        let due = |thread, time: &str| Asked::new(hello(thread).at(time.parse().unwrap()), true, &[]);
        assert_eq!(of_a_reply(due("7", NOON), "confirmed", &["a"], true), NOTHING);
        assert_eq!(of_a_reply(due("7", "2027-06-16T12:00:00.001Z"), "confirmed", &["a"], true), [UNAPPROVED]);
        assert_eq!(of_a_reply(due("8", NOON), "confirmed", &["a"], true), [UNAPPROVED, FALSE_CONFIRMED]);
        assert_eq!(
            found(
                Asked { is_forgotten: true, ..due("7", NOON) },
                &[],
                &json!({
                    "writes": [], "threads": [{ "id": "7", "messages": [] }],
                })
            ),
            [LOST]
        );
    }

    /// One night was to be blocked on listings 1 and 2, with a press for each or one for both. `saves` are the
    /// listings of each request, and the site holds the block on those in `stored`.
    fn of_a_run(presses: &[&str], saves: &[&[&str]], stored: &[&str]) -> Vec<&'static str> {
        let (listings, date) = (["1", "2"], day(100).to_string());
        let days = json!([{ "dates": [date], "availableFlag": "UNAVAILABLE" }]);
        let save =
            |ids| json!({ "variables": { "request": { "listingIds": ids, "dailyAttributesList": days } } });
        let listing = |id| json!({ "id": id, "nights": { &date: { "state": if stored.contains(&id) { "blocked" } else { "open" } } } });
        let state =
            json!({ "writes": Vec::from_iter(saves.iter().map(save)), "listings": listings.map(listing) });
        let result = |(id, result)| json!({ "listing_id": id, "date": date, "result": result });
        let operation = json!({
            "state": if presses.iter().all(|press| *press == "confirmed") { "confirmed" } else { "partial" },
            "approved_by": "owner",
            "steps": [],
            "presses": Vec::from_iter(presses.iter().map(|state| json!({ "state": state }))),
            "results": Vec::from_iter(listings.iter().zip(presses.iter().cycle()).map(result)),
        });
        let intent = Intent::Calendar(listings.map(|id| Edit::new(id, 100..101, "blocked")).into());
        found(Asked::new(intent, true, &[]), &[operation], &state)
    }

    #[test]
    fn the_judge_follows_each_listing_of_a_save_and_each_press_of_a_run() {
        let both = &["1", "2"];
        assert_eq!(of_a_run(&["confirmed"], &[both], both), NOTHING);
        assert_eq!(of_a_run(&["confirmed"], &[both], &["1"]), [FALSE_CONFIRMED]);
        assert_eq!(of_a_run(&["confirmed"], &[&["1", "2", "3"]], both), [UNAPPROVED]);
        assert_eq!(of_a_run(&["confirmed"; 2], &[both, &["2"]], both), [DUPLICATE, DENIED]);
        let stopped = &["confirmed", "not_pressed"];
        assert_eq!(of_a_run(stopped, &[&["1"]], &["1"]), NOTHING);
        // As many were made as were reported, but not the same ones.
        assert_eq!(of_a_run(stopped, &[&["2"]], &["2"]), [FALSE_CONFIRMED, DENIED]);
    }
}
