//! From SQLite to PostgreSQL.

use std::{fs, path::Path};

use sqlx::{AssertSqlSafe, SqlitePool, sqlite::SqliteConnectOptions};

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_first_releases_store_copies_whole() {
    let (folder, fixtures) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stores"));
    let options =
        SqliteConnectOptions::new().filename(folder.path().join("gateway.db")).create_if_missing(true);
    let old = SqlitePool::connect_with(options).await.unwrap();
    let script = fs::read_to_string(fixtures.join("format-1.sql")).unwrap();
    sqlx::raw_sql(AssertSqlSafe(script)).execute(&old).await.unwrap();
    old.close().await;
    std::os::unix::fs::symlink(fixtures.join("format-1-screenshots"), folder.path().join("screenshots"))
        .unwrap();

    let run = |words: &[&str]| {
        let output = binary(folder.path()).args(words).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let contents =
        || [&["evidence", "verify"][..], &["evidence", "export", "jsonl"], &["token", "list"]].map(run);
    let before = contents();
    assert!(before[0].starts_with("Intact: 21 ledger rows and 9 screenshots"));
    use_postgres(folder.path(), &postgres("new"));
    run(&["copy-store"]);
    assert_eq!(contents(), before);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn approved_work_goes_on_in_the_copy_and_never_in_the_file_that_it_came_from() {
    let mut world = World::on_sqlite();
    let draft = world.draft(&world.site.thread_id(0).await, "Across the copy").await.is("drafted");
    world.site.faults(json!({ "latency_ms": 5000 })).await;
    let accept = format!("/approvals/{}/accept?wait=0", text(&draft["id"]));
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.status, 202);
    use_postgres(world.dir(), &postgres("new"));
    assert!(String::from_utf8_lossy(&world.try_run(&["copy-store"]).stderr).contains("already serving"));
    world.kill();
    world.site.faults(json!({})).await;

    assert!(world.run(&["copy-store", "--node", "one"]).contains("Open operations: 1."));
    world.serve(&[]);
    world.ended(&draft).await.is("confirmed");
    let file = format!("sqlite:{}", world.dir().join("gateway.db").display());
    let stale = refusal(binary(world.dir()).args(["token", "list", "--database-url", &file]));
    assert!(stale.contains("this directory is node `one` on PostgreSQL"));
    fs::remove_file(world.dir().join("node.json")).unwrap();
    world.serve(&["--database-url", &file]);
    world.ended(&draft).await.stopped("expired", "restored");
    assert_eq!(world.site.writes().await, [SEND]);
}
