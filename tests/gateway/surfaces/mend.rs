//! `doctor --mend`, and reads that mend themselves.

use std::fs;

use serde_json::{Value, json};

use super::doctor::doctor;
use crate::harness::*;

/// The names of the mends in this state.
pub fn mends<'a>(checkup: &'a Value, state: &str) -> Vec<&'a str> {
    items(&checkup["mends"])
        .iter()
        .filter(|mend| mend["state"] == state)
        .map(|mend| text(&mend["name"]))
        .collect()
}

/// Reads the whole inbox, replies, blocks and prices, and judges each by the site's record.
/// Each `turn` has a text and two nights of its own.
pub async fn assert_all_works(world: &World, turn: u64) {
    let before = world.site.state().await;
    let inbox = world.get(&format!("{MESSAGES}?limit=1000")).await.is("ok");
    assert_eq!(
        (items(&inbox["threads"]).len(), &inbox["partial"]),
        (items(&before["threads"]).len(), &json!([]))
    );

    let (thread, reply) = (text(&before["threads"][1]["id"]), format!("Sample reply {turn}"));
    world.send(thread, &reply).await.is("confirmed");
    let cottage = items(&before["listings"]).iter().find(|listing| listing["id"] == COTTAGE).unwrap();
    let mut open =
        (100 + 2 * turn..).filter(|ahead| cottage["nights"][day(*ahead).to_string()]["state"] == "open");
    let (blocked, priced, price) = (open.next().unwrap(), open.next().unwrap(), 300 + turn);
    world.change(&[nights(COTTAGE, blocked, blocked, "state", "blocked")]).await.is("confirmed");
    world.change(&[nights(COTTAGE, priced, priced, "price", price)]).await.is("confirmed");

    let old_price = &cottage["nights"][day(blocked).to_string()]["price"];
    let expected = [
        format!("{COTTAGE} {} blocked {old_price}", day(blocked)),
        format!("{COTTAGE} {} open {price}", day(priced)),
    ];
    assert_eq!(world.site.changed_nights(&before).await, expected);
    assert_eq!(
        (world.site.copies(&reply).await, world.site.writes().await.len()),
        (1, items(&before["writes"]).len() + 3)
    );
}

#[tokio::test]
async fn unknown_markup_and_renamed_requests_are_mended_by_one_command_that_writes_nothing() {
    let world = World::new();
    let truth = world.site.state().await;
    world.site.faults(json!({ "markup": "unknown", "responses_renamed": true })).await;
    let file = world.dir().join("bundle.json");
    let (serves, checkup) = doctor(&world, &["--mend", "--accept", "--bundle", file.to_str().unwrap()]);
    assert!(serves && mends(&checkup, "missing").is_empty(), "{:#} {:#}", checkup["mends"], checkup["pages"]);
    assert_eq!(each(&checkup["abilities"], "state"), ["works"; 5]);
    for name in
        ["operation.inbox", "inbox.row", "thread.message", "reservations.row", "grid.cell", "listing.day"]
    {
        assert!(mends(&checkup, "kept").contains(&name), "{name}");
    }
    world.assert_no_trace(&truth).await;
    assert_all_works(&world, 0).await;

    let bundle: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let bundled = &bundle["accounts"][0]["mends"];
    assert_eq!(items(bundled).len(), mends(&checkup, "kept").len());
    let names = each(&truth["threads"], "guest").into_iter().chain(each(&truth["listings"], "id"));
    for private in names.map(|name| text(&name).to_owned()).chain(["data-x".into(), "class".into()]) {
        assert!(!bundled.to_string().contains(&private), "{private}: {bundled:#}");
    }
    let written = fs::read_to_string(world.dir().join("selectors/mended.home.inbox.row.toml")).unwrap();
    assert!(
        written.contains("seen = \"mended on 20") && written.contains("as the responses say"),
        "{written}"
    );

    world.add_account("other");
    assert!(world.run(&["doctor", "--mends", "--account", "other"]).contains("no mends"));
    let left = world.run(&["doctor", "--account", "home", "--undo", " Thread.Message "]);
    assert!(left.contains("inbox.row") && !left.contains("thread.message"), "{left}");
    world.run(&["account", "remove", "home"]);
    assert_eq!(fs::read_dir(world.dir().join("selectors")).unwrap().count(), 0);
}

#[tokio::test]
#[ignore = "wide"]
async fn reads_mend_themselves_and_say_so_but_not_what_a_person_has_undone_nor_any_control() {
    let world = World::with(&["--signed-in"], "mend_reads = true");
    let (truth, whole) = (world.site.state().await, format!("{MESSAGES}?limit=1000"));
    let mut stream =
        http().get(format!("{}/events", world.url)).bearer_auth(&world.owner).send().await.unwrap();
    world.site.faults(json!({ "markup": "unknown" })).await;
    assert_eq!(world.get(&whole).await.is("ok")["partial"], json!(["threads"]));
    let mut events = String::new();
    eventually("the reservations are mended", async || {
        world.run(&["doctor", "--mends"]).contains("reservations.row")
    })
    .await;
    while !events.contains("reservations.row") {
        events += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert_eq!(events.matches(r#""type":"selectors.mended""#).count(), 3, "{events}");
    let read = world.get(&whole).await.is("ok");
    assert_eq!(
        (items(&read["threads"]).len(), &read["source"]),
        (items(&truth["threads"]).len(), &json!("both"))
    );

    world.run(&["doctor", "--undo", "reservations.row"]);
    let said = String::from_utf8(world.try_run(&["doctor", "--mend"]).stdout).unwrap();
    for line in [
        "Found the rows of the reservations",
        "Found the nights of the calendar",
        "Reply                  Works",
        "Set prices             Broken",
        "--accept",
    ] {
        assert!(said.contains(line), "{line}: {said}");
    }
    world.assert_no_trace(&truth).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn a_redesign_with_look_alikes_is_mended_with_or_without_the_grid() {
    let world = World::new();
    for (turn, faults) in [(0, json!({ "redesign": 7 })), (1, json!({ "redesign": 8, "no_grid": true }))] {
        world.site.faults(faults).await;
        let (serves, checkup) = doctor(&world, &["--mend", "--accept"]);
        assert!(serves, "{:#} {:#}", checkup["mends"], checkup["pages"]);
        assert_eq!(world.site.writes().await.len(), 3 * turn as usize);
        assert_all_works(&world, turn).await;
    }
}

#[tokio::test]
#[ignore = "wide"]
async fn what_cannot_be_proven_is_named_and_never_kept() {
    let world = World::unserved(&["--signed-in"], IMPATIENT);
    let truth = world.site.state().await;
    for (faults, state, name) in [
        (json!({ "composer_missing": true }), "missing", "composer.box"),
        (json!({ "composer_twin": true }), "unsure", "composer.box"),
    ] {
        world.site.faults(faults).await;
        let (serves, checkup) = doctor(&world, &["--mend", "--accept"]);
        assert!(
            !serves && mends(&checkup, state) == [name] && items(&checkup["mends"]).len() == 1,
            "{:#}",
            checkup["mends"]
        );
        assert_eq!(each(&checkup["abilities"], "state"), ["works", "broken", "works", "works", "works"]);
    }
    assert!(world.run(&["doctor", "--mends"]).contains("no mends"));
    world.assert_no_trace(&truth).await;
}
