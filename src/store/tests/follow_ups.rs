//! What an operation knows of those that followed it.

use super::*;
use crate::domain::{Fate, FollowUpKind, Problem};

/// A draft of the same reply as `first`, made `days` after it.
fn again(first: &Operation, id: &str, days: i64, linked_to: Option<&str>) -> Operation {
    Operation {
        id: id.into(),
        state: State::Drafted,
        approved_by: None,
        error: None,
        created_at: first.created_at + TimeDelta::days(days),
        linked_to: linked_to.map(Into::into),
        ..first.clone()
    }
}

async fn aborted(store: &Store, id: &str) -> Operation {
    let mut operation = approved(store, id).await;
    operation.stop(Problem::new(Code::SiteError, "503")).unwrap();
    save(store, &mut operation).await;
    operation
}

async fn link(store: &Store, later: &mut Operation) {
    save(store, later).await;
    let mut transaction = store.begin().await.unwrap();
    transaction.link(later, false, "owner").await.unwrap();
    transaction.commit().await.unwrap();
}

/// Its successor's fate, whether that stands against a retry, and whether it needs a person.
async fn standing(store: &Store, id: &str) -> (Option<Fate>, bool, bool) {
    let operation = store.operation(id).await.unwrap().unwrap();
    let in_force = store.begin().await.unwrap().in_force(operation.successor()).await.unwrap();
    let search = crate::domain::Search { needs_a_person: Some(true), ..Default::default() };
    let listed = store.search(&search, chrono_tz::UTC, 50).await.unwrap().contains(&operation);
    assert_eq!(listed, operation.escalation().is_some());
    (operation.successor().map(|next| next.outcome), in_force.is_some(), listed)
}

#[tokio::test]
async fn aborted_work_needs_a_person_again_if_its_retry_lapses_and_no_try_follows_one_that_arrived() {
    let (_place, store) = store().await;
    let first = aborted(&store, "a").await;
    assert_eq!(standing(&store, "a").await, (None, false, true));

    let mut retry = again(&first, "b", 1, Some("a"));
    link(&store, &mut retry).await;
    assert_eq!(standing(&store, "a").await, (Some(Fate::Open), true, false));
    retry.state = State::Expired;
    save(&store, &mut retry).await;
    assert_eq!(standing(&store, "a").await, (Some(Fate::Lapsed), false, true));

    let mut declined = again(&first, "c", 3, Some("a"));
    link(&store, &mut declined).await;
    declined.state = State::Declined;
    save(&store, &mut declined).await;
    assert_eq!(standing(&store, "a").await, (Some(Fate::NotDone), false, false));

    let mut unlinked = again(&first, "d", 7, None);
    link(&store, &mut unlinked).await;
    assert!(standing(&store, "a").await.1);
    unlinked.confirm(Utc::now());
    save(&store, &mut unlinked).await;
    for id in ["a", "b", "c"] {
        assert_eq!(standing(&store, id).await, (Some(Fate::Done), true, false), "{id}");
    }
    assert_eq!(store.audit().await.unwrap().damage, []);
}

#[tokio::test]
async fn operations_of_an_earlier_release_learn_of_their_retries_once() {
    let (place, store) = store().await;
    let first = aborted(&store, "a").await;
    let mut retry = again(&first, "b", 1, Some("a"));
    let Work::Reply(reply) = &mut retry.work else { unreachable!() };
    reply.text = "In other words".parse().unwrap();
    retry.confirm(Utc::now());
    save(&store, &mut retry).await;
    aborted(&store, "forgotten").await;
    let older =
        r#"UPDATE operations SET needs_a_person = FALSE, record = REPLACE(record, '"follow_ups":[],', '')"#;
    sqlx::query(older).execute(&store.0).await.unwrap();

    let store = place.open().await.unwrap();
    assert_eq!(standing(&store, "a").await, (Some(Fate::Done), true, false));
    assert_eq!(store.operation("a").await.unwrap().unwrap().follow_ups[0].kind, FollowUpKind::Retry);
    assert_eq!(standing(&store, "forgotten").await, (None, false, true));
    let rows = store.audit().await.unwrap().rows;
    assert_eq!(place.open().await.unwrap().audit().await.unwrap().rows, rows);
}
