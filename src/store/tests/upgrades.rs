//! Stores that other releases made.

use std::path::Path;

use sqlx::{AssertSqlSafe, SqlitePool, raw_sql, sqlite::SqliteConnectOptions};

use super::*;
use crate::domain::{Dates, Search};

#[tokio::test]
async fn a_store_from_a_newer_release_is_refused() {
    let (place, store) = store().await;
    let newer = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, '', TRUE, $1, 0)";
    sqlx::query(newer).bind(Vec::<u8>::new()).execute(&store.0).await.unwrap();
    assert!(matches!(place.open().await, Err(StoreError::Newer)));
}

/// A new format fails here until it has its fixture.
#[tokio::test]
async fn a_store_of_each_format_opens_whole_and_so_does_its_copy() {
    for format in sqlx::migrate!().iter().map(|migration| migration.version) {
        let fixture =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/stores/format-{format}.sql"));
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("gateway.db");
        let options = SqliteConnectOptions::new().filename(&file).create_if_missing(true);
        let old = SqlitePool::connect_with(options).await.unwrap();
        raw_sql(AssertSqlSafe(std::fs::read_to_string(fixture).unwrap())).execute(&old).await.unwrap();
        old.close().await;

        let (opened, (_place, copy)) = (Store::open(None, &file).await.unwrap(), store().await);
        let node = "north".parse().unwrap();
        opened.hand_over(&copy, &node).await.unwrap();
        assert!(matches!(opened.hand_over(&copy, &node).await, Err(StoreError::NotEmpty(_))));
        assert_eq!(copy.audit().await.unwrap().head, opened.audit().await.unwrap().head);
        assert_eq!(copy.accounts().await.unwrap()[0].node, Some(node));
        for store in [opened, copy] {
            check_whole(&store, format).await;
        }
    }
}

async fn check_whole(store: &Store, format: i64) {
    let audit = store.audit().await.unwrap();
    assert_eq!((audit.rows, audit.screenshots.len(), audit.damage), (21, 9, vec![]), "format {format}");
    assert_eq!((store.accounts().await.unwrap().len(), store.tokens().await.unwrap().len()), (1, 1));
    let found = async |question: &str, dates| {
        let mut search = Search { dates, ..Search::default() };
        search.understand(question, "2026-12-25".parse().unwrap()).unwrap();
        store.search(&search, chrono_tz::UTC, 50).await.unwrap().len()
    };
    for (question, dates, count) in [
        ("", Dates::Either, 3),
        ("demo", Dates::Either, 3),
        ("who blocked this week", Dates::Either, 1),
        ("who blocked this week", Dates::Nights, 0),
        ("april 2027", Dates::Either, 2),
        ("april 2027", Dates::Made, 0),
        ("blocked 2027-04-26", Dates::Either, 0),
        ("failed replies", Dates::Either, 0),
    ] {
        assert_eq!(found(question, dates).await, count, "format {format}: {question}");
    }
}
