//! Real screenshots, and `evidence`: verifying, exporting and pruning.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::*;

#[tokio::test]
async fn a_reply_leaves_three_screenshots_that_need_a_token_show_one_changed_byte_and_go_only_by_a_rule() {
    let world = World::new();
    let sent = world.send(&world.site.thread_id(0).await, "See you soon").await.is("confirmed");
    assert_eq!(each(&sent["screenshots"], "step"), ["before", "before_press", "after"]);
    for shot in items(&sent["screenshots"]) {
        let request = || http().get(format!("{}{}", world.url, text(&shot["url"])));
        Answer::to(request()).await.refused(401, "unauthorized", "Bearer");
        let png = request().bearer_auth(&world.agent).send().await.unwrap().bytes().await.unwrap();
        assert_eq!(hex::encode(Sha256::digest(&png)), text(&shot["sha256"]));
        assert_eq!(png, fs::read(text(&shot["path"])).unwrap());
        assert_eq!(image::load_from_memory(&png).unwrap().width(), 1600);
    }
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact: 7 ledger rows and 3 screenshots"));

    let (id, after) = (text(&sent["id"]), &sent["screenshots"][2]);
    let picture = text(&after["path"]);
    let report_after_a_flip = || {
        let mut png = fs::read(picture).unwrap();
        png[4000] ^= 1;
        fs::write(picture, png).unwrap();
        world.run(&["evidence", "report", id])
    };
    assert!(report_after_a_flip().contains("was altered"));
    let audit = world.try_run(&["evidence", "verify"]);
    assert_eq!(audit.status.code(), Some(1));
    assert!(audit.stdout.starts_with(format!("{id}: the screenshot was altered: {picture}").as_bytes()));
    world.get(text(&after["url"])).await.refused(500, "internal", "altered");
    assert!(!report_after_a_flip().contains("was altered"));

    for path in each(&sent["screenshots"], "path") {
        fs::File::open(text(&path))
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_hours(72))
            .unwrap();
    }
    assert!(!world.try_run(&["evidence", "prune"]).status.success(), "nothing goes unless a rule is set");
    fs::write(world.dir().join("config.toml"), "[retention]\nmax_age = \"2 days\"").unwrap();
    let pruned = world.run(&["evidence", "prune"]);
    assert!(
        pruned.starts_with("Removed 3 screenshots, and spared 0") && pruned.ends_with("take 0 B."),
        "{pruned}"
    );
    assert!(world.run(&["evidence", "verify"]).contains("and 0 screenshots.\nRetention has removed"));
}

#[tokio::test]
async fn a_guests_formula_markup_and_escapes_stay_text_in_the_exports_and_the_terminal() {
    let world = World::new();
    let (name, said) =
        ("=1+1 <b>Sample</b>\u{1b}[31m", "@SUM(A1);\"<script>x</script>\" \u{1b}]0;title\u{7} end");
    let thread = world.site.thread_id(0).await;
    world.site.control("guest-name", json!({ "thread_id": thread, "name": name })).await;
    world.site.control("guest-message", json!({ "thread_id": thread, "text": said })).await;
    let draft = world.draft(&thread, "-2+3\nsecond line").await.is("drafted");
    let shown = |text: &str| text.replace('\u{1b}', "\\u001b").replace('\u{7}', "\\u0007");

    for command in [&["inbox"][..], &["thread", &thread], &["operations", text(&draft["id"])]] {
        let printed = world.run(command);
        assert!(printed.contains(&shown(name)) && printed.contains(&shown(said)), "{printed}");
        assert!(!printed.contains(['\u{1b}', '\u{7}']));
    }
    assert!(world.run(&["approvals"]).contains(&shown(name)));

    let csv = world.run(&["evidence", "export", "CSV"]);
    let row = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
    let cells = [name, said, "-2+3\nsecond line"].map(|text| format!("'{}", shown(text)));
    assert_eq!([&row[8], &row[9], &row[10]], cells.each_ref().map(String::as_str));
    let line: Value = serde_json::from_str(&world.run(&["evidence", "export", "jsonl"])).unwrap();
    assert_eq!([&line["guest"], &line["guest_message"]], [name, said]);
    assert_eq!(world.run(&["evidence", "export", "jsonl", "--from", &day(2).to_string()]), "");
    let report = world.run(&["evidence", "report", "--to", &day(1).to_string()]);
    assert!(report.contains("&lt;script&gt;x&lt;/script&gt;") && !report.contains("<script"));
}

#[tokio::test]
#[ignore = "wide"]
async fn the_flags_of_an_export_narrow_it_as_the_consoles_search_does() {
    let world = World::new();
    let truth = world.site.state().await;
    let find = |list: &str, field: &str, listing: &str| {
        items(&truth[list]).iter().find(|item| item[field] == listing).unwrap()
    };
    for (listing, guest, code) in
        [(COTTAGE, "Zoë", "Door code cedar"), (STUDIO, "Quentin", "Door code birch")]
    {
        let thread = text(&find("threads", "listing_id", listing)["id"]);
        world.site.control("guest-name", json!({ "thread_id": thread, "name": guest })).await;
        world.draft(thread, code).await.is("drafted");
    }
    let changes = [nights(COTTAGE, 100, 101, "state", "blocked"), nights(STUDIO, 100, 101, "price", 377)];
    let run = world.change(&changes).await.is("confirmed");
    let [cottage, studio] = [COTTAGE, STUDIO].map(|listing| text(&find("listings", "id", listing)["name"]));
    let (night, id) = (day(100).to_string(), text(&run["id"]));
    let of_the_studio = ["birch", "Quentin", STUDIO, studio, "at 377", "data:image"];

    for (flags, present, absent) in [
        (vec!["zoe"], vec!["cedar"], [&of_the_studio[..], &[id]].concat()),
        (vec!["--listing", cottage], vec!["cedar", id], of_the_studio.into()),
        (vec![id, "--listing", STUDIO], vec![id, "377"], vec!["Door code", COTTAGE, cottage]),
        (vec![&night], vec![id, "377"], vec!["Door code"]),
        (
            vec!["--listing", COTTAGE, "--from", &night, "--to", &night],
            vec![id],
            [&of_the_studio[..], &["cedar"]].concat(),
        ),
        (vec![], vec!["cedar", "birch", id], vec![]),
    ] {
        for command in [&["export", "csv"][..], &["export", "jsonl"], &["report"]] {
            let export = world.run(&[&["evidence"], command, &flags].concat());
            let lacking = Vec::from_iter(present.iter().filter(|word| !export.contains(**word)));
            let leaked = Vec::from_iter(absent.iter().filter(|word| export.contains(**word)));
            assert_eq!((lacking, leaked), (vec![], vec![]), "{command:?} {flags:?}");
        }
    }
    assert!(world.run(&["evidence", "report", "--listing", COTTAGE, "--screenshots"]).contains("data:image"));
    let unknown = world.try_run(&["evidence", "export", "csv", "--listing", "Nowhere"]);
    assert!(!unknown.status.success() && unknown.stdout.is_empty());
    for name in ["An", "Price", "home"] {
        assert_eq!(world.run(&["evidence", "export", "jsonl", name]), "", "{name}");
    }
}
