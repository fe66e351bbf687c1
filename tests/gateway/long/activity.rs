//! A benchmark: the operations list, over a small ledger and a large one.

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
         DROP TABLE real; DROP TABLE plan;"
    )
}

#[tokio::test]
#[ignore = "benchmark"]
async fn the_list_of_operations_by_the_size_of_the_ledger() {
    let world = World::new();
    world.send(&world.site.thread_id(0).await, "See you soon").await.is("confirmed");
    world.change(&[nights(COTTAGE, 120, 121, "state", "blocked")]).await.is("confirmed");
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
