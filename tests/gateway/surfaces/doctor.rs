//! `doctor`, overrides and suspension.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// As a host would write it, from what is left of the markup.
const MENDED: &str = r#"
[[thread.message]]
css = '[role="group"][aria-label][tabindex]'
grade = "A"
seen = "my own account"

[[composer.box]]
css = '[role="textbox"][aria-label="Write a message..."]'
grade = "A"
seen = "my own account"

[[composer.send]]
css = 'button[aria-label="Send"]'
grade = "A"
seen = "my own account"
"#;

/// Whether it succeeded, and the first account's checkup.
pub fn doctor(world: &World, flags: &[&str]) -> (bool, Value) {
    let output = world.try_run(&[&["doctor", "--json"], flags].concat());
    let printed: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    (output.status.success(), printed.pointer("/accounts/0").unwrap_or(&printed).clone())
}

pub fn entries<'a>(checkup: &'a Value, result: &str) -> Vec<&'a str> {
    let entries = items(&checkup["entries"]).iter();
    entries.filter(|entry| entry["result"] == result).map(|entry| text(&entry["entry"])).collect()
}

#[tokio::test]
async fn doctor_finds_every_control_beside_the_service_and_its_bundle_holds_nothing_private() {
    let world = World::new();
    let truth = world.site.state().await;
    world.get("/tools/airbnb/listings").await.is("ok");
    world.site.faults(json!({ "side_writes": true })).await;
    let file = world.dir().join("bundle.json");
    let (is_healthy, checkup) = doctor(&world, &["--bundle", file.to_str().unwrap()]);
    assert!(is_healthy, "{:#} {:?}", checkup["pages"], entries(&checkup, "missing"));
    assert_eq!(each(&checkup["pages"], "state"), ["ok"; 7]);
    assert_eq!(
        (each(&checkup["writes"], "possible"), &checkup["person"]),
        (vec![json!(true); 3], &truth["viewer"]["id"])
    );
    for control in ["composer.send", "panel.save", "listing.block", "price_form.submit", "reservations.next"]
    {
        assert!(entries(&checkup, "found").contains(&control), "{control}");
    }
    assert!(json!(each(&checkup["pages"], "blocked_requests")).to_string().contains("ViaductUpsertUserTags"));
    assert_eq!(each(&checkup["pages"], "unknown_requests"), vec![json!([]); 7]);
    assert!(entries(&checkup, "not_seen").contains(&"operation.send"));
    world.assert_no_trace(&truth).await;
    world.get("/tools/airbnb/listings").await.is("ok");

    let bundle = fs::read_to_string(file).unwrap();
    assert!(
        ["calendar-day-0-0-0-0", "messaging-composebar", "createdAtMs"]
            .iter()
            .all(|kept| bundle.contains(kept))
    );
    let messages = items(&truth["threads"]).iter().flat_map(|thread| each(&thread["messages"], "text"));
    let fields = [
        ("threads", "id"),
        ("threads", "guest"),
        ("listings", "id"),
        ("listings", "name"),
        ("reservations", "code"),
    ];
    let private = fields.iter().flat_map(|(list, field)| each(&truth[list], field)).chain(messages);
    for value in private.chain([truth["viewer"]["id"].clone(), truth["viewer"]["name"].clone()]) {
        assert!(value.as_str().is_none_or(|text| text.is_empty() || !bundle.contains(text)), "{value}");
    }
}

#[tokio::test]
#[ignore = "wide"]
async fn unknown_markup_writes_nothing_and_suspends_until_doctor_finds_what_an_override_has_mended() {
    let world = World::with(&["--signed-in"], IMPATIENT);
    let (thread, mine) = (world.site.thread_id(1).await, world.dir().join("selectors/mine.toml"));
    fs::create_dir(world.dir().join("selectors")).unwrap();
    world.site.faults(json!({ "markup": "unknown" })).await;
    world.send(&thread, "First").await.stopped("aborted", "markup_changed");
    fs::write(&mine, MENDED).unwrap();
    world.send(&thread, "First").await.is("confirmed");

    fs::write(&mine, "\n[[composer.sned]]\ncss = 'button'\ngrade = 'A'\nseen = 'here'").unwrap();
    assert!(String::from_utf8_lossy(&world.try_run(&["doctor"]).stderr).contains("mine.toml: line 2"));
    fs::remove_file(&mine).unwrap();
    for _ in 0..3 {
        world.send(&thread, "Second").await.stopped("aborted", "markup_changed");
    }
    world.send(&thread, "Second").await.refused(409, "suspended", "doctor");

    fs::write(&mine, MENDED).unwrap();
    world.send(&thread, "Second").await.refused(409, "suspended", "replies");
    let (is_healthy, checkup) = doctor(&world, &[]);
    assert_eq!(
        (is_healthy, json!(each(&checkup["writes"], "possible"))),
        (false, json!([true, false, false]))
    );
    for page in items(&checkup["pages"]) {
        assert!(page["state"] != "ok" || items(&page["missing"]).is_empty(), "{page}");
    }
    let calendar = items(&checkup["pages"]).iter().find(|page| page["page"] == "calendar").unwrap();
    assert!(calendar["state"] != "ok" && !items(&calendar["missing"]).is_empty(), "{calendar}");
    for broken in ["inbox.row", "reservations.row", "grid.any_cell", "listing.day"] {
        assert!(entries(&checkup, "missing").contains(&broken), "{broken}");
    }
    world.send(&thread, "Second").await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND; 2]);
}

#[tokio::test]
#[ignore = "wide"]
async fn the_reading_is_proven_against_the_sites_own_exports() {
    let world = World::unserved(&["--signed-in", "--listings", "2"], "");
    let (truth, file) = (world.site.state().await, world.dir().join("export"));
    let against = |content: &str| {
        fs::write(&file, content).unwrap();
        doctor(&world, &["--against", file.to_str().unwrap()])
    };
    let row = |stay: &Value| {
        let [code, guest, start, end] =
            ["code", "guest", "check_in", "check_out"].map(|field| text(&stay[field]));
        format!("{code},,{guest},,,,,{start},{end},,,,${:.2}\n", stay["payout"].as_f64().unwrap())
    };
    let head = "Confirmation code,Status,Guest name,Contact,# of adults,# of children,# of infants,Start date,End date,\
                # of nights,Booked,Listing,Earnings\n";
    let csv = head.to_owned() + &items(&truth["reservations"]).iter().map(row).collect::<String>();
    let feed = http().get(format!("{}/calendar/ical/{COTTAGE}.ics", world.site.url)).send().await.unwrap();
    let feed = feed.text().await.unwrap();
    let (agrees, comparison) = against(&csv);
    assert!(agrees && comparison["compared"] == 30, "{comparison:#}");

    let code = text(&truth["reservations"][0]["code"]);
    world.site.control("alteration", json!({ "code": code, "check_in": day(5), "check_out": day(9) })).await;
    for (export, compared) in [(csv, 30), (feed, 360)] {
        let (agrees, comparison) = against(&export);
        assert!(!agrees && comparison["compared"] == compared, "{comparison:#}");
        assert!(
            matches!(items(&comparison["differences"]), [only] if text(only).contains(code)),
            "{comparison:#}"
        );
    }
}

#[test]
fn the_table_of_grades_is_the_packs() {
    let no_overrides = tempfile::tempdir().unwrap();
    let printed = binary(no_overrides.path()).args(["selectors", "--grades"]).output().unwrap().stdout;
    assert!(
        printed == fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/grades.md")).unwrap(),
        "run `cargo run -- selectors --grades > docs/grades.md`"
    );
}
