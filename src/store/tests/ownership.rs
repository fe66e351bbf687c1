//! What belongs to one account, and what is kept only for a time.

use serde_json::json;

use super::*;
use crate::domain::{AccountName, Search, Shot, TokenName, WritePage};

async fn add(store: &Store, name: &str) -> AccountName {
    let account = account(name);
    assert!(store.add_account(&account).await.unwrap());
    account.name
}

#[tokio::test]
async fn a_general_template_reaches_a_limited_token_only_if_it_was_saved_for_a_sole_account() {
    let (_place, store) = store().await;
    let set = async |account, name: &str| {
        store.set_template(account, &name.parse().unwrap(), &"Hello".parse().unwrap()).await.unwrap();
    };
    let seen = async |account| {
        Vec::from_iter(store.templates(account).await.unwrap().iter().map(|found| found.name.to_string()))
    };
    let home = add(&store, "home").await;
    set(None, "early").await;
    set(None, "rewritten").await;
    let other = add(&store, "other").await;
    set(None, "rewritten").await;
    set(Some(&home), "own").await;
    assert_eq!(seen(None).await, ["early", "own", "rewritten"]);
    assert_eq!(seen(Some(&home)).await, ["early", "own"]);
    assert_eq!(seen(Some(&other)).await, [""; 0]);

    store.remove_account(&home, None).await.unwrap();
    add(&store, "home").await;
    assert_eq!(seen(Some(&home)).await, [""; 0]);
    assert_eq!(seen(None).await, ["early", "rewritten"]);
}

#[tokio::test]
async fn no_account_inherits_rows_however_often_its_name_was_used() {
    let (_place, store) = store().await;
    let shot = Shot {
        step: crate::domain::ShotKind::Read,
        sha256: "ab".into(),
        at: Utc::now(),
        removed_at: None,
        kept_on: None,
        press: None,
        focus: None,
    };
    let home = add(&store, "home").await;
    let mut operation = approved(&store, "home").await;
    for _ in 0..2 {
        store.add_screenshot(&home, &shot).await.unwrap();
        store.add_browser_call(&home, &TokenName::local(), "eval", &json!({})).await.unwrap();
        assert!(!store.add_account(&account("home")).await.unwrap());
        assert!(store.has_screenshot("ab", Some(&home)).await.unwrap());
        store.add_markup_failure(&home, WritePage::Thread).await.unwrap();
        store.remove_account(&home, None).await.unwrap();
        add(&store, "home").await;
        assert_eq!(store.markup_failures(&home, WritePage::Thread).await.unwrap(), 0);
        assert!(!store.has_screenshot("ab", Some(&home)).await.unwrap());
        assert!(store.browser_calls(&home, i64::MAX, 9).await.unwrap().is_empty());
    }
    save(&store, &mut operation).await;
    assert!(store.operation("home").await.unwrap().unwrap().of_former_account);
    let its_own = Search { account: Some(home), ..Search::default() };
    assert_eq!(store.search(&its_own, chrono_tz::UTC, 9).await.unwrap(), []);
    assert!(store.backlogs().await.unwrap().is_empty());
    assert_eq!(store.audit().await.unwrap().damage, []);
}

#[tokio::test]
async fn old_browser_calls_go_and_ids_keep_rising() {
    let (_place, store) = store().await;
    let (home, actor) = (add(&store, "home").await, TokenName::local());
    let call = async || store.add_browser_call(&home, &actor, "eval", &json!({})).await.unwrap();
    let (first, second) = (call().await, call().await);
    assert!(first < second);
    assert_eq!(store.remove_browser_calls_before(Utc::now() - TimeDelta::hours(1)).await.unwrap(), 0);
    assert_eq!(store.remove_browser_calls_before(Utc::now() + TimeDelta::hours(1)).await.unwrap(), 2);
    assert!(call().await >= first);
}
