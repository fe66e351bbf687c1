//! The write path, the same for every kind of write: propose, approve, queue, and for each press read
//! again, prepare and read back, commit, press once, and verify on a fresh load.

pub mod approve;
pub mod consent;
pub mod follow_up;
mod idempotency;
mod kinds;
mod open_tab;
pub mod permits;
pub mod press;
pub mod propose;
pub mod queue;
pub mod recheck;
pub mod suspension;

use std::{sync::Arc, time::Duration};

use backon::ExponentialBuilder;

use self::{queue::Queue, suspension::Suspensions};
use super::{Ledger, ListingNames, timetable::Timetables};
use crate::{
    runtime::{Accounts, Address, Locks, Runtime, Sessions, Settings},
    store::Store,
};

/// All that callers ask about a write, up to its place in the queue. It cannot press.
pub struct Writes {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    address: Arc<Address>,
    sessions: Arc<Sessions>,
    ledger: Arc<Ledger>,
    queue: Arc<Queue>,
    suspensions: Arc<Suspensions>,
    listing_names: Arc<ListingNames>,
    timetables: Arc<Timetables>,
    locks: Locks,
}

impl Writes {
    pub fn new(
        runtime: &Runtime,
        ledger: Arc<Ledger>,
        queue: Arc<Queue>,
        suspensions: Arc<Suspensions>,
        listing_names: Arc<ListingNames>,
        timetables: Arc<Timetables>,
    ) -> Arc<Self> {
        let Runtime { store, settings, accounts, address, sessions, .. } = runtime.clone();
        Arc::new(Self {
            store,
            settings,
            accounts,
            address,
            sessions,
            ledger,
            queue,
            suspensions,
            listing_names,
            timetables,
            locks: Default::default(),
        })
    }
}

/// How a store that is locked or full is waited out: for about an hour.
fn until_the_store_returns() -> ExponentialBuilder {
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(30)).with_max_times(120)
}
