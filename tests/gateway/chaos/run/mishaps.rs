//! What can go wrong, and which write meets it at which moment.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    Size,
    plan::{Kind, Manner, PRESSES_OF_A_RUN, Planned, deal},
};
use crate::chaos::rig::Victim;

/// No step of the ledger, whose order is what is on trial: the moment at which the site gets a write.
pub const ARRIVED: &str = "arrived";
/// Nor is this: the moment before a write's first request.
pub const START: &str = "start";
const STEPS: [&str; 9] =
    ["approved", "read", "prepared", "attempted", "attempted", ARRIVED, ARRIVED, ARRIVED, "pressed"];
/// A freeze can come too late for the commit, so a few writes stand ready for it. Only one is frozen.
const CHANCES_TO_FREEZE: usize = 3;

const REPLIES: &[Kind] = &[Kind::Reply, Kind::Timed, Kind::Scheduled];
const CHANGES: &[Kind] = &[Kind::Block, Kind::Opening, Kind::Price, Kind::Run, Kind::Wide];
/// A fault of the pages would have to last for all of a timed reply's wait.
const PROMPT: &[Kind] = &[Kind::Reply, Kind::Block, Kind::Opening, Kind::Price, Kind::Run, Kind::Wide];
const ANY: &[Kind] = &[];

#[derive(Debug, Clone)]
pub enum Mishap {
    Kill(Victim),
    /// The account's node stands still for so many seconds.
    Freeze(u64),
    /// It stands still for a minute between reading a thread and the commit, while the guest writes.
    FreezeBeforeCommit,
    RestartDatabase,
    /// A fault in how the site takes a write. It lasts for one press.
    OfWrites(&'static str, Value),
    /// A fault that begins with a page's load. It lasts until the write has read its page.
    OfPages(&'static str, Value),
    /// The markup changes after a press of a run.
    Redesign(&'static str, Value),
    /// A fault that stops every page, for a moment.
    Gate(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    FirstPress,
    LaterPress,
    SharedProof,
}

/// A mishap, which comes `delay` after its write has taken `step` for the `nth` time.
#[derive(Debug, Clone)]
pub struct Strike {
    pub mishap: Mishap,
    pub aim: Aim,
    pub step: &'static str,
    pub nth: i64,
    pub delay: Duration,
}

impl Strike {
    pub fn name(&self) -> String {
        match &self.mishap {
            Mishap::Kill(victim) => format!("kill -9 {victim:?}"),
            Mishap::Freeze(seconds) => format!("a node frozen for {seconds} s"),
            Mishap::FreezeBeforeCommit => "a minute's freeze before the commit".into(),
            Mishap::RestartDatabase => "PostgreSQL restarted".into(),
            Mishap::Redesign("markup", _) => "unknown markup in mid-run".into(),
            Mishap::Redesign(..) => "a redesign in mid-run".into(),
            Mishap::OfWrites(name, _) | Mishap::OfPages(name, _) | Mishap::Gate(name) => (*name).into(),
        }
    }
}

/// A mishap, the kinds of write that it is for, and its aim unless that is left to chance.
type Card = (Mishap, &'static [Kind], Option<Aim>);

/// Each with its share. Those that cost minutes have none, and so come once in a thorough run.
fn cards(rng: &mut Rng, size: Size) -> Vec<(Card, usize)> {
    let (run, reply): (&[_], &[_]) = (&[Kind::Run], &[Kind::Reply]);
    let of_writes = |name, kinds| ((Mishap::OfWrites(name, json!(true)), kinds, None), 3);
    let of_pages = |name, value, kinds| ((Mishap::OfPages(name, value), kinds, None), 2);
    let anywhere = |mishap, share| ((mishap, ANY, None), share);
    let mut cards = vec![
        ((Mishap::Redesign("markup", json!("unknown")), run, None), 0),
        ((Mishap::Redesign("redesign", json!(rng.u16(..))), run, None), 0),
        ((Mishap::Kill(Victim::Gateway), run, Some(Aim::SharedProof)), 3),
        ((Mishap::OfWrites("save_lost", json!(true)), run, Some(Aim::LaterPress)), 2),
        of_pages("writes_renamed", json!(true), PROMPT),
        of_pages("responses_renamed", json!(true), PROMPT),
        of_pages("selection_off_by_one", json!(true), CHANGES),
        of_pages("month_stall", json!(true), CHANGES),
        of_pages("send_withheld", json!(true), reply),
        of_pages("markup", json!("2026-04"), reply),
        of_pages("overlays", json!(true), PROMPT),
        of_pages("latency_ms", json!(600), PROMPT),
        of_writes("save_lost", CHANGES),
        of_writes("save_refused", CHANGES),
        of_writes("save_answer_dropped", CHANGES),
        of_writes("save_partial", CHANGES),
        of_writes("send_lost", REPLIES),
        of_writes("send_refused", REPLIES),
        of_writes("send_answer_dropped", REPLIES),
        of_writes("send_doubled", REPLIES),
        ((Mishap::OfWrites("send_visible_after_ms", json!(4000)), REPLIES, None), 2),
        anywhere(Mishap::Gate("signed_out"), 4),
        anywhere(Mishap::Gate("challenge"), 4),
        anywhere(Mishap::Gate("rate_limited"), 4),
        anywhere(Mishap::Kill(Victim::Gateway), 45),
        anywhere(Mishap::Kill(Victim::Chrome), 14),
        anywhere(Mishap::Kill(Victim::Renderers), 14),
    ];
    if size.nodes > 1 {
        // The longer freeze lets the node count as down, and lose its jobs.
        cards.extend([
            anywhere(Mishap::Freeze(3), 15),
            anywhere(Mishap::Freeze(22), 30),
            anywhere(Mishap::RestartDatabase, 45),
        ]);
    }
    cards
}

/// Gives the mishaps to approved writes, at most one to each.
pub fn spread(rng: &mut Rng, size: Size, planned: &mut [Planned]) {
    let freeze: Card = (Mishap::FreezeBeforeCommit, &[Kind::Reply], None);
    let (freezes, cards) = (if size.is_thorough() { CHANCES_TO_FREEZE } else { 0 }, cards(rng, size));
    let dealt = deal(rng, size, &cards, size.writes / size.mishap_every);
    for (mishap, kinds, aim) in std::iter::repeat_n(freeze, freezes).chain(dealt) {
        let mut free = Vec::from_iter(planned.iter_mut().filter(|one| {
            one.strike.is_none() && one.manner.approves() && (kinds.is_empty() || kinds.contains(&one.kind))
        }));
        // The rarer kinds have more ways to go wrong, so they get more than their share.
        let is_rare =
            |one: &&mut Planned| matches!(one.kind, Kind::Run | Kind::Wide | Kind::Timed | Kind::Scheduled);
        if rng.u8(..3) == 0 && free.iter().any(is_rare) {
            free.retain(is_rare);
        }
        let Some(one) = rng.choice(free) else { continue };
        if matches!(mishap, Mishap::FreezeBeforeCommit) {
            // A client that asked again would be answering the guest's new message, and rightly be heard.
            one.manner = Manner::DraftFirst;
        }
        one.strike = Some(strike(rng, mishap, aim, one.kind));
    }
}

fn strike(rng: &mut Rng, mishap: Mishap, aim: Option<Aim>, kind: Kind) -> Strike {
    let aims: &[Aim] = match mishap {
        Mishap::OfPages(..) => &[Aim::FirstPress],
        _ if kind != Kind::Run => &[Aim::FirstPress],
        // The next page that loads is the proof of the first press, which the later ones then use.
        Mishap::Redesign(..) | Mishap::OfWrites(..) => &[Aim::LaterPress],
        _ => &[Aim::FirstPress, Aim::LaterPress, Aim::LaterPress, Aim::SharedProof],
    };
    let (aim, presses) = (aim.unwrap_or_else(|| *rng.choice(aims).unwrap()), PRESSES_OF_A_RUN as i64);
    let press = if aim == Aim::LaterPress { rng.i64(2..=presses) } else { 1 };
    let (step, nth, at_most) = match (&mishap, aim) {
        (Mishap::OfPages(..), _) => (START, 1, 0),
        (Mishap::Redesign(..), _) => ("attempted", 1, 0),
        (Mishap::OfWrites(..) | Mishap::FreezeBeforeCommit, _) => ("read", press, 0),
        (_, Aim::SharedProof) => ("pressed", presses, 400),
        _ => {
            let step = *rng.choice(&STEPS[usize::from(press > 1)..]).unwrap();
            (step, press, if step == ARRIVED { 0 } else { 400 })
        }
    };
    Strike { mishap, aim, step, nth, delay: Duration::from_millis(rng.u64(..=at_most)) }
}
