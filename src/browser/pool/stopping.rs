//! Deciding which Chrome stops: one that is dead, idle, worn, or in another profile's way.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{task::JoinHandle, time::timeout};

use super::{LEASES_PER_BROWSER, Shared, Slot, TENDING, lock};

/// How long a busy Chrome runs before it gives way. Starting one takes about a second.
const TURN: Duration = Duration::from_secs(5);
/// How long new work is held back while the work under way ends.
const DRAIN_PATIENCE: Duration = Duration::from_secs(20);
/// How long a Chrome whose work did not end is then left in peace.
const TRUCE: Duration = Duration::from_mins(5);

pub(super) async fn tend(shared: Weak<Shared>) {
    let mut drains: Vec<(Arc<Slot>, JoinHandle<()>)> = Vec::new();
    loop {
        tokio::time::sleep(TENDING).await;
        let Some(shared) = shared.upgrade() else { return };
        drains.retain(|(_, drain)| !drain.is_finished());
        let (mut busy, mut has_stopped) = (Vec::new(), false);
        for slot in shared.slots() {
            let Ok(running) = slot.running.try_lock() else { continue };
            let Some((chrome, _)) = &*running else { continue };
            chrome.browser.windows.close_unused();
            let (alive, age) = (chrome.browser.connection.is_open(), chrome.started.elapsed());
            let worn = chrome.browser.windows.are_worn();
            drop(running);
            let Ok(_unleased) = slot.leases.try_acquire_many(LEASES_PER_BROWSER) else {
                busy.push((slot.clone(), age, worn));
                continue;
            };
            let idle = lock(&slot.last_used).elapsed() >= shared.config.idle;
            if idle || worn || !alive || shared.needs_room() || slot.wanted_elsewhere() {
                slot.stop().await;
                // Whoever waited takes the room before the next browser is judged.
                has_stopped = true;
                break;
            }
        }
        // A Chrome that always has work would never be found without a lease.
        let makes_room = drains.iter().any(|(slot, _)| slot.leases.available_permits() == 0);
        let wants_room = shared.needs_room() && !has_stopped && !makes_room;
        busy.retain(|(slot, age, worn)| {
            (*worn || wants_room && *age >= TURN) && !drains.iter().any(|(other, _)| Arc::ptr_eq(slot, other))
        });
        if let Some((slot, ..)) = busy.into_iter().max_by_key(|(_, age, _)| *age) {
            drains.push((slot.clone(), tokio::spawn(drain(slot))));
        }
    }
}

/// Leases are given in order, so asking for all of them keeps later work waiting.
async fn drain(slot: Arc<Slot>) {
    match timeout(DRAIN_PATIENCE, slot.leases.acquire_many(LEASES_PER_BROWSER)).await {
        Ok(_all) => slot.stop().await,
        Err(_) => tokio::time::sleep(TRUCE).await,
    }
}
