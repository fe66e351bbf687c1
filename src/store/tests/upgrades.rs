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

const FIRST_ON_POSTGRES: i64 = 6;

/// Makes `file` the store of that format, with `more` SQL run on it.
pub async fn write_fixture(file: &Path, format: i64, more: &str) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/stores/format-{format}.sql"));
    let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
    let old = SqlitePool::connect_with(options).await.unwrap();
    raw_sql(AssertSqlSafe(std::fs::read_to_string(fixture).unwrap() + more)).execute(&old).await.unwrap();
    old.close().await;
}

/// The fixture of that format, with `more` SQL run on it, as this release opens it. If `place` is on
/// PostgreSQL, the rows are first put into a database of the same format, so that it is migrated there.
async fn upgraded(place: &Place, format: i64, more: &str) -> Store {
    let file = place.folder.path().join("gateway.db");
    write_fixture(&file, format, more).await;
    if let Some(url) = &place.url {
        let old = Store::connect(None, &file).await.unwrap();
        let shared = Store::connect(Some(url), &file).await.unwrap();
        sqlx::migrate!().run_to(format, &shared.0).await.unwrap();
        old.copy_into(&shared, None).await.unwrap().0.commit().await.unwrap();
    }
    let is_older = Store::has_older_format(place.url.as_deref(), &file).await.unwrap();
    assert_eq!(is_older, format < sqlx::migrate!().iter().count() as i64);
    place.open().await.unwrap()
}

#[tokio::test]
async fn a_store_of_each_format_that_postgres_has_held_is_migrated_in_place() {
    for format in FIRST_ON_POSTGRES..=sqlx::migrate!().iter().count() as i64 {
        let place = Place::new();
        check_whole(&upgraded(&place, format, "").await, format).await;
    }
}

#[tokio::test]
async fn a_draft_that_an_older_backup_voided_comes_to_need_a_person() {
    let voided = r#"UPDATE operations SET state = 'expired', record = json_set(record, '$.state', 'expired',
        '$.approved_by', NULL, '$.error', json('{"code":"restored","detail":""}')) WHERE seq = 1;"#;
    let place = Place::new();
    let backlogs = upgraded(&place, 7, voided).await.backlogs().await.unwrap();
    assert_eq!(Vec::from_iter(backlogs.values().map(|backlog| backlog.needing_a_person)), [1]);
}

#[tokio::test]
async fn older_templates_are_all_kept_and_reach_a_limited_token_only_if_they_can_be_no_other_accounts() {
    let template = "INSERT INTO templates VALUES ('door', 'The code is 1234, {first_name}');";
    let second =
        "INSERT INTO accounts SELECT 'other', site_url, timezone, health, health_since, paused, NULL, NULL
                  FROM accounts;";
    for (more, seen) in [(template.to_owned(), 1), (format!("{template}{second}"), 0)] {
        let place = Place::new();
        let store = upgraded(&place, 7, &more).await;
        let all = store.templates(None).await.unwrap();
        assert_eq!((all.len(), all[0].text.as_str()), (1, "The code is 1234, {first_name}"));
        for (account, seen) in [("practice", seen), ("other", 0)] {
            assert_eq!(store.templates(Some(&account.parse().unwrap())).await.unwrap().len(), seen);
        }
    }
}

#[tokio::test]
async fn an_account_that_took_a_name_under_an_older_format_is_parted_from_its_predecessor() {
    let between_the_first_two_writes = r#"INSERT INTO events VALUES
        (1798313762000, '2026-12-26T19:36:02.000Z', 'account.changed', 'practice', '{"state":"removed","health":null}');"#;
    let place = Place::new();
    let store = upgraded(&place, 7, between_the_first_two_writes).await;
    check_whole(&store, 7).await;
    let all = store.search(&Search::default(), chrono_tz::UTC, 50).await.unwrap();
    assert_eq!(Vec::from_iter(all.iter().map(|found| found.of_former_account)), [false, false, true]);
    let (name, picture) = (&all[2].account, &all[2].screenshots[0].sha256);
    assert!(store.has_screenshot(picture, None).await.unwrap());
    assert!(!store.has_screenshot(picture, Some(name)).await.unwrap());
    let events = store.events_after(0).await.unwrap();
    assert_eq!(events.iter().filter(|event| event.of_former_account).count(), 3);
}

/// A new format fails here until it has its fixture.
#[tokio::test]
async fn a_store_of_each_format_opens_whole_and_so_does_its_copy() {
    for format in sqlx::migrate!().iter().map(|migration| migration.version) {
        let on_sqlite = Place { folder: TempDir::new().unwrap(), url: None };
        let (opened, (_place, copy)) = (upgraded(&on_sqlite, format, "").await, store().await);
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
    if format >= 11 {
        let (account, days) = (
            "practice".parse().unwrap(),
            crate::domain::period(None, "2100-01-01".parse().ok()).unwrap().unwrap(),
        );
        let found = [
            store.known_threads(&account).await.unwrap().len(),
            store.find_texts(&account, &["kett".into()], 9).await.unwrap().len(),
            store.known_stays(&account, None, None).await.unwrap().len(),
            store.known_nights(&account, None, days).await.unwrap().len(),
            store.night_changes(&account, None, None, 9).await.unwrap().len(),
        ];
        assert_eq!(found, [2, 1, 2, 2, 1], "format {format}");
    }
    if format >= 12 {
        let account = "practice".parse().unwrap();
        let found = [
            store.facts(&account).await.unwrap().len(),
            store.schedules(&account).await.unwrap().len(),
            store.followed_stays(&account).await.unwrap().len(),
            store.owed(&account).await.unwrap().len(),
        ];
        assert_eq!(found, [1; 4], "format {format}");
    }
    let found = async |question: &str, dates| {
        let mut search = Search { dates, ..Search::default() };
        search.understand(question, "2026-12-25".parse().unwrap()).unwrap();
        store.search(&search, chrono_tz::UTC, 50).await.unwrap().len()
    };
    for (question, dates, count) in [
        ("", Dates::Either, 3),
        ("demo", Dates::Either, 3),
        // The account's name.
        ("practice", Dates::Either, 0),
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
