//! `evidence`: verifying, exporting and pruning.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::harness::*;

fn damage(world: &World) -> String {
    let audit = world.try_run(&["evidence", "verify"]);
    assert_eq!(audit.status.code(), Some(1));
    String::from_utf8(audit.stdout).unwrap()
}

fn paths(operation: &Value) -> Vec<&str> {
    items(&operation["screenshots"]).iter().map(|shot| text(&shot["path"])).collect()
}

#[tokio::test]
async fn one_changed_byte_or_row_is_named_and_retention_spares_what_is_unresolved() {
    let world = World::with(&["--signed-in"], "rechecks = []");
    let sent = world.send(&world.site.thread_id(0).await, "The door code is 4821").await.is("confirmed");
    world.site.faults(json!({ "send_refused": true })).await;
    let failed = world.send(&world.site.thread_id(1).await, "Refused").await.body;
    assert_eq!(failed["human_action_needed"], true);

    let (id, picture) = (text(&sent["id"]), paths(&sent)[2]);
    let mut png = fs::read(picture).unwrap();
    for is_altered in [true, false] {
        png[4000] ^= 1;
        fs::write(picture, &png).unwrap();
        assert_eq!(world.run(&["evidence", "report", id]).contains("was altered"), is_altered);
        assert!(
            !is_altered
                || damage(&world).starts_with(&format!("{id}: the screenshot was altered: {picture}"))
        );
    }
    let database = world.database().await;
    let rename = async |actor| {
        sqlx::query("UPDATE ledger SET actor = $1 WHERE seq = 2").bind(actor).execute(&database).await
    };
    rename("agent").await.unwrap();
    let named = damage(&world);
    assert!(named.starts_with(id) && named.contains("row 2"), "{named}");
    rename("owner").await.unwrap();

    for path in [paths(&sent), paths(&failed)].concat() {
        fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(72)).unwrap();
    }
    assert!(!world.try_run(&["evidence", "prune"]).status.success(), "nothing goes unless a rule is set");
    let prune = |rule: &str| {
        fs::write(world.dir().join("config.toml"), format!("[retention]\n{rule}")).unwrap();
        world.run(&["evidence", "prune"])
    };
    assert!(
        prune("max_age = \"4 days\"\nmax_size = \"1 GB\"").starts_with("Removed 0 screenshots, and spared 0")
    );
    assert!(prune("max_age = \"2 days\"").starts_with("Removed 3 screenshots"));
    let exist =
        |operation| Vec::from_iter(paths(operation).into_iter().map(|path| fs::exists(path).unwrap()));
    assert!(!exist(&sent).contains(&true) && !exist(&failed).contains(&false));
    let now = world.get(&format!("/operations/{id}")).await.is("confirmed");
    assert_eq!(items(&now["steps"]).last().unwrap()["step"], "pictures_removed");
    world.get(text(&now["screenshots"][0]["url"])).await.refused(404, "not_found", "older than 2days");

    assert!(prune("max_size = \"1 kB\"").starts_with("Removed 0 "));
    world
        .follow_up(&failed, "resolve", json!({ "outcome": "did_not_happen" }))
        .await
        .is(text(&failed["state"]));
    assert!(prune("max_size = \"1 kB\"").ends_with("take 0 B."));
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
async fn a_later_step_does_not_hide_an_altered_record_and_a_proposer_reads_no_messages() {
    let world = World::new();
    let (thread, proposer) =
        (world.site.thread_id(0).await, world.run(&["token", "create", "proposer", "--scope", "propose"]));
    let route = format!("{MESSAGES}/draft");
    let draft =
        world.post_as(&proposer, &route, json!({ "thread_id": thread, "text": "Hello" })).await.is("drafted");
    let id = text(&draft["id"]);
    assert_eq!(draft["context"], json!([]));
    assert_ne!(world.get(&format!("/operations/{id}")).await.body["context"], json!([]));
    world.post_as(&proposer, &route, json!({ "thread_id": thread, "template": "{guest}" })).await.refused(
        403,
        "forbidden",
        "read",
    );

    let alter = sqlx::query("UPDATE operations SET record = REPLACE(record, 'proposer', 'owner')");
    alter.execute(&world.database().await).await.unwrap();
    world.run(&["decline", id]);
    assert!(damage(&world).starts_with(&format!("{id}: its record was altered")));
}

#[tokio::test]
async fn an_export_follows_the_search_and_tells_an_owner_of_no_other_listing() {
    let world = World::with(&["--signed-in"], "rechecks = []");
    let truth = world.site.state().await;
    let thread_at = |listing| {
        text(&items(&truth["threads"]).iter().find(|thread| thread["listing_id"] == listing).unwrap()["id"])
    };
    for (listing, guest, code) in
        [(COTTAGE, "Zoë", "Door code cedar"), (STUDIO, "Quentin", "Door code birch")]
    {
        world.site.control("guest-name", json!({ "thread_id": thread_at(listing), "name": guest })).await;
        world.draft(thread_at(listing), code).await.is("drafted");
    }
    let changes = [nights(COTTAGE, 100, 101, "state", "blocked"), nights(STUDIO, 100, 101, "price", 377)];
    let run = world.change(&changes).await.is("confirmed");
    let name_of =
        |id| text(&items(&truth["listings"]).iter().find(|listing| listing["id"] == id).unwrap()["name"]);
    let (night, id) = (day(100).to_string(), text(&run["id"]));
    let of_the_studio = ["birch", "Quentin", STUDIO, name_of(STUDIO), "at 377", "data:image"];

    for (query, flags, present, absent) in [
        ("q=zoe".into(), vec!["zoe"], vec!["cedar"], [&of_the_studio[..], &[id]].concat()),
        (
            format!("listing={COTTAGE}"),
            vec!["--listing", name_of(COTTAGE)],
            vec!["cedar", id],
            of_the_studio.into(),
        ),
        (
            format!("listing={STUDIO}&q={id}"),
            vec![id, "--listing", STUDIO],
            vec![id, "377"],
            vec!["Door code", COTTAGE, name_of(COTTAGE)],
        ),
        (format!("from={night}&to={night}"), vec![night.as_str()], vec![id, "377"], vec!["Door code"]),
        (
            format!("listing_id={COTTAGE}&from={night}&to={night}&unknown=1"),
            vec!["--listing", COTTAGE, "--from", &night, "--to", &night],
            vec![id],
            [&of_the_studio[..], &["cedar"]].concat(),
        ),
        (String::new(), vec![], vec!["cedar", "birch", id], vec![]),
    ] {
        let fetch = async |path: &str| {
            let request = http().get(format!("{}{path}", world.url)).bearer_auth(&world.owner);
            request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
        };
        let page = fetch(&format!("/console/operations?{query}")).await;
        for (file, command) in [
            ("ledger.csv", &["export", "csv"][..]),
            ("ledger.jsonl", &["export", "jsonl"]),
            ("report.html", &["report"]),
        ] {
            let link =
                page.split('"').find(|link| link.starts_with(&format!("/console/export/{file}"))).unwrap();
            let printed = world.run(&[&["evidence"], command, &flags].concat());
            for export in [fetch(&link.replace("&amp;", "&")).await, printed] {
                let lacking = Vec::from_iter(present.iter().filter(|word| !export.contains(**word)));
                let leaked = Vec::from_iter(absent.iter().filter(|word| export.contains(**word)));
                assert_eq!((lacking, leaked), (vec![], vec![]), "{file}?{query}");
            }
        }
    }
    assert!(world.run(&["evidence", "report", "--listing", COTTAGE, "--screenshots"]).contains("data:image"));
    let unknown = world.try_run(&["evidence", "export", "csv", "--listing", "Nowhere"]);
    assert!(!unknown.status.success() && unknown.stdout.is_empty());

    let export = async |query: &str| {
        let request = http().get(format!("{}/console/export/{query}", world.url)).bearer_auth(&world.owner);
        let answer = request.send().await.unwrap();
        (answer.status().is_client_error(), answer.text().await.unwrap())
    };
    let (_, rows) = export(&format!("ledger.jsonl?listing_id={COTTAGE}")).await;
    assert!(rows.contains("cedar") && !rows.contains("birch"));
    for (query, cause) in [
        ("ledger.csv?listingid=1", "listingid"),
        ("report.html?guest=zoe", "guest"),
        ("ledger.jsonl?listing=&listing_id=1", "twice"),
    ] {
        let (is_refused, said) = export(query).await;
        assert!(is_refused && said.contains(cause), "{query}: {said}");
    }
    for name in ["An", "Price", "home"] {
        assert_eq!(world.run(&["evidence", "export", "jsonl", name]), "", "{name}");
    }
}
