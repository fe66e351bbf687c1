//! Benchmarks: the operations list, the export and a send, over a small ledger and a large one.

use std::time::Instant;

use sqlx::AssertSqlSafe;

use crate::harness::*;

/// Older copies of the two real operations, 20 a day, with their rows in the indexes.
fn copies(from: u32, to: u32) -> String {
    let each =
        format!("WITH RECURSIVE n(i) AS (SELECT {from} UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {to})");
    let earlier = "'-' || (i / 20) || ' days'";
    format!(
        "CREATE TEMP TABLE real AS SELECT seq, ROW_NUMBER() OVER (ORDER BY seq) - 1 AS turn FROM operations WHERE seq > 0;
         CREATE TEMP TABLE plan AS {each} SELECT i, seq FROM n JOIN real ON turn = i % 2;
         INSERT INTO operations (id, seq, account, site, state, unresolved, expires_at, thread_id, record, created_at)
           SELECT 'op_copy' || i, -i, account, site, state, unresolved, expires_at, thread_id, json_set(record, '$.id', 'op_copy' || i),
                  strftime('%Y-%m-%dT%H:%M:%fZ', created_at, {earlier}) FROM plan JOIN operations USING (seq);
         INSERT INTO operation_tags SELECT tag, -i FROM (SELECT * FROM operation_tags WHERE seq > 0) JOIN plan USING (seq);
         INSERT INTO operation_nights SELECT -i, listing_id, action, date(first_night, {earlier}), date(last_night, {earlier})
           FROM (SELECT * FROM operation_nights WHERE seq > 0) JOIN plan USING (seq);
         INSERT INTO ledger SELECT 1000 * i + ledger.seq, 'op_copy' || i, at, actor, step, ledger.state, detail, record_sha256, previous_hash, hash
           FROM plan JOIN operations USING (seq) JOIN ledger ON operation_id = id;
         INSERT INTO attempts SELECT attempts.site, target || i, 1000 * i, 'op_copy' || i
           FROM plan JOIN operations USING (seq) JOIN attempts ON operation_id = id;
         DROP TABLE real; DROP TABLE plan;"
    )
}

async fn with_two_operations() -> World {
    let world = World::on_sqlite();
    world.send(&world.site.thread_id(0).await, "See you soon").await.is("confirmed");
    world.change(&[nights(COTTAGE, 120, 121, "state", "blocked")]).await.is("confirmed");
    world
}

#[tokio::test]
#[ignore = "benchmark"]
async fn an_export_and_a_send_by_the_size_of_the_ledger() {
    for to in [2_000, 20_000] {
        // A world for each size, so that the thread is as long in both.
        let world = with_two_operations().await;
        let (database, thread) = (world.database().await, world.site.thread_id(1).await);
        sqlx::raw_sql(AssertSqlSafe(copies(2, to))).execute(&database).await.unwrap();
        let began = Instant::now();
        let rows = world.run(&["evidence", "export", "csv"]).lines().count();
        assert!(rows > 6 * to as usize);
        println!("{to} operations: {rows} rows exported in {:.1?}", began.elapsed());
        let mut times = Vec::new();
        for round in 0..21 {
            let began = Instant::now();
            world.send(&thread, &format!("Reply {round} of {to}")).await.is("confirmed");
            times.push(began.elapsed());
        }
        times.sort();
        println!("{to} operations: a send, median {:.2?}", times[10]);
    }
}

#[tokio::test]
#[ignore = "benchmark"]
async fn the_list_of_operations_by_the_size_of_the_ledger() {
    let world = with_two_operations().await;
    let (database, client) = (world.database().await, http());
    let pages = [
        "/console/operations".to_owned(),
        "/console/operations?q=who+blocked+last+week".into(),
        format!("/console/operations?account=home&listing={COTTAGE}&actor=owner&state=confirmed"),
        "/console/operations?before=op_copy900".into(),
        "/operations".into(),
    ];
    for (from, to) in [(2, 1_000), (1_000, 100_000)] {
        sqlx::raw_sql(AssertSqlSafe(copies(from, to))).execute(&database).await.unwrap();
        let count: i64 =
            sqlx::query_scalar("SELECT COUNT(*) FROM operations").fetch_one(&database).await.unwrap();
        assert_eq!(count, i64::from(to));
        for page in &pages {
            let mut times = Vec::new();
            for _ in 0..41 {
                let (began, request) = (Instant::now(), client.get(format!("{}{page}", world.url)));
                let answer = request.bearer_auth(&world.owner).send().await.unwrap().text().await.unwrap();
                times.push(began.elapsed());
                assert!(answer.matches("op_copy").count() >= 48, "{page} lists a full page");
            }
            times.sort();
            println!("{to} operations, {page}: median {:.1?}", times[20]);
        }
    }
}
