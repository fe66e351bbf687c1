use chrono::{TimeDelta, Utc};
use tempfile::TempDir;

use super::*;
use crate::domain::{
    Account, AccountState, Baseline, Code, Dates, Operation, Press, Reply, ReplySighting, Search, Sighting,
    State, Work,
};

async fn store() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(None, &folder.path().join("gateway.db")).await.unwrap();
    (folder, store)
}

/// An approved reply to thread 5, from an account named like the operation.
async fn approved(store: &Store, id: &str) -> Operation {
    let account = Account {
        name: id.parse().unwrap(),
        site: "airbnb.com".parse().unwrap(),
        timezone: chrono_tz::UTC,
        health: AccountState::Ready,
        health_since: Utc::now(),
        paused: false,
        person: None,
    };
    let reply = Reply {
        thread_id: "5".parse().unwrap(),
        text: format!("Hello from {id}").parse().unwrap(),
        caller_key: None,
        guest: None,
        reservation_id: None,
        basis: "10".parse().unwrap(),
        replace_draft: false,
        repeat: false,
        listing_id: None,
        context: Vec::new(),
    };
    let mut operation = Operation::draft(
        id.into(),
        &account,
        "agent",
        Work::Reply(reply),
        vec![Press::default()],
        Utc::now(),
    );
    operation.approve("owner", false, Utc::now()).unwrap();
    save(store, &mut operation).await;
    operation
}

async fn save(store: &Store, operation: &mut Operation) {
    let mut transaction = store.begin().await.unwrap();
    transaction.record(operation, "owner", "step", "detail").await.unwrap();
    transaction.commit().await.unwrap();
}

async fn commit(store: &Store, id: &str, mark: attempts::Mark) -> std::result::Result<(), Code> {
    let baseline = Baseline::Thread { last_message: "10".parse().unwrap(), sender: "1".parse().unwrap() };
    store.commit_attempt(id, 0, baseline, mark).await.unwrap().map(drop).map_err(|problem| problem.code)
}

#[tokio::test]
async fn a_press_is_committed_once() {
    let (_folder, store) = store().await;
    approved(&store, "a").await;
    assert_eq!(commit(&store, "a", store.mark().await.unwrap()).await, Ok(()));
    assert_eq!(commit(&store, "a", store.mark().await.unwrap()).await, Err(Code::Conflict));
}

#[tokio::test]
async fn another_accounts_press_defeats_a_commit_whose_reading_may_have_missed_it() {
    let (_folder, store) = store().await;
    approved(&store, "a").await;
    approved(&store, "b").await;
    let before_the_press = store.mark().await.unwrap();
    commit(&store, "a", before_the_press).await.unwrap();
    let during_the_press = store.mark().await.unwrap();
    assert_eq!(commit(&store, "b", during_the_press).await, Err(Code::ThreadUnresolved));

    let mut first = store.operation("a").await.unwrap().unwrap();
    first.judge(
        0,
        Some(Sighting::Reply(ReplySighting { copies: 1, message_id: None, altered_to: None })),
        Utc::now(),
    );
    save(&store, &mut first).await;
    assert_eq!(commit(&store, "b", before_the_press).await, Err(Code::BasisChanged));
    assert_eq!(commit(&store, "b", during_the_press).await, Err(Code::BasisChanged));
    assert_eq!(store.operation("b").await.unwrap().unwrap().state, State::Approved);
    assert_eq!(commit(&store, "b", store.mark().await.unwrap()).await, Ok(()));
}

#[tokio::test]
async fn an_approval_past_its_time_is_overdue_and_cannot_be_committed() {
    let (_folder, store) = store().await;
    let mut operation = approved(&store, "a").await;
    assert!(
        store.begin().await.unwrap().overdue(Utc::now() + TimeDelta::hours(23)).await.unwrap().is_empty()
    );
    operation.expires_at -= TimeDelta::hours(24);
    save(&store, &mut operation).await;
    assert_eq!(store.begin().await.unwrap().overdue(Utc::now()).await.unwrap(), [operation]);
    assert_eq!(commit(&store, "a", store.mark().await.unwrap()).await, Err(Code::Conflict));
}

#[tokio::test]
async fn the_audit_names_the_operation_behind_any_tampering() {
    for tampering in [
        "UPDATE ledger SET actor = 'someone' WHERE seq = 2",
        "DELETE FROM ledger WHERE seq = 2",
        "UPDATE operations SET record = REPLACE(record, 'Hello', 'Hullo') WHERE id = 'b'",
        "DELETE FROM operations WHERE id = 'b'",
    ] {
        let (_folder, store) = store().await;
        approved(&store, "a").await;
        approved(&store, "b").await;
        assert_eq!(store.audit().await.unwrap().damage, []);
        sqlx::query(tampering).execute(&store.0).await.unwrap();
        let damage = store.audit().await.unwrap().damage;
        assert!(!damage.is_empty() && damage.iter().all(|damage| damage.operation_id == "b"), "{tampering}");
    }
}

#[tokio::test]
async fn a_store_from_a_newer_release_is_refused() {
    let (folder, store) = store().await;
    let newer = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, '', TRUE, x'', 0)";
    sqlx::query(newer).execute(&store.0).await.unwrap();
    assert!(matches!(Store::open(None, &folder.path().join("gateway.db")).await, Err(StoreError::Newer)));
}

#[tokio::test]
async fn a_store_of_each_earlier_format_opens_whole_and_can_be_searched() {
    const FORMAT_2: &str = include_str!("../../fixtures/stores/format-2.sql");
    const FORMAT_3: &str = include_str!("../../fixtures/stores/format-3.sql");
    const FORMAT_4: &str = include_str!("../../fixtures/stores/format-4.sql");
    const BACK_TO_1: &str =
        "DROP TABLE caller_keys; DROP TABLE markup_failures; DELETE FROM _sqlx_migrations WHERE version = 2";
    for scripts in [&[FORMAT_2, BACK_TO_1][..], &[FORMAT_2], &[FORMAT_3], &[FORMAT_4]] {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("gateway.db");
        let options = SqliteConnectOptions::new().filename(&file).create_if_missing(true);
        let old = SqlitePoolOptions::new().max_connections(1).connect_with(options).await.unwrap();
        for script in scripts {
            sqlx::raw_sql(*script).execute(&old).await.unwrap();
        }
        old.close().await;

        let store = Store::open(None, &file).await.unwrap();
        let audit = store.audit().await.unwrap();
        assert_eq!((audit.rows, audit.screenshots.len(), audit.damage), (21, 9, vec![]));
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
            assert_eq!(found(question, dates).await, count, "{question}");
        }
    }
}
