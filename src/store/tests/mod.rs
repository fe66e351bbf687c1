use chrono::{TimeDelta, Utc};
use tempfile::TempDir;

use super::*;
use crate::domain::{
    Account, AccountState, Baseline, Code, Operation, Press, Reply, ReplySighting, Sighting, State, StepKind,
    Work,
};

mod follow_ups;
mod long_runs;
mod ownership;
pub(super) mod upgrades;

/// A new SQLite file, or under `make test-cluster` a new database on PostgreSQL.
struct Place {
    folder: TempDir,
    url: Option<String>,
}

impl Place {
    fn new() -> Self {
        let url = std::env::var_os("TEST_POSTGRES").map(|_| {
            let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres");
            String::from_utf8(std::process::Command::new(script).arg("new").output().unwrap().stdout).unwrap()
        });
        Self { folder: TempDir::with_prefix("a ?#%41é ").unwrap(), url }
    }

    async fn open(&self) -> Result<Store> {
        Store::open(self.url.as_deref(), &self.folder.path().join("gateway.db")).await
    }
}

async fn store() -> (Place, Store) {
    let place = Place::new();
    let store = place.open().await.unwrap();
    (place, store)
}

fn account(name: &str) -> Account {
    Account {
        name: name.parse().unwrap(),
        site: "airbnb.com".parse().unwrap(),
        timezone: chrono_tz::UTC,
        health: AccountState::Ready,
        health_since: Utc::now(),
        paused: false,
        person: None,
        node: None,
    }
}

/// An approved reply to thread 5, from an account named like the operation.
async fn approved(store: &Store, id: &str) -> Operation {
    let account = account(id);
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
        new_after: None,
        send_at: None,
        occasion: None,
        since: Default::default(),
    };
    let mut operation = Operation::draft(
        id.into(),
        &account,
        "agent",
        Work::Reply(Box::new(reply)),
        vec![Press::default()],
        Utc::now(),
    );
    operation.approve("owner", false, Utc::now()).unwrap();
    save(store, &mut operation).await;
    operation
}

async fn save(store: &Store, operation: &mut Operation) {
    let mut transaction = store.begin().await.unwrap();
    transaction.record(operation, "owner", StepKind::Read, "detail").await.unwrap();
    transaction.commit().await.unwrap();
}

async fn commit(store: &Store, id: &str, mark: Mark) -> std::result::Result<(), Code> {
    let baseline = Baseline::Thread {
        last_message: "10".parse().unwrap(),
        sender: "1".parse().unwrap(),
        unanswered: Vec::new(),
    };
    store.commit_attempt(id, 0, baseline, mark, None).await.unwrap().map(drop).map_err(|problem| problem.code)
}

#[tokio::test]
async fn a_press_is_committed_once() {
    let (_place, store) = store().await;
    approved(&store, "a").await;
    assert_eq!(commit(&store, "a", store.mark().await.unwrap()).await, Ok(()));
    assert_eq!(commit(&store, "a", store.mark().await.unwrap()).await, Err(Code::Conflict));
}

#[tokio::test]
async fn another_accounts_press_defeats_a_commit_whose_reading_may_have_missed_it() {
    let (_place, store) = store().await;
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
    let (_place, store) = store().await;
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
        let (_place, store) = store().await;
        approved(&store, "a").await;
        approved(&store, "b").await;
        assert_eq!(store.audit().await.unwrap().damage, []);
        sqlx::query(tampering).execute(&store.0).await.unwrap();
        let damage = store.audit().await.unwrap().damage;
        assert!(!damage.is_empty() && damage.iter().all(|damage| damage.operation_id == "b"), "{tampering}");
    }
}

#[tokio::test]
async fn of_presses_committed_at_once_on_one_thread_only_one_goes_through() {
    let (place, store) = store().await;
    let (ids, mut stores) = (["a", "b", "c", "d"], Vec::new());
    for id in ids {
        approved(&store, id).await;
        stores.push(place.open().await.unwrap());
    }
    let mark = store.mark().await.unwrap();
    let commits = stores.iter().zip(ids).map(|(store, id)| commit(store, id, mark));
    assert_eq!(futures_util::future::join_all(commits).await.iter().flatten().count(), 1);
    assert_eq!(store.audit().await.unwrap().damage, []);
}

#[tokio::test]
async fn a_commit_is_no_leave_to_press_much_later() {
    let (_place, store) = store().await;
    approved(&store, "a").await;
    let baseline = Baseline::Thread {
        last_message: "10".parse().unwrap(),
        sender: "1".parse().unwrap(),
        unanswered: Vec::new(),
    };
    let attempt = store.commit_attempt("a", 0, baseline, store.mark().await.unwrap(), None).await.unwrap();
    assert!(attempt.unwrap().spend(Utc::now() + TimeDelta::seconds(15)).is_err());
}

#[tokio::test]
async fn a_step_with_a_nul_in_its_detail_is_kept() {
    let (_place, store) = store().await;
    let mut operation = approved(&store, "a").await;
    let mut transaction = store.begin().await.unwrap();
    transaction.record(&mut operation, "owner", StepKind::Resolved, "a\0b").await.unwrap();
    transaction.commit().await.unwrap();
    assert_eq!(store.operation("a").await.unwrap().unwrap().steps[1].detail, "a\0b");
    assert_eq!(store.audit().await.unwrap().damage, []);
}

#[tokio::test]
async fn a_nickname_outlasts_a_page_that_shows_none_and_twins_are_told_apart() {
    let ((_place, store), home) = (store().await, "home".parse().unwrap());
    let twin = |id: &str, nickname: Option<&str>, currency: &str| crate::domain::Listing {
        listing_id: id.parse().unwrap(),
        name: "Twin".into(),
        nickname: nickname.map(Into::into),
        currency: currency.parse().ok(),
    };
    for (seen, expected) in [
        (vec![twin("7", Some("Top"), "EUR"), twin("8", None, "EUR")], ["Twin (Top)", "Twin #8"]),
        (vec![twin("7", None, ""), twin("8", Some("Top"), "EUR")], ["Twin (Top) #7", "Twin (Top) #8"]),
        (vec![twin("7", None, "EUR")], ["Twin #7", "Twin (Top)"]),
    ] {
        store.remember_listings(&home, seen).await.unwrap();
        assert_eq!(Vec::from_iter(store.listing_names(None).await.unwrap().into_values()), expected);
    }
}
