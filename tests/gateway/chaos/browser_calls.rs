//! Fails each call to Chrome in turn: once so that it is not made, once so that its answer is lost.

use super::{
    relay::{Mode, Relay},
    rig,
    series::{Kind, Series, describe},
};
use crate::harness::*;

/// Writes each of `kinds` until a write makes no `wanted` call that has not been failed. Returns how
/// many failures that took.
pub async fn sweep(kinds: &[Kind], wanted: fn(Mode, &str) -> bool) -> usize {
    let world = World::unserved(&["--signed-in"], &format!("page_timeout = \"15s\"\n{USUAL_WAITS}"));
    let (runtime, database) = (tokio::runtime::Handle::current(), world.database().await);
    let relay = Relay::start(world.dir(), wanted, move || runtime.block_on(rig::last_step(&database)));
    let (series, mut given_up) = (Series::start(world).await, Vec::new());
    for kind in kinds {
        loop {
            let operation = series.write(*kind).await;
            let failures = std::mem::take(&mut relay.lock().unwrap().latest);
            println!("{kind:?} {failures:?}: {}", describe(&operation));
            if operation["state"] != "confirmed" && failures.iter().all(|(_, call)| must_be_outlasted(call)) {
                given_up.push(format!("{failures:?}: {}", describe(&operation)));
            }
            if failures.is_empty() {
                break;
            }
        }
    }
    let failed = relay.lock().unwrap().failed.len();
    println!("{failed} failures");
    series.judge().await;
    assert!(given_up.is_empty(), "{given_up:#?}");
    failed
}

/// A draft's caller can ask again, a press is never made again, and a page that is kept from its
/// data looks like a broken site. Any other failure must not keep a write from being confirmed.
fn must_be_outlasted(call: &str) -> bool {
    !["drafting:", "after attempted:", "Fetch.continueRequest", "Network.getResponseBody"]
        .iter()
        .any(|part| call.contains(part))
}

#[tokio::test]
async fn a_click_that_fails_or_whose_answer_is_lost_is_never_made_again() {
    let wanted = |_, call: &str| {
        call == "after attempted: Input.dispatchMouseEvent mouseReleased"
            || call == "after read: Page.captureScreenshot"
    };
    assert_eq!(sweep(&[Kind::Reply], wanted).await, 4);
}
