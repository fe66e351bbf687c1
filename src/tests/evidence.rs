//! Verifying, pruning and exporting the ledger and its screenshots.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use reqwest::Method;

use super::harness::*;

fn paths(operation: &Value) -> Vec<&str> {
    items(&operation["screenshots"]).iter().map(|shot| text(&shot["path"])).collect()
}

#[tokio::test]
async fn an_altered_row_is_named_and_a_later_step_does_not_hide_an_altered_record() {
    let world = World::new().await;
    let sent = world.send(THREAD, "The door code is 4821").await.is("confirmed");
    world.tamper("UPDATE ledger SET actor = 'agent' WHERE seq = 2").await;
    let named = world.damage().await;
    assert!(named.starts_with(id(&sent)) && named.contains("row 2"), "{named}");
    world.tamper("UPDATE ledger SET actor = 'owner' WHERE seq = 2").await;
    assert_eq!(world.damage().await, "");

    let draft = world.draft(THREAD, "Hello").await.is("drafted");
    world
        .tamper("UPDATE operations SET record = REPLACE(record, 'agent', 'owner') WHERE state = 'drafted'")
        .await;
    world.decide(&draft, "decline", json!({})).await.is("declined");
    assert!(world.damage().await.starts_with(&format!("{}: its record was altered", id(&draft))));
}

#[tokio::test]
async fn retention_spares_what_is_unresolved_and_records_what_it_removes() {
    let world = World::with("rechecks = []").await;
    let sent = world.send(THREAD, "The door code is 4821").await.is("confirmed");
    world.site.handle(Handling::Refuse);
    let failed = world.send(OTHER_THREAD, "Refused").await.is("failed");
    assert_eq!(failed["human_action_needed"], true);
    for path in [paths(&sent), paths(&failed)].concat() {
        fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(72)).unwrap();
    }
    let prune = async |rule: &str| {
        let pruned = world.open(&format!("[retention]\n{rule}")).await.pruner.prune().await.unwrap();
        (pruned.removed, pruned.spared, pruned.bytes_left > 0)
    };
    let held = paths(&failed).len();
    assert_eq!(prune("max_age = \"4 days\"\nmax_size = \"1 GB\"").await, (0, 0, true));
    assert_eq!(prune("max_age = \"2 days\"").await, (3, held, true));
    let exist =
        |operation| Vec::from_iter(paths(operation).into_iter().map(|path| fs::exists(path).unwrap()));
    assert!(!exist(&sent).contains(&true) && !exist(&failed).contains(&false));
    let now = world.ended(&sent).await.is("confirmed");
    assert_eq!(items(&now["steps"]).last().unwrap()["step"], "pictures_removed");
    world.get(text(&now["screenshots"][0]["url"])).await.refused(404, "not_found", "older than 2days");

    assert_eq!(prune("max_size = \"1 B\"").await, (0, held, true));
    world.follow_up(&failed, "resolve", json!({ "outcome": "did_not_happen" })).await.is("failed");
    assert_eq!(prune("max_size = \"1 B\"").await, (held, 0, false));
    assert_eq!(world.damage().await, "");
}

#[tokio::test]
async fn an_export_follows_the_search_and_tells_an_owner_of_no_other_listing() {
    let world = World::new().await;
    world.draft(THREAD, "Door code cedar").await.is("drafted");
    world.draft(OTHER_THREAD, "Door code birch").await.is("drafted");
    let run = world.change(&[block(100, 101), nights(STUDIO, 100, 101, "price", 377)]).await.is("confirmed");
    let (night, id) = (day(100), id(&run));
    let of_the_studio = ["birch", "Quentin", STUDIO, "Sample Studio", "at 377", "data:image"];
    for (query, present, absent) in [
        ("q=zoe".into(), vec!["cedar"], [&of_the_studio[..], &[id]].concat()),
        (format!("listing={COTTAGE}"), vec!["cedar", id], of_the_studio.into()),
        (format!("listing={STUDIO}&q={id}"), vec![id, "377"], vec!["Door code", COTTAGE, "Sample Cottage"]),
        (format!("from={night}&to={night}"), vec![id, "377"], vec!["Door code"]),
        (
            format!("listing_id={COTTAGE}&from={night}&to={night}&unknown=1"),
            vec![id],
            [&of_the_studio[..], &["cedar"]].concat(),
        ),
        (String::new(), vec!["cedar", "birch", id], vec![]),
    ] {
        let fetch = |path: &str| body(world.request(Method::GET, path).bearer_auth(&world.owner));
        let page = fetch(&format!("/console/operations?{query}")).await;
        for file in ["ledger.csv", "ledger.jsonl", "report.html"] {
            let link = page.split('"').find(|link| link.starts_with(&format!("/console/export/{file}")));
            let export = fetch(&link.unwrap().replace("&amp;", "&")).await;
            let lacking = Vec::from_iter(present.iter().filter(|word| !export.contains(**word)));
            let leaked = Vec::from_iter(absent.iter().filter(|word| export.contains(**word)));
            assert_eq!((lacking, leaked), (vec![], vec![]), "{file}?{query}");
        }
    }

    let rows = world.page(&format!("/export/ledger.jsonl?listing_id={COTTAGE}")).await;
    assert!(rows.contains("cedar") && !rows.contains("birch"));
    for (query, cause) in [
        ("ledger.csv?listingid=1", "listingid"),
        ("report.html?guest=zoe", "guest"),
        ("ledger.jsonl?listing=&listing_id=1", "twice"),
    ] {
        let answer = world.console(Method::GET, &format!("/export/{query}")).await.send().await.unwrap();
        assert!(answer.status().is_client_error() && answer.text().await.unwrap().contains(cause), "{query}");
    }
}
