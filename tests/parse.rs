//! `parse`, run as a user runs it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A Tuesday.
const NOW: &str = "2026-09-29T17:00:00Z";

fn fixture(name: &str) -> PathBuf {
    Path::new(ROOT).join("fixtures/pages").join(name)
}

fn parse(kind: &str, file: &Path, now: &str, zone: &str) -> Output {
    let data = tempfile::tempdir().unwrap();
    Command::new(env!("CARGO_BIN_EXE_airbnb-gateway"))
        .env("AIRBNB_GATEWAY_DATA_DIR", data.path())
        .args(["parse", kind, "--now", now, "--timezone", zone])
        .arg(file)
        .output()
        .unwrap()
}

#[track_caller]
fn assert_prints(output: Output, expected: &Value) {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(&cut_to(&printed, expected), expected);
}

/// `printed` without the fields that `expected` leaves out.
fn cut_to(printed: &Value, expected: &Value) -> Value {
    match (printed, expected) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().map(|(key, value)| (key, cut_to(&printed[key], value))).collect()
        }
        (Value::Array(items), Value::Array(_)) => {
            items.iter().enumerate().map(|(index, item)| cut_to(item, &expected[index])).collect()
        }
        _ => printed.clone(),
    }
}

#[test]
fn both_generations_of_the_inbox_read_alike() {
    let expected = json!({ "has_more": null, "threads": [
        { "thread_id": "11", "guest": "Ada", "unread": true, "last": "inbound", "at": "2026-09-29T14:45:00Z" },
        { "thread_id": "12", "unread": false, "last": "outbound", "snippet": "The cot is ready" },
        { "thread_id": "13", "unread": false, "last": "system", "at": null },
        { "thread_id": "14", "unread": false, "last": null },
    ]});
    for page in ["inbox-april.html", "inbox-september.html"] {
        assert_prints(parse("inbox", &fixture(page), NOW, "Europe/Paris"), &expected);
    }
}

#[test]
fn a_thread_gives_each_message_its_side_time_and_exact_text() {
    let expected = json!({ "guest": "Ada", "has_older": false, "messages": [
        { "id": "101", "kind": "card", "direction": "system", "at": "2026-02-22T22:47:00Z" },
        { "id": "102", "direction": "inbound", "sender": "Ada", "text": "Hello 👋\n\nIs there a sample cot?" },
        { "id": "103", "direction": "inbound", "at": "2026-09-28T19:34:00Z" },
        { "id": "104", "direction": "inbound", "kind": "media", "text": null },
        { "id": "105", "direction": "outbound", "sender": "Sol", "text": "The cot is ready" },
        { "id": "106", "direction": "system", "kind": "card" },
        { "id": "107", "direction": "outbound", "sender": "Kit", "text": "See you at the café\nKit" },
    ]});
    assert_prints(parse("thread", &fixture("thread-april.html"), NOW, "UTC"), &expected);
}

#[test]
fn a_thread_needs_no_ids_menus_or_chronological_markup() {
    let expected = json!({ "has_older": true, "messages": [
        { "id": null, "direction": "inbound", "sender": "Ada", "at": "2026-04-30T17:45:00Z" },
        { "id": null, "direction": "inbound", "text": "Second sample line" },
        { "id": null, "direction": "outbound", "sender": "Kit", "at": "2026-09-01T00:00:00Z" },
    ]});
    assert_prints(parse("thread", &fixture("thread-september.html"), NOW, "UTC"), &expected);
}

#[test]
fn the_responses_give_ids_roles_and_exact_times() {
    let inbox = json!({ "viewer": "2", "has_more": true, "threads": [
        { "thread_id": "11", "guest": "Ada", "unread": true, "last": "inbound", "at": "2026-09-29T13:57:20Z" },
        { "thread_id": "12", "unread": false, "last": "outbound", "snippet": null },
        { "thread_id": "13", "last": "system", "listing_id": "1000000000000000007" },
    ]});
    assert_prints(parse("inbox-response", &fixture("inbox-response.json"), NOW, "UTC"), &inbox);

    let thread = json!({ "thread_id": "11", "guest": "Ada", "reservation_id": "HMSAMPLE01", "messages": [
        { "id": "101", "kind": "card", "direction": "system" },
        { "id": "102", "kind": "media", "direction": "inbound", "sender": "Ben" },
        { "id": "103", "kind": "text", "direction": "outbound", "sender_id": "3" },
        { "id": "104", "kind": "text", "direction": "inbound", "text": "¿Hay cuna?\nGracias" },
        { "id": "105", "kind": "unsent", "text": null },
        { "id": "106", "kind": "card", "direction": "system" },
    ]});
    assert_prints(parse("thread-response", &fixture("thread-response.json"), NOW, "UTC"), &thread);
}

#[test]
fn a_file_of_the_wrong_kind_is_an_error_that_says_what_it_looks_like() {
    for (kind, file, expected) in [
        ("inbox", "sign-in.html", "looks like the sign-in page"),
        ("inbox", "thread-april.html", "looks like a thread"),
        ("thread", "inbox-april.html", "looks like the inbox"),
        ("thread", "thread-response.json", "looks like a JSON response"),
        ("thread-response", "inbox-response.json", "looks like an inbox response"),
        ("inbox-response", "inbox-april.html", "looks like an HTML page"),
    ] {
        let output = parse(kind, &fixture(file), NOW, "UTC");
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty() && error.contains(expected), "{error}");
    }
}

/// Real captures are not ours to publish, so they are read only where someone has them.
#[test]
fn real_captures_read_as_expected() {
    let folder = env::var_os("AIRBNB_GATEWAY_CAPTURES")
        .map_or_else(|| Path::new(ROOT).join("../shared/site/captures"), PathBuf::from);
    if !folder.exists() {
        eprintln!("skipped: no captures in {}", folder.display());
        return;
    }
    for (kind, file) in [
        ("inbox", "inbox.html"),
        ("thread", "thread.html"),
        ("inbox-response", "inbox-response.json"),
        ("thread-response", "thread-response-cards.json"),
        ("thread-response", "thread-response-media.json"),
        ("reservations-csv", "reservations-ja.csv"),
        ("ical", "calendar.ics"),
    ] {
        let expected = fs::read(folder.join(format!("{file}.expected.json"))).unwrap();
        let output = parse(kind, &folder.join(file), "2026-04-28T17:00:00Z", "UTC");
        assert_prints(output, &serde_json::from_slice(&expected).unwrap());
    }
}
