//! Each call of a write fails in turn, and each process is killed at each of its steps.

use crate::chaos::{Kind, Victim, browser_calls, kills, store_calls};

#[tokio::test]
#[ignore = "long"]
async fn each_browser_call_of_a_reply_fails_in_turn() {
    assert!(browser_calls::sweep(&[Kind::Reply], |_, _| true).await > 100);
}

#[tokio::test]
#[ignore = "long"]
async fn each_browser_call_of_a_calendar_change_fails_in_turn() {
    assert!(browser_calls::sweep(&[Kind::Block, Kind::Price], |_, _| true).await > 100);
}

#[tokio::test]
#[ignore = "long"]
async fn each_store_call_fails_in_turn() {
    for kind in [Kind::Reply, Kind::Block] {
        store_calls::sweep(kind, &store_calls::every_call()).await;
    }
}

#[tokio::test]
#[ignore = "long"]
async fn each_process_is_killed_at_each_step() {
    let mut cases = Vec::new();
    for kind in [Kind::Reply, Kind::Block] {
        for victim in [Victim::Gateway, Victim::Chrome, Victim::Renderers] {
            cases.extend(store_calls::STEPS[1..6].iter().map(|step| (kind, victim, *step)));
        }
    }
    kills::sweep(&cases).await;
}
