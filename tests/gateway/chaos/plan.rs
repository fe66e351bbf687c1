//! The seeded list of writes, how each is asked for, and what goes wrong meanwhile.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    intent::{Edit, Intent},
    rig::Victim,
};
use crate::harness::*;

pub const CLIENTS: usize = 4;

/// Every listing's nights are plain and open from here on.
const FIRST_PLAIN_DAY: u64 = 96;
/// Leaves nights free between two writes, since a neighbour that changes makes a write doubtful.
const DAYS_FOR_EACH: u64 = 6;
/// No step of the ledger, whose order is what is on trial: the moment at which the site gets a write.
pub const ARRIVED: &str = "arrived";
const STEPS: [&str; 9] =
    ["approved", "read", "prepared", "attempted", "attempted", ARRIVED, ARRIVED, ARRIVED, "pressed"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Manner {
    AtOnce,
    DraftFirst,
    /// Twice at the same time through two accounts, and again afterwards.
    Repeated,
    HangsUp(Duration),
    NeverApproved,
    Declined,
}

#[derive(Debug, Clone)]
pub enum Mishap {
    Kill(Victim),
    /// The account's node stands still for so long.
    Freeze(Duration),
    RestartDatabase,
    /// A fault of the site that lasts until the write has been pressed.
    Fault(&'static str, Value),
    /// One that stops every page, for a moment.
    Gate(&'static str),
}

#[derive(Debug, Clone)]
pub struct Planned {
    pub intent: Intent,
    pub account: usize,
    pub manner: Manner,
    /// With the step of the account's ledger that sets it off, and the delay after that.
    pub mishap: Option<(Mishap, &'static str, Duration)>,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub writes: usize,
    pub seed: u64,
    /// About one write in so many sets off a mishap.
    pub mishap_every: usize,
    pub nodes: usize,
}

pub fn accounts_for(nodes: usize) -> &'static [&'static str] {
    &ACCOUNTS[..(2 * nodes).max(3)]
}

pub fn listings_for(writes: usize) -> usize {
    (writes / 40).max(3)
}

/// Client `n` takes every `CLIENTS`th write from `n` on, and has its threads to itself.
pub fn plan(Size { writes, seed, mishap_every, nodes }: Size, site: &Value) -> Vec<Planned> {
    let mut rng = Rng::with_seed(seed);
    let ids = |list: &str| Vec::from_iter(items(&site[list]).iter().map(|item| text(&item["id"]).to_owned()));
    let (threads, listings, mut slot) = (ids("threads"), ids("listings"), 0);
    let one = |index: usize| {
        let intent = if rng.bool() {
            let thread = threads[rng.usize(..threads.len() / CLIENTS) * CLIENTS + index % CLIENTS].clone();
            let words = ["Welcome!", "À bientôt 🎉", "Two lines,\n\nand a <b>blank</b> one."];
            Intent::Reply { thread, text: format!("Reply {index}. {}", rng.choice(words).unwrap()) }
        } else {
            let first = FIRST_PLAIN_DAY + (slot / listings.len()) as u64 * DAYS_FOR_EACH;
            let listing = &listings[slot % listings.len()];
            slot += 1;
            Intent::Calendar(edits(&mut rng, listing, first))
        };
        let manner = match rng.u8(..20) {
            0 => Manner::NeverApproved,
            1 => Manner::Declined,
            2..=3 => Manner::Repeated,
            4..=5 => Manner::HangsUp(Duration::from_millis(rng.u64(50..4000))),
            6..=11 => Manner::DraftFirst,
            _ => Manner::AtOnce,
        };
        let mishap = (rng.usize(..mishap_every) == 0).then(|| mishap(&mut rng, &intent, nodes > 1));
        Planned { intent, account: rng.usize(..accounts_for(nodes).len()), manner, mishap }
    };
    (0..writes).map(one).collect()
}

fn edits(rng: &mut Rng, listing: &str, first: u64) -> Vec<Edit> {
    let (nights, price) = (first..first + rng.u64(1..=4), rng.u32(2000..3000));
    match rng.u8(..7) {
        0..=1 => vec![Edit::new(listing, nights, "blocked")],
        2..=3 => vec![Edit::new(listing, nights, "open")],
        4..=5 => vec![Edit::new(listing, nights, price)],
        _ => vec![
            Edit::new(listing, first..first + 1, "blocked"),
            // These share a proof.
            Edit::new(listing, first + 1..first + 2, price),
            Edit::new(listing, first + 2..first + 3, price + 1),
            Edit::new(listing, first + 3..first + 4, price + 2),
        ],
    }
}

fn mishap(rng: &mut Rng, intent: &Intent, is_cluster: bool) -> (Mishap, &'static str, Duration) {
    let on = |name| (name, json!(true));
    let of_writes = match intent {
        Intent::Reply { .. } => {
            ["send_lost", "send_refused", "send_answer_dropped", "send_withheld", "send_doubled"]
        }
        Intent::Calendar(_) => {
            ["save_lost", "save_refused", "save_answer_dropped", "save_partial", "selection_off_by_one"]
        }
    };
    let of_pages = [
        ("latency_ms", json!(600)),
        ("send_visible_after_ms", json!(4000)),
        ("markup", json!("2026-04")),
        on("overlays"),
        on("month_stall"),
    ];
    let fault = |(name, value)| (Mishap::Fault(name, value), "approved", Duration::ZERO);
    let mishap = match rng.u8(..if is_cluster { 16 } else { 10 }) {
        0..=2 => return fault(on(rng.choice(of_writes).unwrap())),
        3 => return fault(rng.choice(of_pages).unwrap()),
        4 => Mishap::Gate(rng.choice(["signed_out", "challenge", "rate_limited"]).unwrap()),
        5..=7 => Mishap::Kill(Victim::Gateway),
        8 => Mishap::Kill(Victim::Chrome),
        9 => Mishap::Kill(Victim::Renderers),
        10 => Mishap::Freeze(Duration::from_secs(3)),
        // Long enough to count as down, and to lose its jobs.
        11..=12 => Mishap::Freeze(Duration::from_secs(22)),
        _ => Mishap::RestartDatabase,
    };
    let step = rng.choice(STEPS).unwrap();
    (mishap, step, Duration::from_millis(if step == ARRIVED { 0 } else { rng.u64(..400) }))
}
